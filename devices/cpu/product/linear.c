// Products with a constant matrix. Those that share their input become one product, such as the
// queries, keys and values of attention, or both halves of `activation(x * G) * (x * U)`.
#include "devices/cpu/product/form.h"
#include "devices/cpu/product/gemm.h"
#include "devices/cpu/product/streaming.h"
#include "devices/cpu/weights/stack.h"
#include "transforms/epilogue.h"

enum { MOST_SEARCHED_USES = 16 };

typedef struct {
    Stack stack;
    Fusion fusions[MOST_STACKED]; // by layer
    const Node *gating;           // the Multiply, if the stack is gated
} Linear;

static const Shape *output_shape(const Planner *planner, const Node *node) {
    return planner_shape(planner, &node->outputs[0]);
}

static Fusion fusion_of(Planner *planner, const Node *product) {
    return fusion_find(planner, product, output_shape(planner, product)->rank - 1);
}

static bool only_scales_and_shifts(const Fusion *fusion) {
    return !epilogue_of(fusion->product).add && !fusion->epilogue.slopes &&
           fusion->epilogue.activation.kind == ACTIVATION_NONE;
}

// The Multiply of a gate's activation and of another product, if that is all that they are for.
static const Node *gating_of(const Planner *planner, const Fusion *gate, const Fusion *other) {
    const Node *node = value_sole_consumer(&gate->last->outputs[0]);
    const bool fits =
        node && node == value_sole_consumer(&other->last->outputs[0]) &&
        node_is(node, "Multiply") && planner_is_pending(planner, node) &&
        !epilogue_of(gate->product).add && !gate->epilogue.slopes &&
        only_scales_and_shifts(other) &&
        shape_equal(output_shape(planner, gate->last), output_shape(planner, other->last));
    return fits ? node : NULL;
}

static void add_layer(Linear *linear, const Layer *layer, const Fusion *fusion) {
    linear->fusions[linear->stack.count] = *fusion;
    linear->stack.layers[linear->stack.count++] = *layer;
}

static bool try_gating(const Planner *planner, Linear *linear, const Layer *layer,
                       const Fusion *fusion) {
    Linear gated = {.stack.is_gated = true};
    if ((gated.gating = gating_of(planner, &linear->fusions[0], fusion))) {
        add_layer(&gated, &linear->stack.layers[0], &linear->fusions[0]);
        add_layer(&gated, layer, fusion);
    } else if ((gated.gating = gating_of(planner, fusion, &linear->fusions[0]))) {
        add_layer(&gated, layer, fusion);
        add_layer(&gated, &linear->stack.layers[0], &linear->fusions[0]);
    }
    if (gated.gating)
        *linear = gated;
    return gated.gating;
}

// Weights that have other uses stay alone, so that they are packed only once.
static bool may_be_stacked(const Node *node) {
    return value_sole_consumer(node->inputs[COMPRESSED_CODES]);
}

static void find_siblings(Planner *planner, Linear *linear) {
    const Layer *first = &linear->stack.layers[0];
    const Use *use = may_be_stacked(first->node) ? first->node->inputs[0]->uses : NULL;
    for (int i = 0; use && i < MOST_SEARCHED_USES; i++, use = use->next) {
        Layer layer;
        if (use->node == first->node || use->input != 0 ||
            !planner_is_pending(planner, use->node) ||
            !layer_of(cpu_of(planner), use->node, &layer) || !may_be_stacked(use->node) ||
            !layers_can_stack(first, &layer))
            continue;
        const Fusion fusion = fusion_of(planner, use->node);
        if (try_gating(planner, linear, &layer, &fusion))
            return;
        if (linear->stack.count < MOST_STACKED && only_scales_and_shifts(&linear->fusions[0]) &&
            only_scales_and_shifts(&fusion))
            add_layer(linear, &layer, &fusion);
    }
}

// The layers' scales or shifts, in the stack's order of columns. NULL if no layer has any.
static const float *stack_vectors(Planner *planner, const Linear *linear, bool are_scales) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    const int64_t columns = stack_columns(kernels, &linear->stack);
    const float *sources[MOST_STACKED];
    bool has_any = false;
    for (int i = 0; i < linear->stack.count; i++) {
        const Epilogue *epilogue = &linear->fusions[i].epilogue;
        sources[i] = are_scales ? epilogue->scale : epilogue->shift;
        has_any = has_any || sources[i];
    }
    float *stacked = has_any ? planner_alloc(planner, columns, sizeof *stacked) : NULL;
    for (int64_t column = 0; stacked && column < columns; column += kernels->lanes) {
        const StackedVector vector = stack_vector(kernels, &linear->stack, column);
        const float *source = sources[vector.layer];
        for (int i = 0; i < vector.count; i++)
            stacked[column + i] = source ? source[vector.column + i] : (float)are_scales;
    }
    return stacked;
}

