// MatrixNms and MulticlassNms: suppression in each class, giving a table of the best boxes.
#include "ops/suppression.h"

#include <math.h>

enum { BOXES, SCORES, BOX_COUNTS };
enum { ROW_SIZE = 6 };

typedef enum { SORT_BY_CLASS, SORT_BY_SCORE, SORT_NONE } Sorting;

typedef struct {
    float score_threshold; // which a score must exceed
    int64_t most_tried_per_class, most_per_image, background;
    BoxMetric metric;
    Sorting sorting;
    bool sort_across_images;
    ElementType index_type;
    bool is_matrix;
    float most_overlap, eta;      // MulticlassNms
    float sigma, least_remaining; // MatrixNms
    bool gaussian;
} ClassNms;

static void parse_common(AttributeReader *reader, ClassNms *attrs) {
    attrs->score_threshold = (float)attr_float(reader, "score_threshold", 0);
    attrs->most_tried_per_class = attr_int(reader, "nms_top_k", -1);
    attrs->most_per_image = attr_int(reader, "keep_top_k", -1);
    attrs->background = attr_int(reader, "background_class", -1);
    attrs->metric.pixel = !attr_bool(reader, "normalized", true);
    // The specs call it sort_result, but OpenVINO writes sort_result_type.
    const char *sorting = attr_has(reader, "sort_result") ? "sort_result" : "sort_result_type";
    attrs->sorting = attr_enum(reader, sorting, "classid,class|score|none", SORT_NONE);
    attrs->sort_across_images = attr_bool(reader, "sort_result_across_batch", false);
    attrs->index_type = attr_index_type(reader, "output_type", OVR_I64);
}

static void parse_multiclass(AttributeReader *reader, void *memory) {
    ClassNms *attrs = memory;
    parse_common(reader, attrs);
    attr_check(reader, reader->version >= 9 || reader->input_count == 2,
               "a third input needs version 9");
    attrs->score_threshold = nextafterf(attrs->score_threshold, -INFINITY); // equal is enough
    attrs->metric.reach = attrs->metric.pixel;
    attrs->most_overlap = (float)attr_float(reader, "iou_threshold", 0);
    attrs->eta = (float)attr_float(reader, "nms_eta", 1);
}

static void parse_matrix(AttributeReader *reader, void *memory) {
    ClassNms *attrs = memory;
    parse_common(reader, attrs);
    attrs->is_matrix = true;
    attrs->gaussian = attr_enum(reader, "decay_function", "linear|gaussian", 0);
    attrs->sigma = (float)attr_float(reader, "gaussian_sigma", 2);
    attrs->least_remaining = (float)attr_float(reader, "post_threshold", 0);
}

static Status types(OpCall *call) {
    const ClassNms *attrs = call->attrs;
    call->out[1].type = call->out[2].type = attrs->index_type;
    TRY(op_require_floats(call, INPUT(BOXES) | INPUT(SCORES)));
    return op_require_integers(call, INPUT(BOX_COUNTS));
}

// Boxes are [images, boxes, 4] and scores [images, classes, boxes]; or each class has its own
// boxes, [classes, boxes, 4] and [classes, boxes], and a third input says how many belong to each
// image.
static bool classes_share_boxes(const OpCall *call) {
    return call->in[SCORES].shape.rank == 3;
}

static int64_t image_count(const OpCall *call) {
    return call->in[classes_share_boxes(call) ? SCORES : BOX_COUNTS].shape.dims[0];
}

static Status infer(OpCall *call) {
    TRY(op_require_shape(call, BOXES, SHAPE(DYNAMIC, DYNAMIC, 4)));
    const int64_t *boxes = call->in[BOXES].shape.dims;
    if (classes_share_boxes(call) || call->in_count <= BOX_COUNTS) {
        TRY(op_require_shape(call, SCORES, SHAPE(boxes[0], DYNAMIC, boxes[1])));
    } else {
        TRY(op_require_shape(call, SCORES, SHAPE(boxes[0], boxes[1])));
        TRY(op_require_rank(call, BOX_COUNTS, 1, 1));
    }
    call->out[0].shape = SHAPE(DYNAMIC, ROW_SIZE);
    call->out[1].shape = SHAPE(DYNAMIC, 1);
    call->out[2].shape = SHAPE(image_count(call));
    return OVR_OK;
}

static int64_t work(const OpCall *call) {
    const ClassNms *attrs = call->attrs;
    return selection_work(&call->in[SCORES], call->in[BOXES].shape.dims[1],
                          attrs->most_tried_per_class);
}

// The boxes of one image and class.
typedef struct {
    const Tensor *boxes;
    int64_t first;
} BoxList;

static bool find_box(const void *context, Candidate candidate, Box *box) {
    const BoxList *list = context;
    *box = box_read(list->boxes, 4 * (list->first + candidate.index), 1);
    return true;
}

// What a better box leaves of a score. Its own largest overlap with a still better box tells how
// likely it is to be suppressed itself, and so softens the penalty.
static double decay(const ClassNms *attrs, double overlap, double its_largest) {
    if (attrs->gaussian)
        return exp((its_largest * its_largest - overlap * overlap) * attrs->sigma);
    return (1 - overlap) / (1 - its_largest + 1e-10);
}

