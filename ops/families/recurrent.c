// Recurrent cells and sequences. A cell is a sequence of one step. See ops/recurrent.h.
#include "ops/recurrent.h"
#include "core/text.h"
#include "ops/elementwise.h"
#include "ops/matrix.h"
#include "ops/support.h"

#include <math.h>

// ---- Attributes and shapes ----

// A bidirectional layer may list its activations twice.
static void parse_activations(AttributeReader *reader, RecurrentAttrs *attrs, int count) {
    static const char *const NAMES[] = {"sigmoid", "tanh", "relu"};
    const char *text = attr_text(reader, "activations", "");
    const char *cursor = text;
    bool valid = true;
    for (int i = 0; valid && *cursor; i++) {
        int kind = 0;
        while (kind < COUNT_OF(NAMES) && !text_take(&cursor, NAMES[kind]))
            kind++;
        if (i < count)
            attrs->activations[i] = kind;
        valid = kind < COUNT_OF(NAMES) && (int)attrs->activations[i % count] == kind &&
                (text_take(&cursor, ",") || !*cursor);
    }
    attr_check(reader, valid,
               "attribute activations=\"%.200s\" does not list %d of sigmoid, tanh and relu", text,
               count);
}

static void number_inputs(AttributeReader *reader, RecurrentAttrs *attrs) {
    const bool is_lstm = attrs->cell == RECURRENT_LSTM;
    RecurrentInputs *inputs = &attrs->inputs;
    int next = 0;
    inputs->x = next++;
    inputs->h = next++;
    inputs->c = is_lstm ? next++ : RECURRENT_ABSENT;
    inputs->lengths = attrs->is_sequence ? next++ : RECURRENT_ABSENT;
    inputs->w = next++;
    inputs->r = next++;
    inputs->bias = next < reader->input_count ? next++ : RECURRENT_ABSENT;
    inputs->peepholes =
        next < reader->input_count && reader->version == 1 ? next++ : RECURRENT_ABSENT;
    attr_check(reader, next == reader->input_count, "version %d does not take %d inputs",
               reader->version, reader->input_count);
}

static void parse_recurrent(AttributeReader *reader, void *memory) {
    RecurrentAttrs *attrs = memory;
    *attrs = *(const RecurrentAttrs *)reader->op->variant;
    const bool is_rnn = attrs->cell == RECURRENT_RNN, is_gru = attrs->cell == RECURRENT_GRU;
    attrs->hidden_size = attr_int(reader, attr_required(reader, "hidden_size"), 1);
    attr_check(reader, attrs->hidden_size > 0 && attrs->hidden_size <= INT32_MAX,
               "its hidden size %" PRId64 " is out of range", attrs->hidden_size);
    if (attrs->is_sequence)
        attrs->direction = attr_enum(reader, "direction", "forward|reverse|bidirectional", 0);
    attrs->activations[0] = is_rnn ? RECURRENT_TANH : RECURRENT_SIGMOID;
    attrs->activations[1] = attrs->activations[2] = RECURRENT_TANH;
    parse_activations(reader, attrs, is_rnn ? 1 : is_gru ? 2 : 3);
    const double clip = attr_float(reader, "clip", 0);
    attrs->clip = clip > 0 ? clip : INFINITY;
    attrs->linear_before_reset = is_gru && attr_bool(reader, "linear_before_reset", false);
    attrs->input_forget = attr_bool(reader, "input_forget", false);
    number_inputs(reader, attrs);
}

static Status recurrent_types(OpCall *call) {
    const RecurrentAttrs *attrs = call->attrs;
    TRY(op_require_floats(call, INPUT(0)));
    return op_require_same_types(call, attrs->is_sequence ? ~INPUT(attrs->inputs.lengths) : ~0U);
}

// A sequence's shape, without the axis that a cell lacks.
static Shape fitted(const RecurrentAttrs *attrs, Shape shape, int sequence_axis) {
    if (attrs->is_sequence)
        return shape;
    shape.rank--;
    for (int axis = sequence_axis; axis < shape.rank; axis++)
        shape.dims[axis] = shape.dims[axis + 1];
    return shape;
}

