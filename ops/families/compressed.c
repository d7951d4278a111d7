// See ops/compressed.h.
#include "ops/compressed.h"

#include "ops/indexing.h"
#include "ops/matrix.h"

static Compressed weights_in(const OpCall *call) {
    return (Compressed){call->in[COMPRESSED_CODES], call->in[COMPRESSED_SCALES],
                        call->in[COMPRESSED_ZERO_POINTS]};
}

static void parse_compressed(AttributeReader *reader, void *attrs) {
    *(CompressedAttrs *)attrs =
        (CompressedAttrs){attr_bool(reader, "transpose_b", false),
                          {.wraps_negative = attr_bool(reader, "wraps_negative", true)}};
}

static Status types_compressed(OpCall *call, unsigned floats, unsigned integers) {
    call->out[0].type = op_input_type(call, COMPRESSED_SCALES);
    TRY(op_require_floats(call, floats | INPUT(COMPRESSED_SCALES)));
    return op_require_integers(call, integers | INPUT(COMPRESSED_ZERO_POINTS));
}

static Status check_blocks(const OpCall *call) {
    const Shape *codes = &call->in[COMPRESSED_CODES].shape;
    for (int i = COMPRESSED_CODES; i < COMPRESSED_INPUTS; i++) {
        const Shape *shape = &call->in[i].shape;
        TRY(op_require_rank(call, i, 2, 2));
        for (int axis = 0; axis < 2; axis++)
            REQUIRE(shape->dims[axis] != 0 && (codes->dims[axis] == DYNAMIC ||
                                               codes->dims[axis] % shape->dims[axis] == 0),
                    call->error, "shape %s does not divide the codes' shape %s",
                    shape_text(shape).text, shape_text(codes).text);
    }
    return OVR_OK;
}

// ---- CompressedMatMul ----

static Status types_product(OpCall *call) {
    return types_compressed(call, INPUT(0), 0);
}

static Status infer_product(OpCall *call) {
    const bool is_transposed = ((const CompressedAttrs *)call->attrs)->transpose_b;
    const int64_t *dims = call->in[COMPRESSED_CODES].shape.dims;
    Shape shape = call->in[0].shape;
    TRY(check_blocks(call));
    TRY(op_require_rank(call, 0, 1, MAX_RANK));
    shape.dims[shape.rank - 1] = dims[is_transposed];
    TRY(op_require_shape(call, 0, shape));
    shape.dims[shape.rank - 1] = dims[!is_transposed];
    call->out[0].shape = shape;
    return OVR_OK;
}

static Status evaluate_product(OpCall *call) {
    const bool is_transposed = ((const CompressedAttrs *)call->attrs)->transpose_b;
    const Compressed weights = weights_in(call);
    const int64_t *dims = weights.codes.shape.dims;
    const int64_t depth = dims[is_transposed], columns = dims[!is_transposed];
    Tensor left, right, result;
    TRY(matrix_operand(call, &call->in[0], &left));
    TRY(matrix_scratch(call, weights.codes.shape, &right));
    TRY(matrix_result(call, &result));
    for (int64_t row = 0; row < dims[0]; row++)
        compressed_read_row(&weights, row, &right, row * dims[1]);
    const Matrix b = matrix_at(&right, 0, dims[1]);
    matrix_multiply(call->blas, tensor_count(&left) / depth, columns, depth,
                    matrix_at(&left, 0, depth), is_transposed ? matrix_transposed(b) : b,
                    matrix_at(&result, 0, columns));
    matrix_finish(call, &result);
    return OVR_OK;
}

// ---- CompressedGather ----

static Status types_look_up(OpCall *call) {
    return types_compressed(call, 0, INPUT(0));
}

static Status infer_look_up(OpCall *call) {
    TRY(check_blocks(call));
    call->out[0].shape = call->in[0].shape;
    return shape_append(&call->out[0].shape, call->in[COMPRESSED_CODES].shape.dims[1], call->error);
}

static Status evaluate_look_up(OpCall *call) {
    const CompressedAttrs *attrs = call->attrs;
    const Compressed weights = weights_in(call);
    const int64_t *dims = weights.codes.shape.dims;
    for (int64_t i = 0; i < tensor_count(&call->in[0]); i++) {
        const int64_t row = gather_position(&attrs->gather, index_value(&call->in[0], i), dims[0]);
        if (row < 0)
            tensor_fill(&call->out[0], i * dims[1], dims[1], NULL);
        else
            compressed_read_row(&weights, row, &call->out[0], i * dims[1]);
    }
    return OVR_OK;
}

const Op compressed_ops[] = {
    {.name = "CompressedMatMul",
     .min_inputs = COMPRESSED_INPUTS,
     .attrs_size = sizeof(CompressedAttrs),
     .parse = parse_compressed,
     .types = types_product,
     .infer = infer_product,
     .work = work_by_row_length,
     .evaluate = evaluate_product},
    {.name = "CompressedGather",
     .min_inputs = COMPRESSED_INPUTS,
     .attrs_size = sizeof(CompressedAttrs),
     .parse = parse_compressed,
     .types = types_look_up,
     .infer = infer_look_up,
     .evaluate = evaluate_look_up},
    {0},
};
