// From the file's matrices to strips, or to panels, which are only wider strips of floats.
#include "core/bits.h"
#include "core/inline.h"
#include "devices/cpu/weights/stack.h"

#include <math.h>

enum {
    TASK_BYTES = 32 << 10,
    // The source and its copy are both in memory only for a round.
    SMALLEST_ROUND = 2 << 20,
    MOST_ROUNDS = 16,
    MEASURED_STEPS = 8,
};

typedef struct {
    Cpu *cpu;
    const Stack *stack;
    Strips format; // with its data, once there is any
    int width;     // of a strip
    int64_t strip_count;
    Span round;
    int64_t task_count;
    void *made;
} Packing;

// Part of one vector of columns.
typedef struct {
    const Layer *layer;
    int64_t column, first_row, rows;
    int count;
} Piece;

// Which of the scales or of the zero points each column of the piece has.
static void list_shared(const Piece *piece, const Tensor *shared, int64_t *indices) {
    const Layer *layer = piece->layer;
    const int depth_axis = layer->is_transposed;
    const int64_t steps[] = {shared->shape.dims[1], 1};
    const int64_t block = compressed_block(&layer->weights.codes, shared, !depth_axis);
    const int64_t start = piece->first_row /
                          compressed_block(&layer->weights.codes, shared, depth_axis) *
                          steps[depth_axis];
    for (int64_t i = 0, column = piece->column; i < piece->count; i++, column++)
        indices[i] = start + (block == 1 ? column : column / block) * steps[!depth_axis];
}

static void pack_header(const Packing *packing, const Piece *piece, char *header, int lane) {
    const Compressed *weights = &piece->layer->weights;
    const Strips *format = &packing->format;
    uint16_t *halves = (uint16_t *)header + lane;
    float *floats = (float *)header + lane;
    int64_t indices[WIDEST_PANEL];
    list_shared(piece, &weights->scales, indices);
    for (int i = 0; i < piece->count; i++) {
        if (format->has_half_scales)
            halves[i] = (uint16_t)bits_load(weights->scales.data, 16, indices[i]);
        else
            floats[i] = (float)tensor_get_float(&weights->scales, indices[i]);
    }
    list_shared(piece, &weights->zero_points, indices);
    uint8_t *bytes = (uint8_t *)header + packing->width * strips_scale_bytes(format) + lane;
    for (int i = 0; format->has_zero_points && i < piece->count; i++) // the one is then their bias
        bytes[i] =
            (uint8_t)(tensor_get_int(&weights->zero_points, indices[i]) + format->zero_point);
}

static void pack_floats(const Packing *packing, const Piece *piece, char *to) {
    const Kernels *kernels = packing->cpu->kernels;
    const Layer *layer = piece->layer;
    const int64_t size = coding_bits(packing->format.coding) / 8;
    const char *from = layer->weights.codes.data;
    if (layer->is_transposed) {
        (size == 2 ? kernels->transpose_halves : kernels->transpose)(
            to, packing->width, from + piece->column * layer->depth * size, layer->depth,
            (Extent){piece->count, piece->rows});
        return;
    }
    for (int64_t row = 0; row < piece->rows; row++)
        memcpy(to + row * packing->width * size,
               from + (row * layer->columns + piece->column) * size, piece->count * size);
}

// With a constant width, this becomes a tight loop.
ALWAYS_INLINE void gather_codes(const Packing *packing, const Piece *piece, int stored_bits,
                                uint32_t *words) {
    const Layer *layer = piece->layer;
    const int bits = coding_bits(packing->format.coding);
    const int64_t row_step = layer->is_transposed ? 1 : layer->columns;
    const int64_t column_step = layer->is_transposed ? layer->depth : 1;
    for (int64_t row = 0; row < piece->rows; row++) {
        const int64_t start = (piece->first_row + row) * row_step + piece->column * column_step;
        uint32_t *word = words + row * bits / 32 * packing->width;
        for (int i = 0; i < piece->count; i++)
            word[i] |=
                (uint32_t)bits_load(layer->weights.codes.data, stored_bits, start + i * column_step)
                << (row * bits % 32);
    }
}

