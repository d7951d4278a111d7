#include "ir_reader/constants.h"

#include "core/bits.h"
#include "ops/attributes.h"

#include <inttypes.h>
#include <string.h>

Status read_weights(int64_t offset, int64_t size, const char **bytes, const Reading *reading) {
    Error *error = reading->error;
    REQUIRE(offset >= 0 && size >= 0, error, "its offset or size is negative");
    *bytes = "";
    if (size == 0)
        return OVR_OK;
    if (reading->weights_problem)
        return IO_FAILURE(error, "it needs the weights: %s", reading->weights_problem);
    REQUIRE((uint64_t)offset + (uint64_t)size <= reading->weights_size, error,
            "it needs %" PRId64 " bytes at offset %" PRId64
            ", but %s has only %zu: it is truncated or belongs to another model",
            size, offset, reading->weights_name, reading->weights_size);
    if ((*reading->spare_bytes -= size) < 0)
        return UNSUPPORTED(error, "the constants name the bytes of %s over %d times each",
                           reading->weights_name, MOST_USES_OF_A_BYTE);
    *bytes = reading->weights + offset;
    return OVR_OK;
}

static int64_t load_i32(const char *bytes, int64_t index) {
    return (int32_t)bits_load(bytes, 32, index);
}

// Strings are stored as an i32 count, an i32 offset for each boundary, and then their bytes.
static Status unpack_strings(const char *bytes, int64_t size, Tensor *tensor,
                             const Reading *reading) {
    const int64_t count = tensor_count(tensor);
    const int64_t header = 4 * (count + 2);
    if (count == 0)
        return OVR_OK;
    REQUIRE(size >= header && load_i32(bytes, 0) == count, reading->error,
            "its data does not hold %" PRId64 " strings", count);
    TRY(tensor_allocate(tensor, &reading->model->arena, reading->error));
    ovr_string *strings = tensor->data;
    for (int64_t i = 0; i < count; i++) {
        const int64_t begin = load_i32(bytes, i + 1);
        const int64_t end = load_i32(bytes, i + 2);
        REQUIRE(begin >= 0 && begin <= end && end <= size - header, reading->error,
                "string %" PRId64 " lies outside its data", i);
        strings[i] = (ovr_string){bytes + header + begin, end - begin};
    }
    return OVR_OK;
}

// Before 2026.5, OpenVINO split these types across groups of three bytes. Only the writer's version
// tells the two layouts apart.
static Status check_packing(ElementType type, const Reading *reading) {
    const Model *model = reading->model;
    if (type != OVR_U3 && type != OVR_U6)
        return OVR_OK;
    const char *version = attributes_find(model->info, model->info_count, "Runtime_version");
    if (version && strverscmp(version, "2026.5") < 0)
        return UNSUPPORTED(reading->error,
                           "%s weights written by OpenVINO before 2026.5 are packed in another "
                           "way, which is not supported",
                           type_name(type));
    return OVR_OK;
}

Status read_constant(const Spelling *spelling, Tensor *tensor, const Reading *reading) {
    Error *error = reading->error;
    REQUIRE(tensor->type != OVR_UNDEFINED, error, "it has no element type");
    REQUIRE(shape_is_static(&tensor->shape), error, "its shape %s is not static",
            shape_text(&tensor->shape).text);
    TRY(check_packing(tensor->type, reading));
    AttributeReader reader = {.spelling = spelling, .error = error};
    const int64_t offset = attr_int(&reader, attr_required(&reader, "offset"), 0);
    const int64_t size = attr_int(&reader, attr_required(&reader, "size"), 0);
    TRY(reader.status);
    const char *bytes;
    // The size of an empty constant is sometimes given as one element's.
    TRY(read_weights(offset, tensor_count(tensor) ? size : 0, &bytes, reading));
    if (tensor->type == OVR_STRING)
        return unpack_strings(bytes, size, tensor, reading);
    REQUIRE((size_t)size >= tensor_bytes(tensor), error,
            "%s%s takes %zu bytes, but its size is %" PRId64, type_name(tensor->type),
            shape_text(&tensor->shape).text, tensor_bytes(tensor), size);
    tensor->data = (void *)bytes;
    return OVR_OK;
}
