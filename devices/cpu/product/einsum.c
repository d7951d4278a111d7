// An Einsum of two operands, as one product whose loops are the labels.
#include "ops/einsum.h"

#include "devices/cpu/product/gemm.h"

// The operands, in the order of the equation, then the output.
enum { RESULT = 2, TERMS };

typedef struct {
    int64_t extent;
    unsigned terms; // a bit for each that varies along it
    int64_t steps[TERMS];
} Label;

static const Subscript *subscript_of(const OpCall *call, int term) {
    const EinsumAttrs *attrs = call->attrs;
    return term == RESULT ? &attrs->output : &attrs->inputs[term];
}

// Adds the steps too, if there are strides.
static void note_term(const OpCall *call, int term, const Strides *strides, Label *labels) {
    const Shape *shape = term == RESULT ? &call->out[0].shape : &call->in[term].shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        Label *label = &labels[axis_label(subscript_of(call, term), shape->rank, axis)];
        if (shape->dims[axis] == 1)
            continue;
        label->extent = shape->dims[axis];
        label->terms |= 1U << term;
        label->steps[term] += strides ? strides->step[axis] : 0;
    }
}

// The last axis of the output that only one operand has gives the columns. Returns -1 if there is
// none, or if a label is summed within one operand.
static int column_axis(const OpCall *call, const Label *labels) {
    for (int i = 0; i < LABELS; i++)
        if (__builtin_popcount(labels[i].terms) == 1)
            return -1;
    const int rank = call->out[0].shape.rank;
    int axis = rank - 1;
    while (axis >= 0 && __builtin_popcount(
                            labels[axis_label(subscript_of(call, RESULT), rank, axis)].terms) != 2)
        axis--;
    return axis;
}

static bool lower_einsum(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    if (call->in_count != 2 || !gemm_can_reach(&call->in[0].shape) ||
        !gemm_can_reach(&call->in[1].shape))
        return false;
    Label labels[LABELS] = {0};
    for (int term = 0; term < TERMS; term++)
        note_term(call, term, NULL, labels);
    const int rank = call->out[0].shape.rank, axis = column_axis(call, labels);
    if (axis < 0)
        return false;
    const Label *columns = &labels[axis_label(subscript_of(call, RESULT), rank, axis)];
    const int right = columns->terms >> 1 & 1, left = 1 - right;
    const AxisOrder order = order_with_innermost(order_plain(rank), 1U << axis);
    Product product = {
        .weights = node->inputs[right], .columns = columns->extent, .kernel = "gemm"};
    product.a = input_floats(planner, node->inputs[left]);
    product.b = packing_source(planner, product.weights, true);
    product.to.output = new_in_order(planner, OVR_F32, &call->out[0].shape, &order);
    note_term(call, left, &product.a.strides, labels);
    note_term(call, right, &product.b.strides, labels);
    note_term(call, RESULT, &product.to.output.strides, labels);
    product.b_column_step = columns->steps[right];
    product.batch.operand_count = product.rows.operand_count = product.depth.operand_count =
        GEMM_OPERANDS;
    for (const Label *label = labels; label < labels + LABELS; label++) {
        Loops *loops = !(label->terms >> RESULT & 1) ? &product.depth
                       : label->terms >> right & 1   ? &product.batch
                                                     : &product.rows;
        if (label->terms && label != columns)
            product_loop(
                loops, label->extent,
                (ProductSteps){label->steps[left], label->steps[RESULT], label->steps[right]});
    }
    product_emit(planner, &product);
    planner_place(planner, &node->outputs[0], &product.to.output);
    return true;
}

const Lowering einsum_lowerings[] = {
    {"Einsum", F32_ONLY, lower_einsum},
    {0},
};
