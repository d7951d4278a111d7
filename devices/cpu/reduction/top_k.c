// TopK of floats. A TopK of one is how files spell ArgMax.
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "ops/ranking.h"
#include "ops/sorting.h"

enum { TASK_ELEMENTS = 16 << 10, LONGEST_LINE = 1 << 24 };

typedef enum {
    BY_COLUMNS, // a few are kept, and each lane takes a line
    BY_ROWS,    // one is kept, and a line fills vectors
    BY_RANKS,   // any number
} Method;

typedef struct {
    const Kernels *kernels;
    Method method;
    float sign; // that makes the best the largest
    bool by_index;
    AxisSplit split;
    int64_t kept, room; // for the ranks of one line
    int64_t task_count;
    Ref input, values, positions;
} TopArgs;

// Whenever the room is full the best are kept, and the last of them is the bar for those to come.
static void find_best(const TopArgs *args, const float *line, Rank *ranks) {
    const int64_t extent = args->split.extent, step = args->split.inner;
    int32_t *listed = (int32_t *)(ranks + args->room);
    int64_t count = 0;
    for (int64_t next = 0; next < extent; count = args->kept) {
        const float bar = count ? line[rank_position(ranks[count - 1]) * step] : NAN;
        const int64_t room = min_i64(args->room - count, extent - next);
        const bool takes_all = isnan(bar) || step != 1;
        const int64_t found = takes_all
                                  ? room
                                  : args->kernels->list_better(listed, room, line + next,
                                                               extent - next, args->sign, bar);
        for (int64_t i = 0; i < found; i++) {
            const int64_t position = next + (takes_all ? i : listed[i]);
            ranks[count++] = rank_of(line[position * step] * args->sign, (uint32_t)position);
        }
        next = found < room ? extent : rank_position(ranks[count - 1]) + 1;
        ranks_settle(ranks, count, next < extent ? args->kept - 1 : 0, args->kept);
    }
}

static void rank_line(const TopArgs *args, const float *line, int32_t *positions, Rank *ranks) {
    const int64_t step = args->split.inner;
    find_best(args, line, ranks);
    if (args->by_index) {
        for (int64_t i = 0; i < args->kept; i++)
            ranks[i] = rank_position(ranks[i]);
        ranks_settle(ranks, args->kept, 0, args->kept);
    }
    for (int64_t i = 0; i < args->kept; i++)
        positions[i * step] = (int32_t)rank_position(ranks[i]);
}

// Takes some evenly spaced lines from `first` on, and returns how many.
static int64_t rank_strip(const TopArgs *args, const StepContext *context, int64_t first,
                          int64_t most) {
    const int64_t extent = args->split.extent, inner = args->split.inner;
    const int64_t item = first / inner, column = first % inner;
    const int64_t count = min_i64(most, min_i64(STRIP_COLUMNS, inner > 1 ? inner - column : most));
    const int64_t line_step = inner > 1 ? 1 : extent, result_step = inner > 1 ? 1 : args->kept;
    const float *lines =
        (const float *)step_address(context, args->input) + item * extent * inner + column;
    const int64_t to = item * args->kept * inner + column;
    float *values = (float *)step_address(context, args->values) + to;
    int32_t *positions = (int32_t *)step_address(context, args->positions) + to;
    if (args->method == BY_COLUMNS)
        args->kernels->best_of_columns(
            &(BestBlock){{lines, inner}, {extent, count}, args->sign, positions, inner},
            (int)args->kept);
    else if (args->method == BY_ROWS)
        args->kernels->best_of_rows(
            &(BestBlock){{lines, extent}, {count, extent}, args->sign, positions, 1});
    const int64_t last = (args->kept - 1) * inner;
    const bool is_done = args->method != BY_RANKS;
    for (int64_t i = 0; i < count; i++, lines += line_step) {
        const int64_t at = i * result_step;
        if (!is_done || positions[at + last] < 0)
            rank_line(args, lines, positions + at, context->scratch);
        for (int64_t place = at; place <= at + last; place += inner)
            values[place] = lines[positions[place] * inner];
    }
    return count;
}

static void run_top_k(const void *step_args, const StepContext *context, int64_t task) {
    const TopArgs *args = step_args;
    const Span lines = even_part(args->split.outer * args->split.inner, args->task_count, task);
    for (int64_t line = lines.begin; line < lines.end;)
        line += rank_strip(args, context, line, lines.end - line);
}

// May change the order to the one that the method needs.
static Method choose_method(const TopArgs *args, const Shape *shape, int axis, AxisOrder *order) {
    enum { SHORT_LINE = 128 }; // is worth transposing
    const int lanes = args->kernels->lanes;
    const int64_t extent = shape->dims[axis];
    const bool suits_lanes =
        args->kept <= MOST_BEST && !args->by_index && shape_count(shape) / extent >= lanes;
    if (suits_lanes && order_strides(order, shape).step[axis] >= lanes)
        return BY_COLUMNS;
    if (suits_lanes && extent <= (args->kept > 1 ? SHORT_LINE : lanes)) {
        *order = order_with_innermost(*order, ~(1U << axis));
        return BY_COLUMNS;
    }
    *order = order_with_innermost(*order, 1U << axis);
    return args->kept == 1 ? BY_ROWS : BY_RANKS;
}

static bool lower_top_k(Planner *planner, const OpCall *call) {
    enum { LEAST_SPARE_ROOM = 24 };
    const TopKAttrs *attrs = call->attrs;
    const Node *node = call->node;
    const Shape *shape = &call->in[0].shape, *kept = &call->out[0].shape;
    const int axis = axis_from_start(attrs->axis, shape->rank);
    const int64_t extent = shape->dims[axis], lines = shape_count(shape) / extent;
    TopArgs args = {cpu_of(planner)->kernels, .sign = attrs->largest ? 1 : -1,
                    .by_index = attrs->by_index && kept->dims[axis] > 1, .kept = kept->dims[axis]};
    if (args.kept == 0 || extent > LONGEST_LINE)
        return false;
    View input = planner_view(planner, node->inputs[0]);
    AxisOrder order = order_of(&input);
    args.method = choose_method(&args, shape, axis, &order);
    input = input_in_order(planner, node->inputs[0], &order);
    const View values = new_in_order(planner, OVR_F32, kept, &order);
    View positions = new_in_order(planner, OVR_I32, kept, &order);
    const int64_t inner = order_strides(&order, shape).step[axis];
    args.split = (AxisSplit){lines / inner, extent, inner};
    args.room = min_i64(2 * args.kept + LEAST_SPARE_ROOM, extent);
    args.task_count = tasks_over(planner, &input, lines * extent / TASK_ELEMENTS, lines);
    args.input = planner_use(planner, &input);
    args.values = planner_use(planner, &values);
    args.positions = planner_use(planner, &positions);
    const Step step = {.run = run_top_k,
                       .task_count = args.task_count,
                       .scratch_bytes = args.room * (sizeof(Rank) + sizeof(int32_t)),
                       .kernel = args.method == BY_RANKS ? "ranking" : "best"};
    planner_add_step(planner, step, &args, sizeof args);
    if (attrs->index_type != OVR_I32)
        positions = copy_in_order(planner, &positions, attrs->index_type, &order);
    planner_place(planner, &node->outputs[0], &values);
    planner_place(planner, &node->outputs[1], &positions);
    return true;
}

const Lowering top_k_lowerings[] = {
    {"TopK", F32_ONLY, lower_top_k},
    {0},
};
