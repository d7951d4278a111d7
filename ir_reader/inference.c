// Inference for a graph that has just been read. Shapes are computed in f32 whatever the file
// declares, since f16 cannot even count to 2049.
#include "ir_reader/build.h"
#include "ir_reader/shape_constants.h"
#include "ops/infer.h"
#include "ops/shape_paths.h"

// A float tensor with more elements than this is data, not a list of sizes, pads or scales.
enum { MOST_SIZES = 2 * MAX_RANK };

// A 16-bit float constant of a shape calculation. Its value points to `reconstructed`.
typedef struct {
    Tensor stored;
    float *reconstructed;
} ShapeConstant;

typedef struct {
    ShapeConstant *items;
    int count;
} ShapeConstants;

static bool may_round_to_narrow_float(const Node *node) {
    const char *name = spelling_find(&node->spelling, "destination_type");
    ElementType type;
    if (node_is(node, "Convert"))
        return name && type_from_name(name, &type) && type_is_narrow_float(type);
    return node_is(node, "ConvertLike");
}

static bool is_data(const Value *source) {
    const int64_t count = shape_count(&source->shape);
    return type_is_float(source->type) && (count == DYNAMIC || count > MOST_SIZES);
}

// By node id: whether its outputs depend on the elements of an input or of weights.
static bool *find_data_flow(const Graph *graph, Arena *scratch) {
    bool *carries_data = ARENA_NEW(scratch, bool, graph->node_ids);
    for (const Node *node = graph->first; node && carries_data; node = node->next) {
        const int read_inputs = node_is(node, "ConvertLike") ? 1 : node->input_count;
        carries_data[node->id] = node->input_count == 0 && is_data(&node->outputs[0]);
        for (int i = 0; i < read_inputs && !(node->op->flags & OP_READS_SHAPE); i++)
            carries_data[node->id] |= carries_data[node->inputs[i]->producer->id];
    }
    return carries_data;
}

static Status adopt_constant(Value *value, ShapeConstants *constants, const Reading *reading) {
    const ShapeConstant constant = {
        value_tensor(value), ARENA_NEW(&reading->model->arena, float, shape_count(&value->shape))};
    constants->items =
        arena_grow(reading->scratch, constants->items, constants->count, sizeof constant);
    REQUIRE_MEMORY(constant.reconstructed && constants->items, reading->error);
    constants->items[constants->count++] = constant;
    value->data = constant.reconstructed;
    value->stored_type = OVR_F32;
    return OVR_OK;
}

// Shape arithmetic is the part of the shape paths that data has no share in. A Convert of data
// rounds even if some shape depends on it in the end.
static Status protect_shape_arithmetic(Graph *graph, ShapeConstants *constants,
                                       const Reading *reading) {
    const bool *carries_data = find_data_flow(graph, reading->scratch);
    bool *feeds_shape = ARENA_NEW(reading->scratch, bool, graph->node_ids);
    REQUIRE_MEMORY(carries_data && feeds_shape, reading->error);
    for (Node *node = graph->last; node; node = node->previous) {
        const bool is_arithmetic = feeds_shape[node->id] && !carries_data[node->id];
        const bool passes_on = is_arithmetic || node->body_count || node_is(node, "Result");
        for (int i = 0; i < node->input_count; i++)
            if (node->inputs[i]->on_shape_path && (passes_on || node_takes_shape_at(node, i)))
                feeds_shape[node->inputs[i]->producer->id] = true;
        for (int i = 0; i < node->body_count; i++)
            TRY(protect_shape_arithmetic(node->bodies[i].graph, constants, reading));
        if (is_arithmetic && may_round_to_narrow_float(node))
            node->hints |= HINT_NO_ROUNDING;
        if (is_arithmetic && node_is(node, "Constant") && type_is_half(node->outputs[0].type))
            TRY(adopt_constant(&node->outputs[0], constants, reading));
    }
    return OVR_OK;
}

static void reconstruct(const ShapeConstants *constants, Reconstruction how) {
    for (int i = 0; i < constants->count; i++) {
        const Tensor *stored = &constants->items[i].stored;
        for (int64_t j = 0; j < tensor_count(stored); j++)
            constants->items[i].reconstructed[j] =
                reconstruct_number(tensor_get_float(stored, j), stored->type, how);
    }
}

// The ports' dims were worked out before the constants were rounded, so they are evidence.
static bool agrees_with_ports(const Network *network) {
    for (int i = 0; i < network->order_count; i++) {
        const Layer *layer = network->order[i];
        const Node *node = layer->node;
        for (int j = 0; node->op->shape_inputs && j < layer->output_count && j < node->output_count;
             j++) {
            const Shape written = port_shape(&layer->outputs[j]);
            const Shape *inferred = &node->outputs[j].shape;
            if (written.rank == inferred->rank && !shapes_compatible(&written, inferred))
                return false;
        }
    }
    return true;
}

Status infer_network(const Network *network, Graph *graph, const Reading *reading) {
    static const Reconstruction LIKELIEST_FIRST[] = {{true, 0}, {false, 0},   {true, 0.5},
                                                     {true, 1}, {true, -0.5}, {true, -1}};
    ShapeConstants constants = {0};
    mark_shape_paths(graph);
    TRY(protect_shape_arithmetic(graph, &constants, reading));
    for (int i = 0; i < COUNT_OF(LIKELIEST_FIRST) && constants.count > 0; i++) {
        reconstruct(&constants, LIKELIEST_FIRST[i]);
        bool fits;
        TRY(tolerate(graph_infer(graph, reading->error), &fits));
        if (fits && agrees_with_ports(network))
            return OVR_OK;
    }
    reconstruct(&constants, LIKELIEST_FIRST[0]);
    return graph_infer(graph, reading->error);
}
