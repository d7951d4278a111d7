// The last step of a detector: from predictions for every prior and class to a list of objects.
#include "ops/suppression.h"

#include <math.h>

// ---- DetectionOutput ----

enum { LOCATIONS, SCORES, PRIORS, OBJECTNESS, REFINEMENTS };
enum { ROW_SIZE = 7 };

typedef struct {
    int64_t classes; // or DYNAMIC, to follow from the shapes
    int64_t background;
    int64_t top_k, keep_top_k;
    float score_threshold, most_overlap, least_objectness;
    bool center_size; // else the predictions shift the corners
    bool has_variances, shared_locations, clip_before, clip_after;
    bool best_class_only; // MXNet's rules, where labels also count from the class after the first
    int prior_size;       // 5 where priors are in pixels and start with an image number
    double width, height; // what the priors are divided by
} DetectionOutput;

static void parse_output(AttributeReader *reader, void *memory) {
    DetectionOutput *attrs = memory;
    attr_check(reader, reader->input_count != 4, "it takes 3 or 5 inputs, not 4");
    attrs->classes =
        reader->version < 8 ? attr_int_from(reader, "num_classes", DYNAMIC, 1) : DYNAMIC;
    attrs->background = attr_int(reader, "background_label_id", 0);
    attrs->top_k = attr_int(reader, "top_k", -1);
    const Ints keep_top_k = attr_ints(reader, attr_required(reader, "keep_top_k"));
    attrs->keep_top_k = keep_top_k.count ? keep_top_k.items[0] : -1;
    attrs->score_threshold = (float)attr_float(reader, "confidence_threshold", 0);
    attrs->most_overlap = (float)attr_float(reader, attr_required(reader, "nms_threshold"), 0);
    attrs->least_objectness = (float)attr_float(reader, "objectness_score", 0);
    attrs->center_size =
        attr_enum(reader, "code_type",
                  "caffe.PriorBoxParameter.CORNER|caffe.PriorBoxParameter.CENTER_SIZE", 0);
    attrs->has_variances = !attr_bool(reader, "variance_encoded_in_target", false);
    attrs->shared_locations = attr_bool(reader, "share_location", true);
    attrs->clip_before = attr_bool(reader, "clip_before_nms", false);
    attrs->clip_after = attr_bool(reader, "clip_after_nms", false);
    attrs->best_class_only = attr_bool(reader, "decrease_label_id", false);
    const bool normalized = attr_bool(reader, "normalized", false);
    attrs->prior_size = normalized ? 4 : 5;
    attrs->width = normalized ? 1 : attr_int_from(reader, "input_width", 1, 1);
    attrs->height = normalized ? 1 : attr_int_from(reader, "input_height", 1, 1);
}

// Counts that the shapes may leave DYNAMIC until the run.
typedef struct {
    int64_t images, priors, classes;
} Counts;

static int64_t dim_quotient(int64_t dim, int64_t divisor) {
    return dim == DYNAMIC || divisor <= 0 ? DYNAMIC : dim / divisor;
}

static Counts find_counts(const OpCall *call) {
    const DetectionOutput *attrs = call->attrs;
    const int64_t *scores = call->in[SCORES].shape.dims;
    Counts counts = {call->in[LOCATIONS].shape.dims[0],
                     dim_quotient(call->in[PRIORS].shape.dims[2], attrs->prior_size),
                     attrs->classes};
    if (counts.images == DYNAMIC)
        counts.images = scores[0];
    if (counts.classes == DYNAMIC)
        counts.classes = counts.priors == 0 ? 0 : dim_quotient(scores[1], counts.priors);
    return counts;
}

