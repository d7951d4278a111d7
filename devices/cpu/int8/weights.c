#include "devices/cpu/int8/weights.h"

#include "core/inline.h"
#include "ops/codes.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_ROW = QUAD * WIDEST_PANEL, PACK_TASK_BYTES = 64 << 10 };

typedef struct {
    const Int8Kernels *kernels;
    WeightShape shape;
    ElementType type;
    const uint8_t *zero_points;
    bool may_split;
    Extent row;
    int64_t rows_per_run, depth; // before any is split
    int64_t panels, panel_count; // of one matrix, and of all
    int64_t task_count;
    const int64_t *split_depths; // of each panel, if any may be split
} Packing;

typedef struct {
    int64_t matrix, column, start; // the last is its first weight's index
    int columns;
    int row_size; // in bytes
} PanelPlace;

Extent weight_row_extent(const Int8Kernels *kernels, WeightOrder order) {
    const int codes = QUAD * kernels->lanes;
    return order == WEIGHTS_NARROW
               ? (Extent){codes, 1}
               : (Extent){QUAD, order == WEIGHTS_DEPTHWISE ? codes : kernels->panel_width};
}

static PanelPlace place_of(const Packing *packing, int64_t panel) {
    const Matrices *matrices = &packing->shape.matrices;
    PanelPlace place = {panel / packing->panels, panel % packing->panels * packing->row.columns};
    loops_offsets(&matrices->batch, place.matrix, &place.start);
    place.start += place.column * matrices->column_step;
    place.columns = (int)min_i64(packing->row.columns, matrices->columns - place.column);
    place.row_size = (int)(packing->shape.order == WEIGHTS_BY_COLUMN
                               ? QUAD * round_up(place.columns, packing->kernels->lanes)
                               : packing->row.rows * packing->row.columns);
    return place;
}

static int slot_of(const Packing *packing, int column) {
    return packing->shape.order == WEIGHTS_DEPTHWISE
               ? depthwise_place(packing->kernels->lanes, column)
               : column;
}

// Row k in the kernel's order, with items of `size` bytes. A constant size makes this quick.
ALWAYS_INLINE void gather_row(const Packing *packing, const PanelPlace *place, const char *source,
                              int64_t k, char *row, int size) {
    const Matrices *matrices = &packing->shape.matrices;
    const int64_t position = k % packing->rows_per_run * packing->row.rows;
    const int64_t count = min_i64(packing->row.rows, packing->shape.run - position);
    int64_t offsets[WIDEST_PANEL];
    loops_list(&matrices->depth, 0, k / packing->rows_per_run * packing->shape.run + position,
               count, offsets);
    const bool is_quad = count == QUAD && offsets[1] == offsets[0] + 1 &&
                         offsets[2] == offsets[0] + 2 && offsets[3] == offsets[0] + 3;
    const int64_t step = matrices->column_step * size;
    const int columns = place->columns;
    const int64_t period = packing->shape.period;
    int64_t next_period = period;
    memset(row, 0, (size_t)place->row_size * size);
    source += place->start * size;
    for (int column = 0; column < columns; column++, source += step) {
        if (column == next_period) {
            source -= period * step;
            next_period += period;
        }
        char *to = row + slot_of(packing, column) * QUAD * size;
        if (is_quad)
            memcpy(to, source + offsets[0] * size, (size_t)QUAD * size);
        for (int i = 0; !is_quad && i < count; i++)
            memcpy(to + i * size, source + offsets[i] * size, size);
    }
}

static void read_wide_row(const Packing *packing, const PanelPlace *place, const char *source,
                          int64_t k, int16_t *row) {
    if (packing->type == OVR_I16) {
        gather_row(packing, place, source, k, (char *)row, sizeof *row);
        return;
    }
    int8_t narrow[WIDEST_ROW];
    gather_row(packing, place, source, k, (char *)narrow, 1);
    for (int i = 0; i < place->row_size; i++)
        row[i] = (int16_t)narrow[i];
}

