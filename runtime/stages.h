// Running a program, stage by stage.
#pragma once

#include "runtime/frame.h"

// Computes the results from the parameters. Each result is in its own storage.
Status frame_run(Frame *frame);
