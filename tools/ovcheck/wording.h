// Small pieces of the sentences and markup that ovcheck writes.
#pragma once

#include "core/graph.h"
#include "tools/common/json.h"
#include "tools/common/printing.h"

// Adds what goes before item `index` of `count`, to give "a, b and c".
void line_separate(Line *line, int64_t index, int64_t count);
// An error in two digits, for a column: "3.1e-04", "0", "inf", or "-" for NaN.
Line error_text(double value);
// Writes text for an XML or HTML element or attribute, where it can only be text.
void markup_write(FILE *stream, const char *text);

// As the file spells it, or "".
const char *layer_type(const Node *node);
// Such as `"conv1" (Convolution)`.
Line layer_text(const Node *node);
// Adds "layer", "type" and "line".
void json_add_layer(Json *object, const Node *node);
