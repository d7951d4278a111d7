// Finding the integers behind a product's weights, before constants are folded.
#pragma once

#include "transforms/support.h"

typedef struct IntegerWeights {
    Tensor integers; // i8 or i16, less any zero point; without data if the weights are not such
    Shape channels;  // their shape, with ones along the axes that are summed over
    const double *scales; // of each channel, in `scratch`
} IntegerWeights;

// Of a Convolution or a MatMul.
Status read_integer_weights(Graph *graph, const Node *product, Arena *scratch,
                            IntegerWeights *found, Error *error);

// Lowers such a node of i32, if its input is bytes less one zero point, which may change from run
// to run. That is how ONNX's ConvInteger and MatMulInteger are converted.
Status lower_whole_product(Graph *graph, Node *product, Arena *scratch, Error *error);