static void pack_codes(const Packing *packing, const Piece *piece, uint32_t *words) {
    const Layer *layer = piece->layer;
    const ElementType type = layer->weights.codes.type;
    const int bits = coding_bits(packing->format.coding);
    const int64_t word_rows = ceil_div(piece->rows * bits, 32);
    if (layer->is_transposed && type_bits(type) == bits && layer->depth * bits % 32 == 0)
        packing->cpu->kernels->transpose(
            words, packing->width,
            (const char *)layer->weights.codes.data +
                (piece->column * layer->depth + piece->first_row) * bits / 8,
            layer->depth * bits / 32, (Extent){piece->count, word_rows});
    else if (type_bits(type) == 8)
        gather_codes(packing, piece, 8, words);
    else if (type_bits(type) == 16)
        gather_codes(packing, piece, 16, words);
    else
        gather_codes(packing, piece, type_bits(type), words);
    if (!type_is_integer(type) || type_is_unsigned(type))
        return;
    const uint32_t signs = bits == 8 ? 0x80808080 : 0x88888888;
    for (int64_t row = 0; row < word_rows; row++)
        for (int i = 0; i < piece->count; i++)
            words[row * packing->width + i] ^= signs;
}

static void pack_vector(const Packing *packing, int64_t first_column, int lane) {
    const Strips *format = &packing->format;
    const StackedVector vector =
        stack_vector(packing->cpu->kernels, packing->stack, first_column + lane);
    const Layer *layer = &packing->stack->layers[vector.layer];
    Piece piece = {layer, vector.column, 0, layer->depth / format->group_count, vector.count};
    const int64_t group_bytes = packing->width * format->column_bytes / format->group_count;
    char *group = (char *)packing->made + first_column * format->column_bytes;
    for (; piece.count && piece.first_row < layer->depth;
         piece.first_row += piece.rows, group += group_bytes) {
        char *body = group + packing->width * strips_header_bytes(format);
        if (coding_has_scales(format->coding))
            pack_header(packing, &piece, group, lane);
        if (format->coding <= CODING_F16)
            pack_floats(packing, &piece, body + lane * coding_bits(format->coding) / 8);
        else
            pack_codes(packing, &piece, (uint32_t *)body + lane);
    }
}

static void pack_task(void *context, int64_t task) {
    const Packing *packing = context;
    const int64_t strip_bytes = packing->width * packing->format.column_bytes;
    const Span part =
        even_part(packing->round.end - packing->round.begin, packing->task_count, task);
    for (int64_t i = part.begin; i < part.end; i++) {
        const int64_t strip = packing->round.begin + i;
        memset((char *)packing->made + strip * strip_bytes, 0, strip_bytes);
        for (int lane = 0; lane < packing->width; lane += packing->cpu->kernels->lanes)
            pack_vector(packing, strip * packing->width, lane);
    }
}

static void make_strips(void *context, void *data) {
    Packing *packing = context;
    const int64_t strip_bytes = packing->width * packing->format.column_bytes;
    const int64_t rounds = clamp_i64(packing->strip_count * strip_bytes / SMALLEST_ROUND, 1,
                                     min_i64(MOST_ROUNDS, packing->strip_count));
    const Mapping *file = packing->cpu->options->weights;
    packing->made = data;
    for (int64_t round = 0; round < rounds; round++) {
        packing->round = even_part(packing->strip_count, rounds, round);
        const int64_t strips = packing->round.end - packing->round.begin;
        packing->task_count = clamp_i64(strips * strip_bytes / TASK_BYTES, 1, strips);
        parallel_for(packing->cpu->options->threads, &packing->cpu->packing_contention,
                     packing->task_count, pack_task, packing);
        // All of the file, as reading one page maps its neighbours too.
        mapping_release(file, file->data, file->size);
    }
}

static Packing packing_of(Planner *planner, const Stack *stack) {
    Cpu *cpu = cpu_of(planner);
    const int width = stack->layers[0].is_in_strips ? STRIP_VECTORS * cpu->kernels->lanes
                                                    : cpu->kernels->panel_width;
    return (Packing){cpu, stack, stack->layers[0].format, width,
                     stack_columns(cpu->kernels, stack) / width};
}

