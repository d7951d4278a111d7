// TopK. A TopK of one is how files spell ArgMax.
//
// Integers are ranked as floats, which keeps their order, but makes large ones equal. A line in
// which such a one is chosen is ranked again, as it is.
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "ops/ranking.h"
#include "ops/sorting.h"

#include <string.h>

enum { TASK_ELEMENTS = 16 << 10, LONGEST_LINE = 1 << 24, STRIP_ELEMENTS = 4 << 10 };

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
    ElementType type;
    const TopKAttrs *attrs;
    int64_t strip_lines; // at most
    int64_t group_lines; // of which tasks take whole multiples
} TopArgs;

// Whenever the room is full the best are kept, and the last of them is the bar for those to come.
static void find_best(const TopArgs *args, const float *line, int64_t step, Rank *ranks) {
    const int64_t extent = args->split.extent;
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

static void rank_line(const TopArgs *args, const float *line, int64_t step, int32_t *positions,
                      Rank *ranks) {
    find_best(args, line, step, ranks);
    if (args->by_index) {
        for (int64_t i = 0; i < args->kept; i++)
            ranks[i] = rank_position(ranks[i]);
        ranks_settle(ranks, args->kept, 0, args->kept);
    }
    for (int64_t i = 0; i < args->kept; i++)
        positions[i * args->split.inner] = (int32_t)rank_position(ranks[i]);
}

// Evenly spaced lines, and where their results go.
typedef struct {
    int64_t count, line_step, result_step;
    const char *items;
    char *values;
    int32_t *positions;
} Strip;

static void rank_floats(const TopArgs *args, const Strip *strip, Source scores, Rank *ranks) {
    const int64_t extent = args->split.extent, inner = args->split.inner;
    if (args->method == BY_COLUMNS)
        args->kernels->best_of_columns(
            &(BestBlock){scores, {extent, strip->count}, args->sign, strip->positions, inner},
            (int)args->kept);
    else if (args->method == BY_ROWS)
        args->kernels->best_of_rows(&(BestBlock){
            {scores.data, extent}, {strip->count, extent}, args->sign, strip->positions, 1});
    const int64_t last = args->method == BY_RANKS ? -1 : (args->kept - 1) * inner;
    if (last >= 0 && args->type != OVR_F32) // the kernels pass over no integer
        return;
    for (int64_t i = 0; i < strip->count; i++) {
        int32_t *positions = strip->positions + i * strip->result_step;
        if (last < 0 || positions[last] < 0)
            rank_line(args, scores.data + i * strip->line_step, scores.row_step, positions, ranks);
    }
}

// The room holds the line as Numbers, and then the candidates.
static void rank_exactly(const TopArgs *args, const char *line, int32_t *positions, Number *room) {
    const int64_t extent = args->split.extent, step = args->split.inner;
    Candidate *best = (Candidate *)(room + extent);
    strided_copy(&(Tensor){.type = OVR_I64, .data = room}, &(Strides){0, {1}},
                 &(Tensor){.type = args->type, .data = (void *)line}, &(Strides){0, {step}},
                 &SHAPE(extent));
    select_best(args->attrs, OVR_I64, room, extent, best, args->kept);
    for (int64_t i = 0; i < args->kept; i++)
        positions[i * step] = (int32_t)best[i].index;
}

// In bytes, for either way of ranking one line.
static int64_t line_room(const TopArgs *args) {
    const int64_t for_ranks = args->room * (int64_t)(sizeof(Rank) + sizeof(int32_t));
    const int64_t for_wholes =
        args->split.extent * (int64_t)sizeof(Number) + args->kept * (int64_t)sizeof(Candidate);
    return args->type == OVR_F32 ? for_ranks : round_up(max_i64(for_ranks, for_wholes), CACHE_LINE);
}

// Whether any of these lines has a result whose float may stand for several integers.
static bool has_chosen_large(const TopArgs *args, const Strip *strip, Source scores, Span lines) {
    for (int64_t k = 0; k < args->kept; k++) {
        const int32_t *positions = strip->positions + k * args->split.inner;
        for (int64_t i = lines.begin; i < lines.end; i++) {
            const float *line = scores.data + i * strip->line_step;
            if (fabsf(line[positions[i * strip->result_step] * scores.row_step]) >= 0x1p24F)
                return true;
        }
    }
    return false;
}

static void rank_wholes(const TopArgs *args, const Strip *strip, void *scratch) {
    const int64_t extent = args->split.extent, inner = args->split.inner;
    const NumberType type = number_type(args->type);
    const int size = number_size(type);
    const int64_t rows = inner > 1 ? extent : 1, length = strip->count * extent / rows;
    float *floats = (float *)((char *)scratch + line_room(args));
    for (int64_t row = 0; row < rows; row++)
        args->kernels->convert(floats + row * length, NUMBER_F32, strip->items + row * inner * size,
                               type, length);
    const Source scores = {floats, inner > 1 ? length : 1};
    rank_floats(args, strip, scores, scratch);
    if (!has_chosen_large(args, strip, scores, (Span){0, strip->count}))
        return;
    for (int64_t i = 0; i < strip->count; i++)
        if (has_chosen_large(args, strip, scores, (Span){i, i + 1}))
            rank_exactly(args, strip->items + i * strip->line_step * size,
                         strip->positions + i * strip->result_step, scratch);
}

static inline void take_values(Strip strip, int64_t kept, int64_t step, int size) {
    for (int64_t place = 0; place < kept * step; place += step) {
        for (int64_t i = 0; i < strip.count; i++) {
            const int64_t at = place + i * strip.result_step;
            memcpy(strip.values + at * size,
                   strip.items + (i * strip.line_step + strip.positions[at] * step) * size, size);
        }
    }
}

// Takes some lines from `first` on, and returns how many.
static int64_t rank_strip(const TopArgs *args, const StepContext *context, int64_t first,
                          int64_t most) {
    const int64_t extent = args->split.extent, inner = args->split.inner;
    const int64_t item = first / inner, column = first % inner;
    const int64_t from = item * extent * inner + column, to = item * args->kept * inner + column;
    const int size = type_bits(args->type) / 8;
    const Strip strip = {
        .count = min_i64(most, min_i64(args->strip_lines, inner > 1 ? inner - column : most)),
        .line_step = inner > 1 ? 1 : extent,
        .result_step = inner > 1 ? 1 : args->kept,
        .items = (const char *)step_address(context, args->input) + from * size,
        .values = (char *)step_address(context, args->values) + to * size,
        .positions = (int32_t *)step_address(context, args->positions) + to};
    if (args->type == OVR_F32)
        rank_floats(args, &strip, (Source){(const float *)strip.items, inner}, context->scratch);
    else
        rank_wholes(args, &strip, context->scratch);
    if (size == sizeof(float)) // which a constant makes a single move
        take_values(strip, args->kept, inner, sizeof(float));
    else
        take_values(strip, args->kept, inner, size);
    return strip.count;
}

static void run_top_k(const void *step_args, const StepContext *context, int64_t task) {
    const TopArgs *args = step_args;
    const int64_t lines = args->split.outer * args->split.inner;
    const Span groups = even_part(ceil_div(lines, args->group_lines), args->task_count, task);
    const int64_t end = min_i64(groups.end * args->group_lines, lines);
    for (int64_t line = groups.begin * args->group_lines; line < end;)
        line += rank_strip(args, context, line, end - line);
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

// Integers go in strips whose floats stay in the cache.
static int64_t strip_lines(const TopArgs *args, int64_t lines) {
    const int64_t most =
        min_i64(STRIP_COLUMNS, round_up(ceil_div(lines, args->task_count), args->group_lines));
    if (args->type == OVR_F32)
        return most;
    const AxisSplit *split = &args->split;
    return min_i64(most, split->inner > 1 ? split->inner : ceil_div(STRIP_ELEMENTS, split->extent));
}

static bool lower_top_k(Planner *planner, const OpCall *call) {
    enum { LEAST_SPARE_ROOM = 24 };
    const TopKAttrs *attrs = call->attrs;
    const Node *node = call->node;
    const ElementType type = call->out[0].type;
    const bool is_whole = number_type(type) >= NUMBER_I64;
    const Shape *shape = &call->in[0].shape, *kept = &call->out[0].shape;
    const int axis = axis_from_start(attrs->axis, shape->rank);
    const int64_t extent = shape->dims[axis];
    if ((!is_whole && type != OVR_F32) || shape_count(kept) == 0 || extent > LONGEST_LINE)
        return false;
    TopArgs args = {cpu_of(planner)->kernels,
                    .sign = attrs->largest ? 1 : -1,
                    .by_index = attrs->by_index && kept->dims[axis] > 1,
                    .kept = kept->dims[axis],
                    .type = type,
                    .attrs = attrs};
    View input = planner_view(planner, node->inputs[0]);
    AxisOrder order = order_of(&input);
    args.method = choose_method(&args, shape, axis, &order);
    const Strides strides = order_strides(&order, shape);
    input = is_whole ? planner_view_as(planner, node->inputs[0], type, &strides)
                     : input_in_order(planner, node->inputs[0], &order);
    const View values = new_in_order(planner, type, kept, &order);
    View positions = new_in_order(planner, OVR_I32, kept, &order);
    const int64_t inner = strides.step[axis], lines = shape_count(shape) / extent;
    args.split = (AxisSplit){lines / inner, extent, inner};
    args.room = min_i64(2 * args.kept + LEAST_SPARE_ROOM, extent);
    args.task_count = tasks_over(planner, &input, lines * extent / TASK_ELEMENTS, lines);
    args.group_lines = lines / args.task_count >= 4 * CONVERT_RUN ? CONVERT_RUN : 1;
    args.strip_lines = strip_lines(&args, lines);
    args.input = planner_use(planner, &input);
    args.values = planner_use(planner, &values);
    args.positions = planner_use(planner, &positions);
    const int64_t floats = is_whole ? args.strip_lines * extent : 0;
    const Step step = {.run = run_top_k,
                       .task_count = args.task_count,
                       .scratch_bytes = line_room(&args) + floats * sizeof(float),
                       .kernel = args.method == BY_RANKS ? "ranking" : "best"};
    planner_add_step(planner, step, &args, sizeof args);
    if (attrs->index_type != OVR_I32)
        positions = copy_in_order(planner, &positions, attrs->index_type, &order);
    planner_place(planner, &node->outputs[0], &values);
    planner_place(planner, &node->outputs[1], &positions);
    return true;
}

const Lowering top_k_lowerings[] = {
    {"TopK", ANY_TYPE, lower_top_k},
    {0},
};