static Status infer_output(OpCall *call) {
    const DetectionOutput *attrs = call->attrs;
    for (int i = 0; i < call->in_count; i++)
        TRY(op_require_rank(call, i, i == PRIORS ? 3 : 2, i == PRIORS ? 3 : 2));
    const Counts n = find_counts(call);
    const int64_t boxes = dim_multiply(n.priors, attrs->shared_locations ? 1 : n.classes);
    const Shape locations = SHAPE(n.images, dim_multiply(boxes, 4));
    const int64_t prior_sets = call->in[PRIORS].shape.dims[0];
    TRY(op_require_shape(call, PRIORS,
                         SHAPE(dims_compatible(prior_sets, 1) ? 1 : n.images,
                               1 + attrs->has_variances,
                               dim_multiply(n.priors, attrs->prior_size))));
    TRY(op_require_shape(call, SCORES, SHAPE(n.images, dim_multiply(n.priors, n.classes))));
    TRY(op_require_shape(call, LOCATIONS, locations));
    if (call->in_count > OBJECTNESS) {
        TRY(op_require_shape(call, OBJECTNESS, SHAPE(n.images, dim_multiply(n.priors, 2))));
        TRY(op_require_shape(call, REFINEMENTS, locations));
    }
    const int64_t rows = attrs->keep_top_k > 0
                             ? attrs->keep_top_k
                             : dim_multiply(attrs->top_k > 0 ? attrs->top_k : n.priors, n.classes);
    call->out[0].shape = SHAPE(1, 1, dim_multiply(n.images, rows), ROW_SIZE);
    return OVR_OK;
}

static int64_t output_work(const OpCall *call) {
    const DetectionOutput *attrs = call->attrs;
    return selection_work(&call->in[SCORES], find_counts(call).priors, attrs->keep_top_k);
}

typedef struct {
    const OpCall *call;
    Counts counts;
    int64_t image;
    int64_t first_prior; // where the image's priors start in their tensor
} Image;

static Box apply_prediction(const DetectionOutput *attrs, Box prior, Box deltas) {
    const Box box = attrs->center_size
                        ? box_decode(prior, deltas, 0, INFINITY)
                        : (Box){prior.left + deltas.left, prior.top + deltas.top,
                                prior.right + deltas.right, prior.bottom + deltas.bottom};
    return attrs->clip_before ? box_clip(box, 1, 1) : box;
}

static bool find_predicted_box(const void *context, Candidate candidate, Box *box) {
    const Image *image = context;
    const DetectionOutput *attrs = image->call->attrs;
    const Tensor *in = image->call->in;
    const int64_t prior = candidate.index, priors = image->counts.priors;
    const int64_t prior_end = image->first_prior + (prior + 1) * attrs->prior_size;
    const int64_t variances_at = image->first_prior + priors * attrs->prior_size + 4 * prior;
    const Box variances =
        attrs->has_variances ? box_read(&in[PRIORS], variances_at, 1) : (Box){1, 1, 1, 1};
    int64_t location = image->image * priors + prior;
    if (!attrs->shared_locations)
        location = location * image->counts.classes + candidate.label;

    *box = box_normalize(box_read(&in[PRIORS], prior_end - 4, 1), attrs->width, attrs->height);
    if (image->call->in_count > REFINEMENTS)
        *box = apply_prediction(attrs, *box,
                                box_scale(box_read(&in[REFINEMENTS], 4 * location, 1), variances));
    *box = apply_prediction(attrs, *box,
                            box_scale(box_read(&in[LOCATIONS], 4 * location, 1), variances));
    return true;
}

static Status offer_best_class(Selection *selection, const DetectionOutput *attrs,
                               const float *scores, int classes, int prior) {
    Candidate best = {-INFINITY, prior, 0};
    for (int label = 1; label < classes; label++)
        if (scores[label] > best.score && label != attrs->background)
            best = (Candidate){scores[label], prior, label};
    return best.label && best.score >= attrs->score_threshold ? selection_offer(selection, best)
                                                              : OVR_OK;
}

// Proposal marks the end of its list.
static int count_priors(const Image *image) {
    const bool may_end = ((const DetectionOutput *)image->call->attrs)->prior_size == 5;
    for (int64_t prior = 0; may_end && prior < image->counts.priors; prior++)
        if (tensor_get_float(&image->call->in[PRIORS], image->first_prior + 5 * prior) == -1)
            return (int)prior;
    return (int)image->counts.priors;
}

