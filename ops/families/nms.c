// NonMaxSuppression and NMSRotated: the indices of the boxes to keep, for each image and class.
#include "ops/suppression.h"

#include <math.h>
#include <string.h>

enum { BOXES, SCORES, MOST_PER_CLASS, IOU_THRESHOLD, SCORE_THRESHOLD, SOFT_SIGMA };
enum { ROWS_AT_ONCE = 64 };

typedef enum { CORNERS, CENTER_AND_SIZE, CLOCKWISE, COUNTERCLOCKWISE } Encoding;

// Before version 5 there is one output, of a fixed length and padded with -1.
typedef enum { ROWS_AS_FOUND, ROWS_FOR_EVERY_CLASS, ROWS_AT_MOST_BOXES } Rows;

typedef struct {
    Encoding encoding;
    Rows rows;
    bool sort_by_score;
    bool soft_obeys_threshold; // in version 5, too much overlap also removes a box under Soft-NMS
    ElementType index_type;
} Nms;

static void parse_order(AttributeReader *reader, Nms *attrs) {
    attrs->sort_by_score = attr_bool(reader, "sort_result_descending", true);
    attrs->index_type = attr_index_type(reader, "output_type", OVR_I64);
}

static void parse_upright(AttributeReader *reader, void *memory) {
    Nms *attrs = memory;
    parse_order(reader, attrs);
    attrs->encoding = attr_enum(reader, "box_encoding", "corner|center", CORNERS);
    attrs->soft_obeys_threshold = reader->version == 5;
    if (reader->version < 5) {
        attr_check(reader, reader->input_count <= SOFT_SIGMA, "Soft-NMS needs version 5 or later");
        attrs->rows = reader->version == 4 ? ROWS_FOR_EVERY_CLASS : ROWS_AT_MOST_BOXES;
        reader->output_count = 1;
    }
}

static void parse_rotated(AttributeReader *reader, void *memory) {
    Nms *attrs = memory;
    parse_order(reader, attrs);
    attrs->encoding = attr_bool(reader, "clockwise", true) ? CLOCKWISE : COUNTERCLOCKWISE;
}

static Status types(OpCall *call) {
    const Nms *attrs = call->attrs;
    for (int i = 0; i < call->out_count; i++)
        call->out[i].type = i == 1 ? OVR_F32 : attrs->index_type;
    TRY(op_require_integers(call, INPUT(MOST_PER_CLASS)));
    return op_require_floats(call, ~INPUT(MOST_PER_CLASS));
}

static int box_size(const Nms *attrs) {
    return attrs->encoding >= CLOCKWISE ? 5 : 4;
}

static int64_t most_per_class(const OpCall *call) {
    if (call->in_count <= MOST_PER_CLASS)
        return 0;
    const Tensor *limit = &call->in[MOST_PER_CLASS];
    return limit->data ? max_i64(saturating_truncate(tensor_get_float(limit, 0)), 0) : DYNAMIC;
}

static int64_t padded_rows(const OpCall *call) {
    const Nms *attrs = call->attrs;
    const int64_t *dims = call->in[SCORES].shape.dims;
    // DYNAMIC is negative, so it is the least of anything.
    if (attrs->rows == ROWS_AT_MOST_BOXES)
        return min_i64(dims[2], dim_multiply(most_per_class(call), dims[1]));
    return dim_multiply(min_i64(dims[2], most_per_class(call)), dim_multiply(dims[0], dims[1]));
}

static Status infer(OpCall *call) {
    const Nms *attrs = call->attrs;
    TRY(op_require_shape(call, BOXES, SHAPE(DYNAMIC, DYNAMIC, box_size(attrs))));
    const int64_t *boxes = call->in[BOXES].shape.dims;
    TRY(op_require_shape(call, SCORES, SHAPE(boxes[0], DYNAMIC, boxes[1])));
    for (int i = MOST_PER_CLASS; i < call->in_count; i++)
        TRY(op_require_scalar(call, i));
    const int64_t rows = attrs->rows == ROWS_AS_FOUND ? DYNAMIC : padded_rows(call);
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape = i < 2 ? SHAPE(rows, 3) : SHAPE(1);
    return OVR_OK;
}

static int64_t work(const OpCall *call) {
    return selection_work(&call->in[SCORES], call->in[BOXES].shape.dims[1], most_per_class(call));
}

static float optional_scalar(const OpCall *call, int input) {
    return input < call->in_count ? (float)tensor_get_float(&call->in[input], 0) : 0;
}

// As fmin, which would be a call.
static double lesser(double a, double b) {
    return isnan(b) ? a : a < b ? a : b;
}

static bool find_box(const void *context, Candidate candidate, Box *box) {
    const Selection *selection = context;
    const Nms *attrs = selection->call->attrs;
    const Tensor *boxes = &selection->call->in[BOXES];
    const int size = box_size(attrs);
    const int64_t first = (selection->image * boxes->shape.dims[1] + candidate.index) * size;
    double v[5] = {0};
    if (boxes->type == OVR_F32 && size == 4) // too few to be worth a call
        for (int i = 0; i < 4; i++)
            v[i] = float_at(boxes->data, first + i);
    else
        tensor_read(boxes, first, size, OVR_F64, v);
    if (attrs->encoding == CORNERS) // any two opposite ones, y first
        *box = (Box){lesser(v[1], v[3]), lesser(v[0], v[2]), -lesser(-v[1], -v[3]),
                     -lesser(-v[0], -v[2])};
    else
        *box = box_around(v[0], v[1], v[2], v[3]);
    if (attrs->encoding >= CLOCKWISE)
        box->angle = attrs->encoding == CLOCKWISE ? v[4] : -v[4];
    return true;
}

