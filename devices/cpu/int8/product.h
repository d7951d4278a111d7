// A product of codes and the stages after it, as one step.
#pragma once

#include "devices/cpu/int8/stages.h"
#include "devices/cpu/product/gemm.h"

typedef enum { CODES_GEMM, CODES_DEPTHWISE, CODES_MAXIMUM } CodeWork;

// A must have slack. For the last two kinds of work, the batch is the channels.
void code_product_emit(Planner *planner, const Product *product, CodeWork work,
                       const Stages *stages);
