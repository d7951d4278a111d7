// IR files for tests: XML from a short notation, and models through the writer and back.
#pragma once

#include "core/model.h"

// Pieces of XML, to be joined as string literals. The first input port is 0 and the first output
// port is 9.
// clang-format off
#define NET(version, layers, edges, rest)                                                          \
    "<net name='test' version='" #version "'><layers>\n" layers "</layers><edges>\n" edges        \
    "</edges>" rest "</net>"
#define LAYER(id, name, type, opset, content)                                                      \
    "<layer id='" #id "' name='" name "' type='" type "' version='" opset "'>" content "</layer>\n"
#define ONE_INPUT "<input><port id='0'/></input>"
#define TWO_INPUTS "<input><port id='0'/><port id='1'/></input>"
#define ONE_OUTPUT "<output><port id='9'/></output>"
#define NAMED_OUTPUT(names) "<output><port id='9' names='" names "'/></output>"
#define PARAMETER(id, name, type, shape)                                                           \
    LAYER(id, name, "Parameter", "opset1",                                                         \
          "<data element_type='" type "' shape='" shape "'/>" ONE_OUTPUT)
#define CONSTANT(id, type, shape, offset, size)                                                    \
    LAYER(id, "k" #id, "Const", "opset1",                                                          \
          "<data element_type='" type "' shape='" shape "' offset='" #offset "' size='" #size "'/>"\
          ONE_OUTPUT)
#define RESULT(id) LAYER(id, "result" #id, "Result", "opset1", ONE_INPUT)
#define EDGE(from, to, to_port) EDGE_FROM(from, 9, to, to_port)
#define EDGE_FROM(from, from_port, to, to_port)                                                    \
    "<edge from-layer='" #from "' from-port='" #from_port "' to-layer='" #to "' to-port='"         \
    #to_port "'/>\n"
// clang-format on

// Each of these fails the running test if it cannot do its job.
Model *model_from_xml(const char *xml, const void *weights, size_t weights_size);
// Writes the model and reads it back. The new weights, and the XML if it is wanted, live as long as
// the old model.
Model *model_rewritten(Model *model, const char **xml);
// Runs on the reference device. Tensors are written as for tensor_from_text, and must be equal.
void check_first_output(const Model *model, const char *input, const char *expected);
