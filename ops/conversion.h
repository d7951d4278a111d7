// When a conversion rounds.
#pragma once

#include "ops/op.h"

// An output may be held in another float type than it declares. Converting to a narrow float then
// still rounds, since the model may count on that; f32 stands for "the working precision". From a
// float of a byte or less to a half, it only decompresses, as in OpenVINO.
bool conversion_must_round(const OpCall *call, int port);
