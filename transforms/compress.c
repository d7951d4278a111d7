#include "transforms/compress.h"

#include "core/small_float.h"
#include "ops/builder.h"
#include "ops/infer.h"
#include "ops/shape_paths.h"

#include <math.h>

static const double SMALLEST_NORMAL_F16 = 0x1p-14;

// Whether the value is integers or low-bit floats just made wide, perhaps less a zero point.
static bool awaits_scale(const Value *value) {
    if (node_is(value->producer, "Subtract"))
        value = value->producer->inputs[0];
    return node_is(value->producer, "Convert") &&
           type_bits(value->producer->inputs[0]->type) <= 8 &&
           value->producer->inputs[0]->type != OVR_BOOLEAN &&
           node_is(value->producer->inputs[0]->producer, "Constant");
}

static CompressionVerdict judge_use(const Use *use) {
    const Node *node = use->node;
    if (node->hints & HINT_PRECISE)
        return KEPT_AS_PRECISE;
    if (node_is(node, "FakeQuantize") || node_is(node, "FakeConvert"))
        return KEPT_FOR_QUANTIZATION;
    if ((node_is(node, "Multiply") || node_is(node, "Subtract")) &&
        awaits_scale(node->inputs[1 - use->input]))
        return KEPT_FOR_QUANTIZATION;
    if (node_is(node, "Convert") && !type_is_float(node->outputs[0].type))
        return KEPT_FOR_INTEGERS;
    return COMPRESSED;
}

static CompressionVerdict judge_role(const Value *value) {
    if (value->on_shape_path)
        return KEPT_FOR_SHAPES;
    if (value->producer->hints & HINT_PRECISE)
        return KEPT_AS_PRECISE;
    CompressionVerdict verdict = COMPRESSED;
    for (const Use *use = value->uses; use && verdict == COMPRESSED; use = use->next)
        verdict = judge_use(use);
    return verdict;
}

// Fills `halves`, counts what they lose, and says whether that is too much.
static CompressionVerdict round_elements(const Tensor *wide, uint16_t *halves,
                                         ConstantReport *report) {
    int64_t nonzero = 0;
    bool has_normal = false;
    for (int64_t i = 0; i < report->count; i++) {
        const double value = tensor_get_float(wide, i);
        halves[i] = (uint16_t)small_float_encode(OVR_F16, value);
        const float rounded = f16_to_float(halves[i]);
        report->overflowing += isinf(rounded) && !isinf(value);
        report->vanishing += rounded == 0 && value != 0;
        nonzero += value != 0;
        has_normal = has_normal || !(fabs(value) < SMALLEST_NORMAL_F16);
    }
    if (report->overflowing)
        return KEPT_FROM_OVERFLOW;
    const bool underflows = !has_normal || 4 * report->vanishing >= 3 * nonzero;
    return nonzero && underflows ? KEPT_FROM_UNDERFLOW : COMPRESSED;
}

// The constant's node becomes the Convert, so that its name and its tensor's names keep their type.
static Status store_as_halves(Graph *graph, Node *node, uint16_t *halves, Error *error) {
    const Value *value = &node->outputs[0];
    Value *stored;
    TRY(graph_add_constant(graph, node, OVR_F16, &(Tensor){OVR_F16, value->shape, halves}, &stored,
                           error));
    stored->producer->name = arena_printf(graph->arena, "%s_compressed", node->name);
    REQUIRE_MEMORY(stored->producer->name, error);
    const char *convert = value->type == OVR_F64 ? "Convert-1 destination_type=f64"
                                                 : "Convert-1 destination_type=f32";
    node->hints |= HINT_DECOMPRESSION;
    return node_rewrite(graph, node, convert, &stored, 1, error);
}

static Status compress_constant(Graph *graph, Node *node, CompressionReport *report, Error *error) {
    const Value *value = &node->outputs[0];
    const Tensor wide = value_tensor(value);
    ConstantReport entry = {node->name, node->line, value->type, tensor_count(&wide)};
    uint16_t *halves = ARENA_NEW(graph->arena, uint16_t, entry.count);
    report->constants = arena_grow(graph->arena, report->constants, report->count, sizeof entry);
    REQUIRE_MEMORY(halves && report->constants, error);
    const CompressionVerdict by_range = round_elements(&wide, halves, &entry);
    const CompressionVerdict by_role = judge_role(value);
    entry.verdict = by_role != COMPRESSED ? by_role : by_range;
    report->constants[report->count++] = entry;
    return entry.verdict == COMPRESSED ? store_as_halves(graph, node, halves, error) : OVR_OK;
}

static bool is_wide_constant(const Node *node) {
    return node_is(node, "Constant") && shape_count(&node->outputs[0].shape) > 0 &&
           (node->outputs[0].type == OVR_F32 || node->outputs[0].type == OVR_F64);
}

static Status compress_constants(Graph *graph, CompressionReport *report, Error *error) {
    for (Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->body_count; i++)
            TRY(compress_constants(node->bodies[i].graph, report, error));
        if (is_wide_constant(node))
            TRY(compress_constant(graph, node, report, error));
    }
    return OVR_OK;
}

Status compress_to_f16(Graph *graph, CompressionReport *report, Error *error) {
    *report = (CompressionReport){0};
    mark_shape_paths(graph);
    TRY(compress_constants(graph, report, error));
    return graph_infer(graph, error);
}