static Status offer_priors(Selection *selection, const Image *image, const float *scores) {
    const OpCall *call = image->call;
    const DetectionOutput *attrs = call->attrs;
    const int classes = (int)image->counts.classes, priors = count_priors(image);
    const bool has_objectness = call->in_count > OBJECTNESS;
    const int at_once = has_objectness || attrs->best_class_only ? 1 : priors;
    const int64_t first_row = image->image * image->counts.priors;
    scores += first_row * classes;
    for (int prior = 0; prior < priors; prior += at_once) {
        if (has_objectness &&
            (float)tensor_get_float(&call->in[OBJECTNESS], 2 * (first_row + prior) + 1) <
                attrs->least_objectness)
            continue;
        TRY(attrs->best_class_only
                ? offer_best_class(selection, attrs, scores + (int64_t)prior * classes, classes,
                                   prior)
                : selection_offer_rows(selection, scores, (Span){prior, prior + at_once},
                                       attrs->score_threshold, attrs->background));
    }
    return OVR_OK;
}

static void write_rows(OpCall *call, const Selection *selection) {
    const DetectionOutput *attrs = call->attrs;
    Tensor *out = &call->out[0];
    tensor_clear(out);
    for (int64_t i = 0; i < selection->count; i++) {
        const Detection *found = &selection->kept[i];
        tensor_write(out, i * ROW_SIZE, 3, OVR_F64,
                     (double[]){found->image, found->label - attrs->best_class_only, found->score});
        box_write(out, i * ROW_SIZE + 3,
                  attrs->clip_after ? box_clip(found->box, 1, 1) : found->box);
    }
    if (selection->count < out->shape.dims[2])
        tensor_set_float(out, (int64_t)selection->count * ROW_SIZE, -1);
}

static Status evaluate_output(OpCall *call) {
    const DetectionOutput *attrs = call->attrs;
    const float *scores;
    TRY(selection_read_scores(call, SCORES, &scores));
    Image image = {call, find_counts(call)};
    Suppression rule = suppression_rule(attrs->most_overlap, find_predicted_box, &image);
    rule.most_kept = attrs->keep_top_k;
    *(attrs->best_class_only ? &rule.most_tried : &rule.most_tried_per_label) = attrs->top_k;

    const Shape *priors = &call->in[PRIORS].shape;
    const int64_t images = tensor_count(&call->in[SCORES]) ? image.counts.images : 0;
    Selection selection = {call, (int)image.counts.classes};
    for (; selection.image < images; selection.image++) {
        image.image = selection.image;
        image.first_prior = image.image % priors->dims[0] * shape_product(priors, 1, 3);
        const int first = selection.count;
        TRY(offer_priors(&selection, &image, scores));
        TRY(selection_suppress(&selection, &rule));
        TRY(selection_sort(&selection, first, BY_LABEL));
    }
    write_rows(call, &selection);
    return OVR_OK;
}

// ---- ExperimentalDetectronDetectionOutput ----

enum { ROIS, DELTAS, ROI_SCORES, IMAGE_INFO };

typedef struct {
    int64_t classes, most_per_class, rows;
    float score_threshold, most_overlap;
    double most_log_growth;
    Box delta_factors;
} DetectronOutput;

static void parse_detectron(AttributeReader *reader, void *memory) {
    DetectronOutput *attrs = memory;
    attrs->classes = attr_int_from(reader, attr_required(reader, "num_classes"), 0, 0);
    attrs->most_per_class = attr_int(reader, attr_required(reader, "post_nms_count"), 0);
    attrs->rows = attr_int_from(reader, attr_required(reader, "max_detections_per_image"), 0, 0);
    attrs->score_threshold = (float)attr_float(reader, attr_required(reader, "score_threshold"), 0);
    attrs->most_overlap = (float)attr_float(reader, attr_required(reader, "nms_threshold"), 0);
    attrs->most_log_growth = attr_float(reader, attr_required(reader, "max_delta_log_wh"), 0);
    const Floats weights = attr_floats(reader, "deltas_weights");
    attr_check(reader, weights.count == 4, "deltas_weights must have 4 values");
    if (weights.count == 4)
        attrs->delta_factors = (Box){1 / weights.items[0], 1 / weights.items[1],
                                     1 / weights.items[2], 1 / weights.items[3]};
}

