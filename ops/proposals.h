// The first stage of a two-stage detector: from a score and deltas for every anchor at every cell
// of a feature map to a short list of boxes.
#pragma once

#include "ops/suppression.h"

typedef struct {
    int64_t most_tried, most_kept;
    float most_overlap, eta;
    double min_size;
    double pixel;         // for decoding and sizes
    double overlap_pixel; // for overlaps
    ElementType count_type;
    // The rest is for Proposal, which makes its own anchors.
    Floats ratios, scales;
    double base_size, stride;
    Box delta_factors;
    bool tensorflow; // y comes first, anchors are centred on their cells and clipped
    bool clip_before, clip_after, normalize;
} Proposals;

// One image of a call. Candidates count anchors first, then columns, then rows.
typedef struct ProposalImage {
    const OpCall *call;
    const Tensor *deltas;
    int64_t index, anchors, rows, columns;
    double height, width, min_height, min_width;
    Box (*decode)(const struct ProposalImage *image, int candidate, Box deltas);
} ProposalImage;

ProposalImage proposal_image(const OpCall *call, int deltas);
// Reads a height and a width, then `scale_count` scales for the least size, the height's first.
void proposal_read_image_info(ProposalImage *image, const Tensor *info, int64_t at,
                              int64_t scale_count);
// `scores` are the image's, anchor by anchor. Boxes that are too small are always dropped, but use
// up the allowance of candidates only if `small_ones_count`.
Status propose(Selection *selection, const ProposalImage *image, const float *scores,
               bool small_ones_count);
int64_t proposal_work_on(const OpCall *call, int input);
