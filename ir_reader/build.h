// Records to a graph, in the order in which the reader takes these steps.
#pragma once

#include "ir_reader/network.h"

// Fails with one message that lists every op that is needed but not supported.
Status check_ops_supported(const Network *network, Error *error);
// Makes the nodes. Only parameters and constants have their types and shapes yet.
Status build_graph(const Network *network, Graph *graph, const Reading *reading);
// Infers types and shapes, keeping shape arithmetic out of narrow floats.
Status infer_network(const Network *network, Graph *graph, const Reading *reading);

// Gives the inputs and outputs the names and types that OpenVINO gives those of an IR v10.
Status adapt_v10_ports(const Reading *reading);
