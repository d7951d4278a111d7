// Sharing an op's own `evaluate` among the threads.
#include "devices/cpu/shares.h"
#include "devices/fallback.h"

// Slices of about this size stay in the cache, with whatever scratch memory the op takes for them.
enum { SLICE_ELEMENTS = 8 << 10 };

typedef struct {
    OpSlicing slicing;
    int64_t count, parts; // each call of `evaluate` takes a part of the slices
} Slices;

static void narrow_to(Tensor *tensor, int axes, int64_t slices, Span span) {
    const int64_t slice_size = tensor_count(tensor) / slices;
    tensor->data = (char *)tensor->data + type_bytes(tensor->type, span.begin * slice_size);
    for (int axis = 0; axis < axes; axis++)
        tensor->shape.dims[axis] = axis == axes - 1 ? span.end - span.begin : 1;
}

static Status evaluate_part(OpCall call, const Slices *slices, int64_t part, Arena *scratch) {
    Tensor *in = arena_copy(scratch, call.in, call.in_count, sizeof *in);
    call.in = in;
    call.out = arena_copy(scratch, call.out, call.out_count, sizeof *call.out);
    call.scratch = scratch;
    REQUIRE_MEMORY(call.in && call.out, call.error);
    const Span span = even_part(slices->count, slices->parts, part);
    for (int i = 0; i < call.in_count; i++)
        if (slices->slicing.inputs >> i & 1)
            narrow_to(&in[i], slices->slicing.axes, slices->count, span);
    for (int i = 0; i < call.out_count; i++)
        narrow_to(&call.out[i], slices->slicing.axes, slices->count, span);
    return call.node->op->evaluate(&call);
}

static Status evaluate_own_parts(OpCall *call, const Share *share) {
    const Slices *slices = share->details;
    const Span parts = share_of(share, slices->parts);
    Arena scratch = {0};
    Status status = OVR_OK;
    for (int64_t part = parts.begin; part < parts.end && status == OVR_OK; part++) {
        status = evaluate_part(*call, slices, part, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return status;
}

// Keeps the axes on which the tensors agree, and returns the largest count of elements.
static int64_t fit_slicing(const OpCall *call, OpSlicing *slicing) {
    int64_t largest = 0;
    for (int i = 0; i < call->in_count + call->out_count; i++) {
        const Tensor *tensor = i < call->in_count ? &call->in[i] : &call->out[i - call->in_count];
        if (i < call->in_count && !(slicing->inputs >> i & 1))
            continue;
        const int most =
            type_bits(tensor->type) % 8 ? 0 : (int)min_i64(slicing->axes, tensor->shape.rank);
        slicing->axes = 0;
        while (slicing->axes < most &&
               tensor->shape.dims[slicing->axes] == call->out[0].shape.dims[slicing->axes])
            slicing->axes++;
        largest = max_i64(largest, tensor_count(tensor));
    }
    return largest;
}

bool lower_in_slices(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    OpSlicing slicing = node->op->slicing ? node->op->slicing(call) : (OpSlicing){0};
    const int64_t elements = slicing.axes ? fit_slicing(call, &slicing) : 0;
    const int64_t count = shape_product(&call->out[0].shape, 0, slicing.axes);
    const int64_t parts = min_i64(elements / SLICE_ELEMENTS, count);
    Slices *slices = parts > 1 ? planner_alloc(planner, 1, sizeof *slices) : NULL;
    if (!slices)
        return false;
    *slices = (Slices){slicing, count, parts};
    lower_in_shares(planner, evaluation_views(planner, node, 0),
                    (Share){evaluate_own_parts, task_count_for(planner, parts, 4), slices},
                    "sliced reference");
    return true;
}
