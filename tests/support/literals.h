// Tensors and graphs written as text, which keeps tests short.
#pragma once

#include "core/model.h"

// A type, a shape and the elements:
//
//     f32[2,2] 1 2.5 -inf nan    string[2] "ab" ""    i32[3,3] 7     (one value fills the tensor)
//     f32[2,3] iota              (0, 1, 2, ...)       f16[8,3] random    u8[4] random 0 255
//     f32[?,3]                   (no elements, for a parameter)
//
// Random values lie in -1 to 1 unless a range follows, and are the same on every run.
Status tensor_from_text(const char *text, Arena *arena, Tensor *tensor, Error *error);
void tensor_fill_random(Tensor *tensor, double low, double high, uint64_t *seed);
// In [0, bound).
int64_t random_below(uint64_t *seed, int64_t bound);

// One node a line or between semicolons. Its first name also names the node.
//
//     x = Parameter f32[1,4]
//     k = Const i32[] 2
//     values, indices = TopK-11(x, k) axis=1 mode=max sort=value
//     Result(values)
//
// Fails the running test if the text does not make a valid graph.
Model *model_from_text(const char *format, ...) PRINTF_LIKE(1);
// The ops in order, without parameters, constants and results: "Add Relu".
const char *graph_op_names(const Graph *graph);
// Fails the running test if there is no such node.
Node *graph_node_named(const Graph *graph, const char *name);
