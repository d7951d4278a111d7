#include "devices/cpu/product/crossing.h"

#include "devices/cpu/product/tiling.h"
#include "devices/cpu/weights/balance.h"
#include "ops/builder.h"

#include <math.h>

enum {
    DEEPEST_BLOCK = 528, // a whole number of groups, for any instruction set
    MOST_ROWS = 210,     // of a task, which with a panel stay in L2
};

// In cycles for each vector of products, of which a plain one takes half a cycle.
bool sizes_suit_crossing(const Planner *planner, int64_t rows, int64_t depth, int64_t columns) {
    const double saved = 0.13, least_gain = 0.04;
    const double row_cost = 5, panel_cost = 4, ending_cost = 3; // of scaling a vector, and of a sum
    const Cpu *cpu = cpu_of(planner);
    if (!cpu->crossed || depth == 0)
        return false;
    const int64_t group = CROSSED_GROUP * (int64_t)cpu->kernels->lanes;
    const double gain = saved * (double)(depth - depth % group) / (double)depth;
    return gain - least_gain > row_cost / (double)columns +
                                   panel_cost / (double)min_i64(rows, MOST_ROWS) +
                                   ending_cost / (double)depth;
}

bool product_suits_crossing(const Planner *planner, const Product *product) {
    const Prepacked *prepacked = product->prepacked;
    if (product->is_never_crossed ||
        !sizes_suit_crossing(planner, shape_count(&product->rows.shape),
                             shape_count(&product->depth.shape), product->columns) ||
        shape_count(&product->batch.shape) > 1 ||
        (prepacked ? prepacked->strips.data || prepacked->is_gated
                   : !value_is_constant(product->weights)))
        return false;
    const Loops ordered = product_depth_by_runs(product);
    const Loops runs = loops_of(&ordered, GEMM_A);
    const int inner = runs.shape.rank - 1;
    return runs.operands[0].step[inner] == 1 &&
           (inner == 0 || runs.shape.dims[inner] % cpu_of(planner)->kernels->lanes == 0);
}

typedef struct {
    const Kernels *kernels;
    const CrossedKernels *crossed;
    const Balance *balance;
    Ref a;
    const int32_t *a_columns;
    StepWeights weights;
    StepOutput to;
    Loops rows;
    Tiling tiling;
    int64_t depth_blocks;
} CrossedArgs;

static int64_t group_size(const CrossedArgs *args) {
    return CROSSED_GROUP * (int64_t)args->kernels->lanes;
}

// Blocks part between the kernels' groups.
static Span depth_of(const CrossedArgs *args, int64_t block) {
    const int64_t group = group_size(args);
    const Span groups = even_part(ceil_div(args->weights.depth, group), args->depth_blocks, block);
    return (Span){groups.begin * group, min_i64(groups.end * group, args->weights.depth)};
}

// Where things lie in a thread's scratch memory, in floats. The scaled panel comes first.
typedef struct {
    int64_t rows, group_step, starts, inverses, end;
} Room;

static Room room_of(const CrossedArgs *args) {
    // An odd number of rows, so that the groups fall into different sets of the cache.
    const int64_t rows =
        (ceil_div(args->tiling.rows, args->tiling.row_blocks) + CROSSED_SPARE_ROWS) | 1;
    const int64_t depth = round_up(depth_of(args, 0).end, group_size(args));
    Room room = {(depth + 1) * args->kernels->panel_width, rows * group_size(args)};
    room.starts = room.rows + rows * depth;
    room.inverses = room.starts + rows;
    room.end = room.inverses + rows;
    return room;
}

// One block of the depth, for one task.
typedef struct {
    const CrossedArgs *args;
    const StepContext *context;
    GemmBlock block; // with its A
    Span depth, columns;
    CrossedRows rows;
    bool is_last;
} Part;

static Balance balance_at(const Part *part, int64_t column) {
    const Balance *whole = part->args->balance;
    return (Balance){whole->column_factors + column, whole->column_inverses + column,
                     whole->depth_factors + part->depth.begin,
                     whole->depth_inverses + part->depth.begin};
}

static GemmBlock block_at(const Part *part, Span rows, int64_t column, int columns,
                          Epilogue *epilogue) {
    GemmBlock block = part->block;
    block.rows = rows.end - rows.begin;
    block.a_rows += rows.begin;
    block.c_rows += rows.begin;
    block.columns = columns;
    block.c = output_at(&part->args->to, part->context, column, column, epilogue);
    block.epilogue = part->is_last ? epilogue : NULL;
    return block;
}