static Status suppress_by_matrix(Selection *selection, const BoxList *list) {
    const ClassNms *attrs = selection->call->attrs;
    const int first = selection->count;
    Candidate best;
    Box box;
    while (selection->count - first != attrs->most_tried_per_class &&
           selection_take_best(selection, &best) && find_box(list, best, &box))
        TRY(selection_keep(selection, best, box));
    selection_withdraw(selection);

    const int end = selection->count;
    double *largest = OP_SCRATCH(selection->call, double, end - first);
    REQUIRE_MEMORY(largest, selection->call->error);
    Detection *ranked = selection->kept;
    for (int i = first; i < end; i++) {
        double remaining = 1;
        for (int j = first; j < i; j++) {
            const double overlap = box_overlap(&ranked[i].box, &ranked[j].box, attrs->metric);
            if (overlap > 0) {
                largest[i - first] = fmax(largest[i - first], overlap);
                remaining = fmin(remaining, decay(attrs, overlap, largest[j - first]));
            }
        }
        ranked[i].score = (float)(ranked[i].score * remaining);
    }
    selection->count = first;
    for (int i = first; i < end; i++)
        if (ranked[i].score > attrs->least_remaining)
            ranked[selection->count++] = ranked[i];
    return OVR_OK;
}

// It has `count` boxes from `first_box` on, which counts through all images.
typedef struct {
    const float *scores;
    int64_t first_box, count;
} Image;

static Status select_in_class(Selection *selection, int64_t label, const void *context) {
    const Image *image = context;
    const OpCall *call = selection->call;
    const ClassNms *attrs = call->attrs;
    if (label == attrs->background)
        return OVR_OK;
    const bool shared = classes_share_boxes(call);
    const int64_t row = label * call->in[BOXES].shape.dims[1];
    const BoxList list = {&call->in[BOXES], image->first_box + (shared ? 0 : row)};
    const float *scores = image->scores + row + image->first_box * (shared ? selection->labels : 1);
    TRY(selection_offer_above(selection, scores, image->count, attrs->score_threshold, (int)label));
    if (attrs->is_matrix)
        return suppress_by_matrix(selection, &list);
    Suppression rule = suppression_rule(attrs->most_overlap, find_box, &list);
    rule.eta = attrs->eta;
    rule.metric = attrs->metric;
    rule.most_tried = attrs->most_tried_per_class;
    rule.most_kept = attrs->most_per_image;
    return selection_suppress(selection, &rule);
}

static Status select_in_image(Selection *selection, const Image *image) {
    const ClassNms *attrs = selection->call->attrs;
    const bool shared = classes_share_boxes(selection->call);
    const int64_t classes = selection->labels;
    const int first = selection->count;
    if (image->count > 0)
        TRY(selection_of_each(selection, classes, image->count, select_in_class, image));
    TRY(selection_sort(selection, first, BY_SCORE));
    if (attrs->most_per_image >= 0)
        selection->count = first + (int)min_i64(selection->count - first, attrs->most_per_image);
    if (attrs->sorting == SORT_BY_CLASS)
        TRY(selection_sort(selection, first, BY_LABEL));
    for (int i = first; i < selection->count; i++) {
        Detection *found = &selection->kept[i];
        const int64_t box = image->first_box + found->index;
        found->index = (int)(shared ? box : box * classes + found->label);
    }
    return OVR_OK;
}

static Status write_table(OpCall *call, const Selection *selection) {
    TRY(op_allocate_output(call, 0, SHAPE(selection->count, ROW_SIZE)));
    TRY(op_allocate_output(call, 1, SHAPE(selection->count, 1)));
    for (int64_t i = 0; i < selection->count; i++) {
        const Detection *found = &selection->kept[i];
        tensor_write(&call->out[0], i * ROW_SIZE, 2, OVR_F64,
                     (double[]){found->label, found->score});
        box_write(&call->out[0], i * ROW_SIZE + 2, found->box);
        tensor_set_int(&call->out[1], i, found->index);
    }
    return OVR_OK;
}

static Status evaluate(OpCall *call) {
    const ClassNms *attrs = call->attrs;
    const float *scores;
    TRY(selection_read_scores(call, SCORES, &scores));
    const int64_t images = image_count(call), boxes = call->in[BOXES].shape.dims[1];
    const bool shared = classes_share_boxes(call);
    TRY(op_allocate_output(call, 2, SHAPE(images)));
    Selection selection = {call, (int)call->in[SCORES].shape.dims[shared]};
    for (int64_t image = 0, first_box = 0; image < images; image++) {
        const int64_t count = shared ? boxes : tensor_get_int(&call->in[BOX_COUNTS], image);
        REQUIRE(shared || (count >= 0 && count <= boxes - first_box), call->error,
                "image %" PRId64 " claims %" PRId64 " boxes, but %" PRId64 " are left", image,
                count, boxes - first_box);
        const int first = selection.count;
        selection.image = (int)image;
        TRY(select_in_image(&selection, &(Image){scores, first_box, count}));
        tensor_set_int(&call->out[2], image, selection.count - first);
        first_box += count;
    }
    if (attrs->sort_across_images && attrs->sorting != SORT_NONE)
        TRY(selection_sort(&selection, 0, attrs->sorting == SORT_BY_SCORE ? BY_SCORE : BY_LABEL));
    return write_table(call, &selection);
}

const Op class_nms_ops[] = {
    {.name = "MatrixNms",
     .versions = OPSET(8),
     .min_inputs = 2,
     .outputs = 3,
     .flags = OP_DATA_DEPENDENT,
     .attrs_size = sizeof(ClassNms),
     .parse = parse_matrix,
     .types = types,
     .infer = infer,
     .work = work,
     .evaluate = evaluate},
    {.name = "MulticlassNms",
     .versions = OPSET(8) | OPSET(9),
     .min_inputs = 2,
     .max_inputs = 3,
     .outputs = 3,
     .flags = OP_DATA_DEPENDENT,
     .attrs_size = sizeof(ClassNms),
     .parse = parse_multiclass,
     .types = types,
     .infer = infer,
     .work = work,
     .evaluate = evaluate},
    {0},
};
