// Connectionist temporal classification: greedy decoding, and the loss.
#include "ops/ctc.h"

#include "ops/support.h"

#include <math.h>

typedef struct {
    bool merge_repeated;            // in a path
    bool collapse_repeated, unique; // in the target of the loss
    ElementType class_type, length_type;
} CtcAttrs;

static Status read_length(const OpCall *call, int input, int64_t item, int64_t most,
                          int64_t *length) {
    *length = tensor_get_int(&call->in[input], item);
    REQUIRE(*length >= 0 && *length <= most, call->error,
            "the length %" PRId64 " in input %d is not between 0 and %" PRId64, *length, input,
            most);
    return OVR_OK;
}

// By default, the last class.
static int64_t blank_class(const OpCall *call, int input) {
    return input < call->in_count ? tensor_get_int(&call->in[input], 0)
                                  : call->in[0].shape.dims[2] - 1;
}

static Status check_scores(const OpCall *call) {
    TRY(op_require_rank(call, 0, 3, 3));
    REQUIRE(call->in[0].shape.dims[2] != 0, call->error, "it has no classes");
    return OVR_OK;
}

// ---- Greedy decoding ----

enum { SCORES_AT_ONCE = 128 };

// The first of those with the highest score. Passes over NaN.
static int64_t best_class(const Tensor *scores, int64_t row) {
    const int64_t classes = scores->shape.dims[2];
    int64_t best = 0;
    double top = -INFINITY, part[SCORES_AT_ONCE];
    for (int64_t first = 0; first < classes; first += SCORES_AT_ONCE) {
        const int64_t count = min_i64(SCORES_AT_ONCE, classes - first);
        tensor_read(scores, row * classes + first, count, OVR_F64, part);
        for (int64_t i = 0; i < count; i++) {
            if (part[i] > top) {
                top = part[i];
                best = first + i;
            }
        }
    }
    return best;
}

// Fills one row of output 0 with the classes and then -1, and output 1, if any, with their number.
static void write_classes(OpCall *call, int64_t item, ScoreRows rows, const int32_t *found) {
    const bool merges = ((const CtcAttrs *)call->attrs)->merge_repeated;
    const int64_t blank = blank_class(call, 2);
    const int64_t capacity = call->out[0].shape.dims[1];
    int64_t count = 0;
    for (int64_t step = 0, previous = -1; step < rows.count; step++) {
        const int64_t best = found && found[step] >= 0
                                 ? found[step]
                                 : best_class(&call->in[0], rows.first + step * rows.stride);
        if (best != blank && !(merges && best == previous))
            tensor_set_int(&call->out[0], item * capacity + count++, best);
        previous = best;
    }
    for (int64_t i = count; i < capacity; i++)
        tensor_set_int(&call->out[0], item * capacity + i, -1);
    if (call->out_count > 1)
        tensor_set_int(&call->out[1], item, count);
}

typedef struct {
    Status (*locate)(const OpCall *call, int64_t item, ScoreRows *rows);
} Sequences;

Status ctc_decode(OpCall *call, Span items, BestClassFinder *find, const void *context) {
    const Sequences *sequences = call->node->op->variant;
    int32_t *found = find ? OP_SCRATCH(call, int32_t, call->out[0].shape.dims[1]) : NULL;
    REQUIRE_MEMORY(found || !find, call->error);
    for (int64_t item = items.begin; item < items.end; item++) {
        ScoreRows rows;
        TRY(sequences->locate(call, item, &rows));
        if (find)
            find(context, &call->in[0], rows, found);
        write_classes(call, item, rows, found);
    }
    return OVR_OK;
}

static Status evaluate_decoder(OpCall *call) {
    return ctc_decode(call, (Span){0, call->out[0].shape.dims[0]}, NULL, NULL);
}

static void parse_masked_decoder(AttributeReader *reader, void *attrs) {
    ((CtcAttrs *)attrs)->merge_repeated = attr_bool(reader, "ctc_merge_repeated", true);
}

