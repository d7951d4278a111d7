// Models with loops and branches.
#pragma once

#include "core/model.h"

// Fields of a Body.
#define INPUTS(...)                                                                                \
    .inputs = (PortMap[]){__VA_ARGS__}, .input_count = COUNT_OF(((PortMap[]){__VA_ARGS__}))
#define OUTPUTS(...)                                                                               \
    .outputs = (PortMap[]){__VA_ARGS__}, .output_count = COUNT_OF(((PortMap[]){__VA_ARGS__}))
#define CARRIES(result, parameter)                                                                 \
    .back_edges = &(BackEdge){result, parameter}, .back_edge_count = 1
#define NO_COUNTER .iteration_parameter = -1, .condition_result = -1

// A model whose parameters, as in the text, all feed one node with these bodies. It takes over the
// models of the bodies, and each of the node's outputs is a result.
Model *around(const char *parameters, const char *type, Model **inner, const Body *given,
              int count);

// From x f32[?,?] and start f32[?,1], the running sums along axis 1, and the total.
Model *running_sum(int64_t stride);
// From trips i64[], go boolean[] and list i64[1]: appends the pass number, while that is below 2.
Model *growing_list(void);
// From a boolean[], x f32[1,3] and start f32[1,1]: the running sums if it is true, else -x.
Model *running_sum_or_negative(void);
// From x f32[?], the running sums of a variable "total", which the body holds and starts at 100.
Model *stateful_sum(void);
