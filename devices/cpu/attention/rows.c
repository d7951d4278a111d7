// Attention for a few queries, whose time goes into reading the keys and values. A task streams one
// part of them once, for all the heads that share them. A second step joins the parts.
#include "devices/cpu/attention/attention.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    ENOUGH_TASKS = 24,
    MOST_PARTS = 16,
    SHORTEST_PART = 128, // in keys, when there are more than two parts
    LARGEST_GROUP = 16,
    JOIN_TASK_FLOATS = 16 << 10,
};

typedef struct {
    Attention attention;
    int64_t group; // this many heads in a row share their keys and values
    int64_t parts; // that there are tasks for: a power of two
    int64_t state_floats;
    Ref states; // an Attended for each group, part, head and query; none if there is one part
    int64_t join_tasks;
} RowArgs;

// Every so many tasks one has work. That depends on the keys alone, never on the threads.
static int64_t part_spacing(const RowArgs *args, int64_t keys) {
    int64_t used = min_i64(args->parts, 2);
    while (used < args->parts && keys >= 2 * used * SHORTEST_PART)
        used *= 2;
    return args->parts / used;
}

static int64_t rows_of_group(const RowArgs *args) {
    return args->group * args->attention.queries;
}

static Attended *state_at(const RowArgs *args, float *states, int64_t index) {
    return (Attended *)(states + index * args->state_floats);
}

// Joins the parts of one query, whose states lie `step` floats apart.
static void join(const RowArgs *args, const Attended *first, int64_t parts, int64_t step,
                 float *output) {
    const Attended *states[MOST_PARTS];
    int64_t offsets[MOST_PARTS];
    float weights[MOST_PARTS];
    float largest = -FLT_MAX;
    float sum = 0;
    for (int64_t i = 0; i < parts; i++) {
        offsets[i] = i * step;
        states[i] = (const Attended *)((const float *)first + offsets[i]);
        largest = states[i]->largest > largest ? states[i]->largest : largest;
    }
    for (int64_t i = 0; i < parts; i++) {
        const float below = states[i]->largest - largest;
        weights[i] = below < -87 ? 0 : expf(below);
        sum += weights[i] * states[i]->sum;
    }
    for (int64_t i = 0; i < parts; i++)
        weights[i] = sum == 0 ? 0 : weights[i] / sum; // a query with every key masked gives zeros
    args->attention.kernels->blend(&(Blend){parts, offsets, weights}, (Target){output, 0},
                                   first->totals, (Extent){1, args->attention.value_depth});
}

// One query of one head.
typedef struct {
    const float *query;
    const float *mask; // or NULL
    MaskSpan span;
} Row;

// What to add to the row's scores, or NULL for nothing.
static const float *mask_of(const Row *row, int64_t step, Span keys, float *room) {
    if (span_is_clear(&row->span, keys))
        return NULL;
    if (row->mask && step == 1)
        return row->mask + keys.begin;
    for (int64_t key = keys.begin; key < keys.end; key++)
        room[key - keys.begin] = row->mask             ? row->mask[key * step]
                                 : key < row->span.end ? 0
                                                       : -INFINITY;
    return room;
}

static void attend_block(const RowArgs *args, const Head *head, const Row *rows, Span keys,
                         float *states) {
    const Attention *attention = &args->attention;
    const int64_t key_step = attention->steps[KEY].row;
    const int64_t value_step = attention->steps[VALUE].row;
    const int64_t count = keys.end - keys.begin;
    AttendBlock block;
    block.scale = attention->scale;
    block.keys = (Source){head->key + keys.begin * key_step, key_step};
    block.values = (Source){head->value + keys.begin * value_step, value_step};
    block.count = count;
    block.depth = attention->depth;
    block.value_depth = attention->value_depth;
    block.upcoming_keys = head->key + min_i64(keys.end, head->keys - count) * key_step;
    float masks[ATTEND_QUERIES][ATTEND_KEYS];
    for (int64_t first = 0; first < rows_of_group(args); first += ATTEND_QUERIES) {
        block.query_count = (int)min_i64(rows_of_group(args) - first, ATTEND_QUERIES);
        for (int i = 0; i < block.query_count; i++) {
            block.queries[i] = rows[first + i].query;
            block.masks[i] = mask_of(&rows[first + i], head->mask_steps.column, keys, masks[i]);
            block.states[i] = state_at(args, states, first + i);
        }
        attention->kernels->attend(&block);
    }
}

// Gives the keys that any of the rows sees.
static Span list_rows(const RowArgs *args, const Head *heads, Row *rows) {
    const Attention *attention = &args->attention;
    Span seen = {heads->keys, 0};
    for (int64_t i = 0; i < rows_of_group(args); i++) {
        const Head *head = &heads[i / attention->queries];
        const int64_t query = i % attention->queries;
        const MaskSpan span = attention_span(attention, head, (Span){query, query + 1});
        rows[i] = (Row){head->query + query * attention->steps[QUERY].row,
                        head->mask ? head->mask + query * head->mask_steps.row : NULL, span};
        seen = (Span){min_i64(seen.begin, span.begin), max_i64(seen.end, span.end)};
    }
    return seen;
}

