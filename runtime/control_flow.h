// Running loops and branches.
#pragma once

#include "runtime/frame.h"

bool node_is_loop(const Node *node);
// How many of StageMemory's buffers a loop needs.
int loop_buffer_count(const Node *node);
Status run_control_flow(Frame *frame, const Node *node, StageMemory *memory);
