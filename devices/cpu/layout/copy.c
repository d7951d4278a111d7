// Copying between two layouts.
#include "devices/cpu/layout/byte_copy.h"
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "devices/fallback.h"

#include <string.h>

enum {
    TASK_ELEMENTS = 4 << 10,
    MOST_TASKS_PER_THREAD = 8,
    TRANSPOSE_ROW = 256,
    LONGEST_ROW = 16 << 10
};
enum { TO, FROM };

typedef enum { COPY_ROWS, COPY_TRANSPOSED, COPY_CONVERTED, COPY_PICKED, COPY_ANY } CopyKind;

typedef struct {
    const Kernels *kernels;
    Ref to, from;
    ElementType to_type, from_type;
    CopyKind kind;
    Blocks blocks;
    const int64_t *picks; // where each column is in a row of the source
} CopyArgs;

// Each task takes its share of every copy, so a thread tends to stay on the same rows.
typedef struct {
    const CopyArgs *copies;
    int count;
    int64_t task_count;
} CopiesArgs;

int number_type(ElementType type) {
    static const ElementType TYPES[] = {
        [NUMBER_F32] = OVR_F32,        [NUMBER_F16] = OVR_F16, [NUMBER_I64] = OVR_I64,
        [NUMBER_I32] = OVR_I32,        [NUMBER_I8] = OVR_I8,   [NUMBER_U8] = OVR_U8,
        [NUMBER_BOOLEAN] = OVR_BOOLEAN};
    int number = COUNT_OF(TYPES) - 1;
    while (number >= 0 && TYPES[number] != type)
        number--;
    return number;
}

static bool kernels_convert(const View *to, const View *from) {
    return to->type != from->type && number_type(to->type) >= 0 && number_type(from->type) >= 0;
}

static void convert_rows(const CopyArgs *args, char *to, const char *from, Extent extent) {
    const NumberType to_type = number_type(args->to_type), from_type = number_type(args->from_type);
    const int64_t to_step = args->blocks.row_steps[TO] * (type_bits(args->to_type) / 8);
    const int64_t from_step = args->blocks.row_steps[FROM] * (type_bits(args->from_type) / 8);
    for (int64_t row = 0; row < extent.rows; row++)
        args->kernels->convert(to + row * to_step, to_type, from + row * from_step, from_type,
                               extent.columns);
}

static void pick_words(char *to, const char *from, const int64_t *picks, int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        memcpy(to + 4 * i, from + 4 * picks[i], 4);
}

static void copy_byte_block(const CopyArgs *args, uint8_t *to, const uint8_t *from, Extent extent) {
    const int64_t *rows = args->blocks.row_steps;
    const int64_t *columns = args->blocks.column_steps;
    const ByteRows target = {to, rows[TO]};
    if (args->kind == COPY_ROWS)
        copy_bytes(target, from, rows[FROM], columns[FROM] == 0, extent);
    else if (args->kind == COPY_TRANSPOSED)
        transpose_bytes(target, from, columns[FROM], extent);
    else
        pick_bytes(target, from, rows[FROM], args->picks, extent);
}

static void copy_block(const CopyArgs *args, void *to, const void *from, Extent extent) {
    const int64_t *rows = args->blocks.row_steps;
    const int64_t *columns = args->blocks.column_steps;
    if (type_bits(args->to_type) == 8 && args->kind != COPY_CONVERTED && args->kind != COPY_ANY) {
        copy_byte_block(args, to, from, extent);
        return;
    }
    switch (args->kind) {
    case COPY_ROWS:
        args->kernels->copy((Target){to, rows[TO]}, (Source){from, rows[FROM], columns[FROM] == 0},
                            extent);
        break;
    case COPY_TRANSPOSED:
        args->kernels->transpose(to, rows[TO], from, columns[FROM],
                                 (Extent){extent.columns, extent.rows});
        break;
    case COPY_CONVERTED: convert_rows(args, to, from, extent); break;
    case COPY_PICKED:
        for (int64_t row = 0; row < extent.rows; row++)
            pick_words((char *)to + 4 * row * rows[TO], (const char *)from + 4 * row * rows[FROM],
                       args->picks, extent.columns);
        break;
    case COPY_ANY:
        strided_copy(
            &(Tensor){.type = args->to_type, .data = to}, &(Strides){0, {rows[TO], columns[TO]}},
            &(Tensor){.type = args->from_type, .data = (void *)from},
            &(Strides){0, {rows[FROM], columns[FROM]}}, &SHAPE(extent.rows, extent.columns));
    }
}