// Soft-NMS: a box that is kept lowers the scores of those it overlaps, and so reorders them.
static Status suppress_softly(Selection *selection, const Suppression *rule, float sigma,
                              float score_threshold) {
    const Nms *attrs = selection->call->attrs;
    Candidate best;
    for (int64_t kept = 0; kept < rule->most_kept && selection_take_best(selection, &best);
         kept++) {
        Box best_box, box;
        find_box(selection, best, &best_box);
        TRY(selection_keep(selection, best, best_box));
        const int rivals = selection->offered;
        selection_withdraw(selection);
        for (int i = 1; i < rivals; i++) {
            Candidate rival = selection_candidate(selection, i);
            find_box(selection, rival, &box);
            const double overlap = box_overlap(&box, &best_box, rule->metric);
            rival.score = (float)(rival.score * exp(-0.5 * overlap * overlap / sigma));
            if (rival.score > score_threshold &&
                !(attrs->soft_obeys_threshold && (float)overlap > rule->most_overlap))
                TRY(selection_offer(selection, rival));
        }
    }
    selection_withdraw(selection);
    return OVR_OK;
}

// A row of the scores is one class of one image.
static Status select_in_row(Selection *selection, int64_t row, const void *scores) {
    const OpCall *call = selection->call;
    const int64_t *dims = call->in[SCORES].shape.dims;
    const float threshold = optional_scalar(call, SCORE_THRESHOLD);
    const float sigma = optional_scalar(call, SOFT_SIGMA);
    Suppression rule = suppression_rule(optional_scalar(call, IOU_THRESHOLD), find_box, selection);
    rule.most_kept = most_per_class(call);
    selection->image = (int)(row / dims[1]);
    TRY(selection_offer_above(selection, (const float *)scores + row * dims[2], dims[2], threshold,
                              (int)(row % dims[1])));
    return sigma > 0 ? suppress_softly(selection, &rule, sigma, threshold)
                     : selection_suppress(selection, &rule);
}

static void write_rows(OpCall *call, const Selection *selection, int64_t first, int64_t count) {
    static const Detection PADDING = {.image = -1, .label = -1, .index = -1};
    int64_t indices[ROWS_AT_ONCE][3];
    double scores[ROWS_AT_ONCE][3];
    for (int64_t i = 0; i < count; i++) {
        const Detection *found =
            first + i < selection->count ? &selection->kept[first + i] : &PADDING;
        scores[i][0] = (double)(indices[i][0] = found->image);
        scores[i][1] = (double)(indices[i][1] = found->label);
        scores[i][2] = found->score;
        indices[i][2] = found->index;
    }
    tensor_write(&call->out[0], 3 * first, 3 * count, OVR_I64, indices);
    if (((const Nms *)call->attrs)->rows == ROWS_AS_FOUND)
        tensor_write(&call->out[1], 3 * first, 3 * count, OVR_F64, scores);
}

static Status evaluate(OpCall *call) {
    const Nms *attrs = call->attrs;
    const int64_t *dims = call->in[SCORES].shape.dims;
    const float *scores;
    TRY(selection_read_scores(call, SCORES, &scores));
    Selection selection = {call, (int)dims[1]};
    if (tensor_count(&call->in[SCORES]))
        TRY(selection_of_each(&selection, dims[0] * dims[1], dims[2], select_in_row, scores));
    if (attrs->sort_by_score)
        TRY(selection_sort(&selection, 0, BY_SCORE));

    const int64_t rows = attrs->rows == ROWS_AS_FOUND ? selection.count : padded_rows(call);
    for (int i = 0; i < call->out_count; i++)
        TRY(op_allocate_output(call, i, i < 2 ? SHAPE(rows, 3) : SHAPE(1)));
    for (int64_t first = 0; first < rows; first += ROWS_AT_ONCE)
        write_rows(call, &selection, first, min_i64(ROWS_AT_ONCE, rows - first));
    if (attrs->rows == ROWS_AS_FOUND)
        tensor_set_int(&call->out[2], 0, rows);
    return OVR_OK;
}

const Op nms_ops[] = {
    {.name = "NonMaxSuppression",
     .versions = OPSET(1) | OPSET(3) | OPSET(4) | OPSET(5) | OPSET(9),
     .min_inputs = 2,
     .max_inputs = 6,
     .outputs = 3,
     .flags = OP_DATA_DEPENDENT,
     .shape_inputs = INPUT(MOST_PER_CLASS),
     .attrs_size = sizeof(Nms),
     .parse = parse_upright,
     .types = types,
     .infer = infer,
     .work = work,
     .evaluate = evaluate},
    {.name = "NMSRotated",
     .versions = OPSET(13),
     .min_inputs = 5,
     .outputs = 3,
     .flags = OP_DATA_DEPENDENT,
     .attrs_size = sizeof(Nms),
     .parse = parse_rotated,
     .types = types,
     .infer = infer,
     .work = work,
     .evaluate = evaluate},
    {0},
};
