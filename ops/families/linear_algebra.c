// Products and inverses of batches of matrices.
#include "ops/codes.h"
#include "ops/matmul.h"
#include "ops/matrix.h"
#include "ops/support.h"

#include <math.h>

// An operand of MatMul, with a vector made a matrix.
typedef struct {
    Shape batch;
    int64_t rows, columns; // after any transposition
    bool transposed, is_vector;
} Factor;

static Factor factor_of(const OpCall *call, int input) {
    const MatMulAttrs *attrs = call->attrs;
    Shape shape = call->in[input].shape;
    if (shape.rank == 1)
        return (Factor){SCALAR_SHAPE, input == 0 ? 1 : shape.dims[0],
                        input == 0 ? shape.dims[0] : 1, false, true};
    const bool transposed = input == 0 ? attrs->transpose_a : attrs->transpose_b;
    shape.rank -= 2;
    const int64_t *matrix = shape.dims + shape.rank;
    return (Factor){shape, matrix[transposed], matrix[!transposed], transposed, false};
}

static void parse_matmul(AttributeReader *reader, void *attrs) {
    *(MatMulAttrs *)attrs = (MatMulAttrs){attr_bool(reader, "transpose_a", false),
                                          attr_bool(reader, "transpose_b", false)};
}

static Status matmul_types(OpCall *call) {
    TRY(op_require_same_types(call, INPUT(0) | INPUT(1)));
    return op_require_integers(call, INPUT(2));
}

static Status infer_matmul(OpCall *call) {
    TRY(op_require_rank(call, 0, 1, MAX_RANK));
    TRY(op_require_rank(call, 1, 1, MAX_RANK));
    const Factor a = factor_of(call, 0);
    const Factor b = factor_of(call, 1);
    Shape shape;
    REQUIRE(dims_compatible(a.columns, b.rows) && shape_broadcast(&a.batch, &b.batch, &shape),
            call->error, "shapes %s%s and %s%s cannot be multiplied",
            shape_text(&call->in[0].shape).text, a.transposed ? " transposed" : "",
            shape_text(&call->in[1].shape).text, b.transposed ? " transposed" : "");
    if (!a.is_vector)
        TRY(shape_append(&shape, a.rows, call->error));
    if (!b.is_vector)
        TRY(shape_append(&shape, b.columns, call->error));
    call->out[0].shape = shape;
    return OVR_OK;
}

static int64_t matmul_work(const OpCall *call) {
    return work_per_element(&call->out[0], factor_of(call, 0).columns);
}

static Matrix factor_matrix(const Factor *factor, const Tensor *operand, int64_t batch) {
    const int64_t start = batch * factor->rows * factor->columns;
    return factor->transposed ? matrix_transposed(matrix_at(operand, start, factor->rows))
                              : matrix_at(operand, start, factor->columns);
}

static Status evaluate_matmul(OpCall *call) {
    const Factor a = factor_of(call, 0);
    const Factor b = factor_of(call, 1);
    Tensor left, right, result;
    TRY(matrix_operand(call, &call->in[0], &left));
    TRY(matrix_operand(call, &call->in[1], &right));
    TRY(matrix_result(call, &result));
    Shape batches = a.batch;
    TRY(op_broadcast(call, &batches, &b.batch));
    const Strides a_strides = strides_dense_broadcast(&a.batch, &batches);
    const Strides b_strides = strides_dense_broadcast(&b.batch, &batches);
    int64_t index[MAX_RANK] = {0};
    int64_t batch = 0;
    do {
        matrix_multiply(call->blas, a.rows, b.columns, a.columns,
                        factor_matrix(&a, &left, strides_at(&a_strides, index, batches.rank)),
                        factor_matrix(&b, &right, strides_at(&b_strides, index, batches.rank)),
                        matrix_at(&result, batch++ * a.rows * b.columns, b.columns));
    } while (index_next(index, &batches));
    matrix_finish(call, &result);
    return OVR_OK;
}

static Status evaluate_integer_matmul(OpCall *call) {
    return integer_product_evaluate(call, evaluate_matmul);
}

// Weights are [groups, N, K]. The rows come as [groups, M, K], or as [rows, K] with each group's
// end.
static Status infer_grouped_matmul(OpCall *call) {
    const bool has_ends = call->in_count > 2;
    Shape shape = call->in[0].shape;
    TRY(op_require_rank(call, 0, has_ends ? 2 : 3, has_ends ? 2 : 3));
    TRY(op_require_shape(
        call, 1, SHAPE(has_ends ? DYNAMIC : shape.dims[0], DYNAMIC, shape.dims[shape.rank - 1])));
    if (has_ends)
        TRY(op_require_shape(call, 2, SHAPE(call->in[1].shape.dims[0])));
    shape.dims[shape.rank - 1] = call->in[1].shape.dims[1];
    call->out[0].shape = shape;
    return OVR_OK;
}

