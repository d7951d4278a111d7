// Choosing the quickest form for a product. The choice changes rounding, so it depends on nothing
// but the product's sizes and weights.
#pragma once

#include "devices/cpu/product/form.h"

// Packs B, for the next step to be added. The product's A and C count only with their steps.
Factor factor_of(Planner *planner, const Product *product);

// The scratch memory that a pass of so many rows needs, in floats. It is whole cache lines.
static inline int64_t factor_room(const Factor *factor, int64_t rows) {
    return factor->form && factor->form->room
               ? round_up(factor->form->room(factor, rows), LINE_FLOATS)
               : 0;
}

static inline void pass_multiply(Pass *pass, Columns columns) {
    pass->factor->form->multiply(pass, &columns);
}
