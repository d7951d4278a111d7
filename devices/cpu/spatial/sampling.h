// Steps that make each output pixel from input pixels which the data choose, channels-last.
#pragma once

#include "devices/cpu/layout/layout.h"
#include "ops/grid_sample.h"
#include "ops/roi_align.h"

enum { MOST_TAPS = 256 };

typedef struct {
    const Kernels *kernels;
    Ref input, output; // both without gaps
    Ref places;        // the grid, or the regions
    int64_t channels, height, width;
    const GridSampleAttrs *attrs;
    int64_t points_per_image, point_count;
    RoiBins bins;
    double scale; // from a region's coordinates to cells
} SamplingArgs;

// The taps of one output pixel, as they come.
typedef struct {
    const SamplingArgs *args;
    const float *image;
    float *pixel, *spare;
    bool has_sum; // the pixel holds that of earlier taps
    int64_t count;
    int64_t offsets[MOST_TAPS];
    float weights[MOST_TAPS];
} Blender;

static inline void blender_open(Blender *blender, const SamplingArgs *args,
                                const StepContext *context, int64_t image, int64_t pixel) {
    blender->args = args;
    blender->image = (const float *)step_address(context, args->input) +
                     image * args->height * args->width * args->channels;
    blender->pixel = (float *)step_address(context, args->output) + pixel * args->channels;
    blender->spare = context->scratch;
    blender->has_sum = false;
    blender->count = 0;
}

void blender_flush(Blender *blender);

static inline void blender_add(Blender *blender, int64_t cell, double weight) {
    if (blender->count == MOST_TAPS)
        blender_flush(blender);
    blender->offsets[blender->count] = cell * blender->args->channels;
    blender->weights[blender->count++] = (float)weight;
}

static inline void blender_next_pixel(Blender *blender) {
    blender_flush(blender);
    blender->pixel += blender->args->channels;
    blender->has_sum = false;
}

// Fills in what the call tells, adds the step and places the output.
void sampling_emit(Planner *planner, const OpCall *call, SamplingArgs args, Step step,
                   const View *places);