// Parts 0 to parts - 1 add up to the weight, and differ by one at most.
static int part_of(int weight, int parts, int part) {
    return parts == 1 ? weight : (int)floor_div(weight + part, parts);
}

static bool pair_fits(int a, int b, int limit) {
    return a == (int8_t)a && b == (int8_t)b && abs(a + b) <= limit;
}

static int parts_needed(const Packing *packing, const int16_t *row, int size) {
    const int limit = packing->kernels->pair_limit;
    int parts = 1;
    for (int i = 0; i < size; i += 2)
        while (!pair_fits(part_of(row[i], parts, 0), part_of(row[i + 1], parts, 0), limit) ||
               !pair_fits(part_of(row[i], parts, parts - 1), part_of(row[i + 1], parts, parts - 1),
                          limit)) {
            parts++;
            i = 0; // more parts need not suit every pair that fewer did
        }
    return parts;
}

static void count_rows(const void *args, char *depths, const char *source, int64_t task) {
    const Packing *packing = args;
    const Span span = even_part(packing->panel_count, packing->task_count, task);
    for (int64_t panel = span.begin; panel < span.end; panel++) {
        const PanelPlace place = place_of(packing, panel);
        int64_t depth = 0;
        for (int64_t k = 0; k < packing->depth; k++) {
            int16_t row[WIDEST_ROW];
            read_wide_row(packing, &place, source, k, row);
            depth += parts_needed(packing, row, place.row_size);
        }
        ((int64_t *)depths)[panel] = depth;
    }
}

static void split_rows(const Packing *packing, const PanelPlace *place, const char *source,
                       int8_t *rows, int32_t *origins) {
    int16_t row[WIDEST_ROW] = {0};
    for (int64_t k = 0; k < packing->depth; k++) {
        read_wide_row(packing, place, source, k, row);
        const int parts = parts_needed(packing, row, place->row_size);
        for (int part = 0; part < parts; part++) {
            *origins++ = (int32_t)k;
            for (int i = 0; i < place->row_size; i++)
                *rows++ = (int8_t)part_of(row[i], parts, part);
        }
    }
}

// Fixed lengths let the compiler use vectors.
static void add_up_lanes(const CodePanel *panel, int row_size, int32_t *sums) {
    enum { PIECE = 16, ROWS_THAT_FIT = 256 };
    for (int64_t first = 0; first < panel->depth; first += ROWS_THAT_FIT) {
        int16_t totals[WIDEST_ROW] = {0};
        for (int64_t k = first; k < min_i64(first + ROWS_THAT_FIT, panel->depth); k++)
            for (int64_t piece = 0; piece < row_size; piece += PIECE)
                for (int64_t i = 0; i < PIECE; i++)
                    totals[piece + i] =
                        (int16_t)(totals[piece + i] + panel->rows[k * row_size + piece + i]);
        for (int i = 0; i < row_size; i++)
            sums[i / QUAD] += totals[i];
    }
}

// The kernel multiplies code - code_offset, where code - zero point is wanted.
static void find_starts(const Packing *packing, const PanelPlace *place, const CodePanel *panel,
                        int32_t *starts) {
    const Int8Kernels *kernels = packing->kernels;
    const int slots = place->row_size / QUAD;
    int32_t sums[WIDEST_PANEL] = {0};
    add_up_lanes(panel, place->row_size, sums);
    for (int slot = 1; packing->shape.order == WEIGHTS_NARROW && slot < slots; slot++)
        sums[0] += sums[slot];
    memset(starts, 0, slots * sizeof *starts);
    for (int column = 0; column < place->columns; column++) {
        const int64_t group = packing->shape.order == WEIGHTS_DEPTHWISE
                                  ? (place->column + column) % packing->shape.period
                                  : place->matrix;
        const int slot = slot_of(packing, column);
        starts[slot] = (kernels->code_offset - packing->zero_points[group]) * sums[slot];
    }
}

