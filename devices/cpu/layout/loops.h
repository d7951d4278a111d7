// Nested loops that step through several operands at once, and cutting them into tasks.
#pragma once

#include "core/span.h"
#include "devices/cpu/layout/views.h"
#include "kernels/kernels.h"

enum { MOST_OPERANDS = 6 };

typedef struct Loops {
    Shape shape; // the outermost first
    int operand_count;
    Strides operands[MOST_OPERANDS];
} Loops;

// Adds an innermost loop, with a step for each operand.
void loops_add(Loops *loops, int64_t extent, const int64_t *steps);
// A loop for each axis of `shape` in this order, through views that broadcast to it. Coalesced.
Loops loops_over_views(const View *views, int count, const Shape *shape, const AxisOrder *order);
// The loops over one of the operands alone, coalesced.
Loops loops_of(const Loops *loops, int operand);
void loops_coalesce(Loops *loops);
void loops_swap(Loops *loops, int a, int b);
// Each operand's offset at the given pass through the loops.
void loops_offsets(const Loops *loops, int64_t pass, int64_t *offsets);
// One operand's offsets for `count` passes in a row.
void loops_list(const Loops *loops, int operand, int64_t first, int64_t count, int64_t *offsets);

// Loops whose last two are cut into blocks that a kernel takes at once.
typedef struct Blocks {
    Loops grid; // over the blocks
    Extent whole, size;
    int64_t row_steps[MOST_OPERANDS], column_steps[MOST_OPERANDS];
    int64_t count;
} Blocks;

// A block has about `elements` elements, in rows of at most `longest_row`. Where the loops allow,
// the blocks fall into `shares` equal parts.
Blocks blocks_cut(Loops loops, int64_t elements, int64_t longest_row, int64_t shares);
// The block's extent, and where each operand's part starts.
Extent blocks_at(const Blocks *blocks, int64_t block, int64_t *offsets);

// Part `index` of `count` items that are cut into `parts` nearly equal ones. None is longer than
// the first. The longer ones are spread out, so that any run of parts has its fair share.
static inline Span even_part(int64_t count, int64_t parts, int64_t index) {
    const int64_t size = count / parts;
    const int64_t longer = count % parts;
    return (Span){index * size + ceil_div(index * longer, parts),
                  (index + 1) * size + ceil_div((index + 1) * longer, parts)};
}

// How many parts to cut `count` items into, when that makes `tasks_per_part` tasks of each: at
// least `least`, and a few more if the tasks then divide evenly among the threads.
int64_t balanced_parts(int64_t count, int64_t least, int64_t tasks_per_part, int threads);
