// Running loops and branches. Each body is a program, which frame_run runs in a frame of its own.
#pragma once

#include "runtime/frame.h"

Status branch_run(Frame *frame, const Node *node, const StageMemory *memory);
Status loop_run(Frame *frame, const Node *node, const StageMemory *memory);
