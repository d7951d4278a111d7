// Old records to a graph.
#pragma once

#include "ir_reader/network.h"

// Makes the nodes of every layer but the Result, and sets the value of each output port.
Status legacy_build_layers(const Network *network, Graph *graph, const Reading *reading);
