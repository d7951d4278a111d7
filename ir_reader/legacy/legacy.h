// IR v2 to v7, whose layers hold their own weights and each stand for several of today's ops.
#pragma once

#include "ir_reader/means.h"
#include "ir_reader/network.h"
#include "ir_reader/xml.h"

enum { OLDEST_LEGACY_IR = 2, NEWEST_LEGACY_IR = 7 };

// Fills the model's graph, with types and shapes.
Status legacy_read(const Element *net, const InputMeans *means, const Reading *reading);

// Early v10 files kept the old form for layers that had no place in an opset yet. Gives the element
// if it is such a layer, for `layer->old_form`, and otherwise NULL.
const Element *legacy_form_in_v10(const Element *element, const Layer *layer);
// Makes the nodes of such a layer, once those of its sources are made.
Status legacy_build_in_v10(Layer *layer, Value **inputs, Graph *graph, const Reading *reading);