static Status infer_masked_decoder(OpCall *call) {
    const int64_t *dims = call->in[0].shape.dims;
    TRY(check_scores(call));
    TRY(op_require_shape(call, 1, SHAPE(dims[0], dims[1])));
    call->out[0].shape = SHAPE(dims[1], dims[0], 1, 1);
    return OVR_OK;
}

// Time comes first here, and a sequence ends at the first zero of its mask.
static Status locate_by_mask(const OpCall *call, int64_t item, ScoreRows *rows) {
    const int64_t steps = call->in[0].shape.dims[0], batch = call->in[0].shape.dims[1];
    *rows = (ScoreRows){item, batch};
    while (rows->count < steps && tensor_get_float(&call->in[1], rows->count * batch + item) != 0)
        rows->count++;
    return OVR_OK;
}

static void parse_decoder(AttributeReader *reader, void *attrs) {
    CtcAttrs *ctc = attrs;
    ctc->merge_repeated = attr_bool(reader, "merge_repeated", true);
    ctc->class_type = attr_index_type(reader, "classes_index_type", OVR_I32);
    ctc->length_type = attr_index_type(reader, "sequence_length_type", OVR_I32);
}

static Status scores_and_integers(OpCall *call) {
    TRY(op_require_floats(call, INPUT(0)));
    return op_require_integers(call, ~INPUT(0));
}

static Status decoder_types(OpCall *call) {
    const CtcAttrs *attrs = call->attrs;
    call->out[0].type = attrs->class_type;
    call->out[1].type = attrs->length_type;
    return scores_and_integers(call);
}

static Status infer_decoder(OpCall *call) {
    const int64_t *dims = call->in[0].shape.dims;
    TRY(check_scores(call));
    TRY(op_require_shape(call, 1, SHAPE(dims[0])));
    if (call->in_count > 2)
        TRY(op_require_scalar(call, 2));
    call->out[0].shape = SHAPE(dims[0], dims[1]);
    call->out[1].shape = SHAPE(dims[0]);
    return OVR_OK;
}

static Status locate_by_length(const OpCall *call, int64_t item, ScoreRows *rows) {
    const int64_t steps = call->in[0].shape.dims[1];
    *rows = (ScoreRows){item * steps, 1};
    return read_length(call, 1, item, steps, &rows->count);
}

// ---- The loss ----

enum { LOGITS, LOGIT_LENGTHS, LABELS, LABEL_LENGTHS, BLANK };

static void parse_loss(AttributeReader *reader, void *attrs) {
    CtcAttrs *ctc = attrs;
    ctc->merge_repeated = attr_bool(reader, "ctc_merge_repeated", true);
    ctc->collapse_repeated = attr_bool(reader, "preprocess_collapse_repeated", false);
    ctc->unique = attr_bool(reader, "unique", false);
}

static Status infer_loss(OpCall *call) {
    TRY(check_scores(call));
    const int64_t batch = call->in[LOGITS].shape.dims[0];
    TRY(op_require_shape(call, LOGIT_LENGTHS, SHAPE(batch)));
    TRY(op_require_shape(call, LABELS, SHAPE(batch, DYNAMIC)));
    TRY(op_require_shape(call, LABEL_LENGTHS, SHAPE(batch)));
    if (call->in_count > BLANK)
        TRY(op_require_scalar(call, BLANK));
    call->out[0].shape = SHAPE(batch);
    return OVR_OK;
}

static int64_t loss_work(const OpCall *call) {
    return work_per_element(&call->in[LABELS],
                            2 * call->in[LOGITS].shape.dims[1] + call->in[LABELS].shape.dims[1]);
}

// The target with a blank before, between and after its labels, and the log-probability that a path
// stands at each of these states.
typedef struct {
    int64_t *classes;
    double *reach;
    int64_t count;
} States;

static bool is_dropped(const CtcAttrs *attrs, const States *states, int64_t label) {
    for (int64_t i = 1; attrs->unique && i < states->count; i += 2)
        if (states->classes[i] == label)
            return true;
    return attrs->collapse_repeated && states->count > 1 &&
           states->classes[states->count - 2] == label;
}