static void copy_blocks(const CopyArgs *args, const StepContext *context, Span span) {
    char *to = step_address(context, args->to);
    const char *from = step_address(context, args->from);
    for (int64_t block = span.begin; block < span.end; block++) {
        int64_t offsets[MOST_OPERANDS];
        const Extent extent = blocks_at(&args->blocks, block, offsets);
        copy_block(args, to + offsets[TO] * (type_bits(args->to_type) / 8),
                   from + offsets[FROM] * (type_bits(args->from_type) / 8), extent);
    }
}

static void run_copies(const void *step_args, const StepContext *context, int64_t task) {
    const CopiesArgs *args = step_args;
    for (const CopyArgs *copy = args->copies; copy < args->copies + args->count; copy++)
        copy_blocks(copy, context, even_part(copy->blocks.count, args->task_count, task));
}

// May reorder the loops, to bring the axis that the source is contiguous along next to the last.
static CopyKind choose_kind(Loops *loops, int shortest_side) {
    const int last = loops->shape.rank - 1;
    const int64_t *from = loops->operands[FROM].step;
    if (loops->operands[TO].step[last] != 1)
        return COPY_ANY;
    if (from[last] == 0 || from[last] == 1)
        return COPY_ROWS;
    for (int axis = 0; axis < last; axis++) {
        if (from[axis] == 1) {
            loops_swap(loops, axis, last - 1);
            if (min_i64(loops->shape.dims[last - 1], loops->shape.dims[last]) >= shortest_side)
                return COPY_TRANSPOSED;
            // Squares would be mostly empty. Plain loops do better, along the longer side.
            if (loops->shape.dims[last - 1] > loops->shape.dims[last])
                loops_swap(loops, last - 1, last);
            break;
        }
    }
    return COPY_ANY;
}

// The inner loops through which the target runs on become one, which finds its sources in the
// returned table. NULL if that would not pay.
static const int64_t *join_inner_loops(Planner *planner, Loops *loops) {
    enum { SHORTEST_JOINED = 16, MOST_PICKS = 256, FEWEST_PASSES = 8 };
    const int last = loops->shape.rank - 1;
    Loops inner = {loops->shape, 1, {loops->operands[FROM]}};
    Loops outer = *loops;
    int64_t length = 1;
    for (int axis = last; axis >= 0; axis--) {
        const bool runs_on = loops->operands[TO].step[axis] == length;
        int64_t part = runs_on ? min_i64(loops->shape.dims[axis], MOST_PICKS / length) : 1;
        while (part > 1 && loops->shape.dims[axis] % part != 0)
            part--;
        inner.shape.dims[axis] = part;
        outer.shape.dims[axis] /= part;
        for (int side = TO; side <= FROM; side++)
            outer.operands[side].step[axis] *= part;
        length *= part;
    }
    if (length < SHORTEST_JOINED || shape_count(&outer.shape) < FEWEST_PASSES)
        return NULL;
    int64_t *picks = planner_alloc(planner, length, sizeof *picks);
    if (picks)
        loops_list(&inner, 0, 0, length, picks);
    loops_coalesce(&outer);
    loops_add(&outer, length, (int64_t[]){1, 0});
    *loops = outer;
    return picks;
}

static CopyKind arrange(Planner *planner, Loops *loops, bool has_bytes, const int64_t **picks) {
    enum { SHORT_ROW = 3, FEW_ROWS = 4 };
    Loops arranged = *loops;
    const CopyKind kind = choose_kind(&arranged, has_bytes ? BYTE_SQUARE : SHORT_ROW + 1);
    const int last = loops->shape.rank - 1;
    const bool is_slow =
        kind == COPY_ANY || loops->shape.dims[last] <= SHORT_ROW + (kind != COPY_ROWS);
    if (is_slow && (*picks = join_inner_loops(planner, loops)))
        return COPY_PICKED;
    *loops = arranged;
    // A block spans only the last two loops.
    if (kind == COPY_ROWS && last >= 2 && loops->shape.dims[last - 1] <= FEW_ROWS &&
        loops->shape.dims[last - 2] > FEW_ROWS)
        loops_swap(loops, last - 2, last - 1);
    return kind;
}