// Parts start at whole vectors of keys.
static Span part_of(Span keys, int64_t lanes, int64_t part, int64_t parts) {
    const Span vectors = even_part(ceil_div(keys.end - keys.begin, lanes), parts, part);
    return (Span){keys.begin + vectors.begin * lanes,
                  min_i64(keys.begin + vectors.end * lanes, keys.end)};
}

static void join_head(const RowArgs *args, const Head *head, float *states) {
    const int64_t spacing = part_spacing(args, head->keys);
    for (int64_t query = 0; query < args->attention.queries; query++)
        join(args, state_at(args, states, query), args->parts / spacing,
             spacing * rows_of_group(args) * args->state_floats,
             head->output + query * args->attention.steps[OUTPUT].row);
}

static void run_part(const void *step_args, const StepContext *context, int64_t task) {
    const RowArgs *args = step_args;
    const int64_t rows = rows_of_group(args);
    const int64_t first_head = task / args->parts * args->group;
    Head heads[LARGEST_GROUP];
    heads[0] = attention_head(&args->attention, context, first_head);
    const int64_t spacing = part_spacing(args, heads->keys);
    if (task % spacing != 0)
        return;
    for (int64_t i = 1; i < args->group; i++)
        heads[i] = attention_head(&args->attention, context, first_head + i);
    float *states = context->scratch;
    memset(states, 0, rows * args->state_floats * sizeof *states);
    for (int64_t row = 0; row < rows; row++)
        state_at(args, states, row)->largest = -FLT_MAX;
    Row listed[LARGEST_GROUP * MOST_ROW_QUERIES];
    const Span keys = part_of(list_rows(args, heads, listed), args->attention.kernels->lanes,
                              task % args->parts / spacing, args->parts / spacing);
    for (int64_t first = keys.begin; first < keys.end; first += ATTEND_KEYS)
        attend_block(args, heads, listed, (Span){first, min_i64(first + ATTEND_KEYS, keys.end)},
                     states);
    if (args->parts > 1)
        memcpy(state_at(args, step_address(context, args->states), task * rows), states,
               rows * args->state_floats * sizeof *states);
    for (int64_t i = 0; args->parts == 1 && i < args->group; i++)
        join_head(args, &heads[i], states + i * args->attention.queries * args->state_floats);
}

static void run_join(const void *step_args, const StepContext *context, int64_t task) {
    const RowArgs *args = step_args;
    const Attention *attention = &args->attention;
    float *states = step_address(context, args->states);
    const Span heads = even_part(shape_count(&attention->heads.shape), args->join_tasks, task);
    for (int64_t i = heads.begin; i < heads.end; i++) {
        const Head head = attention_head(attention, context, i);
        const int64_t row = i / args->group * args->parts * rows_of_group(args) +
                            i % args->group * attention->queries;
        join_head(args, &head, states + row * args->state_floats);
    }
}

static int64_t find_group(const Loops *heads) {
    const int last = heads->shape.rank - 1;
    if (last < 0 || heads->operands[KEY].step[last] || heads->operands[VALUE].step[last])
        return 1;
    int64_t group = min_i64(heads->shape.dims[last], LARGEST_GROUP);
    while (heads->shape.dims[last] % group != 0)
        group--;
    return group;
}

void attend_in_rows(Planner *planner, const Attention *attention, const View *output) {
    const int64_t heads = shape_count(&attention->heads.shape);
    const size_t state_bytes = sizeof(Attended) + attention->value_depth * sizeof(float);
    RowArgs args = {.attention = *attention,
                    .group = find_group(&attention->heads),
                    .parts = 1,
                    .state_floats = round_up((int64_t)state_bytes, CACHE_LINE) / 4};
    while (args.parts < MOST_PARTS && heads / args.group * args.parts < ENOUGH_TASKS &&
           (attention->is_cached || attention->keys >= 2 * args.parts * SHORTEST_PART))
        args.parts *= 2;
    const int64_t floats = heads * attention->queries * args.parts * args.state_floats;
    const View states =
        args.parts > 1 ? planner_new_dense(planner, OVR_F32, &SHAPE(floats)) : (View){0};
    args.states = planner_use(planner, &states);
    args.join_tasks = min_i64(heads, task_count_for(planner, floats / JOIN_TASK_FLOATS, 1));
    const Step step = {.run = run_part,
                       .task_count = heads / args.group * args.parts,
                       .scratch_bytes = rows_of_group(&args) * args.state_floats * sizeof(float),
                       .kernel = "attention by rows",
                       .flops = attention_flops(attention)};
    planner_add_step(planner, step, &args, sizeof args);
    if (args.parts == 1)
        return;
    planner_use(planner, &states);
    planner_use(planner, output);
    planner_add_step(
        planner, (Step){.run = run_join, .task_count = args.join_tasks, .kernel = "attention join"},
        &args, sizeof args);
}
