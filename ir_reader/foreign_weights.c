#include "ir_reader/foreign_weights.h"

#include "core/bits.h"
#include "ops/builder.h"
#include "ops/call.h"

#include <math.h>

enum { MOST_PADDING = 4096, SAMPLED_ELEMENTS = 4096 };

static size_t end_of_constants(const Graph *graph, const Reading *reading) {
    size_t end = 0;
    for (const Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->body_count; i++)
            end = max_i64(end, end_of_constants(node->bodies[i].graph, reading));
        if (!node_is(node, "Constant"))
            continue;
        const Tensor constant = value_tensor(&node->outputs[0]);
        const size_t offset = (uintptr_t)constant.data - (uintptr_t)reading->weights;
        if (offset < reading->weights_size)
            end = max_i64(end, offset + tensor_bytes(&constant));
    }
    return end;
}

size_t surplus_weights(const Graph *graph, const Reading *reading) {
    const size_t used = end_of_constants(graph, reading);
    const size_t surplus = used && used < reading->weights_size ? reading->weights_size - used : 0;
    return surplus > used / 8 || surplus > MOST_PADDING ? surplus : 0;
}

// A NaN that is meant always has the same bits, but for its sign. Those of chance differ.
static bool has_assorted_nans(const Tensor *constant) {
    const int bits = type_bits(constant->type);
    uint64_t known = 0;
    for (int64_t i = 0; i < min_i64(tensor_count(constant), SAMPLED_ELEMENTS); i++) {
        if (!isnan(tensor_get_float(constant, i)))
            continue;
        const uint64_t magnitude = bits_load(constant->data, bits, i) << (65 - bits);
        if (known && known != magnitude)
            return true;
        known = magnitude;
    }
    return false;
}

Status check_plausible_weights(const Graph *graph, Error *error) {
    for (const Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->body_count; i++)
            TRY(check_plausible_weights(node->bodies[i].graph, error));
        if (!node_is(node, "Constant"))
            continue;
        const Tensor constant = value_tensor(&node->outputs[0]);
        if (constant.data && type_is_float(constant.type) && type_bits(constant.type) >= 16 &&
            has_assorted_nans(&constant))
            return node_blame(
                node, INVALID(error, "its bytes are not %s numbers", type_name(constant.type)),
                error);
    }
    return OVR_OK;
}

Status suspect_weights(Status status, size_t surplus, const Reading *reading) {
    if (!surplus || status == OVR_OK || status == OVR_NO_MEMORY)
        return status;
    const Error cause = *reading->error;
    error_format(reading->error,
                 "%.600s; %s has %zu bytes more than this model uses, so it may belong to another "
                 "model or precision",
                 cause.message, reading->weights_name, surplus);
    return status;
}
