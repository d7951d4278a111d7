// RNN, GRU and LSTM cells and sequences. One GEMM takes the inputs of all time steps through W;
// then each task carries a few sequences of one direction through time.
#include "devices/cpu/product/gemm.h"
#include "devices/cpu/product/recurrent_cell.h"
#include "ops/call.h"

#include <string.h>

static int64_t length_of(const RecurrentArgs *args, const StepContext *context, int64_t item) {
    const Tensor lengths = {.type = args->length_type,
                            .data = step_address(context, args->lengths)};
    return lengths.data ? tensor_get_int(&lengths, item) : 1;
}

// Where a sequence is at its pass `pass`, or -1 once it has ended.
static int64_t time_at(const Sequences *rows, int64_t row, int64_t pass) {
    const int64_t length = length_of(rows->args, rows->context, rows->first_item + row);
    const bool is_backward =
        rows->args->attrs->direction == RECURRENT_REVERSE || rows->direction == 1;
    return pass >= length ? -1 : is_backward ? length - 1 - pass : pass;
}

// A row's place in a tensor that starts [items, directions], with `size` elements each.
static float *item_in(const Sequences *rows, Ref tensor, int64_t row, int64_t size) {
    const int64_t index = (rows->first_item + row) * rows->args->directions + rows->direction;
    return (float *)step_address(rows->context, tensor) + index * size;
}

// A sequence that has ended keeps stepping with the rest, but its results are no longer stored.
static void run_pass(const Sequences *rows, int64_t pass) {
    const RecurrentArgs *args = rows->args;
    const size_t state_bytes = args->hidden * sizeof(float);
    const float *projected = step_address(rows->context, args->projected);
    for (int64_t row = 0; row < rows->count; row++) {
        const int64_t time =
            (rows->first_item + row) * args->times + max_i64(time_at(rows, row, pass), 0);
        memcpy(rows->gates + row * rows->width,
               projected + (time * args->directions + rows->direction) * rows->width,
               rows->width * sizeof(float));
    }
    step_cell(rows);
    for (int64_t row = 0; row < rows->count; row++) {
        const int64_t time = time_at(rows, row, pass);
        float *sequence = args->sequence.buffer
                              ? item_in(rows, args->sequence, row, args->times * args->hidden)
                              : NULL;
        if (sequence && time < 0)
            memset(sequence + pass * args->hidden, 0, state_bytes);
        else if (sequence)
            memcpy(sequence + time * args->hidden, rows->h + row * args->hidden, state_bytes);
        for (int i = 0;
             i < 2 && args->last[i].buffer && time >= 0 && time_at(rows, row, pass + 1) < 0; i++)
            memcpy(item_in(rows, args->last[i], row, args->hidden),
                   (i ? rows->c : rows->h) + row * args->hidden, state_bytes);
    }
}

static void run_recurrent(const void *step_args, const StepContext *context, int64_t task) {
    const RecurrentArgs *args = step_args;
    const Span items = even_part(args->items, args->item_blocks, task % args->item_blocks);
    Sequences rows = {.args = args,
                      .context = context,
                      .first_item = items.begin,
                      .count = items.end - items.begin,
                      .direction = task / args->item_blocks,
                      .width = args->attrs->gates * args->hidden,
                      .gates = context->scratch,
                      .bias = step_address(context, args->bias)};
    rows.h = rows.gates + rows.count * rows.width;
    rows.c = rows.h + rows.count * args->hidden;
    rows.spare = rows.c;
    if (rows.bias)
        rows.bias +=
            rows.direction * (rows.width + args->attrs->linear_before_reset * args->hidden);
    for (int64_t row = 0; row < rows.count; row++) {
        for (int i = 0; i < 2 && args->last[i].buffer; i++) {
            const float *initial = item_in(&rows, args->initial[i], row, args->hidden);
            memcpy((i ? rows.c : rows.h) + row * args->hidden, initial,
                   args->hidden * sizeof(float));
            memset(item_in(&rows, args->last[i], row, args->hidden), 0,
                   args->hidden * sizeof(float));
        }
    }
    for (int64_t pass = 0; pass < args->times; pass++)
        run_pass(&rows, pass);
}

static void check_lengths(const void *step_args, const StepContext *context, int64_t task) {
    (void)task;
    const RecurrentArgs *args = step_args;
    Evaluation *evaluation = context->evaluation;
    for (int64_t item = 0; item < args->items; item++) {
        const Status status =
            recurrent_check_length(length_of(args, context, item), args->times, evaluation->error);
        if (status != OVR_OK)
            evaluation->status = node_blame(args->node, status, evaluation->error);
    }
}

static View project_inputs(Planner *planner, const Node *node, const RecurrentArgs *args) {
    const RecurrentInputs *inputs = &args->attrs->inputs;
    const int64_t columns = args->directions * args->attrs->gates * args->hidden;
    const int rank = args->attrs->is_sequence ? 3 : 2;
    const AxisOrder plain = order_plain(rank);
    const View x = input_in_order(planner, node->inputs[inputs->x], &plain);
    const int64_t width = x.shape.dims[rank - 1];
    Product product = {
        .a = x,
        .b = dense_packing_source(planner, node->inputs[inputs->w], true),
        .weights = node->inputs[inputs->w],
        .columns = columns,
        .b_column_step = width,
        .to.output = planner_new_dense(planner, OVR_F32, &SHAPE(args->items, args->times, columns)),
        .kernel = "gemm"};
    product_loop(&product.rows, args->items * args->times, (ProductSteps){width, columns});
    product_loop(&product.depth, width, (ProductSteps){.a = 1, .b = 1});
    product_emit(planner, &product);
    return product.to.output;
}

