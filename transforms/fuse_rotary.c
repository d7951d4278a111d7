#include "ops/call.h"
#include "ops/movement.h"
#include "ops/rearrangement.h"
#include "transforms/passes.h"
#include "transforms/rules.h"

// Stands in for a dimension that is not known. No model slices at so large a constant.
static const int64_t ANY_LENGTH = INT32_MAX - 1;

enum { MOST_PARTS = 16 }; // of a Split, which is inferred anew for each half

static int64_t width_of(const Value *value) {
    return value->shape.rank > 0 ? value->shape.dims[value->shape.rank - 1] : DYNAMIC;
}

static bool walks_half(const Rearrangement *walk, const Shape *whole, int64_t start) {
    const int last = whole->rank - 1;
    for (int axis = 0; axis <= last; axis++)
        if (walk->axis[axis] != axis || walk->step[axis] != 1 ||
            walk->start[axis] != (axis == last ? start : 0) ||
            walk->shape.dims[axis] != whole->dims[axis] / (axis == last ? 2 : 1))
            return false;
    return walk->shape.rank == whole->rank;
}

// Whether `part` is the half of the last axis of `x` from `start`, however it is sliced or split.
static bool is_half_of(const Value *part, const Value *x, int64_t start) {
    const Node *node = part->producer;
    if (!node_is_any(node, "Slice StridedSlice Split VariadicSplit") || node->inputs[0] != x ||
        node->output_count > MOST_PARTS || !node_has_known_operands(node))
        return false;
    Arena scratch = {0};
    Error ignored;
    OpCall call;
    Rearrangement walk;
    bool is_half = op_call_init(&call, node, OVR_F32, &scratch, &ignored) == OVR_OK;
    if (is_half) {
        Shape *whole = (Shape *)&call.in[0].shape;
        for (int axis = 0; axis < whole->rank; axis++)
            dim_merge(&whole->dims[axis], ANY_LENGTH);
        is_half = node->op->infer(&call) == OVR_OK && op_rearrangement(&call, &walk) == OVR_OK;
        for (int i = 1; is_half && i <= part->index; i++)
            rearrangement_next(&walk, &call.out[i].shape);
        is_half = is_half && walks_half(&walk, whole, start);
    }
    arena_free(&scratch);
    return is_half;
}

static bool is_rotation(const Match *match) {
    const Value *x = match_value(match, "x");
    const int64_t width = width_of(x);
    const int64_t axis = ((const ConcatAttrs *)match_attrs(match, "turned"))->axis;
    return width > 0 && width % 2 == 0 && width_of(match_value(match, "cos")) == width &&
           width_of(match_value(match, "sin")) == width &&
           axis_from_start(axis, x->shape.rank) == x->shape.rank - 1 &&
           is_half_of(match_value(match, "first"), x, 0) &&
           is_half_of(match_value(match, "second"), x, width / 2);
}

static const Rule RULES[] = {
    {"x * cos + turned:Concat(second * -1 | Negative(second), first) * sin",
     "RotaryEmbedding(x, cos, sin)", is_rotation},
};

Status fuse_rotary(Graph *graph, Error *error) {
    return apply_rules(graph, RULES, COUNT_OF(RULES), error);
}
