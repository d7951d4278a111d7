#include "devices/gna/library_model.h"

#include <string.h>

// The library keeps the sums that await an activation in a buffer of this many, and does not check.
enum { MOST_PENDING_SUMS = 1 << 19 };

// What one operation points to.
typedef struct Description {
    char *constants, *working;
    Gna2Tensor tensors[GNA2_OPERANDS];
    const Gna2Tensor *operands[GNA2_OPERANDS];
    Gna2Shape shapes[GNA2_PARAMETERS];
    void *parameters[GNA2_PARAMETERS];
    int pooling;
} Description;

static Gna2Shape vector(int length) {
    return (Gna2Shape){1, {length}};
}

static Gna2Shape matrix(int rows, int columns) {
    return (Gna2Shape){2, {rows, columns}};
}

static void set_operand(Description *d, int index, GnaOperand at, int type, Gna2Shape shape) {
    char *region = at.region == GNA_WORKING ? d->working : d->constants;
    d->tensors[index] = (Gna2Tensor){.shape = shape, .type = type, .data = region + at.offset};
    d->operands[index] = &d->tensors[index];
}

static void set_parameter(Description *d, int index, Gna2Shape shape) {
    d->shapes[index] = shape;
    d->parameters[index] = &d->shapes[index];
}

static Gna2Operation describe_moving(Description *d, const GnaPrimitive *p, int type,
                                     Gna2Shape input, Gna2Shape output) {
    set_operand(d, GNA2_INPUT, p->input, GNA2_INT16, input);
    set_operand(d, GNA2_OUTPUT, p->output, GNA2_INT16, output);
    return (Gna2Operation){type, d->operands, GNA2_OUTPUT + 1};
}

static Gna2Operation describe_copy(Description *d, const GnaPrimitive *p) {
    Gna2Operation operation = describe_moving(d, p, GNA2_COPY, matrix(p->rows, p->input_stride),
                                              matrix(p->rows, p->output_stride));
    set_parameter(d, 0, matrix(p->rows, p->columns));
    operation.parameters = d->parameters;
    operation.parameter_count = 1;
    return operation;
}

static Gna2Operation describe_weighted(Description *d, const GnaPrimitive *p, int type,
                                       Gna2Shape input, Gna2Shape weights, Gna2Shape output) {
    const bool is_int8 = p->has_int8_weights;
    set_operand(d, GNA2_INPUT, p->input, GNA2_INT16, input);
    set_operand(d, GNA2_OUTPUT, p->output, p->segment_count ? GNA2_INT16 : GNA2_INT32, output);
    set_operand(d, GNA2_WEIGHTS, p->weights, is_int8 ? GNA2_INT8 : GNA2_INT16, weights);
    set_operand(d, GNA2_BIASES, p->biases, is_int8 ? GNA2_COMPOUND_BIAS : GNA2_INT32,
                vector(p->outputs));
    if (p->segment_count)
        set_operand(d, GNA2_SEGMENTS, p->segments, GNA2_SEGMENT, vector(p->segment_count));
    return (Gna2Operation){type, d->operands, GNA2_OPERANDS};
}

static Gna2Operation describe_convolution(Description *d, const GnaPrimitive *p) {
    Gna2Operation operation =
        describe_weighted(d, p, GNA2_CONVOLUTION, matrix(1, p->inputs), matrix(p->outputs, p->taps),
                          (Gna2Shape){3, {1, gna_pooled_count(p), p->outputs}});
    // This layout selects GNA 2.0's convolution.
    strcpy(d->tensors[GNA2_OUTPUT].layout, "GNA1");
    set_parameter(d, GNA2_STRIDE, vector(p->stride));
    if (p->pooling != GNA_NO_POOLING) {
        d->pooling = p->pooling == GNA_MAX_POOLING ? GNA2_MAX_POOLING : GNA2_SUM_POOLING;
        d->parameters[GNA2_POOLING] = &d->pooling;
        set_parameter(d, GNA2_POOL_WINDOW, vector(p->pool_window));
        set_parameter(d, GNA2_POOL_STRIDE, vector(p->pool_stride));
    }
    operation.parameters = d->parameters;
    operation.parameter_count = GNA2_PARAMETERS;
    return operation;
}

static Gna2Operation describe(Description *d, const GnaPrimitive *p) {
    const Gna2Shape input = matrix(p->inputs, p->batch), output = matrix(p->outputs, p->batch);
    switch (p->kind) {
    case GNA_AFFINE:
        return describe_weighted(d, p, GNA2_AFFINE, input, matrix(p->outputs, p->inputs), output);
    case GNA_DIAGONAL:
        return describe_weighted(d, p, GNA2_DIAGONAL, input, vector(p->outputs), output);
    case GNA_CONVOLUTION: return describe_convolution(d, p);
    case GNA_COPY: return describe_copy(d, p);
    case GNA_TRANSPOSITION: break;
    }
    return describe_moving(d, p, GNA2_TRANSPOSITION, matrix(p->rows, p->columns),
                           matrix(p->columns, p->rows));
}

Status gna_library_describe(const GnaNetwork *network, char *constants, char *working, Arena *arena,
                            Gna2Model *model, Error *error) {
    const int count = network->primitive_count;
    Description *descriptions = ARENA_NEW(arena, Description, count);
    *model = (Gna2Model){count, ARENA_NEW(arena, Gna2Operation, count)};
    REQUIRE_MEMORY(descriptions && model->operations, error);
    for (int i = 0; i < count; i++) {
        const GnaPrimitive *p = &network->primitives[i];
        REQUIRE(p->kind != GNA_CONVOLUTION || !p->segment_count ||
                    gna_output_bytes(p) <= MOST_PENDING_SUMS * sizeof(int16_t),
                error, "primitive %d has more than the %d outputs that libGNA can activate", i,
                MOST_PENDING_SUMS);
        descriptions[i].constants = constants;
        descriptions[i].working = working;
        model->operations[i] = describe(&descriptions[i], p);
    }
    return OVR_OK;
}
