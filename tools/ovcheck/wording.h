// Small pieces of the sentences and markup that ovcheck writes.
#pragma once

#include "tools/common/printing.h"

// Adds what goes before item `index` of `count`, to give "a, b and c".
void line_separate(Line *line, int64_t index, int64_t count);
// An error in two digits, for a column: "3.1e-04", "0", "inf", or "-" for NaN.
Line error_text(double value);
// Writes text for an XML or HTML element or attribute, where it can only be text.
void markup_write(FILE *stream, const char *text);