static Status read_target(const OpCall *call, int64_t item, States *states) {
    const int64_t classes = call->in[LOGITS].shape.dims[2];
    const int64_t capacity = call->in[LABELS].shape.dims[1];
    const int64_t blank = blank_class(call, BLANK);
    int64_t length;
    REQUIRE(blank >= 0 && blank < classes, call->error, "the blank %" PRId64 " is not a class",
            blank);
    TRY(read_length(call, LABEL_LENGTHS, item, capacity, &length));
    states->classes[0] = blank;
    states->count = 1;
    for (int64_t i = 0; i < length; i++) {
        const int64_t label = tensor_get_int(&call->in[LABELS], item * capacity + i);
        REQUIRE(label >= 0 && label < classes && label != blank, call->error,
                "the label %" PRId64 " is the blank or not a class", label);
        if (is_dropped(call->attrs, states, label))
            continue;
        states->classes[states->count++] = label;
        states->classes[states->count++] = blank;
    }
    for (int64_t i = 0; i < states->count; i++)
        states->reach[i] = i == 0 ? 0 : -INFINITY;
    return OVR_OK;
}

static double log_add(double a, double b) {
    if (a == -INFINITY || b == -INFINITY)
        return a == -INFINITY ? b : a;
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

// Extends every path by one row of logits.
static void advance(const OpCall *call, int64_t row, States *states) {
    const bool merges = ((const CtcAttrs *)call->attrs)->merge_repeated;
    const Tensor *logits = &call->in[LOGITS];
    const int64_t classes = logits->shape.dims[2];
    double total = -INFINITY;
    for (int64_t i = 0; i < classes; i++)
        total = log_add(total, tensor_get_float(logits, row * classes + i));
    for (int64_t i = states->count - 1; i >= 0; i--) {
        const bool is_label = i % 2;
        double reach = is_label && !merges ? -INFINITY : states->reach[i];
        if (i >= 1)
            reach = log_add(reach, states->reach[i - 1]);
        if (i >= 2 && is_label && !(merges && states->classes[i] == states->classes[i - 2]))
            reach = log_add(reach, states->reach[i - 2]);
        states->reach[i] =
            reach + tensor_get_float(logits, row * classes + states->classes[i]) - total;
    }
}

static Status evaluate_loss(OpCall *call) {
    const int64_t batch = call->in[LOGITS].shape.dims[0], steps = call->in[LOGITS].shape.dims[1];
    const int64_t most = 2 * call->in[LABELS].shape.dims[1] + 1;
    States states = {OP_SCRATCH(call, int64_t, most), OP_SCRATCH(call, double, most)};
    REQUIRE_MEMORY(states.classes && states.reach, call->error);
    for (int64_t item = 0, length; item < batch; item++) {
        TRY(read_length(call, LOGIT_LENGTHS, item, steps, &length));
        TRY(read_target(call, item, &states));
        for (int64_t step = 0; step < length; step++)
            advance(call, item * steps + step, &states);
        const double on_last_label = states.count > 1 ? states.reach[states.count - 2] : -INFINITY;
        tensor_set_float(&call->out[0], item,
                         -log_add(states.reach[states.count - 1], on_last_label));
    }
    return OVR_OK;
}

const Op ctc_ops[] = {
    {.name = "CTCGreedyDecoder",
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(CtcAttrs),
     .variant = &(const Sequences){locate_by_mask},
     .parse = parse_masked_decoder,
     .types = op_types_float,
     .infer = infer_masked_decoder,
     .evaluate = evaluate_decoder},
    {.name = "CTCGreedyDecoderSeqLen",
     .versions = OPSET(6),
     .min_inputs = 2,
     .max_inputs = 3,
     .outputs = 2,
     .attrs_size = sizeof(CtcAttrs),
     .variant = &(const Sequences){locate_by_length},
     .parse = parse_decoder,
     .types = decoder_types,
     .infer = infer_decoder,
     .evaluate = evaluate_decoder},
    {.name = "CTCLoss",
     .versions = OPSET(4),
     .min_inputs = 4,
     .max_inputs = 5,
     .attrs_size = sizeof(CtcAttrs),
     .parse = parse_loss,
     .types = scores_and_integers,
     .infer = infer_loss,
     .work = loss_work,
     .evaluate = evaluate_loss},
    {0},
};
