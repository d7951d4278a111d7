// Running graphs in tests. Each function fails the running test if it cannot do its job.
#pragma once

#include "core/model.h"

// The tensor of every value, by id, from nothing but the ops' own `evaluate`.
Tensor *evaluate_graph(const Graph *graph, const Tensor *inputs, ElementType precision);

// Compiles the model and makes a request, which keeps the compiled model alive.
ovr_request *request_for(const Model *model, const ovr_options *options);
// Tensors are written as for tensor_from_text. An input's data goes in the model's arena.
void bind_input(ovr_request *request, Model *model, int index, const char *text);
void check_tensor(const Tensor *actual, const char *expected);
