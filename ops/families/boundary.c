// Where values enter and leave a graph.
#include "ops/support.h"

const Op boundary_ops[] = {
    {.name = "Parameter", .versions = OPSET(1), .flags = OP_SINK},
    {.name = "Constant", .spellings = {"Const", "Constant"}, .versions = OPSET(1)},
    {.name = "Result",
     .versions = OPSET(1),
     .min_inputs = 1,
     .flags = OP_SINK | OP_ANY_RANK | OP_STRINGS,
     .infer = op_infer_same_shape,
     .evaluate = op_evaluate_copy},
    {0},
};
