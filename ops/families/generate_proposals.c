// The proposal ops that are given their anchors or boxes.
#include "ops/proposals.h"

#include <math.h>

// Fills output 0 with boxes and output 1, if there is one, with scores, and then both with zeros.
static void write_boxes_and_scores(OpCall *call, const Selection *selection) {
    for (int64_t i = 0; i < call->out[0].shape.dims[0]; i++) {
        const Detection found = i < selection->count ? selection->kept[i] : (Detection){0};
        box_write(&call->out[0], 4 * i, found.box);
        if (call->out_count > 1)
            tensor_set_float(&call->out[1], i, found.score);
    }
}

// ---- GenerateProposals and ExperimentalDetectronGenerateProposalsSingleImage ----

enum { IMAGE_INFO, ANCHORS, DELTAS, SCORES };

static void parse_limits(AttributeReader *reader, Proposals *attrs) {
    attrs->most_tried = attr_int_from(reader, attr_required(reader, "pre_nms_count"), 0, 0);
    attrs->most_kept = attr_int_from(reader, attr_required(reader, "post_nms_count"), 0, 0);
    attrs->most_overlap = (float)attr_float(reader, attr_required(reader, "nms_threshold"), 0);
    attrs->min_size = attr_float(reader, attr_required(reader, "min_size"), 0);
}

static void parse_generate(AttributeReader *reader, void *memory) {
    Proposals *attrs = memory;
    parse_limits(reader, attrs);
    attrs->eta = (float)attr_float(reader, "nms_eta", 1);
    attrs->pixel = attrs->overlap_pixel = !attr_bool(reader, "normalized", true);
    attrs->count_type = attr_index_type(reader, "roi_num_type", OVR_I64);
}

static void parse_single_image(AttributeReader *reader, void *memory) {
    Proposals *attrs = memory;
    parse_limits(reader, attrs);
    attrs->eta = 1;
    attrs->pixel = 1;
}

static Status generate_types(OpCall *call) {
    const Proposals *attrs = call->attrs;
    call->out[2].type = attrs->count_type;
    return op_types_all_float(call);
}

static Status infer_generate(OpCall *call) {
    TRY(op_require_rank(call, SCORES, 4, 4));
    const int64_t *dims = call->in[SCORES].shape.dims;
    TRY(op_require_shape(call, DELTAS, SHAPE(dims[0], dim_multiply(dims[1], 4), dims[2], dims[3])));
    TRY(op_require_shape(call, ANCHORS, SHAPE(dims[2], dims[3], dims[1], 4)));
    const bool two_scales = call->in[IMAGE_INFO].shape.dims[1] == 4;
    TRY(op_require_shape(call, IMAGE_INFO, SHAPE(dims[0], 3 + two_scales)));
    call->out[0].shape = SHAPE(DYNAMIC, 4);
    call->out[1].shape = SHAPE(DYNAMIC);
    call->out[2].shape = SHAPE(dims[0]);
    return OVR_OK;
}

static Status infer_single_image(OpCall *call) {
    const Proposals *attrs = call->attrs;
    TRY(op_require_rank(call, SCORES, 3, 3));
    const int64_t *dims = call->in[SCORES].shape.dims;
    TRY(op_require_shape(call, DELTAS, SHAPE(dim_multiply(dims[0], 4), dims[1], dims[2])));
    TRY(op_require_shape(call, ANCHORS, SHAPE(shape_count(&call->in[SCORES].shape), 4)));
    TRY(op_require_shape(call, IMAGE_INFO, SHAPE(3)));
    call->out[0].shape = SHAPE(attrs->most_kept, 4);
    call->out[1].shape = SHAPE(attrs->most_kept);
    return OVR_OK;
}

static int64_t generate_work(const OpCall *call) {
    return proposal_work_on(call, SCORES);
}

static Box decode_given_anchor(const ProposalImage *image, int candidate, Box deltas) {
    const Proposals *attrs = image->call->attrs;
    const Box anchor = box_read(&image->call->in[ANCHORS], 4 * (int64_t)candidate, 1);
    const double most_log_growth = log(1000.0 / 16); // Detectron's limit
    return box_clip(box_decode(anchor, deltas, attrs->pixel, most_log_growth),
                    image->width - attrs->pixel, image->height - attrs->pixel);
}