static Status require_if_present(const OpCall *call, int input, Shape shape) {
    return input == RECURRENT_ABSENT ? OVR_OK : op_require_shape(call, input, shape);
}

static int64_t bias_width(const RecurrentAttrs *attrs) {
    return (attrs->gates + attrs->linear_before_reset) * attrs->hidden_size;
}

static Status infer_recurrent(OpCall *call) {
    const RecurrentAttrs *attrs = call->attrs;
    const RecurrentInputs *in = &attrs->inputs;
    const int64_t directions = recurrent_directions(attrs);
    const int64_t hidden = attrs->hidden_size, rows = attrs->gates * hidden;
    const Shape *x = &call->in[in->x].shape;
    TRY(op_require_shape(call, in->x, fitted(attrs, shape_of_rank(3), 1)));
    Shape state = fitted(attrs, SHAPE(x->dims[0], directions, hidden), 1);
    TRY(op_require_shape(call, in->h, state));
    dim_merge(&state.dims[0], call->in[in->h].shape.dims[0]);
    TRY(require_if_present(call, in->c, state));
    TRY(require_if_present(call, in->lengths, SHAPE(state.dims[0])));
    TRY(op_require_shape(call, in->w,
                         fitted(attrs, SHAPE(directions, rows, x->dims[x->rank - 1]), 0)));
    TRY(op_require_shape(call, in->r, fitted(attrs, SHAPE(directions, rows, hidden), 0)));
    TRY(require_if_present(call, in->bias, fitted(attrs, SHAPE(directions, bias_width(attrs)), 0)));
    TRY(require_if_present(call, in->peepholes, fitted(attrs, SHAPE(directions, 3 * hidden), 0)));
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape = state;
    if (attrs->is_sequence)
        call->out[0].shape = SHAPE(state.dims[0], directions, x->dims[1], hidden);
    return OVR_OK;
}

static int64_t recurrent_work(const OpCall *call) {
    const RecurrentInputs *in = &((const RecurrentAttrs *)call->attrs)->inputs;
    return work_per_line(&call->in[in->x], -1,
                         shape_span(&call->in[in->w].shape) + shape_span(&call->in[in->r].shape));
}

// ---- Evaluation, of one sequence of the batch in one direction at a time ----

typedef struct {
    const OpCall *call;
    const RecurrentAttrs *attrs;
    int64_t steps, width, hidden, direction;
    Tensor x, w, r;
    Tensor projected;       // x w, for every step
    Tensor vector, product; // the operand and result of a product with r
    double *h, *c, *gates, *recurrence, *bias, *peepholes;
} Run;

static double activate(RecurrentActivation activation, double x) {
    if (activation == RECURRENT_SIGMOID)
        return logistic(x);
    if (activation == RECURRENT_TANH)
        return tanh(x);
    return x < 0 ? 0 : x;
}

// Unit `i` of a gate: the input's and the state's shares, the bias and `extra`, activated.
static double gate(const Run *run, int activation, int block, int64_t i, double extra) {
    const double clip = run->attrs->clip;
    const int64_t unit = block * run->hidden + i;
    const double x = run->gates[unit] + run->recurrence[unit] + run->bias[unit] + extra;
    return activate(run->attrs->activations[activation], x > clip ? clip : x < -clip ? -clip : x);
}

// Sets `recurrence` to the vector times the blocks [first, end) of r.
static void recur(Run *run, const double *vector, int first, int end) {
    const int64_t hidden = run->hidden, count = (end - first) * hidden;
    const int64_t row = (run->direction * run->attrs->gates + first) * hidden;
    tensor_write(&run->vector, 0, hidden, OVR_F64, vector);
    matrix_multiply(run->call->blas, 1, count, hidden, matrix_at(&run->vector, 0, hidden),
                    matrix_transposed(matrix_at(&run->r, row * hidden, hidden)),
                    matrix_at(&run->product, 0, count));
    tensor_read(&run->product, 0, count, OVR_F64, run->recurrence + first * hidden);
}

