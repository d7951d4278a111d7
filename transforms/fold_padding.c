#include "ops/convolution.h"
#include "ops/movement.h"
#include "transforms/passes.h"
#include "transforms/rules.h"

// Adds a Pad's amounts to a window's. False if they crop, or pad the batch or the channels.
static bool add_amounts(const Value *amounts, int64_t *window_pads) {
    const int64_t rank = shape_count(&amounts->shape);
    if (!amounts->data || rank < 3 || rank > 2 + WINDOW_AXES)
        return false;
    for (int axis = 0; axis < rank; axis++) {
        const double amount = constant_at(amounts, axis);
        if (amount < 0 || amount > (axis < 2 ? 0 : INT16_MAX))
            return false;
        if (axis >= 2)
            window_pads[WINDOW_AXES - rank + axis] += (int64_t)amount;
    }
    return true;
}

static bool widen_window(const Match *match, WindowAttrs *window) {
    // The "same" modes work their pads out from the input's size, which is about to change.
    if (window->auto_pad != AUTO_PAD_NONE && window->auto_pad != AUTO_PAD_VALID)
        return false;
    window->auto_pad = AUTO_PAD_NONE;
    return add_amounts(match_value(match, "begin"), window->pad_begin) &&
           add_amounts(match_value(match, "end"), window->pad_end);
}

static bool window_can_pad(const Match *match) {
    WindowAttrs window = ((const ConvAttrs *)match->root->attrs)->window;
    return ((const PadAttrs *)match_attrs(match, "padded"))->mode == PAD_CONSTANT &&
           match_value(match, "x")->shape.rank != DYNAMIC && widen_window(match, &window);
}

static Status move_pads(const Match *match) {
    ConvAttrs *attrs = node_unshare_attrs(match->graph, match->root);
    REQUIRE_MEMORY(attrs, match->error);
    widen_window(match, &attrs->window);
    Value *inputs[] = {match_value(match, "x"), match_value(match, "weights")};
    return node_replace_inputs(match->graph, match->root, inputs, 2, match->error);
}

static const Rule RULES[] = {
    {"Convolution(padded:(Pad(x, begin, end) | Pad(x, begin, end, 0)), weights)", NULL,
     window_can_pad, move_pads},
};

Status fold_padding(Graph *graph, Error *error) {
    return apply_rules(graph, RULES, COUNT_OF(RULES), error);
}
