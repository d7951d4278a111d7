// Recurrent cells and sequences, and Memory.
#include "ir_reader/legacy/iterator.h"

typedef struct {
    int gates, states;
    const char *attributes;
} Cell;

enum { MOST_CELL_INPUTS = 7 };

static const Cell *cell_of(const Translation *t) {
    static const Cell LSTM = {4, 2, "activations=$|sigmoid,tanh,tanh"};
    static const Cell GRU = {3, 1, "activations=$|sigmoid,tanh linear_before_reset=$|false"};
    static const Cell RNN = {1, 1, "activations=$|tanh"};
    return t->form->type[0] == 'L' ? &LSTM : t->form->type[0] == 'G' ? &GRU : &RNN;
}

static int64_t hidden_size(Translation *t) {
    return attr_int_from(t->attributes, attr_required(t->attributes, "hidden_size"), 1, 1);
}

// One matrix holds the weights of the input and then those of the state. For a sequence, each part
// gets an axis for the direction.
static Value *run_cell(Translation *t, const char *op, Value **inputs, int count,
                       bool is_sequence) {
    const Cell *cell = cell_of(t);
    const Shape *data = &t->in[0]->shape;
    if (!require(t, data->rank == 2 + is_sequence, "its input must have rank %d", 2 + is_sequence))
        return NULL;
    const int64_t hidden = hidden_size(t), width = data->dims[data->rank - 1];
    const int64_t rows = cell->gates * hidden;
    const bool has_fourth_bias =
        cell->gates == 3 && attr_bool(t->attributes, "linear_before_reset", false);
    const int64_t bias_count = rows + has_fourth_bias * hidden;
    const Shape bias = is_sequence ? SHAPE(1, bias_count) : SHAPE(bias_count);
    const Shape matrix = is_sequence ? SHAPE(1, rows, width + hidden) : SHAPE(rows, width + hidden);
    Value *weights = weights_of(t, "weights", 1 + cell->states, &matrix);
    inputs[count++] = emit_slice(t->emitter, weights, matrix.rank - 1, 0, width);
    inputs[count++] = emit_slice(t->emitter, weights, matrix.rank - 1, width, INT64_MAX);
    inputs[count++] = has_weights(t, "biases", 2 + cell->states)
                          ? weights_of(t, "biases", 2 + cell->states, &bias)
                          : filled(t, number(t, 0), &bias);
    return apply(t, TEXT(t, "%s hidden_size=$ clip=$|0 %s", op, cell->attributes), inputs, count);
}

static Value *cell(Translation *t) {
    Value *inputs[MOST_CELL_INPUTS];
    const int count = 1 + cell_of(t)->states;
    for (int i = 0; i < count; i++)
        inputs[i] = t->in[i];
    return run_cell(t, t->form->op, inputs, count, false);
}

static Value *swap_time_and_batch(Translation *t, Value *value) {
    return APPLY(t, "Transpose-1", value, integers(t, (int64_t[]){1, 0, 2}, 3));
}

static Value *sequence(Translation *t) {
    const int states = cell_of(t)->states;
    const int time_axis = attr_enum(t->attributes, "axis", "0|1", 1);
    const bool is_backward = attr_enum(t->attributes, "direction", "Forward|Backward", 0);
    const Shape state = SHAPE(t->in[0]->shape.dims[!time_axis], 1, hidden_size(t));
    Value *data = time_axis ? t->in[0] : swap_time_and_batch(t, t->in[0]);
    Value *batch = dims_of(t, data, 0, 1);
    Value *state_dims = APPLY(t, "Concat-1 axis=0", batch, integers(t, state.dims + 1, 2));
    Value *inputs[MOST_CELL_INPUTS] = {data};
    for (int i = 1; i <= states; i++)
        inputs[i] = i < t->in_count ? reshaped(t, t->in[i], &state)
                                    : filled_to(t, number(t, 0), state_dims);
    inputs[1 + states] = filled_to(t, dims_of(t, data, 1, 2), batch);
    const char *op = TEXT(t, "%s direction=%s", t->form->op, is_backward ? "reverse" : "forward");
    Value *steps = run_cell(t, op, inputs, 2 + states, true);
    for (int i = 1; i <= states && i < t->out_count; i++)
        t->out[i] = sibling(steps, i);
    steps = APPLY(t, "Squeeze-1", steps, axis_range(t, 1, 2));
    return time_axis ? steps : swap_time_and_batch(t, steps);
}

// Of a pair with one id, the layer with an output gives what the other was given in the last run.
static Value *memory(Translation *t) {
    attr_required(t->attributes, "id");
    require(t, t->in_count + t->out_count == 1, "it must have one input or one output");
    if (t->in_count)
        return APPLY(t, "Assign-6 variable_id=$id", t->in[0]);
    return apply(t,
                 TEXT(t, "ReadValue-6 variable_id=$id variable_type=f32 variable_shape=%s",
                      shape_list_text(&t->shape).text),
                 NULL, 0);
}

const LayerForm RECURRENT_FORMS[] = {
    {"LSTMCell", "fff?ff", "LSTMCell-4", cell},
    {"GRUCell", "ff?ff", "GRUCell-3", cell},
    {"RNNCell", "ff?ff", "RNNCell-3", cell},
    {"LSTMSequence", "f?ff", "LSTMSequence-5", sequence},
    {"GRUSequence", "f?f", "GRUSequence-5", sequence},
    {"RNNSequence", "f?f", "RNNSequence-5", sequence},
    {"TensorIterator", ".+", NULL, translate_iterator},
    {"Memory", "?f", NULL, memory},
    {0},
};
