#include "devices/cpu/weights/balance.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { TASK_ROWS = 64, SMALLEST_PARALLEL = 64 << 10 };

typedef struct {
    Cpu *cpu;
    StepContext constants;
    StepWeights weights;
    int64_t width; // the columns, with their padding
    float *column_factors, *column_inverses, *depth_factors, *depth_inverses;
    atomic_int_fast64_t whole_numbers;
} Weighing;

static void weigh_panel(void *context, int64_t panel) {
    Weighing *w = context;
    const Kernels *kernels = w->cpu->kernels;
    const int64_t first = panel * kernels->panel_width;
    const int columns = panel_columns(kernels, w->weights.columns, first);
    w->whole_numbers += w->cpu->crossed->weigh_columns(
        w->column_inverses + first, panel_at(kernels, &w->weights, &w->constants, 0, first, 0),
        w->weights.depth, columns);
    for (int64_t i = first; i < first + panel_row_size(kernels, columns); i++) {
        w->column_inverses[i] /= (float)w->weights.depth;
        w->column_factors[i] = w->column_inverses[i] == 0 ? 0 : 1 / w->column_inverses[i];
    }
}

static void weigh_rows(void *context, int64_t task) {
    const Weighing *w = context;
    const Kernels *kernels = w->cpu->kernels;
    const int64_t first = task * TASK_ROWS;
    const int64_t count = min_i64(TASK_ROWS, w->weights.depth - first);
    memset(w->depth_inverses + first, 0, count * sizeof(float));
    for (int64_t column = 0; column < w->weights.columns; column += kernels->panel_width)
        w->cpu->crossed->weigh_rows(w->depth_inverses + first,
                                    panel_at(kernels, &w->weights, &w->constants, 0, column, first),
                                    count, panel_columns(kernels, w->weights.columns, column),
                                    w->column_factors + column);
    for (int64_t k = first; k < first + count; k++) {
        // Mixed signs keep the crossed terms from piling up, where all of A is positive.
        const float sign = (uint32_t)k * 2654435761U >> 31 ? -1 : 1;
        w->depth_inverses[k] = sign * sqrtf(w->depth_inverses[k] / (float)w->weights.columns);
        w->depth_factors[k] = w->depth_inverses[k] == 0 ? 0 : 1 / w->depth_inverses[k];
    }
}

static bool are_moderate(const float *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!(fabsf(numbers[i]) < 1e15F))
            return false;
    return true;
}

// Plain sums are exact for weights that pick, count or copy, and for the zeros of a sparse matrix.
// Whatever follows may rely on that.
static bool suits(const Weighing *w) {
    return 4 * w->whole_numbers < w->weights.depth * w->weights.columns &&
           are_moderate(w->column_factors, 2 * (w->width + w->weights.depth));
}

static void make_balance(void *context, void *data) {
    Weighing *w = context;
    const int64_t depth = w->weights.depth;
    const int threads = depth * w->width < SMALLEST_PARALLEL ? 1 : w->cpu->options->threads;
    w->column_factors = (float *)((char *)data + CACHE_LINE);
    w->column_inverses = w->column_factors + w->width;
    w->depth_factors = w->column_inverses + w->width;
    w->depth_inverses = w->depth_factors + depth;
    parallel_for(threads, &w->cpu->packing_contention,
                 ceil_div(w->width, w->cpu->kernels->panel_width), weigh_panel, w);
    parallel_for(threads, &w->cpu->packing_contention, ceil_div(depth, TASK_ROWS), weigh_rows, w);
    *(Balance *)data = (Balance){suits(w) ? w->column_factors : NULL, w->column_inverses,
                                 w->depth_factors, w->depth_inverses};
}

const Balance *balance_of(Planner *planner, const Value *value, const Packed *weights) {
    if (planner->status != OVR_OK)
        return NULL;
    Weighing weighing = {cpu_of(planner), constants_context(planner), packed_use(planner, weights),
                         panel_row_size(cpu_of(planner)->kernels, weights->columns)};
    const size_t size = CACHE_LINE + 2 * (weighing.width + weights->depth) * sizeof(float);
    const Balance *balance =
        derive_form(planner, value, weights, (DerivedForm){size, 0, make_balance, &weighing});
    return balance && balance->column_factors ? balance : NULL;
}
