// The elements of IR v10 and v11 to records.
#pragma once

#include "ir_reader/network.h"
#include "ir_reader/xml.h"

// Reads the <layers> and <edges> of a <net> or a body, and sorts them.
Status parse_network(const Element *element, Network *network, const Reading *reading);
// Reads the bodies of a Loop, TensorIterator or If, with their port maps, if the layer has any.
Status parse_bodies(const Element *element, Layer *layer, const Reading *reading);
// Flattens <rt_info> and <meta_data> into the model's `info`.
Status parse_model_info(const Element *net, const Reading *reading);

// ---- What the old versions have in common with these ----

// The <layers> of a <net> or a body.
Status find_layers(const Element *element, const Element **layers, Error *error);
// The id, type and dims. `precision` is that of a port which states none.
Status parse_port(const Element *element, const char *precision, OutputPort *port, Error *error);
// Connects the layers of an indexed network as its <edges> say.
Status parse_edges(const Element *element, Network *network, Error *error);
