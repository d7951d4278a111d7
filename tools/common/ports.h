// A model's inputs and outputs, as command lines and messages name them.
#pragma once

#include "core/tensor.h"
#include "tools/common/printing.h"

// The port's name, or "#2" for a third port that has none. Safe to print.
Line port_label(const ovr_port *port, int index);
// "data f32[1,3,224,224]"
Line port_describe(const ovr_port *port, int index);

// A model's inputs, or its outputs.
typedef struct Ports {
    const ovr_model *model;
    int count;
    ovr_port (*get)(const ovr_model *model, int index);
} Ports;

Ports input_ports(const ovr_model *model);
Ports output_ports(const ovr_model *model);
// "data f32[1,3,224,224], mask i64[1,?]"
Line ports_describe(const Ports *ports);
Line describe_inputs(const ovr_model *model);
// Splits "[NAME=]PATH", where the name may be a label such as "#2". Returns the port's index, or -1
// for a plain path.
int split_port_argument(const Ports *ports, const char *argument, const char **path);

// Reads benchmark_app's syntax: "data[1,3,224,224],mask[1,?]". Shapes without names go to the
// inputs in order, and a lone one, whose brackets are optional, to all of them. Gives a shape for
// each input: the model's own where the list, which may be NULL, has none.
Status input_shapes_parse(const ovr_model *model, const char *list, Arena *arena, Shape **shapes,
                          Error *error);
// Reshapes the model to such a list. NULL does nothing.
Status reshape_to_list(ovr_model *model, const char *list, Arena *arena, Error *error);
