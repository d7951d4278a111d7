// A product of a few rows with weights in strips. It takes as long as reading them does, so each
// thread gets one unbroken run of them, and as much as any other.
#pragma once

#include "devices/cpu/product/product.h"

bool product_suits_streaming(const Product *product);
void streaming_emit(Planner *planner, const Product *product);
