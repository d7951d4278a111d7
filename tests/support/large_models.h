// Models of any number of layers, in the forms that tempt an algorithm to be quadratic.
#pragma once

#include "core/model.h"

typedef struct LargeModel {
    const char *form;
    char *xml, *weights;
    size_t xml_size, weights_size;
    int layer_count;
    double expected_sum; // of all the outputs' elements in a first run, if every input is ones
} LargeModel;

enum { LARGE_CHAIN }; // the first form
extern const int LARGE_FORM_COUNT;

// It has about this many layers.
LargeModel large_model_make(int form, int layers);
void large_model_free(LargeModel *model);

// Runs once on ones, and sums the outputs' elements.
Status large_model_run(const Model *model, ovr_request *request, double *sum, Error *error);
