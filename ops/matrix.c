#include "ops/matrix.h"
#include "core/inline.h"

#include <limits.h>
#include <string.h>

enum { CBLAS_ROW_MAJOR = 101, CBLAS_PLAIN = 111, CBLAS_TRANSPOSED = 112 };

static int64_t item_size(ElementType type) {
    return type == OVR_F32 ? 4 : 8;
}

static ElementType matrix_type(const OpCall *call) {
    const ElementType type = call->out[0].type;
    if (!type_is_float(type))
        return OVR_I64;
    return type == OVR_F64 ? OVR_F64 : OVR_F32;
}

Status matrix_scratch(const OpCall *call, Shape shape, Tensor *tensor) {
    TRY(shape_check(&shape, call->error));
    *tensor = (Tensor){matrix_type(call), shape, NULL};
    return tensor_allocate(tensor, call->scratch, call->error);
}

static Status itself_or_scratch(const OpCall *call, const Tensor *tensor, Tensor *array) {
    const ElementType type = matrix_type(call);
    if (tensor->type != type || !tensor->data || (uintptr_t)tensor->data % item_size(type))
        return matrix_scratch(call, tensor->shape, array);
    *array = *tensor;
    return OVR_OK;
}

Status matrix_operand(const OpCall *call, const Tensor *tensor, Tensor *operand) {
    TRY(itself_or_scratch(call, tensor, operand));
    if (operand->data != tensor->data)
        tensor_copy(operand, 0, tensor, 0, tensor_count(tensor));
    return OVR_OK;
}

Status matrix_result(const OpCall *call, Tensor *result) {
    return itself_or_scratch(call, &call->out[0], result);
}

void matrix_finish(OpCall *call, const Tensor *result) {
    if (result->data != call->out[0].data)
        tensor_copy(&call->out[0], 0, result, 0, tensor_count(&call->out[0]));
}

Matrix matrix_at(const Tensor *tensor, int64_t offset, int64_t stride) {
    return (Matrix){tensor->type, (char *)tensor->data + offset * item_size(tensor->type), stride,
                    false};
}

ALWAYS_INLINE void *element(ElementType type, Matrix matrix, int64_t row, int64_t column) {
    const int64_t index =
        matrix.transposed ? column * matrix.stride + row : row * matrix.stride + column;
    return (char *)matrix.data + index * item_size(type);
}

ALWAYS_INLINE void add_product(ElementType type, void *sum, const void *a, const void *b) {
    if (type == OVR_F32)
        *(float *)sum += *(const float *)a * *(const float *)b;
    else if (type == OVR_F64)
        *(double *)sum += *(const double *)a * *(const double *)b;
    else
        *(uint64_t *)sum += *(const uint64_t *)a * *(const uint64_t *)b;
}

// The innermost loop follows the stored rows of `b`. Inlined, so that `type` is a constant.
ALWAYS_INLINE void accumulate(ElementType type, int64_t m, int64_t n, int64_t k, Matrix a, Matrix b,
                              Matrix c) {
    const int64_t rows = b.transposed ? n : k;
    const int64_t length = b.transposed ? k : n;
    for (int64_t i = 0; i < m; i++) {
        for (int64_t row = 0; row < rows; row++) {
            for (int64_t column = 0; column < length; column++) {
                const int64_t j = b.transposed ? row : column;
                const int64_t p = b.transposed ? column : row;
                add_product(type, element(type, c, i, j), element(type, a, i, p),
                            element(type, b, p, j));
            }
        }
    }
}

static void multiply_plainly(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, Matrix c) {
    for (int64_t i = 0; i < m; i++)
        memset(element(c.type, c, i, 0), 0, n * item_size(c.type));
    if (c.type == OVR_F32)
        accumulate(OVR_F32, m, n, k, a, b, c);
    else if (c.type == OVR_F64)
        accumulate(OVR_F64, m, n, k, a, b, c);
    else
        accumulate(OVR_I64, m, n, k, a, b, c);
}

static bool suits_blas(int64_t size) {
    return size > 0 && size <= INT_MAX;
}

void matrix_multiply(const Blas *blas, int64_t m, int64_t n, int64_t k, Matrix a, Matrix b,
                     Matrix c) {
    const int a_form = a.transposed ? CBLAS_TRANSPOSED : CBLAS_PLAIN;
    const int b_form = b.transposed ? CBLAS_TRANSPOSED : CBLAS_PLAIN;
    const bool fits = suits_blas(m) && suits_blas(n) && suits_blas(k) && suits_blas(a.stride) &&
                      suits_blas(b.stride) && suits_blas(c.stride);
    if (!blas || !fits || c.type == OVR_I64)
        multiply_plainly(m, n, k, a, b, c);
    else if (c.type == OVR_F32)
        blas->sgemm(CBLAS_ROW_MAJOR, a_form, b_form, (int)m, (int)n, (int)k, 1, a.data,
                    (int)a.stride, b.data, (int)b.stride, 0, c.data, (int)c.stride);
    else
        blas->dgemm(CBLAS_ROW_MAJOR, a_form, b_form, (int)m, (int)n, (int)k, 1, a.data,
                    (int)a.stride, b.data, (int)b.stride, 0, c.data, (int)c.stride);
}

void matrix_add_column(Matrix to, Matrix from, int64_t count) {
    if (to.type == OVR_F32)
        for (int64_t i = 0; i < count; i++)
            ((float *)to.data)[i * to.stride] += ((const float *)from.data)[i * from.stride];
    else if (to.type == OVR_F64)
        for (int64_t i = 0; i < count; i++)
            ((double *)to.data)[i * to.stride] += ((const double *)from.data)[i * from.stride];
    else
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)to.data)[i * to.stride] += ((const uint64_t *)from.data)[i * from.stride];
}