static Packed pack_gates(Planner *planner, const RecurrentArgs *args, int first_gate, int gates) {
    const Value *r = args->node->inputs[args->attrs->inputs.r];
    const View source = dense_packing_source(planner, r, true);
    const int64_t gate_size = args->hidden * args->hidden;
    Matrices matrices = {
        {.operand_count = 1}, {.operand_count = 1}, gates * args->hidden, args->hidden};
    loops_add(&matrices.batch, args->directions, (int64_t[]){args->attrs->gates * gate_size});
    loops_add(&matrices.depth, args->hidden, (int64_t[]){1});
    matrices.depth.operands[0].offset = first_gate * gate_size;
    return pack_matrices(planner, r, &source, matrices);
}

static View plain_input(Planner *planner, const OpCall *call, int input) {
    if (input == RECURRENT_ABSENT)
        return (View){0};
    const AxisOrder plain = order_plain(call->in[input].shape.rank);
    if (type_is_float(call->in[input].type))
        return input_in_order(planner, call->node->inputs[input], &plain);
    return planner_view_as(planner, call->node->inputs[input], call->in[input].type,
                           &(Strides){0, {1}});
}

static bool lower_recurrent(Planner *planner, const OpCall *call) {
    const RecurrentAttrs *attrs = call->attrs;
    const RecurrentInputs *in = &attrs->inputs;
    const Shape *x = &call->in[in->x].shape;
    if (in->peepholes != RECURRENT_ABSENT || attrs->input_forget || !gemm_can_reach(x))
        return false;
    RecurrentArgs args = {.kernels = cpu_of(planner)->kernels,
                          .attrs = attrs,
                          .node = call->node,
                          .items = x->dims[0],
                          .times = attrs->is_sequence ? x->dims[1] : 1,
                          .directions = recurrent_directions(attrs),
                          .hidden = attrs->hidden_size};
    const bool is_gru = attrs->cell == RECURRENT_GRU;
    const View projected = project_inputs(planner, call->node, &args);
    Packed r[2] = {pack_gates(planner, &args, 0, attrs->gates - is_gru)};
    if (is_gru)
        r[1] = pack_gates(planner, &args, GRU_CANDIDATE, 1);
    const View initial[] = {plain_input(planner, call, in->h), plain_input(planner, call, in->c)};
    const View bias = plain_input(planner, call, in->bias);
    const View lengths = plain_input(planner, call, in->lengths);
    args.length_type = lengths.type;
    args.lengths = planner_use(planner, &lengths);
    if (lengths.buffer)
        planner_add_step(planner,
                         (Step){.run = check_lengths, .task_count = 1, .kernel = "length check"},
                         &args, sizeof args);

    View outputs[3] = {0};
    for (int i = 0; i < call->out_count; i++)
        outputs[i] = planner_new_dense(planner, OVR_F32, &call->out[i].shape);
    for (int i = 0; i < 2; i++) {
        args.r[i] = packed_use(planner, &r[i]);
        args.initial[i] = planner_use(planner, &initial[i]);
        args.last[i] = planner_use(planner, &outputs[attrs->is_sequence + i]);
    }
    args.sequence = attrs->is_sequence ? planner_use(planner, &outputs[0]) : (Ref){0};
    args.projected = planner_use(planner, &projected);
    args.bias = planner_use(planner, &bias);
    args.lengths = planner_use(planner, &lengths);
    args.a_columns = gemm_even_columns(planner, args.hidden, 1);
    args.item_blocks = balanced_parts(args.items, ceil_div(args.items, MOST_ITEMS), args.directions,
                                      planner->threads);
    const int64_t width = attrs->gates * args.hidden;
    const Step step = {.run = run_recurrent,
                       .task_count = args.directions * args.item_blocks,
                       .scratch_bytes = ceil_div(args.items, args.item_blocks) *
                                        (width + 2 * args.hidden) * sizeof(float),
                       .kernel = "recurrent gemm",
                       .flops = 2.0 * (double)(args.items * args.times * args.directions) *
                                (double)(width * args.hidden)};
    planner_add_step(planner, step, &args, sizeof args);
    for (int i = 0; i < call->out_count; i++)
        planner_place(planner, &call->node->outputs[i], &outputs[i]);
    return true;
}

const Lowering recurrent_lowerings[] = {
    {"RNNCell", F32_ONLY, lower_recurrent},
    {"GRUCell", F32_ONLY, lower_recurrent},
    {"LSTMCell", F32_ONLY, lower_recurrent},
    {"RNNSequence", F32_ONLY, lower_recurrent},
    {"GRUSequence", F32_ONLY, lower_recurrent},
    {"LSTMSequence", F32_ONLY, lower_recurrent},
    {0},
};