// A stack's forms are kept with its first constant.
static void *stack_form(Planner *planner, Packing *packing, size_t column_bytes,
                        void (*make)(void *context, void *data)) {
    const Stack *stack = packing->stack;
    int32_t key[2 + MOST_STACKED * COMPRESSED_INPUTS] = {make == make_strips, stack->is_gated};
    for (int i = 0; i < stack->count; i++) {
        const Layer *layer = &stack->layers[i];
        int32_t *entry = key + 2 + i * COMPRESSED_INPUTS;
        entry[0] = 1 + layer->is_transposed;
        for (int input = 1; input < layer->node->input_count; input++)
            entry[input] = layer->node->inputs[input]->id;
    }
    const FormRequest request = {
        stack->layers[0].node->inputs[COMPRESSED_CODES],      key,  sizeof key,
        packing->strip_count * packing->width * column_bytes, make, packing};
    return stored_form(planner, &request);
}

Prepacked *stack_pack(Planner *planner, const Stack *stack) {
    Packing packing = packing_of(planner, stack);
    void *data = stack_form(planner, &packing, packing.format.column_bytes, make_strips);
    Prepacked *packed = planner_alloc(planner, 1, sizeof *packed);
    if (!data || !packed)
        return NULL;
    const int64_t columns = packing.strip_count * packing.width;
    const int64_t depth = stack->layers[0].depth;
    if (stack->layers[0].is_in_strips) {
        packed->strips = packing.format;
        packed->strips.data = data;
        return packed;
    }
    const Tensor panels = {stack->layers[0].weights.codes.type, SHAPE(columns * depth), data};
    packed->panels = (Packed){planner_constant(planner, &panels), panels.type == OVR_F16, depth,
                              columns, columns * depth};
    return packed;
}

// ---- The fast precision ----

// As `pair_rows` does it. No element is larger than the length of the block of rows that holds it.
static void measure_task(void *context, int64_t vector) {
    const Packing *packing = context;
    const Kernels *kernels = packing->cpu->kernels;
    const int64_t depth = packing->stack->layers[0].depth;
    const float zeros[WIDEST_PANEL] = {0};
    double whole[WIDEST_PANEL] = {0}, largest[WIDEST_PANEL] = {0}; // squared lengths
    float rows[MEASURED_STEPS * STRIP_STEP * WIDEST_PANEL];
    for (int64_t row = 0; row < depth; row += MEASURED_STEPS * STRIP_STEP) {
        const int64_t count = min_i64(depth - row, MEASURED_STEPS * STRIP_STEP);
        float sums[WIDEST_PANEL];
        kernels->decode(&packing->format,
                        &(Decoding){vector * kernels->lanes, row / STRIP_STEP,
                                    ceil_div(count, STRIP_STEP), rows, kernels->lanes});
        kernels->squared_distances(sums, zeros, (Source){rows, kernels->lanes},
                                   (Extent){count, kernels->lanes});
        for (int i = 0; i < kernels->lanes; i++) {
            whole[i] += sums[i];
            largest[i] = sums[i] > largest[i] ? sums[i] : largest[i];
        }
    }
    // The small term covers squares that were too small for a float.
    for (int i = 0; i < kernels->lanes; i++) {
        const double for_sums = sqrt(whole[i] + 1e-34) / pair_length(depth);
        const double for_elements = sqrt(largest[i] + 1e-34) / (INT16_MAX - 8);
        ((float *)packing->made)[vector * kernels->lanes + i] =
            (float)(for_elements > for_sums ? for_elements : for_sums);
    }
}

static void make_pair_scales(void *context, void *data) {
    Packing *packing = context;
    packing->made = data;
    parallel_for(packing->cpu->options->threads, &packing->cpu->packing_contention,
                 packing->strip_count * STRIP_VECTORS, measure_task, packing);
}

const float *stack_pair_scales(Planner *planner, const Stack *stack, const Strips *strips) {
    Packing packing = packing_of(planner, stack);
    packing.format = *strips;
    return stack_form(planner, &packing, sizeof(float), make_pair_scales);
}