static int64_t depth_of(const Packing *packing, int64_t panel) {
    return packing->may_split ? packing->split_depths[panel] : packing->depth;
}

// The rows, the starts, and any origins.
static int64_t panel_size(const Packing *packing, int64_t panel) {
    const int64_t depth = depth_of(packing, panel);
    const int64_t origins = packing->may_split ? depth * (int64_t)sizeof(int32_t) : 0;
    return round_up((depth + 1) * place_of(packing, panel).row_size + origins, CACHE_LINE);
}

static int64_t table_size(const Packing *packing) {
    return round_up(packing->panel_count * (int64_t)sizeof(CodePanel), CACHE_LINE);
}

static void pack_panels(const void *args, char *packed, const char *source, int64_t task) {
    const Packing *packing = args;
    const Span span = even_part(packing->panel_count, packing->task_count, task);
    int8_t *rows = (int8_t *)packed + table_size(packing);
    for (int64_t i = 0; i < span.end; rows += panel_size(packing, i++)) {
        if (i < span.begin)
            continue;
        const PanelPlace place = place_of(packing, i);
        const int64_t depth = depth_of(packing, i);
        int32_t *starts = (int32_t *)(rows + depth * place.row_size);
        int32_t *origins = starts + place.row_size / QUAD;
        CodePanel *panel = &((CodePanel *)packed)[i];
        *panel = (CodePanel){rows, starts, depth > packing->depth ? origins : NULL, depth,
                             panel_size(packing, i)};
        if (packing->may_split)
            split_rows(packing, &place, source, rows, origins);
        for (int64_t k = 0; !packing->may_split && k < depth; k++)
            gather_row(packing, &place, source, k, (char *)rows + k * place.row_size, 1);
        find_starts(packing, &place, panel, starts);
    }
}

CodeWeights pack_code_weights(Planner *planner, const Node *node, const WeightShape *shape) {
    enum { MOST_TASKS = 64 };
    const Value *value = node->inputs[PRODUCT_WEIGHTS];
    const View source = planner_view(planner, value);
    Packing packing = {.kernels = cpu_of(planner)->int8,
                       .shape = *shape,
                       .type = source.type,
                       .zero_points = node->inputs[PRODUCT_ZERO_POINTS]->data};
    const Matrices *matrices = &packing.shape.matrices;
    const int64_t matrix_count = shape_count(&matrices->batch.shape);
    packing.may_split = source.type != OVR_I8 || packing.kernels->pair_limit < 256;
    packing.row = weight_row_extent(packing.kernels, shape->order);
    packing.rows_per_run = ceil_div(shape->run, packing.row.rows);
    packing.depth = shape_count(&matrices->depth.shape) / shape->run * packing.rows_per_run;
    packing.panels = ceil_div(matrices->columns, packing.row.columns);
    packing.panel_count = matrix_count * packing.panels;
    packing.task_count = clamp_i64(shape_count(&source.shape) / PACK_TASK_BYTES, 1,
                                   min_i64(packing.panel_count, MOST_TASKS));
    ConstantForm form = {
        matrices,   OVR_I64,  packing.panel_count * sizeof(int64_t),      packing.task_count,
        count_rows, &packing, .variant = shape->run * QUAD + shape->order};
    if (packing.may_split &&
        !(packing.split_depths = pack_constant(planner, value, &source, &form)))
        return (CodeWeights){0};
    CodeWeights weights = {0};
    for (int64_t panel = 0; panel < packing.panel_count; panel++) {
        weights.deepest = max_i64(weights.deepest, depth_of(&packing, panel));
        weights.bytes += panel_size(&packing, panel);
    }
    form.type = OVR_I8;
    form.size = table_size(&packing) + weights.bytes;
    form.pack = pack_panels;
    weights.panels = pack_constant(planner, value, &source, &form);
    weights.bytes /= matrix_count;
    return weights;
}
