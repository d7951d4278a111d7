#include "devices/cpu/elementwise/chain.h"

#include <math.h>
#include <string.h>

enum { CHAIN_BLOCK = 4 << 10, BYTE_BLOCK = 16 << 10 };
enum { OUTPUT, START };

typedef struct {
    const Kernels *kernels;
    NumberType type;
    Ref operands[MOST_OPERANDS];
    Link links[MOST_LINKS];
    int link_count;
    Blocks blocks;
    int64_t task_count;
} ChainArgs;

static void run_link(const ChainArgs *args, const Link *link, Target to, const Source *operands,
                     Extent extent) {
    const Kernels *kernels = args->kernels;
    Source in[MOST_LINK_INPUTS];
    for (int i = 0; i < MOST_LINK_INPUTS; i++)
        in[i] = operands[link->inputs[i]];
    switch (link->kind) {
    case LINK_ACTIVATION:
        if (args->type != NUMBER_F32) {
            kernels->whole_activate(&link->activation, args->type, to, in[0], extent);
            break;
        }
        if (in[0].repeats) {
            kernels->copy(to, in[0], extent);
            in[0] = (Source){to.data, to.row_step};
        }
        kernels->activate(&link->activation, to, in[0], extent);
        break;
    case LINK_BINARY:
        if (args->type == NUMBER_F32)
            kernels->binary(link->binary, to, in[0], in[1], extent);
        else
            kernels->whole_binary(link->binary, args->type, to, in[0], in[1], extent);
        break;
    case LINK_AFFINE: kernels->affine(&link->activation, to, in, extent); break;
    case LINK_SELECT: kernels->select(args->type, to, in, extent); break;
    case LINK_FAKE_QUANTIZE: kernels->fake_quantize(to, in[0], &in[1], link->steps, extent); break;
    }
}

static void run_block(const ChainArgs *args, const StepContext *context, int64_t block) {
    int64_t offsets[MOST_OPERANDS];
    const Extent extent = blocks_at(&args->blocks, block, offsets);
    const int size = number_size(args->type);
    Source sources[MOST_OPERANDS] = {0};
    for (int i = 0; i < args->blocks.grid.operand_count; i++)
        sources[i] =
            (Source){(const void *)((const char *)step_address(context, args->operands[i]) +
                                    size * offsets[i]),
                     args->blocks.row_steps[i], args->blocks.column_steps[i] == 0};
    const Target output = {(float *)sources[OUTPUT].data, sources[OUTPUT].row_step};
    if (size == sizeof(float))
        args->kernels->claim(output, extent);
    sources[RUNNING] = sources[START];
    for (const Link *link = args->links; link < args->links + args->link_count; link++) {
        run_link(args, link, output, sources, extent);
        sources[RUNNING] = (Source){output.data, output.row_step};
    }
}

static void run_chain(const void *step_args, const StepContext *context, int64_t task) {
    const ChainArgs *args = step_args;
    const Span span = even_part(args->blocks.count, args->task_count, task);
    for (int64_t block = span.begin; block < span.end; block++)
        run_block(args, context, block);
}

Chain chain_over(const View *input) {
    return (Chain){input->shape, input->type, {[START] = *input}, .operand_count = START + 1};
}

Chain chain_start(const Planner *planner, const Node *node, const View *input) {
    Chain chain = chain_over(input);
    chain.shape = *planner_shape(planner, &node->outputs[0]);
    chain.last = node;
    return chain;
}

uint8_t chain_operand(Chain *chain, const View *view) {
    chain->operands[chain->operand_count] = *view;
    return chain->operand_count++;
}

void chain_link(Chain *chain, Link link) {
    chain->links[chain->link_count++] = link;
}

void chain_activate(Chain *chain, Activation activation) {
    Link *last = &chain->links[chain->link_count ? chain->link_count - 1 : 0];
    if (activation.kind == ACTIVATION_CLAMP && last->kind == LINK_AFFINE &&
        last->activation.kind == ACTIVATION_NONE)
        last->activation = activation;
    else
        chain_link(chain, (Link){LINK_ACTIVATION, activation});
}

void chain_add(Chain *chain, BinaryKind kind, const View *operand) {
    chain_link(chain, (Link){LINK_BINARY, .binary = kind,
                             .inputs = {RUNNING, chain_operand(chain, operand)}});
}

