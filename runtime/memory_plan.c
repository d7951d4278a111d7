// First fit, in the order of first use. That is quick enough to redo for every token of a language
// model, and keeps reusing the lowest addresses, which are likeliest to be in cache.
//
// A wide graph has very many buffers live at once, so they are kept in a treap by offset, in which
// each subtree knows its widest gap.
#include "runtime/memory_plan.h"

typedef struct Block {
    size_t start, end;
    size_t lowest, highest, widest_gap; // of its subtree
    struct Block *left, *right;
    struct Block *next_born, *next_dying; // in the same step
    uint32_t priority;
    bool is_live;
} Block;

typedef struct {
    Block *born, *dying;
} StepEvents;

static Block *summarize(Block *block) {
    const Block *left = block->left, *right = block->right;
    block->lowest = left ? left->lowest : block->start;
    block->highest = right ? right->highest : block->end;
    block->widest_gap = max_i64(left ? max_i64(left->widest_gap, block->start - left->highest) : 0,
                                right ? max_i64(right->widest_gap, right->lowest - block->end) : 0);
    return block;
}

// Into the blocks below `offset` and the rest.
static void split(Block *tree, size_t offset, Block **low, Block **high) {
    if (!tree) {
        *low = *high = NULL;
    } else if (tree->start < offset) {
        split(tree->right, offset, &tree->right, high);
        *low = summarize(tree);
    } else {
        split(tree->left, offset, low, &tree->left);
        *high = summarize(tree);
    }
}

static Block *join(Block *low, Block *high) {
    if (!low || !high)
        return low ? low : high;
    if (low->priority > high->priority) {
        low->right = join(low->right, high);
        return summarize(low);
    }
    high->left = join(low, high->left);
    return summarize(high);
}

static Block *with_block(Block *tree, Block *block) {
    if (!tree || block->priority > tree->priority) {
        split(tree, block->start, &block->left, &block->right);
        block->is_live = true;
        return summarize(block);
    }
    Block **side = block->start < tree->start ? &tree->left : &tree->right;
    *side = with_block(*side, block);
    return summarize(tree);
}

static Block *without_block(Block *tree, Block *block) {
    if (!tree || tree == block) {
        block->is_live = false;
        return join(block->left, block->right);
    }
    Block **side = block->start < tree->start ? &tree->left : &tree->right;
    *side = without_block(*side, block);
    return summarize(tree);
}

static size_t first_fit(const Block *tree, size_t size) {
    if (!tree || tree->lowest >= size)
        return 0;
    while (tree->widest_gap >= size) {
        if (tree->left && tree->left->widest_gap >= size)
            tree = tree->left;
        else if (tree->left && tree->start - tree->left->highest >= size)
            return tree->left->highest;
        else if (!tree->right || tree->right->lowest - tree->end >= size)
            return tree->end;
        else
            tree = tree->right;
    }
    return tree->highest;
}

static bool is_joined(const Plan *plan, int step) {
    return step < plan->step_count && plan->steps[step].joins_previous;
}

// A joined step's tasks may run before those of the step before.
static int earliest_step(const Plan *plan, const PlanBuffer *buffer) {
    int step = buffer->first_step;
    while (is_joined(plan, step))
        step--;
    return step;
}

static Block *place(Plan *plan, Block *blocks, Block *block, Block *live) {
    PlanBuffer *buffer = &plan->buffers[block - blocks];
    const size_t size = round_up((int64_t)buffer->size, CACHE_LINE);
    Block *old = &blocks[buffer->replaces];
    // Writing over an input that is no longer needed saves fetching new cache lines.
    if (old->is_live && plan->buffers[buffer->replaces].last_step == buffer->first_step &&
        !is_joined(plan, buffer->first_step)) {
        live = without_block(live, old);
        block->start = old->start;
    } else {
        block->start = first_fit(live, size);
    }
    block->end = block->start + size;
    buffer->offset = block->start;
    plan->arena_bytes = max_i64((int64_t)plan->arena_bytes, (int64_t)block->end);
    return with_block(live, block);
}

Status plan_memory(Plan *plan, Arena *scratch, Error *error) {
    Block *blocks = ARENA_NEW(scratch, Block, plan->buffer_count);
    StepEvents *steps = ARENA_NEW(scratch, StepEvents, plan->step_count + 1);
    REQUIRE_MEMORY(blocks && steps, error);
    uint32_t random = 1;
    for (int i = plan->buffer_count - 1; i >= 0; i--) {
        const PlanBuffer *buffer = &plan->buffers[i];
        if (buffer->base != BASE_ARENA || buffer->last_step < 0 || buffer->size == 0)
            continue;
        blocks[i].priority = random = random * 747796405U + 2891336453U;
        const int first_step = earliest_step(plan, buffer);
        blocks[i].next_born = steps[first_step].born;
        blocks[i].next_dying = steps[buffer->last_step].dying;
        steps[first_step].born = steps[buffer->last_step].dying = &blocks[i];
    }
    Block *live = NULL;
    for (int step = 0; step <= plan->step_count; step++) {
        for (Block *block = steps[step].born; block; block = block->next_born)
            live = place(plan, blocks, block, live);
        for (Block *block = steps[step].dying; block; block = block->next_dying)
            live = block->is_live ? without_block(live, block) : live;
    }
    return OVR_OK;
}

Status plan_borrowing(Plan *plan, int outputs, Arena *scratch, Error *error) {
    enum { SMALLEST_ARENA = 256 << 10, LEAST_RATIO = 4 };
    const PlanBuffer *lender = NULL;
    for (const PlanBuffer *buffer = plan->buffers; buffer < plan->buffers + plan->buffer_count;
         buffer++)
        if (buffer->base >= outputs && buffer->last_step >= 0 &&
            (!lender || buffer->size > lender->size))
            lender = buffer;
    if (!lender || plan->arena_bytes < SMALLEST_ARENA ||
        plan->arena_bytes > lender->size / LEAST_RATIO)
        return OVR_OK;
    const int written = earliest_step(plan, lender);
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].base == BASE_ARENA && plan->buffers[i].last_step < written)
            plan->buffers[i].base = BASE_BORROWED;
    plan->lender = lender->base;
    plan->arena_bytes = 0;
    return plan_memory(plan, scratch, error);
}