static void step_rnn(Run *run) {
    recur(run, run->h, 0, 1);
    for (int64_t i = 0; i < run->hidden; i++)
        run->h[i] = gate(run, 0, 0, i, 0);
}

static void step_gru(Run *run) {
    const int64_t hidden = run->hidden;
    const bool linear_first = run->attrs->linear_before_reset;
    double *history = run->recurrence + GRU_CANDIDATE * hidden;
    recur(run, run->h, 0, linear_first ? GRU_GATES : GRU_CANDIDATE);
    for (int64_t i = 0; i < hidden; i++)
        history[i] = gate(run, 0, GRU_RESET, i, 0) *
                     (linear_first ? history[i] + run->bias[GRU_GATES * hidden + i] : run->h[i]);
    if (!linear_first)
        recur(run, history, GRU_CANDIDATE, GRU_GATES);
    for (int64_t i = 0; i < hidden; i++) {
        const double update = gate(run, 0, GRU_UPDATE, i, 0);
        run->h[i] = (1 - update) * gate(run, 1, GRU_CANDIDATE, i, 0) + update * run->h[i];
    }
}

static double peek(const Run *run, int block, int64_t i) {
    const double weight = run->peepholes[block * run->hidden + i];
    return weight == 0 ? 0 : weight * run->c[i];
}

static void step_lstm(Run *run) {
    recur(run, run->h, 0, LSTM_GATES);
    for (int64_t i = 0; i < run->hidden; i++) {
        const double forget = gate(run, 0, LSTM_FORGET, i, peek(run, 0, i));
        const double input =
            run->attrs->input_forget ? 1 - forget : gate(run, 0, LSTM_INPUT, i, peek(run, 1, i));
        run->c[i] = forget * run->c[i] + input * gate(run, 1, LSTM_CANDIDATE, i, 0);
        run->h[i] = gate(run, 0, LSTM_OUTPUT, i, peek(run, 2, i)) *
                    activate(run->attrs->activations[2], run->c[i]);
    }
}

static void read_row(const OpCall *call, int input, int64_t row, int64_t width, double *values) {
    if (input != RECURRENT_ABSENT)
        tensor_read(&call->in[input], row * width, width, OVR_F64, values);
}

static void run_sequence(OpCall *call, Run *run, int64_t item, int64_t length) {
    static void (*const STEPS[])(Run *) = {step_rnn, step_gru, step_lstm};
    const RecurrentAttrs *attrs = run->attrs;
    const int64_t hidden = run->hidden, rows = attrs->gates * hidden;
    const int64_t state = item * recurrent_directions(attrs) + run->direction;
    const bool backwards = attrs->direction == RECURRENT_REVERSE || run->direction == 1;
    read_row(call, attrs->inputs.h, state, hidden, run->h);
    read_row(call, attrs->inputs.c, state, hidden, run->c);
    read_row(call, attrs->inputs.bias, run->direction, bias_width(attrs), run->bias);
    read_row(call, attrs->inputs.peepholes, run->direction, 3 * hidden, run->peepholes);
    matrix_multiply(
        call->blas, length, rows, run->width,
        matrix_at(&run->x, item * run->steps * run->width, run->width),
        matrix_transposed(matrix_at(&run->w, run->direction * rows * run->width, run->width)),
        matrix_at(&run->projected, 0, rows));
    for (int64_t i = 0; i < length; i++) {
        const int64_t step = backwards ? length - 1 - i : i;
        tensor_read(&run->projected, step * rows, rows, OVR_F64, run->gates);
        STEPS[attrs->cell](run);
        if (attrs->is_sequence)
            tensor_write(&call->out[0], (state * run->steps + step) * hidden, hidden, OVR_F64,
                         run->h);
    }
    Tensor *last = &call->out[attrs->is_sequence];
    tensor_write(&last[0], state * hidden, hidden, OVR_F64, run->h);
    if (attrs->cell == RECURRENT_LSTM)
        tensor_write(&last[1], state * hidden, hidden, OVR_F64, run->c);
}