static Status evaluate_grouped_matmul(OpCall *call) {
    const Shape *data = &call->in[0].shape;
    const int64_t total = shape_product(data, 0, data->rank - 1);
    const int64_t n = call->in[1].shape.dims[1], k = call->in[1].shape.dims[2];
    Tensor rows, weights, result;
    TRY(matrix_operand(call, &call->in[0], &rows));
    TRY(matrix_operand(call, &call->in[1], &weights));
    TRY(matrix_result(call, &result));
    tensor_clear(&result);
    for (int64_t group = 0, begin = 0, end; group < weights.shape.dims[0]; group++, begin = end) {
        end = call->in_count > 2 ? tensor_get_int(&call->in[2], group) : begin + data->dims[1];
        REQUIRE(end >= begin && end <= total, call->error,
                "offset %" PRId64 " is not between %" PRId64 " and %" PRId64, end, begin, total);
        matrix_multiply(call->blas, end - begin, n, k, matrix_at(&rows, begin * k, k),
                        matrix_transposed(matrix_at(&weights, group * n * k, k)),
                        matrix_at(&result, begin * n, n));
    }
    matrix_finish(call, &result);
    return OVR_OK;
}

typedef struct {
    bool adjoint;
} InverseAttrs;

static void parse_inverse(AttributeReader *reader, void *attrs) {
    ((InverseAttrs *)attrs)->adjoint = attr_bool(reader, "adjoint", false);
}

static Status infer_inverse(OpCall *call) {
    TRY(op_require_rank(call, 0, 2, MAX_RANK));
    Shape shape = call->in[0].shape;
    int64_t *matrix = shape.dims + shape.rank - 2;
    REQUIRE(dim_merge(&matrix[0], matrix[1]), call->error, "the matrices of %s are not square",
            shape_text(&call->in[0].shape).text);
    matrix[1] = matrix[0];
    call->out[0].shape = shape;
    return OVR_OK;
}

// Gauss-Jordan elimination with row pivoting: turns the n rows of [A | I] into [I | inverse of A].
// A singular matrix gives infinities or NaN.
static void eliminate(double **rows, int64_t n) {
    for (int64_t column = 0; column < n; column++) {
        int64_t best = column;
        for (int64_t i = column + 1; i < n; i++)
            if (fabs(rows[i][column]) > fabs(rows[best][column]))
                best = i;
        double *pivot_row = rows[best];
        rows[best] = rows[column];
        rows[column] = pivot_row;
        const double pivot = pivot_row[column];
        for (int64_t j = column; j < 2 * n; j++)
            pivot_row[j] /= pivot;
        for (int64_t i = 0; i < n; i++) {
            const double multiple = rows[i][column];
            for (int64_t j = column; i != column && j < 2 * n; j++)
                rows[i][j] -= multiple * pivot_row[j];
        }
    }
}

static Status evaluate_inverse(OpCall *call) {
    const bool adjoint = ((const InverseAttrs *)call->attrs)->adjoint;
    const Tensor *data = &call->in[0];
    const int64_t n = data->shape.dims[data->shape.rank - 1];
    double *cells = OP_SCRATCH(call, double, 2 * n * n);
    double **rows = OP_SCRATCH(call, double *, n);
    REQUIRE_MEMORY(cells && rows, call->error);
    for (int64_t start = 0, count = tensor_count(data); start < count; start += n * n) {
        for (int64_t i = 0; i < n; i++) {
            rows[i] = cells + 2 * n * i;
            for (int64_t j = 0; j < n; j++) {
                rows[i][j] = tensor_get_float(data, start + (adjoint ? j * n + i : i * n + j));
                rows[i][n + j] = i == j;
            }
        }
        eliminate(rows, n);
        for (int64_t i = 0; i < n; i++)
            tensor_write(&call->out[0], start + i * n, n, OVR_F64, rows[i] + n);
    }
    return OVR_OK;
}

const Op linear_algebra_ops[] = {
    {.name = "MatMul",
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(MatMulAttrs),
     .parse = parse_matmul,
     .types = matmul_types,
     .infer = infer_matmul,
     .work = matmul_work,
     .evaluate = evaluate_matmul},
    {.name = "IntegerMatMul",
     .min_inputs = PRODUCT_INPUTS,
     .attrs_size = sizeof(MatMulAttrs),
     .parse = parse_matmul,
     .types = integer_product_types,
     .infer = infer_matmul,
     .work = matmul_work,
     .evaluate = evaluate_integer_matmul},
    {.name = "GroupedMatMul",
     .versions = OPSET(17),
     .min_inputs = 2,
     .max_inputs = 3,
     .types = matmul_types,
     .infer = infer_grouped_matmul,
     .work = work_by_row_length,
     .evaluate = evaluate_grouped_matmul},
    {.name = "Inverse",
     .versions = OPSET(14),
     .min_inputs = 1,
     .attrs_size = sizeof(InverseAttrs),
     .parse = parse_inverse,
     .types = op_types_float,
     .infer = infer_inverse,
     .work = work_by_row_length,
     .evaluate = evaluate_inverse},
    {0},
};