void chain_scale_shift(Chain *chain, const View *scale, const View *shift) {
    const uint8_t scales = chain_operand(chain, scale);
    chain_link(chain, (Link){LINK_AFFINE,
                             {ACTIVATION_NONE, -INFINITY, INFINITY},
                             .inputs = {RUNNING, scales, chain_operand(chain, shift)}});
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
    enum { FEW_CHANNELS = 4 };
    View view = view_broadcast(operand, shape);
    int innermost = order->rank - 1;
    while (innermost > 0 && shape->dims[order->axes[innermost]] == 1)
        innermost--;
    const int64_t step = order->rank ? view.strides.step[order->axes[innermost]] : 0;
    // A mask over the few channels of a picture of bytes is written out, so that its rows can join.
    if (step == 0 && innermost > 0 && type_bits(view.type) == 8 &&
        shape->dims[order->axes[innermost]] <= FEW_CHANNELS &&
        view.strides.step[order->axes[innermost - 1]] != 0)
        return copy_in_order(planner, &view, view.type, order);
    if (step == 0 || step == 1)
        return view;
    view = view_without_repeats(&view);
    view = copy_in_order(planner, &view, view.type, order);
    return view_broadcast(&view, shape);
}

// Rows of a few channels, as in a picture, would leave vectors nearly empty. They join into longer
// ones if each operand either runs straight on or repeats, and is then written out that many times.
static void join_short_rows(Planner *planner, Chain *chain, Loops *loops) {
    enum { SHORT_ROW = 32, MOST_JOINED = 64, FEWEST_ROWS = 1024 };
    const int rows = loops->shape.rank - 2;
    const int64_t length = loops->shape.dims[rows + 1];
    if (rows < 0 || length > SHORT_ROW ||
        loops->shape.dims[rows] < FEWEST_ROWS * ceil_div(length, 8))
        return;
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
            const View repeats = {operand->buffer,
                                  chain->type,
                                  SHAPE(joined, length),
                                  {operand->strides.offset, {0, 1}}};
            *operand = planner_new_dense(planner, chain->type, &repeats.shape);
            lower_copy(planner, operand, &repeats);
        }
        step[rows] *= joined;
    }
    loops->shape.dims[rows] /= joined;
    loops->shape.dims[rows + 1] *= joined;
}

// Only the first link reads before the output has been written.
static void allow_overwrite(Planner *planner, const Chain *chain) {
    for (int c = 0; c < MOST_LINK_INPUTS; c++) {
        const int operand = chain->links[0].inputs[c];
        const View *input = &chain->operands[operand == RUNNING ? START : operand];
        int readers = 0;
        for (int i = START; i < chain->operand_count; i++)
            readers += chain->operands[i].buffer == input->buffer;
        if (readers == 1)
            planner_allow_overwrite(planner, &chain->operands[OUTPUT], input);
    }
}

// A boolean result is converted, and what it came from is kept for the chains that read it.
static void place_output(Planner *planner, const Value *value, const View *result,
                         const AxisOrder *order) {
    Placement *placement = planner_placement(planner, value);
    View output = *result;
    if (type_bits(result->type) == 8) { // its ones and zeros are booleans as they are
        output.type = placement->tensor.type;
    } else if (placement->tensor.type != result->type) {
        output = copy_in_order(planner, result, placement->tensor.type, order);
        placement->other = planner_remember(planner, result);
    }
    planner_place(planner, value, &output);
}

View chain_emit(Planner *planner, Chain *chain) {
    const AxisOrder order = choose_order(chain);
    for (int i = START; i < chain->operand_count; i++)
        chain->operands[i] = fit_operand(planner, &chain->operands[i], &chain->shape, &order);
    const Value *output = chain->last ? &chain->last->outputs[0] : NULL;
    // A part of a Concat along an axis where this has one item might not be contiguous at all.
    const bool has_rows = order.rank && chain->shape.dims[order.axes[order.rank - 1]] > 1;
    chain->operands[OUTPUT] = output && has_rows && type_is_float(output->type)
                                  ? output_in_order(planner, output, &order)
                                  : new_in_order(planner, chain->type, &chain->shape, &order);

    Loops loops = loops_over_views(chain->operands, chain->operand_count, &chain->shape, &order);
    join_short_rows(planner, chain, &loops);
    allow_overwrite(planner, chain);
    const int64_t count = shape_count(&chain->shape);
    const int64_t block = type_bits(chain->type) == 8 ? BYTE_BLOCK : CHAIN_BLOCK;
    const int64_t tasks = tasks_over(planner, &chain->operands[START], count / block, count);
    ChainArgs args = {.kernels = cpu_of(planner)->kernels,
                      .type = number_type(chain->type),
                      .link_count = chain->link_count,
                      .blocks = blocks_cut(loops, block, block, min_i64(tasks, planner->threads))};
    args.task_count = min_i64(tasks, args.blocks.count);
    memcpy(args.links, chain->links, sizeof args.links);
    for (int i = 0; i < chain->operand_count; i++)
        args.operands[i] = planner_use(planner, &chain->operands[i]);
    const Step step = {.run = run_chain,
                       .task_count = args.task_count,
                       .kernel = "elementwise",
                       .flops = (double)count * chain->link_count,
                       .last_node = chain->last};
    planner_add_step(planner, step, &args, sizeof args);
    if (output)
        place_output(planner, output, &chain->operands[OUTPUT], &order);
    return chain->operands[OUTPUT];
}
