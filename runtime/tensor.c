// The public API for types and tensors.
#include "core/tensor.h"

const char *ovr_type_name(ovr_type type) {
    return type_name(type);
}

size_t ovr_tensor_bytes(const ovr_tensor *tensor) {
    const Shape *shape = &tensor->shape;
    if ((unsigned)tensor->type >= ELEMENT_TYPE_COUNT || (unsigned)shape->rank > MAX_RANK)
        return 0;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] < 0)
            return 0;
    // A size that wrapped would let the caller's allocation succeed.
    return tensor_count(tensor) > MAX_ELEMENTS ? SIZE_MAX : tensor_bytes(tensor);
}

// A long double holds every i64, u64 and f64 exactly on x86-64 and AArch64.
static long double exact_value(const Tensor *tensor, int64_t index) {
    if (type_is_float(tensor->type))
        return tensor_get_float(tensor, index);
    const int64_t bits = tensor_get_int(tensor, index);
    return tensor->type == OVR_U64 ? (long double)(uint64_t)bits : (long double)bits;
}

static bool is_number(ElementType type) {
    return type > OVR_UNDEFINED && type < OVR_STRING;
}

ovr_status ovr_tensor_convert(const ovr_tensor *tensor, ovr_type type, void *data,
                              ovr_error *error) {
    REQUIRE(is_number(tensor->type) && is_number(type), error, "%s does not convert to %s",
            type_name(tensor->type), type_name(type));
    TRY(shape_check(&tensor->shape, error));
    REQUIRE(shape_is_static(&tensor->shape) && tensor_has_values(tensor), error,
            "the tensor has no data");
    Tensor converted = {type, tensor->shape, data};
    const int64_t count = tensor_count(tensor);
    tensor_copy(&converted, 0, tensor, 0, count);
    if (type == tensor->type || (type_is_float(tensor->type) && type_is_float(type)))
        return OVR_OK;
    for (int64_t i = 0; i < count; i++)
        REQUIRE(exact_value(&converted, i) == exact_value(tensor, i), error,
                "%s cannot hold the value %.*Lg", type_name(type),
                type_is_float(tensor->type) ? 9 : 20, exact_value(tensor, i));
    return OVR_OK;
}