static Panel panel_from(const Part *part, int64_t column, int64_t row) {
    return panel_at(part->args->kernels, &part->args->weights, part->context, 0, column, row);
}

static void scale_panel(const Part *part, const GemmBlock *block, int64_t column) {
    const Kernels *kernels = part->args->kernels;
    ColumnVector vectors[WIDEST_PANEL / 8];
    for (int64_t v = 0, next = column; next < column + block->columns;
         v++, next += kernels->lanes) {
        const int64_t first = next & -kernels->panel_width;
        const Panel panel = panel_from(part, first, part->depth.begin);
        const int columns = panel_columns(kernels, part->args->weights.columns, first);
        vectors[v] = (ColumnVector){(const char *)panel.data + panel_bytes(panel, next - first),
                                    (int64_t)panel_bytes(panel, panel_row_size(kernels, columns))};
    }
    const Balance balance = balance_at(part, column);
    part->args->crossed->scale_panel(block, vectors, &balance, part->context->scratch);
}

// The packed panel that the next scaled one will need, which may be the next layer's.
static void plan_prefetch(const Part *part, int64_t next_column, GemmBlock *block) {
    const int width = part->args->kernels->panel_width;
    const bool is_done = next_column >= part->columns.end;
    const bool turns = is_done && !part->is_last;
    const Panel panel = panel_from(part, turns ? part->columns.begin : 0,
                                   turns     ? part->depth.end
                                   : is_done ? 0
                                             : part->depth.begin);
    const int64_t column = is_done
                               ? panel_row_size(part->args->kernels, part->args->weights.columns)
                               : round_up(next_column, width);
    block->upcoming = (const char *)panel.data +
                      (turns ? 0 : panel_bytes(panel, column * part->args->weights.depth));
    block->upcoming_bytes = panel_bytes(panel, block->depth * width);
}

// Panels of the quickest width, after as many full ones as leave no narrow one.
static void multiply_scaled(const Part *part, Span rows) {
    const CrossedArgs *args = part->args;
    const int lanes = args->kernels->lanes;
    const int best = args->crossed->best_vectors;
    const CrossedRows scaled = {part->rows.data + rows.begin * group_size(args),
                                part->rows.group_step, part->rows.starts + rows.begin,
                                part->rows.inverses + rows.begin};
    for (int64_t column = part->columns.begin; column < part->columns.end;) {
        const int64_t left = part->columns.end - column;
        const int width = ceil_div(left, lanes) % best ? args->kernels->panel_width : best * lanes;
        Epilogue epilogue;
        GemmBlock block = block_at(part, rows, column, (int)min_i64(width, left), &epilogue);
        const Balance balance = balance_at(part, column);
        scale_panel(part, &block, column);
        column += block.columns;
        plan_prefetch(part, column, &block);
        block.b = (Panel){part->context->scratch};
        args->crossed->multiply(&block, &balance, &scaled);
    }
}

static void multiply_plainly(const Part *part, Span rows) {
    const Kernels *kernels = part->args->kernels;
    for (int64_t column = part->columns.begin; column < part->columns.end;
         column += kernels->panel_width) {
        Epilogue epilogue;
        GemmBlock block = block_at(part, rows, column,
                                   panel_columns(kernels, part->columns.end, column), &epilogue);
        block.b = panel_from(part, column, part->depth.begin);
        kernels->gemm(&block);
    }
}

// Rows that cannot be scaled, such as those with an infinity, take the plain way.
static void multiply_part(const Part *part) {
    const Balance balance = balance_at(part, 0);
    const float *inverses = part->rows.inverses;
    part->args->crossed->scale_rows(&part->block, &balance, &part->rows);
    for (Span run = {0, 1}; run.begin < part->block.rows; run.begin = run.end++) {
        const bool is_plain = isnan(inverses[run.begin]);
        while (run.end < part->block.rows && (bool)isnan(inverses[run.end]) == is_plain)
            run.end++;
        (is_plain ? multiply_plainly : multiply_scaled)(part, run);
    }
}

