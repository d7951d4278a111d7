// Ops that need no step of their own, being a few chains, reductions and copies.
#include "devices/cpu/elementwise/elementwise.h"
#include "devices/cpu/reduction/reduce.h"
#include "ops/normalization.h"
#include "ops/reduce.h"
#include "ops/region_yolo.h"
#include "ops/support.h"

#include <math.h>

// The axes of NormalizeL2, GRN or LRN, or 0 if they are not known or not valid.
static unsigned normalized_axes(const OpCall *call) {
    unsigned axes = 1U << AXIS_CHANNEL;
    if (call->in_count > 1 &&
        (!op_has_values(call, INPUT(1)) || reduce_axes(call, &axes) != OVR_OK))
        return 0;
    return axes;
}

static bool lower_normalize_l2(Planner *planner, const OpCall *call) {
    const L2Attrs *attrs = call->attrs;
    const unsigned axes = normalized_axes(call);
    if (!axes)
        return false;
    const Length length = attrs->epsilon_is_floor ? (Length){.least = attrs->epsilon}
                                                  : (Length){attrs->epsilon, -INFINITY};
    const View lengths = reduce_value(planner, call->node->inputs[0], axes,
                                      (Reduction){.is_length = true, .length = length});
    chain_combine_input(planner, call->node, BINARY_DIVIDE, &lengths);
    return true;
}

// Of positive values. Nearly every LRN has the exponent 3/4.
static void raise_to(Chain *chain, float exponent) {
    const Activation by_roots[] = {{ACTIVATION_SQRT}, {ACTIVATION_SQRT}, {ACTIVATION_CUBE}};
    const Activation by_logarithm[] = {
        {ACTIVATION_LOG}, {ACTIVATION_LINEAR, exponent}, {ACTIVATION_EXP}};
    for (int i = 0; i < COUNT_OF(by_roots); i++)
        chain_activate(chain, exponent == 0.75F ? by_roots[i] : by_logarithm[i]);
}

// LRN along one axis, with as many neighbours as a chain can add up.
static bool lower_local_response(Planner *planner, const OpCall *call) {
    const LrnAttrs *attrs = call->attrs;
    const unsigned axes = normalized_axes(call);
    const int64_t reach = (attrs->size - 1) / 2;
    if (__builtin_popcount(axes) != 1 || 2 * reach + 2 > MOST_OPERANDS ||
        !((float)attrs->bias > 0) || attrs->alpha < 0)
        return false;
    const int axis = __builtin_ctz(axes);
    View squares = input_floats(planner, call->node->inputs[0]);
    Chain chain = chain_over(&squares);
    chain_activate(&chain, (Activation){ACTIVATION_SQUARE});
    squares = chain_emit(planner, &chain);
    int64_t margins[MAX_RANK] = {0};
    margins[axis] = reach;
    const AxisOrder order = order_of(&squares);
    const View padded = padded_with_zeros(planner, &squares, margins, margins, &order, 0);
    for (int64_t i = 0; i <= 2 * reach; i++) {
        const View neighbours = view_slice(&padded, axis, i, squares.shape.dims[axis]);
        if (i == 0)
            chain = chain_over(&neighbours);
        else
            chain_add(&chain, BINARY_ADD, &neighbours);
    }
    const float scale = (float)(attrs->alpha / (double)attrs->size);
    chain_activate(&chain, (Activation){ACTIVATION_LINEAR, scale, (float)attrs->bias});
    raise_to(&chain, (float)attrs->beta);
    const View divisors = chain_emit(planner, &chain);
    chain_combine_input(planner, call->node, BINARY_DIVIDE, &divisors);
    return true;
}

// A sigmoid of everything, after which the boxes' sizes are put back as they were.
static bool lower_region_yolo(Planner *planner, const OpCall *call) {
    enum { REGION_CHANNEL = 2, CENTRE = 2 };
    const RegionYolo *attrs = call->attrs;
    const Shape *shape = &call->out[0].shape;
    if (attrs->softmax)
        return false;
    View input = input_floats(planner, call->node->inputs[0]);
    input = view_slice(&input, AXIS_CHANNEL, 0, shape->dims[AXIS_CHANNEL]);
    Chain chain = chain_over(&input);
    chain_activate(&chain, (Activation){ACTIVATION_SIGMOID});
    const View output = chain_emit(planner, &chain);
    const Shape by_region =
        SHAPE(shape->dims[0], attrs->regions, attrs->coords + 1 + attrs->classes, shape->dims[2],
              shape->dims[3]);
    View sizes[] = {output, input};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        view_reshape(&sizes[i], &by_region, &sizes[i]);
        sizes[i] =
            view_slice(&sizes[i], REGION_CHANNEL, CENTRE, max_i64(attrs->coords - CENTRE, 0));
    }
    lower_copy(planner, &sizes[0], &sizes[1]);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

const Lowering composites_lowerings[] = {
    {"RegionYolo", F32_ONLY, lower_region_yolo},
    {"NormalizeL2", F32_ONLY, lower_normalize_l2},
    {"GRN", F32_ONLY, lower_normalize_l2},
    {"LRN", F32_ONLY, lower_local_response},
    {0},
};
