#include "devices/cpu/product/recurrent_cell.h"

#include <math.h>

static Source source_of(Target rows) {
    return (Source){rows.data, rows.row_step, false};
}

static Target gate(const Sequences *rows, int index) {
    return (Target){rows->gates + index * rows->args->hidden, rows->width};
}

static Target state(const Sequences *rows, float *data) {
    return (Target){data, rows->args->hidden};
}

static void combine(const Sequences *rows, BinaryKind kind, Target to, Target a, Target b) {
    rows->args->kernels->binary(kind, to, source_of(a), source_of(b),
                                (Extent){rows->count, rows->args->hidden});
}

// Applies activation f (0), g (1) or h (2).
static void apply(const Sequences *rows, int which, Target to, Target from) {
    static const Activation FUNCTIONS[] = {[RECURRENT_SIGMOID] = {ACTIVATION_SIGMOID},
                                           [RECURRENT_TANH] = {ACTIVATION_TANH},
                                           [RECURRENT_RELU] = {ACTIVATION_CLAMP, 0, INFINITY}};
    const RecurrentArgs *args = rows->args;
    const Extent extent = {rows->count, args->hidden};
    const float clip = (float)args->attrs->clip;
    if (which < 2 && isfinite(clip)) {
        args->kernels->activate(&(Activation){ACTIVATION_CLAMP, -clip, clip}, to, source_of(from),
                                extent);
        from = to;
    }
    args->kernels->activate(&FUNCTIONS[args->attrs->activations[which]], to, source_of(from),
                            extent);
}

// to = from * R + bias, plus what `to` holds if `adds`.
static void recur(const Sequences *rows, const StepWeights *r, const float *from, Target to,
                  const float *bias, bool adds) {
    const Kernels *kernels = rows->args->kernels;
    int64_t a_rows[MOST_ITEMS];
    int64_t c_rows[MOST_ITEMS];
    gemm_even_rows(a_rows, rows->count, r->depth);
    gemm_even_rows(c_rows, rows->count, to.row_step);
    for (int64_t column = 0, done; column < r->columns; column += done) {
        GemmBlock block = {.rows = rows->count,
                           .depth = r->depth,
                           .columns = (int)(r->columns - column),
                           .a = from,
                           .a_rows = a_rows,
                           .a_columns = rows->args->a_columns,
                           .b = panel_at(kernels, r, rows->context, rows->direction, column, 0),
                           .c = to.data + column,
                           .c_rows = c_rows,
                           .accumulates = adds,
                           .epilogue = &(Epilogue){.shift = bias ? bias + column : NULL}};
        done = rows->count == 1 ? kernels->row_gemm(&block) : 0;
        if (done == 0) {
            done = block.columns = panel_columns(kernels, r->columns, column);
            kernels->gemm(&block);
        }
    }
}

static void step_lstm(const Sequences *rows) {
    const Target c = state(rows, rows->c);
    const Target h = state(rows, rows->h);
    for (int i = 0; i < LSTM_GATES; i++)
        apply(rows, i == LSTM_CANDIDATE, gate(rows, i), gate(rows, i));
    combine(rows, BINARY_MULTIPLY, c, c, gate(rows, LSTM_FORGET));
    combine(rows, BINARY_MULTIPLY, h, gate(rows, LSTM_INPUT), gate(rows, LSTM_CANDIDATE));
    combine(rows, BINARY_ADD, c, c, h);
    apply(rows, 2, h, c);
    combine(rows, BINARY_MULTIPLY, h, h, gate(rows, LSTM_OUTPUT));
}

static void step_gru(const Sequences *rows) {
    const RecurrentArgs *args = rows->args;
    const Target h = state(rows, rows->h);
    const Target spare = state(rows, rows->spare);
    const Target candidate = gate(rows, GRU_CANDIDATE);
    float *bias = rows->bias ? (float *)rows->bias + GRU_CANDIDATE * args->hidden : NULL;
    apply(rows, 0, gate(rows, GRU_UPDATE), gate(rows, GRU_UPDATE));
    apply(rows, 0, gate(rows, GRU_RESET), gate(rows, GRU_RESET));
    if (args->attrs->linear_before_reset) {
        recur(rows, &args->r[1], rows->h, spare, bias ? bias + args->hidden : NULL, false);
        combine(rows, BINARY_MULTIPLY, spare, spare, gate(rows, GRU_RESET));
        combine(rows, BINARY_ADD, candidate, candidate, spare);
        if (bias)
            combine(rows, BINARY_ADD, candidate, candidate, (Target){bias, 0});
    } else {
        combine(rows, BINARY_MULTIPLY, spare, h, gate(rows, GRU_RESET));
        recur(rows, &args->r[1], rows->spare, candidate, bias, true);
    }
    apply(rows, 1, candidate, candidate);
    combine(rows, BINARY_SUBTRACT, h, h, candidate);
    combine(rows, BINARY_MULTIPLY, h, h, gate(rows, GRU_UPDATE));
    combine(rows, BINARY_ADD, h, h, candidate);
}

void step_cell(const Sequences *rows) {
    recur(rows, &rows->args->r[0], rows->h, gate(rows, 0), rows->bias, true);
    switch (rows->args->attrs->cell) {
    case RECURRENT_RNN: apply(rows, 0, state(rows, rows->h), gate(rows, 0)); break;
    case RECURRENT_GRU: step_gru(rows); break;
    case RECURRENT_LSTM: step_lstm(rows); break;
    }
}
