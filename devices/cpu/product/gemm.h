// A batch of matrix products as a step of its own.
#pragma once

#include "devices/cpu/product/product.h"

// Packs B and adds the steps.
void product_emit(Planner *planner, const Product *product);