static Status start_run(const OpCall *call, Run *run) {
    const RecurrentAttrs *attrs = call->attrs;
    const Shape *x = &call->in[attrs->inputs.x].shape;
    const int64_t rows = attrs->gates * attrs->hidden_size;
    *run = (Run){call, attrs, attrs->is_sequence ? x->dims[1] : 1, x->dims[x->rank - 1],
                 attrs->hidden_size};
    TRY(matrix_operand(call, &call->in[attrs->inputs.x], &run->x));
    TRY(matrix_operand(call, &call->in[attrs->inputs.w], &run->w));
    TRY(matrix_operand(call, &call->in[attrs->inputs.r], &run->r));
    TRY(matrix_scratch(call, SHAPE(run->steps, rows), &run->projected));
    TRY(matrix_scratch(call, SHAPE(run->hidden), &run->vector));
    TRY(matrix_scratch(call, SHAPE(rows), &run->product));
    double **arrays[] = {&run->h,          &run->c,    &run->gates,
                         &run->recurrence, &run->bias, &run->peepholes};
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        *arrays[i] = OP_SCRATCH(call, double, LSTM_GATES * run->hidden);
        REQUIRE_MEMORY(*arrays[i], call->error);
    }
    return OVR_OK;
}

static Status evaluate_recurrent(OpCall *call) {
    const RecurrentAttrs *attrs = call->attrs;
    Run run;
    TRY(start_run(call, &run));
    for (int i = 0; i < call->out_count; i++)
        tensor_clear(&call->out[i]);
    for (int64_t item = 0; item < run.x.shape.dims[0]; item++) {
        const int64_t length =
            attrs->is_sequence ? tensor_get_int(&call->in[attrs->inputs.lengths], item) : 1;
        TRY(recurrent_check_length(length, run.steps, call->error));
        if (length == 0)
            continue;
        for (run.direction = 0; run.direction < recurrent_directions(attrs); run.direction++)
            run_sequence(call, &run, item, length);
    }
    return OVR_OK;
}

#define RECURRENT(...)                                                                             \
    .variant = &(const RecurrentAttrs){__VA_ARGS__}, .attrs_size = sizeof(RecurrentAttrs),         \
    .parse = parse_recurrent, .types = recurrent_types, .infer = infer_recurrent,                  \
    .work = recurrent_work, .evaluate = evaluate_recurrent

const Op recurrent_ops[] = {
    {.name = "RNNCell",
     .versions = OPSET(1),
     .min_inputs = 4,
     .max_inputs = 5,
     RECURRENT(RECURRENT_RNN, false, 1)},
    {.name = "GRUCell",
     .versions = OPSET(3),
     .min_inputs = 4,
     .max_inputs = 5,
     RECURRENT(RECURRENT_GRU, false, GRU_GATES)},
    {.name = "LSTMCell",
     .versions = OPSET(1) | OPSET(4),
     .min_inputs = 5,
     .max_inputs = 7,
     .outputs = 2,
     RECURRENT(RECURRENT_LSTM, false, LSTM_GATES)},
    {.name = "RNNSequence",
     .versions = OPSET(5),
     .min_inputs = 6,
     .outputs = 2,
     RECURRENT(RECURRENT_RNN, true, 1)},
    {.name = "GRUSequence",
     .versions = OPSET(5),
     .min_inputs = 6,
     .outputs = 2,
     RECURRENT(RECURRENT_GRU, true, GRU_GATES)},
    {.name = "LSTMSequence",
     .versions = OPSET(1) | OPSET(5),
     .min_inputs = 7,
     .max_inputs = 8,
     .outputs = 3,
     RECURRENT(RECURRENT_LSTM, true, LSTM_GATES)},
    {0},
};
