// First fit, in the order of first use. That is quick enough to redo for every token of a language
// model, and keeps reusing the lowest addresses, which are likeliest to be in cache.
#include "runtime/planning.h"

#include <stdlib.h>
#include <string.h>

static int by_first_use(const void *left, const void *right) {
    const PlanBuffer *a = *(PlanBuffer *const *)left;
    const PlanBuffer *b = *(PlanBuffer *const *)right;
    if (a->first_step != b->first_step)
        return a->first_step < b->first_step ? -1 : 1;
    return a < b ? -1 : a > b;
}

static size_t end_of(const PlanBuffer *buffer) {
    return buffer->offset + round_up((int64_t)buffer->size, CACHE_LINE);
}

// Writing over an input that is no longer needed saves fetching new cache lines.
static bool replace(PlanBuffer *buffer, const PlanBuffer *old, PlanBuffer **live, int live_count) {
    for (int i = 0; old->last_step == buffer->first_step && i < live_count; i++) {
        if (live[i] == old) {
            buffer->offset = old->offset;
            live[i] = buffer;
            return true;
        }
    }
    return false;
}

// `live` is sorted by offset. Returns its new length.
static int place(PlanBuffer *buffer, PlanBuffer **live, int live_count) {
    int kept = 0;
    for (int i = 0; i < live_count; i++)
        if (live[i]->last_step >= buffer->first_step)
            live[kept++] = live[i];
    int position = 0;
    buffer->offset = 0;
    while (position < kept && end_of(buffer) > live[position]->offset)
        buffer->offset = end_of(live[position++]);
    memmove(&live[position + 1], &live[position], (kept - position) * sizeof(PlanBuffer *));
    live[position] = buffer;
    return kept + 1;
}

Status plan_memory(Plan *plan, Arena *scratch, Error *error) {
    PlanBuffer **order = ARENA_NEW(scratch, PlanBuffer *, plan->buffer_count);
    PlanBuffer **live = ARENA_NEW(scratch, PlanBuffer *, plan->buffer_count);
    REQUIRE_MEMORY(order && live, error);
    int count = 0;
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].base == BASE_ARENA && plan->buffers[i].last_step >= 0)
            order[count++] = &plan->buffers[i];
    qsort(order, count, sizeof(PlanBuffer *), by_first_use);
    for (int i = 0, live_count = 0; i < count; i++) {
        if (!replace(order[i], &plan->buffers[order[i]->replaces], live, live_count))
            live_count = place(order[i], live, live_count);
        plan->arena_bytes = max_i64((int64_t)plan->arena_bytes, (int64_t)end_of(order[i]));
    }
    return OVR_OK;
}
