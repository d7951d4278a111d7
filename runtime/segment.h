// Running a segment in a frame: finding its plan, and giving that the frame's addresses.
#pragma once

#include "runtime/frame.h"

Status segment_run(Frame *frame, Segment *segment, StageMemory *memory);
