// A .bin that belongs to another model, or to another precision of this one.
//
// It has no header to say so. A short one fails where a constant is read. A long one may be right,
// as people cut layers out of the XML, so its length alone is only grounds for suspicion.
#pragma once

#include "ir_reader/reading.h"

// The bytes beyond the graph's last constant, or 0 if they are few enough to be padding.
size_t surplus_weights(const Graph *graph, const Reading *reading);
// Fails if a float constant holds bytes that were never floats of its type.
Status check_plausible_weights(const Graph *graph, Error *error);
// Returns `status`, after adding the suspicion to an error that the weights may have caused.
Status suspect_weights(Status status, size_t surplus, const Reading *reading);
