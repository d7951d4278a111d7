// Proposal, which makes its own anchors.
#include "ops/proposals.h"

#include <math.h>

static void parse_proposal(AttributeReader *reader, void *memory) {
    Proposals *attrs = memory;
    reader->output_count = reader->version < 4 ? 1 : 2;
    attrs->most_tried = attr_int_from(reader, attr_required(reader, "pre_nms_topn"), 0, 0);
    attrs->most_kept = attr_int_from(reader, attr_required(reader, "post_nms_topn"), 0, 0);
    attrs->most_overlap = (float)attr_float(reader, attr_required(reader, "nms_thresh"), 0);
    attrs->eta = 1;
    attrs->min_size = attr_float(reader, "min_size", 1);
    attrs->ratios = attr_floats(reader, attr_required(reader, "ratio"));
    attrs->scales = attr_floats(reader, attr_required(reader, "scale"));
    attrs->base_size = attr_float(reader, attr_required(reader, "base_size"), 1);
    attrs->stride = attr_float(reader, "feat_stride", 1);
    const double shift = 1 / attr_float(reader, "box_coordinate_scale", 1);
    const double growth = 1 / attr_float(reader, "box_size_scale", 1);
    attrs->delta_factors = (Box){shift, shift, growth, growth};
    const bool named = *attr_text(reader, "framework", "");
    attrs->tensorflow = named && attr_enum(reader, "framework", "caffe|tensorflow", 0);
    attrs->pixel = attrs->overlap_pixel = !attrs->tensorflow;
    attrs->clip_before = attr_bool(reader, "clip_before_nms", true);
    attrs->clip_after = attr_bool(reader, "clip_after_nms", false);
    attrs->normalize = attr_bool(reader, "normalize", false);
}

static Status infer_proposal(OpCall *call) {
    const Proposals *attrs = call->attrs;
    const int64_t anchors = (int64_t)attrs->ratios.count * attrs->scales.count;
    TRY(op_require_shape(call, 0, SHAPE(DYNAMIC, 2 * anchors, DYNAMIC, DYNAMIC)));
    const int64_t *dims = call->in[0].shape.dims;
    TRY(op_require_shape(call, 1, SHAPE(dims[0], dim_multiply(anchors, 4), dims[2], dims[3])));
    const int64_t info = shape_count(&call->in[2].shape);
    REQUIRE(info == DYNAMIC || info == 3 || info == 4, call->error,
            "input 2 must have 3 or 4 elements, but its shape is %s",
            shape_text(&call->in[2].shape).text);
    const int64_t rows = dim_multiply(dims[0], attrs->most_kept);
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape = i == 0 ? SHAPE(rows, 5) : SHAPE(rows);
    return OVR_OK;
}

static int64_t proposal_work(const OpCall *call) {
    return proposal_work_on(call, 0);
}

static Box make_anchor(const Proposals *attrs, int64_t anchor, double x, double y) {
    const double ratio = attrs->ratios.items[anchor / attrs->scales.count];
    const double scale = attrs->scales.items[anchor % attrs->scales.count];
    const double width = attrs->base_size / sqrt(ratio);
    if (attrs->tensorflow)
        return box_around(y, x, width * scale, width * ratio * scale);
    const double centre = (attrs->base_size - 1) / 2, whole = round(width);
    return box_around(x + centre, y + centre, whole * scale - 1, round(whole * ratio) * scale - 1);
}

static Box decode_own_anchor(const ProposalImage *image, int candidate, Box deltas) {
    const Proposals *attrs = image->call->attrs;
    const int64_t cell = candidate / image->anchors;
    const int64_t row = cell / image->columns, column = cell % image->columns;
    Box box =
        make_anchor(attrs, candidate % image->anchors, column * attrs->stride, row * attrs->stride);
    if (attrs->tensorflow)
        box = box_clip(box, image->width, image->height);
    box = box_decode(box, box_scale(deltas, attrs->delta_factors), attrs->pixel, INFINITY);
    box.right += attrs->pixel; // Caffe adds the last pixel to the size and never takes it off
    box.bottom += attrs->pixel;
    return attrs->clip_before
               ? box_clip(box, image->width - attrs->pixel, image->height - attrs->pixel)
               : box;
}

// Each image has its own block of rows, where an image number of -1 ends a short list.
static void write_proposals(OpCall *call, const ProposalImage *image, const Selection *selection) {
    const Proposals *attrs = call->attrs;
    const int64_t first = image->index * attrs->most_kept;
    for (int i = 0; i < selection->count; i++) {
        Box box = selection->kept[i].box;
        if (attrs->clip_after)
            box = box_clip(box, image->width, image->height);
        if (attrs->normalize)
            box = box_normalize(box, image->width, image->height);
        tensor_set_int(&call->out[0], 5 * (first + i), image->index);
        box_write(&call->out[0], 5 * (first + i) + 1, box);
        if (call->out_count > 1)
            tensor_set_float(&call->out[1], first + i, selection->kept[i].score);
    }
    if (selection->count < attrs->most_kept)
        tensor_set_int(&call->out[0], 5 * (first + selection->count), -1);
}

static Status evaluate_proposal(OpCall *call) {
    const Proposals *attrs = call->attrs;
    const float *scores;
    TRY(selection_read_scores(call, 0, &scores));
    ProposalImage image = proposal_image(call, 1);
    image.decode = decode_own_anchor;
    proposal_read_image_info(&image, &call->in[2], 0, tensor_count(&call->in[2]) - 2);
    if (attrs->tensorflow) {
        const double height = image.height;
        image.height = image.width;
        image.width = height;
    }
    for (int i = 0; i < call->out_count; i++)
        tensor_clear(&call->out[i]);
    const int64_t size = image.anchors * image.rows * image.columns;
    Selection selection = {call};
    for (; image.index < call->in[0].shape.dims[0]; image.index++) {
        selection.count = 0;
        // An image's scores for the background come before those for objects.
        TRY(propose(&selection, &image, scores + (2 * image.index + 1) * size, false));
        write_proposals(call, &image, &selection);
    }
    return OVR_OK;
}

const Op proposal_ops[] = {
    {.name = "Proposal",
     .versions = OPSET(1) | OPSET(4),
     .min_inputs = 3,
     .attrs_size = sizeof(Proposals),
     .parse = parse_proposal,
     .types = op_types_all_float,
     .infer = infer_proposal,
     .work = proposal_work,
     .evaluate = evaluate_proposal},
    {0},
};
