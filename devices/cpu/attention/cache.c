// Appending to the key/value cache. Its length is known only in a run, so what inference would
// have checked is checked here.
#include "devices/cpu/attention/attention.h"
#include "ops/call.h"

enum { CACHES = 2, APPEND_TASK_ELEMENTS = 16 << 10 };

typedef struct {
    const Kernels *kernels;
    const Node *node;
    Ref caches[CACHES], mask;
    View rows[CACHES];
    Ref row_data[CACHES];
    int64_t work_per_key;
    int64_t copy_tasks; // or 0, if the step that makes room copies too
} AppendArgs;

static void copy_rows(const AppendArgs *args, const StepContext *context, int64_t task,
                      int64_t task_count) {
    for (int i = 0; i < CACHES; i++) {
        const Cache *cache = step_address(context, args->caches[i]);
        const float *rows = step_address(context, args->row_data[i]);
        const int64_t *dims = args->rows[i].shape.dims;
        const int64_t *step = args->rows[i].strides.step;
        const Span heads = even_part(dims[CACHE_BATCH] * dims[CACHE_HEADS], task_count, task);
        for (int64_t head = heads.begin; dims[CACHE_LENGTH] && head < heads.end; head++) {
            const float *from = rows + head / dims[CACHE_HEADS] * step[CACHE_BATCH] +
                                head % dims[CACHE_HEADS] * step[CACHE_HEADS];
            args->kernels->copy((Target){cache_row(cache, head, cache->shape.dims[CACHE_LENGTH]),
                                         dims[CACHE_WIDTH]},
                                (Source){from, step[CACHE_LENGTH], false},
                                (Extent){dims[CACHE_LENGTH], dims[CACHE_WIDTH]});
        }
    }
}

static Status make_room(const AppendArgs *args, const StepContext *context, Error *error) {
    int64_t lengths[CACHES];
    for (int i = 0; i < CACHES; i++) {
        Cache *cache = step_address(context, args->caches[i]);
        TRY(cache_add(cache, &args->rows[i].shape, error));
        lengths[i] = cache->shape.dims[CACHE_LENGTH] + cache->added;
    }
    const int64_t keys = lengths[0];
    REQUIRE(keys == lengths[1] &&
                args->rows[0].shape.dims[CACHE_LENGTH] == args->rows[1].shape.dims[CACHE_LENGTH],
            error, "its keys and values differ in number");
    if (keys > INT32_MAX)
        return UNSUPPORTED(error, "a cache may hold at most %d tokens", INT32_MAX);
    const MaskRows *mask = args->mask.buffer ? step_address(context, args->mask) : NULL;
    const bool trims = ((const CachedAttentionAttrs *)args->node->attrs)->trims_mask;
    REQUIRE(!mask || mask->columns == keys || mask->columns == 1 || (trims && mask->columns > keys),
            error, "its mask covers %" PRId64 " tokens, but with the cache there are %" PRId64,
            mask->columns, keys);
    return spend_work(&context->evaluation->spare_work,
                      saturating_multiply(args->work_per_key, keys), error);
}

static void run_append(const void *step_args, const StepContext *context, int64_t task) {
    const AppendArgs *args = step_args;
    Evaluation *evaluation = context->evaluation;
    const Status status = make_room(args, context, evaluation->error);
    if (status != OVR_OK)
        evaluation->status = node_blame(args->node, status, evaluation->error);
    else if (!args->copy_tasks)
        copy_rows(args, context, task, 1);
}

static void run_copy(const void *step_args, const StepContext *context, int64_t task) {
    const AppendArgs *args = step_args;
    copy_rows(args, context, task, args->copy_tasks);
}

static void add_step(Planner *planner, AppendArgs *args, StepFunction *run, int64_t task_count) {
    for (int i = 0; i < CACHES; i++)
        args->row_data[i] = planner_use(planner, &args->rows[i]);
    planner_add_step(planner,
                     (Step){.run = run, .task_count = task_count, .kernel = "cache append"}, args,
                     sizeof *args);
}

static Ref handle(Planner *planner, const Value *value) {
    const View view = planner_view(planner, value);
    return planner_use(planner, &view);
}

void append_to_caches(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    AppendArgs args = {.kernels = cpu_of(planner)->kernels, .node = node};
    for (int i = 0; i < CACHES; i++) {
        args.rows[i] = input_contiguous(planner, node->inputs[KEY + i], CACHE_WIDTH);
        args.caches[i] = handle(planner, node->inputs[CACHED_KEYS + i]);
    }
    if (call->in_count > CACHED_MASK)
        args.mask = handle(planner, node->inputs[CACHED_MASK]);
    const Shape *keys = &call->in[KEY].shape;
    args.work_per_key = work_per_line(
        &call->out[0], CACHE_WIDTH, keys->dims[CACHE_WIDTH] + call->out[0].shape.dims[CACHE_WIDTH]);
    if (shape_count(keys) >= APPEND_TASK_ELEMENTS)
        args.copy_tasks = shape_product(keys, CACHE_BATCH, CACHE_LENGTH);
    add_step(planner, &args, run_append, 1);
    if (args.copy_tasks)
        add_step(planner, &args, run_copy, args.copy_tasks);
}
