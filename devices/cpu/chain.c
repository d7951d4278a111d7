#include "devices/cpu/chain.h"

#include <string.h>

enum { CHAIN_BLOCK = 4 << 10, SMALLEST_PARALLEL_CHAIN = 8 << 10 };
enum { OUTPUT, START };

typedef struct {
    const Kernels *kernels;
    Ref operands[MOST_OPERANDS];
    Link links[MOST_LINKS];
    int link_count;
    Blocks blocks;
} ChainArgs;

static void run_block(const ChainArgs *args, const StepContext *context, int64_t block) {
    int64_t offsets[MOST_OPERANDS];
    const Extent extent = blocks_at(&args->blocks, block, offsets);
    Source sources[MOST_OPERANDS] = {0};
    for (int i = 0; i < args->blocks.grid.operand_count; i++)
        sources[i] = (Source){(const float *)step_address(context, args->operands[i]) + offsets[i],
                              args->blocks.row_steps[i], args->blocks.column_steps[i] == 0};
    const Target output = {(float *)sources[OUTPUT].data, sources[OUTPUT].row_step};
    args->kernels->claim(output, extent);
    Source running = sources[START];
    if (running.repeats && !args->links[0].operand) {
        args->kernels->copy(output, running, extent);
        running = sources[OUTPUT];
    }
    for (const Link *link = args->links; link < args->links + args->link_count; link++) {
        if (!link->operand)
            args->kernels->activate(&link->activation, output, running, extent);
        else if (link->steps)
            args->kernels->fake_quantize(output, running, &sources[link->operand], link->steps,
                                         extent);
        else if (link->is_reversed)
            args->kernels->binary(link->binary, output, sources[link->operand], running, extent);
        else
            args->kernels->binary(link->binary, output, running, sources[link->operand], extent);
        running = sources[OUTPUT];
    }
}

static void run_chain(const void *step_args, const StepContext *context, int64_t task) {
    const ChainArgs *args = step_args;
    const Span span = blocks_of_task(&args->blocks, task);
    for (int64_t block = span.begin; block < span.end; block++)
        run_block(args, context, block);
}

Chain chain_start(const Planner *planner, const Node *node, const View *input) {
    Chain chain = {.shape = planner_placement(planner, &node->outputs[0])->tensor.shape,
                   .operand_count = START + 1,
                   .last = node};
    chain.operands[START] = *input;
    return chain;
}

void chain_add(Chain *chain, BinaryKind kind, const View *operand) {
    chain->links[chain->link_count++] = (Link){.binary = kind, .operand = chain->operand_count};
    chain->operands[chain->operand_count++] = *operand;
}

// The output takes the layout of the first operand that is as large.
static AxisOrder choose_order(const Chain *chain) {
    for (int i = START; i < chain->operand_count; i++)
        if (shape_equal(&chain->operands[i].shape, &chain->shape))
            return order_of(&chain->operands[i]);
    return order_plain(chain->shape.rank);
}

// Kernels read each row either straight through or as one repeated value.
static View fit_operand(Planner *planner, const View *operand, const Shape *shape,
                        const AxisOrder *order) {
    View view = view_broadcast(operand, shape);
    int innermost = order->rank - 1;
    while (innermost > 0 && shape->dims[order->axes[innermost]] == 1)
        innermost--;
    const int64_t step = order->rank ? view.strides.step[order->axes[innermost]] : 0;
    if (step == 0 || step == 1)
        return view;
    view = view_without_repeats(&view);
    view = copy_in_order(planner, &view, OVR_F32, order);
    return view_broadcast(&view, shape);
}

static Loops chain_loops(const Chain *chain, const AxisOrder *order) {
    Loops loops = {.operand_count = chain->operand_count};
    for (int i = 0; i < order->rank; i++) {
        int64_t steps[MOST_OPERANDS];
        for (int operand = 0; operand < chain->operand_count; operand++)
            steps[operand] = chain->operands[operand].strides.step[order->axes[i]];
        loops_add(&loops, chain->shape.dims[order->axes[i]], steps);
    }
    loops_coalesce(&loops);
    return loops;
}