static CopyArgs describe_copy(Planner *planner, const Copy *copy, int64_t task_count) {
    const View *to = &copy->to;
    const View *from = &copy->from;
    const AxisOrder order = order_of(to);
    Loops loops = loops_over_views((View[]){*to, *from}, 2, &to->shape, &order);
    const Kernels *kernels = cpu_of(planner)->kernels;
    const int bits = type_bits(to->type);
    const bool only_moves = to->type == from->type && (bits == 32 || bits == 8);
    const int last = loops.shape.rank - 1;
    const bool converts_rows =
        kernels_convert(to, from) && loops.shape.dims[last] >= kernels->lanes &&
        loops.operands[TO].step[last] == 1 && loops.operands[FROM].step[last] == 1;
    const int64_t *picks = NULL;
    const CopyKind kind = only_moves      ? arrange(planner, &loops, bits == 8, &picks)
                          : converts_rows ? COPY_CONVERTED
                                          : COPY_ANY;
    const int64_t even = ceil_div(shape_count(&to->shape), task_count);
    const int64_t row = loops.shape.dims[loops.shape.rank - 1];
    const int64_t share = round_up(even, row <= even ? row : kernels->lanes);
    const Blocks blocks =
        kind == COPY_TRANSPOSED
            ? blocks_cut(loops, (bits == 8 ? BYTE_SQUARE : kernels->lanes) * TRANSPOSE_ROW,
                         TRANSPOSE_ROW, 1)
            : blocks_cut(loops, min_i64(share, LONGEST_ROW),
                         picks ? LONGEST_ROW : min_i64(share, LONGEST_ROW / 8),
                         min_i64(task_count, planner->threads));
    return (CopyArgs){kernels,
                      planner_use(planner, to),
                      planner_use(planner, from),
                      to->type,
                      from->type,
                      kind,
                      blocks,
                      picks};
}

static bool is_bit_packed(const Copy *copy) {
    return type_bits(copy->to.type) % 8 != 0 || type_bits(copy->from.type) % 8 != 0;
}

void lower_copies(Planner *planner, const Copy *copies, int count) {
    int64_t elements = 0, largest_size = 0;
    const Copy *largest = NULL;
    for (const Copy *copy = copies; copy < copies + count; copy++) {
        if (is_bit_packed(copy))
            lower_plain_copy(planner, &copy->to, &copy->from);
        const int64_t size = is_bit_packed(copy) ? 0 : shape_count(&copy->to.shape);
        largest = size > largest_size ? copy : largest;
        largest_size = max_i64(largest_size, size);
        elements += size;
    }
    CopyArgs *described = largest ? planner_alloc(planner, count, sizeof *described) : NULL;
    if (!described)
        return;
    CopiesArgs args = {described, 0,
                       tasks_over(planner, &largest->from, elements / TASK_ELEMENTS,
                                  (int64_t)MOST_TASKS_PER_THREAD * planner->threads)};
    CopyKind kind = COPY_ROWS;
    for (const Copy *copy = copies; copy < copies + count; copy++) {
        if (!is_bit_packed(copy) && shape_count(&copy->to.shape))
            described[args.count++] = describe_copy(planner, copy, args.task_count);
        kind = copy == largest ? described[args.count - 1].kind : kind;
    }
    const char *const names[] = {"copy", "transpose", "convert", "picking copy", "strided copy"};
    planner_add_step(
        planner, (Step){.run = run_copies, .task_count = args.task_count, .kernel = names[kind]},
        &args, sizeof args);
}

void lower_copy(Planner *planner, const View *to, const View *from) {
    Copy copy = {*to, *from};
    if (kernels_convert(to, from) && shape_count(&to->shape) > TASK_ELEMENTS) {
        // Only whole rows convert fast, so a change of layout is a step of its own.
        const AxisOrder order = order_of(to);
        const Strides strides = order_strides(&order, &to->shape);
        if (!view_has_strides(from, &strides))
            copy.from = copy_in_order(planner, from, from->type, &order);
    }
    lower_copies(planner, &copy, 1);
}
