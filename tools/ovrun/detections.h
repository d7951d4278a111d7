// A detector's outputs as a list of boxes.
#pragma once

#include "tools/ovrun/labels.h"
#include "tools/ovrun/run.h"

typedef struct Detection {
    int64_t item; // of the batch
    int64_t class_index;
    const char *label; // or NULL
    double score;
    double box[4]; // left, top, right, bottom
} Detection;

typedef struct Detections {
    bool present;     // whether the model is a detector at all
    bool in_picture;  // boxes are in the image file's pixels, and otherwise as the model gives them
    Detection *items; // those that reach the threshold, best first
    int count;
} Detections;

// Knows DetectionOutput's rows, and outputs named "boxes" with "labels" and "scores".
Status detections_find(Run *run, const Labels *labels, Detections *detections, Error *error);