// Rows of a few channels, as in a picture, would leave vectors nearly empty. They join into longer
// ones if each operand either runs straight on or repeats, and is then written out that many times.
static void join_short_rows(Planner *planner, Chain *chain, Loops *loops) {
    enum { SHORT_ROW = 8, MOST_JOINED = 64, FEWEST_ROWS = 1024 };
    const int rows = loops->shape.rank - 2;
    if (rows < 0 || loops->shape.dims[rows + 1] > SHORT_ROW ||
        loops->shape.dims[rows] < FEWEST_ROWS)
        return;
    const int64_t length = loops->shape.dims[rows + 1];
    for (int i = 0; i < chain->operand_count; i++) {
        const int64_t *step = loops->operands[i].step;
        if (step[rows] != length * step[rows + 1] && (i == OUTPUT || rows > 0 || step[rows] != 0))
            return;
    }
    int64_t joined = MOST_JOINED;
    while (loops->shape.dims[rows] % joined != 0)
        joined--;
    for (int i = 0; i < chain->operand_count; i++) {
        int64_t *step = loops->operands[i].step;
        View *operand = &chain->operands[i];
        if (step[rows] != length * step[rows + 1]) {
            const View repeats = {
                operand->buffer, OVR_F32, SHAPE(joined, length), {operand->strides.offset, {0, 1}}};
            *operand = planner_new_dense(planner, OVR_F32, &repeats.shape);
            lower_copy(planner, operand, &repeats);
        }
        step[rows] *= joined;
    }
    loops->shape.dims[rows] /= joined;
    loops->shape.dims[rows + 1] *= joined;
}

// Only the first link reads before the output has been written.
static void allow_overwrite(Planner *planner, const Chain *chain) {
    const int candidates[] = {START, chain->links[0].operand};
    for (int c = 0; c < COUNT_OF(candidates) && candidates[c]; c++) {
        const View *input = &chain->operands[candidates[c]];
        int readers = 0;
        for (int i = START; i < chain->operand_count; i++)
            readers += chain->operands[i].buffer == input->buffer;
        if (readers == 1)
            planner_allow_overwrite(planner, &chain->operands[OUTPUT], input);
    }
}

void chain_emit(Planner *planner, Chain *chain) {
    const AxisOrder order = choose_order(chain);
    for (int i = START; i < chain->operand_count; i++)
        chain->operands[i] = fit_operand(planner, &chain->operands[i], &chain->shape, &order);
    const Value *output = &chain->last->outputs[0];
    // A part of a Concat along an axis where this has one item might not be contiguous at all.
    const bool has_rows = order.rank && chain->shape.dims[order.axes[order.rank - 1]] > 1;
    chain->operands[OUTPUT] = has_rows ? output_in_order(planner, output, &order)
                                       : new_in_order(planner, OVR_F32, &chain->shape, &order);

    Loops loops = chain_loops(chain, &order);
    join_short_rows(planner, chain, &loops);
    allow_overwrite(planner, chain);
    ChainArgs args = {.kernels = cpu_of(planner)->kernels,
                      .link_count = chain->link_count,
                      .blocks = blocks_cut(loops, CHAIN_BLOCK, CHAIN_BLOCK)};
    if (shape_count(&chain->shape) < SMALLEST_PARALLEL_CHAIN)
        args.blocks.per_task = args.blocks.count;
    memcpy(args.links, chain->links, sizeof args.links);
    for (int i = 0; i < chain->operand_count; i++)
        args.operands[i] = planner_use(planner, &chain->operands[i]);
    const Step step = {.run = run_chain,
                       .task_count = blocks_task_count(&args.blocks),
                       .kernel = "elementwise",
                       .flops = (double)shape_count(&chain->shape) * chain->link_count,
                       .last_node = chain->last};
    planner_add_step(planner, step, &args, sizeof args);
    planner_place(planner, output, &chain->operands[OUTPUT]);
}