static void run_crossed(const void *step_args, const StepContext *context, int64_t task) {
    const CrossedArgs *args = step_args;
    const int width = args->kernels->panel_width;
    const TaskTile tile = tiling_task(&args->tiling, task);
    const Room room = room_of(args);
    float *scratch = context->scratch;
    int64_t a_rows[MOST_ROWS];
    int64_t c_rows[MOST_ROWS];
    Part part = {args,
                 context,
                 {.rows = tile.rows.end - tile.rows.begin,
                  .a = step_address(context, args->a),
                  .a_rows = a_rows,
                  .b.is_half = args->weights.is_half,
                  .c_rows = c_rows,
                  .c_is_cold = true},
                 .columns = {tile.panels.begin * width,
                             min_i64(tile.panels.end * width, args->weights.columns)},
                 .rows = {scratch + room.rows, room.group_step, scratch + room.starts,
                          scratch + room.inverses}};
    loops_list(&args->rows, GEMM_A, tile.rows.begin, part.block.rows, a_rows);
    loops_list(&args->rows, GEMM_C, tile.rows.begin, part.block.rows, c_rows);
    for (int64_t i = 0; i < args->depth_blocks; i++) {
        part.depth = depth_of(args, i);
        part.is_last = i == args->depth_blocks - 1;
        part.block.depth = part.depth.end - part.depth.begin;
        part.block.a_columns = args->a_columns + part.depth.begin;
        part.block.accumulates = i > 0;
        multiply_part(&part);
    }
}

// Of the busiest thread. Each task scales its rows and its panels, at these costs for each k.
static int64_t tiling_cost(const Tiling *tiling, int tile_rows, int threads) {
    enum { ROW_COST = 2, PANEL_COST = 56, PRODUCT_COST = 8 };
    const int64_t rows = ceil_div(tiling->rows, tiling->row_blocks);
    const int64_t panels = ceil_div(tiling->panels, tiling->panel_groups);
    return ceil_div(tiling_task_count(tiling), threads) *
           (rows * ROW_COST + panels * (PANEL_COST + (rows + tile_rows / 2) * PRODUCT_COST));
}

static Tiling cut_into_tasks(const Planner *planner, int64_t rows, int64_t columns) {
    const Cpu *cpu = cpu_of(planner);
    const int threads = planner->threads;
    const int64_t fewest_blocks = ceil_div(rows, MOST_ROWS);
    Tiling best = {1, rows, ceil_div(columns, cpu->kernels->panel_width), fewest_blocks, 1, true};
    int64_t least = INT64_MAX;
    Tiling tiling = best;
    for (; tiling.row_blocks <= min_i64(fewest_blocks + threads, rows); tiling.row_blocks++) {
        for (tiling.panel_groups = 1; tiling.panel_groups <= min_i64(tiling.panels, threads);
             tiling.panel_groups++) {
            const int64_t cost = tiling_cost(&tiling, cpu->crossed->tile_rows, threads);
            best = cost < least ? tiling : best;
            least = min_i64(least, cost);
        }
    }
    return best;
}

bool crossing_emit(Planner *planner, const Product *product, const Packed *weights,
                   const int32_t *a_columns) {
    const Cpu *cpu = cpu_of(planner);
    const Value *constant = product->prepacked ? product->to.product->inputs[1] : product->weights;
    const Balance *balance = balance_of(planner, constant, weights);
    if (!balance)
        return false;
    const int64_t rows = shape_count(&product->rows.shape);
    CrossedArgs args = {cpu->kernels,
                        cpu->crossed,
                        balance,
                        planner_use(planner, &product->a),
                        a_columns,
                        packed_use(planner, weights),
                        destination_use(planner, &product->to),
                        product->rows,
                        cut_into_tasks(planner, rows, product->columns),
                        ceil_div(weights->depth, DEEPEST_BLOCK)};
    args.rows.operand_count = GEMM_C + 1;
    loops_coalesce(&args.rows);
    if (args.depth_blocks == 1)
        destination_reuse_residual(planner, &product->to, args.a);
    const Step step = {.run = run_crossed,
                       .task_count = tiling_task_count(&args.tiling),
                       .scratch_bytes = room_of(&args).end * sizeof(float),
                       .kernel = "crossed gemm",
                       .flops = 2.0 * (double)rows * (double)(weights->depth * product->columns),
                       .last_node = product->to.last};
    planner_add_step(planner, step, &args, sizeof args);
    return true;
}
