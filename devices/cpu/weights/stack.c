#include "devices/cpu/weights/stack.h"

#include "core/small_float.h"
#include "ops/builder.h"
#include "ops/matmul.h"
#include "transforms/support.h"

enum { SMALLEST_STREAMED = 16 << 10, FEWEST_COLUMNS = 32 };

_Static_assert(COMPRESSED_STEP % STRIP_STEP == 0, "a group must be whole steps");

// What makes a signed code unsigned.
static int code_bias(ElementType type) {
    return type_is_unsigned(type) ? 0 : type_bits(type) > 4 ? 128 : 8;
}

static bool describe_codes(Layer *layer) {
    const Compressed *weights = &layer->weights;
    const ElementType type = weights->codes.type;
    Strips *format = &layer->format;
    const int64_t group = compressed_group(weights, layer->is_transposed);
    if (group == 0)
        return false;
    format->group_count = layer->depth / group;
    format->group_rows = round_up(group, STRIP_STEP);
    format->has_half_scales = weights->scales.type == OVR_F16;
    if (type_is_float(type)) {
        format->coding = CODING_TABLE;
        for (int code = 0; code < TABLE_ENTRIES; code++)
            format->table[code] = (float)small_float_decode(type, code);
        return true;
    }
    format->coding = type_bits(type) > 4 ? CODING_BYTES : CODING_NIBBLES;
    format->has_zero_points = tensor_count(&weights->zero_points) > 1;
    format->zero_point =
        (uint8_t)(code_bias(type) +
                  (format->has_zero_points ? 0 : tensor_get_int(&weights->zero_points, 0)));
    return true;
}

static bool is_looked_up(const Value *table) {
    for (const Use *use = table->uses; use; use = use->next)
        if (node_is(use->node, "Gather") && use->input == 0)
            return true;
    return false;
}

// The GEMM reads panels of f32 and f16 as they are, which suits a model that always has many rows.
static bool describe_floats(const Cpu *cpu, Layer *layer) {
    const ElementType type = layer->weights.codes.type;
    layer->is_in_strips =
        type == OVR_BF16 || (layer->depth * layer->columns >= SMALLEST_STREAMED &&
                             (cpu->has_state || is_looked_up(layer->node->inputs[1])));
    layer->format =
        (Strips){.coding = type == OVR_F32   ? CODING_F32
                           : type == OVR_F16 ? CODING_F16
                                             : CODING_BF16,
                 .group_count = 1,
                 .group_rows = round_up(layer->depth, layer->is_in_strips ? STRIP_STEP : 1)};
    return (type == OVR_F32 || type_is_half(type)) && layer->columns >= FEWEST_COLUMNS &&
           layer->depth > 0;
}

bool layer_of(const Cpu *cpu, const Node *node, Layer *layer) {
    const bool is_compressed = node_is(node, "CompressedMatMul");
    if (!is_compressed &&
        (!node_is(node, "MatMul") || ((const MatMulAttrs *)node->attrs)->transpose_a))
        return false;
    const Value *matrix = node->inputs[COMPRESSED_CODES];
    if (!node_has_constant_operands(node) || matrix->shape.rank != 2)
        return false;
    const bool is_transposed = is_compressed ? ((const CompressedAttrs *)node->attrs)->transpose_b
                                             : ((const MatMulAttrs *)node->attrs)->transpose_b;
    *layer = (Layer){.node = node,
                     .weights = is_compressed ? compressed_of(node)
                                              : (Compressed){.codes = value_tensor(matrix)},
                     .is_transposed = is_transposed,
                     .depth = matrix->shape.dims[is_transposed],
                     .columns = matrix->shape.dims[!is_transposed],
                     .is_in_strips = true};
    if (!(is_compressed ? describe_codes(layer) : describe_floats(cpu, layer)))
        return false;
    Strips *format = &layer->format;
    format->column_bytes =
        format->group_count *
        (strips_header_bytes(format) + format->group_rows * coding_bits(format->coding) / 8);
    return true;
}

bool layers_can_stack(const Layer *a, const Layer *b) {
    const Strips *x = &a->format, *y = &b->format;
    return a->is_in_strips == b->is_in_strips && a->weights.codes.type == b->weights.codes.type &&
           x->group_rows == y->group_rows && x->has_half_scales == y->has_half_scales &&
           x->has_zero_points == y->has_zero_points && x->zero_point == y->zero_point;
}

int64_t stack_start(const Kernels *kernels, const Stack *stack, int layer) {
    int64_t start = 0;
    for (int i = 0; i < layer; i++)
        start += panel_row_size(kernels, stack->layers[i].columns);
    return start;
}

int64_t stack_columns(const Kernels *kernels, const Stack *stack) {
    if (stack->is_gated)
        return round_up(2 * stack->layers[0].columns, kernels->panel_width);
    return round_up(stack_start(kernels, stack, stack->count), stack->layers[0].is_in_strips
                                                                   ? STRIP_VECTORS * kernels->lanes
                                                                   : kernels->panel_width);
}

StackedVector stack_vector(const Kernels *kernels, const Stack *stack, int64_t column) {
    const int half = kernels->panel_width / 2;
    StackedVector found = {.column = column};
    if (stack->is_gated) {
        found.layer = (int)(column / half % 2);
        found.column = column / kernels->panel_width * half + column % half;
    } else {
        while (found.layer < stack->count - 1 && found.column >= stack->layers[found.layer].columns)
            found.column -= panel_row_size(kernels, stack->layers[found.layer++].columns);
    }
    found.count =
        (int)clamp_i64(stack->layers[found.layer].columns - found.column, 0, kernels->lanes);
    return found;
}
