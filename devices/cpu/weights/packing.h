// The right-hand side of a product, laid out in the panels that the GEMM reads.
#pragma once

#include "devices/cpu/cpu.h"
#include "devices/cpu/layout/loops.h"

// Matrices inside a tensor. Each set of loops has one operand.
typedef struct Matrices {
    Loops batch;
    Loops depth; // its offset is that of the first element
    int64_t columns, column_step;
} Matrices;

typedef struct Packed {
    View view;
    bool is_half; // f16 weights stay f16, which loses nothing
    int64_t depth, columns;
    int64_t matrix_size; // in elements
} Packed;

// The view of `value` that pack_matrices will read, from which to take the steps.
View packing_source(Planner *planner, const Value *value, bool keeps_halves);
View dense_packing_source(Planner *planner, const Value *value, bool keeps_halves);
// A constant is packed once for all plans. Anything else gets a step.
Packed pack_matrices(Planner *planner, const Value *value, const View *source, Matrices matrices);
// For dense weights of shape [columns, depth].
Packed pack_filters(Planner *planner, const Value *value, int64_t columns, bool keeps_halves);

// For the addresses of constants while planning. It lasts until the next buffer is added.
StepContext constants_context(const Planner *planner);
// From the weight store. NULL on failure.
void *stored_form(Planner *planner, const FormRequest *request);

// A form of a constant's matrices, made by parallel tasks that read `source` and fill `packed`.
typedef struct ConstantForm {
    const Matrices *matrices;
    ElementType type; // with the matrices, tells this form from the others
    size_t size;
    int64_t task_count;
    void (*pack)(const void *args, char *packed, const char *source, int64_t task);
    const void *args;
    int64_t variant; // where the type does not tell enough
} ConstantForm;

// Makes the form unless it exists, and then lets go of the constant's pages. NULL on failure.
void *pack_constant(Planner *planner, const Value *value, const View *source,
                    const ConstantForm *form);

// A form that is made of packed constants.
typedef struct DerivedForm {
    size_t size;
    int64_t variant; // with `make`, tells it from the others
    void (*make)(void *context, void *data);
    void *context;
} DerivedForm;

const void *packed_address(Planner *planner, const Packed *packed);
// Makes it unless it exists. `value` is a constant that has gone into it. NULL on failure.
void *derive_form(Planner *planner, const Value *value, const Packed *packed, DerivedForm form);

// Packed weights in a step's arguments.
typedef struct StepWeights {
    Ref data;
    bool is_half;
    int64_t depth, columns, matrix_size;
} StepWeights;

static inline StepWeights packed_use(Planner *planner, const Packed *packed) {
    return (StepWeights){planner_use(planner, &packed->view), packed->is_half, packed->depth,
                         packed->columns, packed->matrix_size};
}

// Keeps them alive for the next step to be added, where others have been added since.
static inline void weights_use_again(Planner *planner, const StepWeights *weights) {
    planner_use(planner, &(View){weights->data.buffer, OVR_F32});
}

static inline int panel_columns(const Kernels *kernels, int64_t columns, int64_t first) {
    return (int)min_i64(kernels->panel_width, columns - first);
}

// With its padding. The number of lanes is a power of two.
static inline int64_t panel_row_size(const Kernels *kernels, int64_t columns) {
    return (columns + kernels->lanes - 1) & -kernels->lanes;
}

static inline size_t panel_bytes(Panel panel, int64_t elements) {
    return elements * (panel.is_half ? 2 : 4);
}

// The panel that starts at `column`, from row `row` on.
static inline Panel panel_at(const Kernels *kernels, const StepWeights *weights,
                             const StepContext *context, int64_t matrix, int64_t column,
                             int64_t row) {
    const int64_t row_size =
        panel_row_size(kernels, panel_columns(kernels, weights->columns, column));
    const int64_t offset = matrix * weights->matrix_size + column * weights->depth + row * row_size;
    Panel panel = {step_address(context, weights->data), weights->is_half};
    panel.data = (const char *)panel.data + panel_bytes(panel, offset);
    return panel;
}