static Status evaluate_generate(OpCall *call) {
    const float *scores;
    TRY(selection_read_scores(call, SCORES, &scores));
    const int64_t *info = call->in[IMAGE_INFO].shape.dims;
    TRY(op_allocate_output(call, 2, SHAPE(info[0])));
    ProposalImage image = proposal_image(call, DELTAS);
    image.decode = decode_given_anchor;
    const int64_t size = image.anchors * image.rows * image.columns;
    Selection selection = {call};
    for (; image.index < info[0]; image.index++) {
        const int first = selection.count;
        proposal_read_image_info(&image, &call->in[IMAGE_INFO], image.index * info[1], info[1] - 2);
        TRY(propose(&selection, &image, scores + image.index * size, true));
        tensor_set_int(&call->out[2], image.index, selection.count - first);
    }
    TRY(op_allocate_output(call, 0, SHAPE(selection.count, 4)));
    TRY(op_allocate_output(call, 1, SHAPE(selection.count)));
    write_boxes_and_scores(call, &selection);
    return OVR_OK;
}

static Status evaluate_single_image(OpCall *call) {
    const float *scores;
    TRY(selection_read_scores(call, SCORES, &scores));
    ProposalImage image = proposal_image(call, DELTAS);
    image.decode = decode_given_anchor;
    proposal_read_image_info(&image, &call->in[IMAGE_INFO], 0, 0);
    Selection selection = {call};
    TRY(propose(&selection, &image, scores, false));
    write_boxes_and_scores(call, &selection);
    return OVR_OK;
}

// ---- ExperimentalDetectronTopKROIs ----

static void parse_top_k(AttributeReader *reader, void *memory) {
    Proposals *attrs = memory;
    attrs->most_kept = attr_int_from(reader, "max_rois", 0, 0);
}

static Status infer_top_k(OpCall *call) {
    const Proposals *attrs = call->attrs;
    TRY(op_require_shape(call, 0, SHAPE(DYNAMIC, 4)));
    TRY(op_require_shape(call, 1, SHAPE(call->in[0].shape.dims[0])));
    call->out[0].shape = SHAPE(attrs->most_kept, 4);
    return OVR_OK;
}

static Status evaluate_top_k(OpCall *call) {
    const Proposals *attrs = call->attrs;
    const float *scores;
    TRY(selection_read_scores(call, 1, &scores));
    Selection selection = {call};
    TRY(selection_offer_above(&selection, scores, tensor_count(&call->in[1]), -INFINITY, 0));
    Candidate best;
    while (selection.count < attrs->most_kept && selection_take_best(&selection, &best))
        TRY(selection_keep(&selection, best, box_read(&call->in[0], 4 * (int64_t)best.index, 1)));
    write_boxes_and_scores(call, &selection);
    return OVR_OK;
}

const Op generate_proposals_ops[] = {
    {.name = "GenerateProposals",
     .versions = OPSET(9),
     .min_inputs = 4,
     .outputs = 3,
     .flags = OP_DATA_DEPENDENT,
     .attrs_size = sizeof(Proposals),
     .parse = parse_generate,
     .types = generate_types,
     .infer = infer_generate,
     .work = generate_work,
     .evaluate = evaluate_generate},
    {.name = "ExperimentalDetectronGenerateProposalsSingleImage",
     .versions = OPSET(6),
     .min_inputs = 4,
     .outputs = 2,
     .attrs_size = sizeof(Proposals),
     .parse = parse_single_image,
     .types = op_types_all_float,
     .infer = infer_single_image,
     .work = generate_work,
     .evaluate = evaluate_single_image},
    {.name = "ExperimentalDetectronTopKROIs",
     .versions = OPSET(6),
     .min_inputs = 2,
     .attrs_size = sizeof(Proposals),
     .parse = parse_top_k,
     .types = op_types_all_float,
     .infer = infer_top_k,
     .evaluate = evaluate_top_k},
    {0},
};
