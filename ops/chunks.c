#include "ops/chunks.h"

#include "ops/elementwise.h"

#include <math.h>
#include <string.h>

void chunks_open_as(Chunks *chunks, OpCall *call, const Shape *shapes) {
    chunks->call = call;
    chunks->lines = call->out[0].shape;
    chunks->total = shape_count(&chunks->lines);
    for (int i = 0; i < call->in_count; i++)
        chunks->strides[i] = strides_dense_broadcast(&shapes[i], &chunks->lines);
    strides_coalesce(&chunks->lines, chunks->strides, call->in_count);
    chunks->line_length = chunks->lines.dims[--chunks->lines.rank];
    memset(chunks->line, 0, sizeof chunks->line);
    chunks->column = chunks->done = chunks->count = 0;
}

void chunks_open(Chunks *chunks, OpCall *call) {
    Shape shapes[CHUNK_INPUTS];
    for (int i = 0; i < call->in_count; i++)
        shapes[i] = call->in[i].shape;
    chunks_open_as(chunks, call, shapes);
}

void chunks_open_aligned(Chunks *chunks, OpCall *call) {
    Shape shapes[CHUNK_INPUTS];
    for (int i = 0; i < call->in_count; i++)
        shapes[i] = elementwise_align(call->attrs, i, &call->in[i].shape, call->out[0].shape.rank);
    chunks_open_as(chunks, call, shapes);
}

// Along a line, an input is either dense or constant.
static void load(Chunks *chunks, int input) {
    const Tensor *tensor = &chunks->call->in[input];
    const Strides *strides = &chunks->strides[input];
    const int64_t start = strides_at(strides, chunks->line, chunks->lines.rank);
    const int count = chunks->count;
    if (strides->step[chunks->lines.rank]) {
        tensor_read(tensor, start + chunks->column, count, number_kind(tensor->type),
                    chunks->in[input]);
    } else if (chunks->column == 0) { // the line's later chunks find it still there
        const Number value = number_get(tensor, start);
        for (int i = 0; i < count; i++)
            chunks->in[input][i] = value;
    }
}

bool chunks_next(Chunks *chunks) {
    Tensor *out = &chunks->call->out[0];
    tensor_write(out, chunks->done, chunks->count, number_kind(out->type), chunks->out);
    chunks->done += chunks->count;
    chunks->column += chunks->count;
    if (chunks->done == chunks->total)
        return false;
    if (chunks->column == chunks->line_length) {
        chunks->column = 0;
        index_next(chunks->line, &chunks->lines);
    }
    chunks->count = (int)min_i64(CHUNK_LENGTH, chunks->line_length - chunks->column);
    for (int i = 0; i < chunks->call->in_count; i++)
        load(chunks, i);
    return true;
}

static Number apply_to_integer(const UnaryFunction *function, ElementType type, Number x) {
    if (function->integer)
        return function->integer(type, x);
    return number_from_real(type, round(function->real(number_to_real(number_kind(type), x))));
}

Status unary_evaluate(OpCall *call) {
    const UnaryFunction *function = call->node->op->variant;
    const ElementType type = call->in[0].type;
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c)) {
        if (type_is_float(type))
            for (int i = 0; i < c.count; i++)
                c.out[i].real = function->real(c.in[0][i].real);
        else
            for (int i = 0; i < c.count; i++)
                c.out[i] = apply_to_integer(function, type, c.in[0][i]);
    }
    return OVR_OK;
}
