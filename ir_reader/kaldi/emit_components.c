// Each kind of component as ops.
#include "ir_reader/kaldi/emitter.h"

#include <string.h>

static KaldiMatrix some_columns(Emitter *emitter, KaldiMatrix whole, int64_t first, int64_t count) {
    if (count == whole.columns)
        return whole;
    const KaldiMatrix part = {whole.rows, count, emitter_floats(emitter, whole.rows * count)};
    for (int64_t row = 0; part.data && row < whole.rows; row++)
        memcpy(part.data + row * count, whole.data + row * whole.columns + first,
               count * sizeof(float));
    return part;
}

Value *emit_affine_share(Emitter *emitter, const Component *component, Value *input,
                         int64_t first) {
    Value *product = emit_linear(emitter, input,
                                 some_columns(emitter, component->weights, first, width_of(input)));
    if (first > 0 || component->offsets.rows == 0)
        return product;
    return emit_add(emitter, product, emit_matrix(emitter, component->offsets));
}

static Value *emit_repeated(Emitter *emitter, KaldiMatrix block, int64_t width) {
    if (block.columns == width)
        return emit_matrix(emitter, block);
    const KaldiMatrix row = {1, width, emitter_floats(emitter, width)};
    for (int64_t i = 0; row.data && i < width; i++)
        row.data[i] = block.data[i % block.columns];
    return emit_matrix(emitter, row);
}

static Value *emit_scale_shift(Emitter *emitter, const Component *component, Value *value) {
    const int64_t width = component->input_dim;
    if (component->scales.columns == 1)
        value = emit_scaled(emitter, value, component->scales.data[0]);
    if (component->scales.columns > 1)
        value = emit_multiply(emitter, value, emit_repeated(emitter, component->scales, width));
    if (component->offsets.columns > 0)
        value = emit_add(emitter, value, emit_repeated(emitter, component->offsets, width));
    return value;
}

static Value *emit_rewrapped(Emitter *emitter, Value *value, int64_t width) {
    if (width_of(value) == width)
        return value;
    return EMIT(emitter, "Reshape-1 special_zero=false", value,
                emit_integers(emitter, SHAPE(2), (int64_t[]){-1, width}));
}

static Value *emit_normalize(Emitter *emitter, const Component *component, Value *input) {
    static const double LEAST_SQUARE = 0x1p-66;
    const double rms = component->target_rms;
    Value *blocks = emit_rewrapped(emitter, input, component->block_dim);
    Value *square = EMIT(emitter, "ReduceMean-1 keep_dims=true",
                         emit_multiply(emitter, blocks, blocks), emit_index(emitter, COLUMN_AXIS));
    square = emit_scaled(emitter, square, 1 / (rms * rms));
    square = EMIT(emitter, "Maximum-1", square, emit_scalar(emitter, LEAST_SQUARE));
    Value *divisor = EMIT(emitter, "Sqrt-1", square);
    Value *output = EMIT(emitter, "Divide-1", blocks, divisor);
    if (component->adds_log_stddev) {
        Value *log_stddev = EMIT(emitter, "Log-1", emit_scaled(emitter, divisor, rms));
        output = emit_concat(emitter, COLUMN_AXIS, (Value *[]){output, log_stddev}, 2);
    }
    return emit_rewrapped(emitter, output, component->output_dim);
}

static Value *emit_product(Emitter *emitter, const Component *component, Value *input) {
    const int64_t width = component->output_dim;
    Value *product = emit_columns(emitter, input, 0, width);
    for (int64_t first = width; first < component->input_dim; first += width)
        product = emit_multiply(emitter, product, emit_columns(emitter, input, first, width));
    return product;
}

static Value *emit_permute(Emitter *emitter, const Component *component, Value *input) {
    const Shape shape = SHAPE(component->input_dim);
    // An i32 takes the room of a float.
    const Tensor columns = {OVR_I32, shape, emitter_floats(emitter, component->input_dim)};
    if (!columns.data)
        return NULL;
    tensor_read(&(Tensor){OVR_F32, shape, component->weights.data}, 0, component->input_dim,
                OVR_I32, columns.data);
    return EMIT(emitter, "Gather-8 batch_dims=0", input, emit_constant(emitter, &columns),
                emit_index(emitter, COLUMN_AXIS));
}

// The blocks of an LSTM's input, and its gates in the order of their peepholes.
enum { BLOCK_INPUT, BLOCK_FORGET, BLOCK_CANDIDATE, BLOCK_OUTPUT, BLOCK_CELL, BLOCK_COUNT };
enum { GATE_INPUT, GATE_FORGET, GATE_OUTPUT };

static Value *emit_gate(Emitter *emitter, const Component *lstm, Value *input, int gate,
                        Value *cell) {
    static const int BLOCKS[] = {BLOCK_INPUT, BLOCK_FORGET, BLOCK_OUTPUT};
    const int64_t cells = lstm->weights.columns;
    const KaldiMatrix peephole = {1, cells, lstm->weights.data + gate * cells};
    Value *drive = emit_columns(emitter, input, BLOCKS[gate] * cells, cells);
    drive = emit_add(emitter, drive, emit_multiply(emitter, cell, emit_matrix(emitter, peephole)));
    Value *opening = EMIT(emitter, "Sigmoid-1", drive);
    if (lstm->input_dim == BLOCK_COUNT * cells)
        return opening;
    return emit_multiply(emitter, opening,
                         emit_columns(emitter, input, BLOCK_COUNT * cells + gate, 1));
}

static Value *emit_lstm(Emitter *emitter, const Component *lstm, Value *input) {
    const int64_t cells = lstm->weights.columns;
    Value *old_cell = emit_columns(emitter, input, BLOCK_CELL * cells, cells);
    Value *candidate =
        EMIT(emitter, "Tanh-1", emit_columns(emitter, input, BLOCK_CANDIDATE * cells, cells));
    Value *added =
        emit_multiply(emitter, emit_gate(emitter, lstm, input, GATE_INPUT, old_cell), candidate);
    Value *kept =
        emit_multiply(emitter, emit_gate(emitter, lstm, input, GATE_FORGET, old_cell), old_cell);
    Value *cell = emit_add(emitter, kept, added);
    Value *squashed = EMIT(emitter, "Tanh-1", cell);
    Value *output =
        emit_multiply(emitter, emit_gate(emitter, lstm, input, GATE_OUTPUT, cell), squashed);
    return emit_concat(emitter, COLUMN_AXIS, (Value *[]){cell, output}, 2);
}

Value *emit_component(Emitter *emitter, const Component *component, Value *input) {
    switch (component->kind) {
    case COMPONENT_AFFINE: return emit_affine_share(emitter, component, input, 0);
    case COMPONENT_ACTIVATION: return EMIT(emitter, component->activation, input);
    case COMPONENT_NORMALIZE: return emit_normalize(emitter, component, input);
    case COMPONENT_PRODUCT: return emit_product(emitter, component, input);
    case COMPONENT_PERMUTE: return emit_permute(emitter, component, input);
    case COMPONENT_LSTM: return emit_lstm(emitter, component, input);
    default: return emit_scale_shift(emitter, component, input);
    }
}
