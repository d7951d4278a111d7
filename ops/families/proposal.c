// The first stage of a two-stage detector: from a score and deltas for every anchor at every cell
// of a feature map to a short list of boxes.
#include "ops/selection.h"

#include <math.h>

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
typedef struct Image {
    const OpCall *call;
    const Tensor *deltas;
    int64_t index, anchors, rows, columns;
    double height, width, min_height, min_width;
    Box (*decode)(const struct Image *image, int candidate, Box deltas);
} Image;

static Image image_of(const OpCall *call, int deltas) {
    const Shape *shape = &call->in[deltas].shape;
    const int64_t *dims = &shape->dims[shape->rank - 3];
    return (Image){call, &call->in[deltas], 0, dims[0] / 4, dims[1], dims[2]};
}

// Reads a height and a width, then `scale_count` scales for the least size, the height's first.
static void read_image_info(Image *image, const Tensor *info, int64_t at, int64_t scale_count) {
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
    const Image *image = context;
    const Proposals *attrs = image->call->attrs;
    const int64_t cells = image->rows * image->columns;
    const int64_t anchor = image->index * image->anchors + candidate.index % image->anchors;
    const int64_t at = 4 * anchor * cells + candidate.index / image->anchors;
    *box = image->decode(image, candidate.index, box_read(image->deltas, at, cells));
    return (float)(box->right - box->left + attrs->pixel) >= (float)image->min_width &&
           (float)(box->bottom - box->top + attrs->pixel) >= (float)image->min_height;
}

// `scores` are the image's, anchor by anchor. Boxes that are too small are always dropped, but use
// up the allowance of candidates only if `small_ones_count`.
static Status propose(Selection *selection, const Image *image, const float *scores,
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

static int64_t work_on_scores(const OpCall *call, int input) {
    const Proposals *attrs = call->attrs;
    return selection_work(&call->in[input], tensor_count(&call->in[input]), attrs->most_kept);
}

// Fills output 0 with boxes and output 1, if there is one, with scores, and then both with zeros.
static void write_boxes_and_scores(OpCall *call, const Selection *selection) {
    for (int64_t i = 0; i < call->out[0].shape.dims[0]; i++) {
        const Detection found = i < selection->count ? selection->kept[i] : (Detection){0};
        box_write(&call->out[0], 4 * i, found.box);
        if (call->out_count > 1)
            tensor_set_float(&call->out[1], i, found.score);
    }
}

// ---- Proposal ----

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
    return work_on_scores(call, 0);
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

static Box decode_own_anchor(const Image *image, int candidate, Box deltas) {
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
static void write_proposals(OpCall *call, const Image *image, const Selection *selection) {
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
    Image image = image_of(call, 1);
    image.decode = decode_own_anchor;
    read_image_info(&image, &call->in[2], 0, tensor_count(&call->in[2]) - 2);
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
    return work_on_scores(call, SCORES);
}

static Box decode_given_anchor(const Image *image, int candidate, Box deltas) {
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
    Image image = image_of(call, DELTAS);
    image.decode = decode_given_anchor;
    const int64_t size = image.anchors * image.rows * image.columns;
    Selection selection = {call};
    for (; image.index < info[0]; image.index++) {
        const int first = selection.count;
        read_image_info(&image, &call->in[IMAGE_INFO], image.index * info[1], info[1] - 2);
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
    Image image = image_of(call, DELTAS);
    image.decode = decode_given_anchor;
    read_image_info(&image, &call->in[IMAGE_INFO], 0, 0);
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