// One buffer with all of the stack's columns. The layers' results are views of it.
static Destination stacked_destination(Planner *planner, const Linear *linear, int64_t columns) {
    const Fusion *first = &linear->fusions[0];
    Shape shape = *output_shape(planner, first->product);
    shape.dims[shape.rank - 1] = linear->gating ? columns / 2 : columns;
    return (Destination){
        .output = planner_new_dense(planner, OVR_F32, &shape),
        .epilogue = {stack_vectors(planner, linear, true), stack_vectors(planner, linear, false)},
        .product = first->product,
        .last = linear->gating ? linear->gating : first->last};
}

static void place_results(Planner *planner, const Linear *linear, const View *output) {
    const Stack *stack = &linear->stack;
    for (int i = 0; i < stack->count; i++)
        fusion_absorb(planner, linear->fusions[i].product, linear->fusions[i].last);
    for (int i = 0; i < (linear->gating ? 1 : stack->count); i++) {
        const Node *last = linear->gating ? linear->gating : linear->fusions[i].last;
        const View part =
            view_slice(output, output->shape.rank - 1,
                       stack_start(cpu_of(planner)->kernels, stack, i), stack->layers[i].columns);
        planner_place(planner, &last->outputs[0], &part);
    }
}

static void emit(Planner *planner, const Linear *linear, const View *a, Prepacked *b) {
    const Stack *stack = &linear->stack;
    const int inner = a->shape.rank - 1;
    const AxisOrder plain = order_plain(a->shape.rank);
    Product product = {.a = *a,
                       .prepacked = b,
                       .columns = stack->count > 1 ? stack_columns(cpu_of(planner)->kernels, stack)
                                                   : stack->layers[0].columns,
                       .kernel = stack->is_gated ? "gated gemm" : "gemm"};
    product.to = stack->count > 1 ? stacked_destination(planner, linear, product.columns)
                                  : fusion_destination(planner, &linear->fusions[0], &plain);
    for (int axis = 0; axis < inner; axis++)
        product_loop(&product.rows, a->shape.dims[axis],
                     (ProductSteps){a->strides.step[axis], product.to.output.strides.step[axis]});
    product_loop(&product.depth, a->shape.dims[inner], (ProductSteps){.a = 1});
    if (product_suits_streaming(&product)) {
        streaming_emit(planner, &product);
    } else {
        if (b->strips.data &&
            strips_suit_pairs(cpu_of(planner), a->shape.dims[inner], product.columns))
            b->pair_scales = stack_pair_scales(planner, stack, &b->strips);
        product_emit(planner, &product);
    }
    if (stack->count > 1)
        place_results(planner, linear, &product.to.output);
    else
        fusion_finish(planner, &product.to);
}

static bool lower_linear(Planner *planner, const OpCall *call) {
    const Cpu *cpu = cpu_of(planner);
    const Node *node = call->node;
    Linear linear = {.stack.count = 1};
    const Layer *layer = &linear.stack.layers[0];
    if (!gemm_can_reach(&call->in[0].shape) || !layer_of(cpu, node, &linear.stack.layers[0]) ||
        (!layer->is_in_strips && cpu->uses_pairs))
        return false;
    linear.fusions[0] = fusion_of(planner, node);
    find_siblings(planner, &linear);
    if (!layer->is_in_strips && linear.stack.count == 1)
        return false;
    const View a = input_contiguous(planner, node->inputs[0], call->in[0].shape.rank - 1);
    Prepacked *b = stack_pack(planner, &linear.stack);
    if (b) {
        b->is_gated = linear.stack.is_gated;
        b->gate = linear.fusions[0].epilogue.activation;
        emit(planner, &linear, &a, b);
    }
    return true;
}

const Lowering linear_lowerings[] = {
    {"MatMul", F32_ONLY | SPECIAL_CASE, lower_linear},
    {"CompressedMatMul", F32_ONLY, lower_linear},
    {0},
};
