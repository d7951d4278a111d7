// The elements of IR v2 to v7 to records.
#pragma once

#include "ir_reader/network.h"
#include "ir_reader/xml.h"

// Reads the <layers> and <edges> of a <net> or a body, and sorts them. After the file's layers come
// a Parameter for each input port that has no edge, and last a Result whose inputs are all the
// output ports that have none. `precision` is that of a layer which states none.
Status legacy_parse_network(const Element *element, const char *precision, Network *network,
                            const Reading *reading);

// The element that holds a layer's attributes, or NULL.
const Element *legacy_data(const Element *layer);
// The layer's type, or for an Activation the function that it names.
const char *legacy_type(const Element *layer);
// The place among the layer's inputs or outputs of the port with this id, or -1.
int legacy_find_port(const Layer *layer, bool is_input, int64_t id);
// What the old engine called the tensor at one of a layer's `count` ports. NULL if memory runs out.
const char *legacy_port_name(const Layer *layer, int port, int count, Arena *arena);
