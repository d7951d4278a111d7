// The part of a product's epilogue that its kernel can apply, for the shapes of one plan.
#pragma once

#include "devices/cpu/layout/layout.h"

typedef struct Fusion {
    const Node *product, *last;
    Epilogue epilogue;
    const Value *residual; // or NULL
} Fusion;

// `axis` is the one along which the kernel's columns run. This changes nothing in the plan.
Fusion fusion_find(Planner *planner, const Node *product, int axis);

// Sets the activation or the slopes, if the node is an activation that suits such a kernel.
bool epilogue_take_activation(Planner *planner, const Node *node, int axis, Epilogue *epilogue);

// Where a fused product writes, and what it needs for its epilogue.
typedef struct Destination {
    View output, residual; // these have the same strides
    Epilogue epilogue;
    const Node *product, *last;
} Destination;

Destination fusion_destination(Planner *planner, const Fusion *fusion, const AxisOrder *order);
// Takes the fused nodes out of those still to be lowered.
void fusion_absorb(Planner *planner, const Node *product, const Node *last);
// Once the steps are added: absorbs the nodes and places the last one's output.
void fusion_finish(Planner *planner, const Destination *destination);

// The same in a step's arguments.
typedef struct StepOutput {
    Ref output, residual;
    Epilogue epilogue;
} StepOutput;

StepOutput destination_use(Planner *planner, const Destination *destination);
// For a step that stores each output once: lets it overwrite the residual, unless it is `input`
// too.
void destination_reuse_residual(Planner *planner, const Destination *destination, Ref input);

// The epilogue from a later column on.
static inline Epilogue epilogue_at(const Epilogue *whole, int64_t column) {
    Epilogue epilogue = *whole;
    epilogue.scale = whole->scale ? whole->scale + column : NULL;
    epilogue.shift = whole->shift ? whole->shift + column : NULL;
    epilogue.slopes = whole->slopes ? whole->slopes + column : NULL;
    return epilogue;
}

// The output from `offset` on, whose first column is `column`, and the epilogue for it.
static inline float *output_at(const StepOutput *to, const StepContext *context, int64_t offset,
                               int64_t column, Epilogue *epilogue) {
    *epilogue = epilogue_at(&to->epilogue, column);
    if (to->residual.buffer)
        epilogue->residual = (const float *)step_address(context, to->residual) + offset;
    return (float *)step_address(context, to->output) + offset;
}
