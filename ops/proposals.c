#include "ops/proposals.h"

#include <math.h>

ProposalImage proposal_image(const OpCall *call, int deltas) {
    const Shape *shape = &call->in[deltas].shape;
    const int64_t *dims = &shape->dims[shape->rank - 3];
    return (ProposalImage){call, &call->in[deltas], 0, dims[0] / 4, dims[1], dims[2]};
}

void proposal_read_image_info(ProposalImage *image, const Tensor *info, int64_t at,
                              int64_t scale_count) {
    const Proposals *attrs = image->call->attrs;
    image->height = tensor_get_float(info, at);
    image->width = tensor_get_float(info, at + 1);
    image->min_height = image->min_width = attrs->min_size;
    if (scale_count > 0) {
        image->min_height *= tensor_get_float(info, at + 2);
        image->min_width *= tensor_get_float(info, at + 1 + scale_count);
    }
}

static bool find_proposal(const void *context, Candidate candidate, Box *box) {
    const ProposalImage *image = context;
    const Proposals *attrs = image->call->attrs;
    const int64_t cells = image->rows * image->columns;
    const int64_t anchor = image->index * image->anchors + candidate.index % image->anchors;
    const int64_t at = 4 * anchor * cells + candidate.index / image->anchors;
    *box = image->decode(image, candidate.index, box_read(image->deltas, at, cells));
    return (float)(box->right - box->left + attrs->pixel) >= (float)image->min_width &&
           (float)(box->bottom - box->top + attrs->pixel) >= (float)image->min_height;
}

Status propose(Selection *selection, const ProposalImage *image, const float *scores,
               bool small_ones_count) {
    const Proposals *attrs = image->call->attrs;
    const int64_t cells = image->rows * image->columns;
    for (int64_t i = 0; i < image->anchors * cells; i++) {
        const int index = (int)(i % cells * image->anchors + i / cells);
        if (!isnan(scores[i]))
            TRY(selection_offer(selection, (Candidate){scores[i], index}));
    }
    Suppression rule = suppression_rule(attrs->most_overlap, find_proposal, image);
    rule.eta = attrs->eta;
    rule.metric.pixel = attrs->overlap_pixel;
    rule.most_tried = attrs->most_tried;
    rule.dropped_are_untried = !small_ones_count;
    rule.most_kept = attrs->most_kept;
    selection->image = (int)image->index;
    return selection_suppress(selection, &rule);
}

int64_t proposal_work_on(const OpCall *call, int input) {
    const Proposals *attrs = call->attrs;
    return selection_work(&call->in[input], tensor_count(&call->in[input]), attrs->most_kept);
}