static Status detectron_types(OpCall *call) {
    call->out[1].type = OVR_I32;
    return op_types_all_float(call);
}

static Status infer_detectron(OpCall *call) {
    const DetectronOutput *attrs = call->attrs;
    TRY(op_require_shape(call, ROIS, SHAPE(DYNAMIC, 4)));
    const int64_t rois = call->in[ROIS].shape.dims[0];
    TRY(op_require_shape(call, DELTAS, SHAPE(rois, 4 * attrs->classes)));
    TRY(op_require_shape(call, ROI_SCORES, SHAPE(rois, attrs->classes)));
    TRY(op_require_shape(call, IMAGE_INFO, SHAPE(1, 3)));
    call->out[0].shape = SHAPE(attrs->rows, 4);
    call->out[1].shape = call->out[2].shape = SHAPE(attrs->rows);
    return OVR_OK;
}

static int64_t detectron_work(const OpCall *call) {
    const DetectronOutput *attrs = call->attrs;
    return selection_work(&call->in[ROI_SCORES], call->in[ROIS].shape.dims[0], attrs->rows);
}

static bool find_refined_box(const void *context, Candidate candidate, Box *box) {
    const OpCall *call = context;
    const DetectronOutput *attrs = call->attrs;
    const Box roi = box_read(&call->in[ROIS], 4 * (int64_t)candidate.index, 1);
    const Box deltas =
        box_read(&call->in[DELTAS], 4 * (candidate.index * attrs->classes + candidate.label), 1);
    *box = box_clip(
        box_decode(roi, box_scale(deltas, attrs->delta_factors), 1, attrs->most_log_growth),
        tensor_get_float(&call->in[IMAGE_INFO], 1) - 1,
        tensor_get_float(&call->in[IMAGE_INFO], 0) - 1);
    return roi.right > roi.left && roi.bottom > roi.top; // the others are padding
}

static Status evaluate_detectron(OpCall *call) {
    const DetectronOutput *attrs = call->attrs;
    const float *scores;
    TRY(selection_read_scores(call, ROI_SCORES, &scores));
    Selection selection = {call, (int)attrs->classes};
    if (attrs->classes > 0) // 0 is the background
        TRY(selection_offer_rows(&selection, scores, (Span){0, call->in[ROIS].shape.dims[0]},
                                 attrs->score_threshold, 0));
    Suppression rule = suppression_rule(attrs->most_overlap, find_refined_box, call);
    rule.metric.pixel = 1;
    rule.most_kept_per_label = attrs->most_per_class;
    // A list that fits is in order of class, and one that is cut short in order of score.
    rule.most_kept = attrs->rows + 1;
    TRY(selection_suppress(&selection, &rule));
    if (selection.count <= attrs->rows)
        TRY(selection_sort(&selection, 0, BY_LABEL));

    for (int64_t i = 0; i < attrs->rows; i++) {
        const Detection found = i < selection.count ? selection.kept[i] : (Detection){0};
        box_write(&call->out[0], 4 * i, found.box);
        tensor_set_int(&call->out[1], i, found.label);
        tensor_set_float(&call->out[2], i, found.score);
    }
    return OVR_OK;
}

const Op detection_output_ops[] = {
    {.name = "DetectionOutput",
     .versions = OPSET(1) | OPSET(8),
     .min_inputs = 3,
     .max_inputs = 5,
     .attrs_size = sizeof(DetectionOutput),
     .parse = parse_output,
     .types = op_types_all_float,
     .infer = infer_output,
     .work = output_work,
     .evaluate = evaluate_output},
    {.name = "ExperimentalDetectronDetectionOutput",
     .versions = OPSET(6),
     .min_inputs = 4,
     .outputs = 3,
     .attrs_size = sizeof(DetectronOutput),
     .parse = parse_detectron,
     .types = detectron_types,
     .infer = infer_detectron,
     .work = detectron_work,
     .evaluate = evaluate_detectron},
    {0},
};
