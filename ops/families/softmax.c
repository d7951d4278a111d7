// Scores to probabilities, along one axis.
#include "ops/fibers.h"
#include "ops/normalization.h"
#include "ops/support.h"

#include <math.h>

static void parse_softmax(AttributeReader *reader, void *attrs) {
    ((SoftmaxAttrs *)attrs)->axis = attr_int(reader, "axis", 1);
}

static Status find_axis(const OpCall *call, int *axis) {
    const SoftmaxAttrs *attrs = call->attrs;
    const int rank = call->in[0].shape.rank;
    return op_axis(call, attrs->axis, rank ? rank : 1, axis);
}

static Status infer_softmax(OpCall *call) {
    int axis;
    TRY(find_axis(call, &axis));
    return op_infer_same_shape(call);
}

static void softmax(const OpCall *call, Number *items, int64_t length) {
    (void)call;
    row_softmax(items, length, 1);
}

static void log_softmax(const OpCall *call, Number *items, int64_t length) {
    (void)call;
    row_subtract_largest(items, length, 1);
    double total = 0;
    for (int64_t i = 0; i < length; i++)
        total += exp(items[i].real);
    const double log_total = log(total);
    for (int64_t i = 0; i < length; i++)
        items[i].real -= log_total;
}

static Status evaluate_softmax(OpCall *call) {
    int axis;
    TRY(find_axis(call, &axis));
    return fibers_map(call, 1U << axis, *(FiberFunction *const *)call->node->op->variant);
}

const Op softmax_ops[] = {
    {.name = "Softmax",
     .versions = OPSET(1) | OPSET(8),
     .min_inputs = 1,
     .variant = &(FiberFunction *const){softmax},
     .attrs_size = sizeof(SoftmaxAttrs),
     .parse = parse_softmax,
     .types = op_types_float,
     .infer = infer_softmax,
     .evaluate = evaluate_softmax},
    {.name = "LogSoftmax",
     .versions = OPSET(5),
     .min_inputs = 1,
     .variant = &(FiberFunction *const){log_softmax},
     .attrs_size = sizeof(SoftmaxAttrs),
     .parse = parse_softmax,
     .types = op_types_float,
     .infer = infer_softmax,
     .evaluate = evaluate_softmax},
    {0},
};
