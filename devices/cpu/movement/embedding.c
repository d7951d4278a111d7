// Looking up the rows of a compressed table, or of one that a product uses too.
#include "devices/cpu/weights/stack.h"
#include "ops/indexing.h"
#include "transforms/support.h"

#include <string.h>

enum { TASK_ELEMENTS = 4 << 10, DECODED_STEPS = 8 };

typedef struct {
    const Kernels *kernels;
    Compressed table;     // in the file's mapping
    const Strips *strips; // or NULL; the same, with its rows as their columns
    GatherAttrs attrs;
    Ref indices, output;
    ElementType index_type;
    int64_t count, task_count;
} LookUpArgs;

static void read_column(const LookUpArgs *args, int64_t column, int64_t depth, float *to) {
    const int lanes = args->kernels->lanes;
    float rows[DECODED_STEPS * STRIP_STEP * WIDEST_PANEL];
    for (int64_t row = 0; row < depth; row += DECODED_STEPS * STRIP_STEP) {
        const int64_t count = min_i64(depth - row, DECODED_STEPS * STRIP_STEP);
        args->kernels->decode(args->strips, &(Decoding){column - column % lanes, row / STRIP_STEP,
                                                        ceil_div(count, STRIP_STEP), rows, lanes});
        for (int64_t i = 0; i < count; i++)
            to[row + i] = rows[i * lanes + column % lanes];
    }
}

// Most tables are bytes. Flipping the top bit of signed ones adds 128 to them.
static void read_bytes(const Compressed *table, int64_t row, float *restrict to) {
    enum { BLOCK = 16 }; // a fixed length, which the compiler turns into vectors
    const int64_t length = table->codes.shape.dims[1];
    const uint8_t *restrict codes = (const uint8_t *)table->codes.data + row * length;
    const uint8_t flip = table->codes.type == OVR_I8 ? 128 : 0;
    for (int64_t i = 0; i < length;) {
        const CompressedRun run = compressed_run(table, row, i);
        const float scale = (float)run.scale, zero_point = (float)(run.zero_point + flip);
        for (; i + BLOCK <= run.end; i += BLOCK)
            for (int j = 0; j < BLOCK; j++)
                to[i + j] = ((float)(uint8_t)(codes[i + j] ^ flip) - zero_point) * scale;
        for (; i < run.end; i++)
            to[i] = ((float)(codes[i] ^ flip) - zero_point) * scale;
    }
}

static void run_look_up(const void *step_args, const StepContext *context, int64_t task) {
    const LookUpArgs *args = step_args;
    const int64_t *dims = args->table.codes.shape.dims;
    const Tensor indices = {.type = args->index_type, .data = step_address(context, args->indices)};
    const Span span = even_part(args->count, args->task_count, task);
    for (int64_t i = span.begin; i < span.end; i++) {
        const int64_t row = gather_position(&args->attrs, index_value(&indices, i), dims[0]);
        float *to = (float *)step_address(context, args->output) + i * dims[1];
        if (row < 0)
            memset(to, 0, dims[1] * sizeof *to);
        else if (args->strips)
            read_column(args, row, dims[1], to);
        else if (args->table.codes.type == OVR_U8 || args->table.codes.type == OVR_I8)
            read_bytes(&args->table, row, to);
        else
            compressed_read_row(&args->table, row, &(Tensor){.type = OVR_F32, .data = to}, 0);
    }
}

static bool has_same_weights(const Node *product, const Node *look_up) {
    if (!node_is(look_up, "CompressedGather"))
        return node_is(product, "MatMul");
    return node_is(product, "CompressedMatMul") &&
           product->inputs[COMPRESSED_SCALES] == look_up->inputs[COMPRESSED_SCALES] &&
           product->inputs[COMPRESSED_ZERO_POINTS] == look_up->inputs[COMPRESSED_ZERO_POINTS];
}

// An output layer that shares the table has all of it packed. Reading the file as well would bring
// it into memory a second time.
static const Strips *tied_strips(Planner *planner, const Node *look_up, const Value *table) {
    Stack stack = {.count = 1};
    const Layer *layer = &stack.layers[0];
    for (const Use *use = table->uses; use; use = use->next) {
        if (use->input == COMPRESSED_CODES && has_same_weights(use->node, look_up) &&
            layer_of(cpu_of(planner), use->node, &stack.layers[0]) && layer->is_in_strips &&
            layer->is_transposed) {
            const Prepacked *packed = stack_pack(planner, &stack);
            return packed ? &packed->strips : NULL;
        }
    }
    return NULL;
}

static void emit(Planner *planner, const OpCall *call, const Value *picks, LookUpArgs *args) {
    const View indices = planner_view_dense(planner, picks);
    const View output = planner_new_dense(planner, OVR_F32, &call->out[0].shape);
    args->kernels = cpu_of(planner)->kernels;
    args->indices = planner_use(planner, &indices);
    args->output = planner_use(planner, &output);
    args->index_type = indices.type;
    args->count = shape_count(&indices.shape);
    args->task_count = min_i64(ceil_div(tensor_count(&call->out[0]), TASK_ELEMENTS), args->count);
    planner_add_step(
        planner, (Step){.run = run_look_up, .task_count = args->task_count, .kernel = "look-up"},
        args, sizeof *args);
    planner_place(planner, &call->node->outputs[0], &output);
}

static bool lower_compressed_gather(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    if (!node_has_constant_operands(node))
        return false;
    emit(planner, call, node->inputs[0],
         &(LookUpArgs){.table = compressed_of(node),
                       .strips = tied_strips(planner, node, node->inputs[COMPRESSED_CODES]),
                       .attrs = ((const CompressedAttrs *)call->attrs)->gather});
    return true;
}

static bool lower_tied_embedding(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    GatherGeometry geometry;
    if (!planner_check(planner, gather_geometry(call, &geometry)))
        return true;
    const Strips *strips =
        geometry.axis == 0 && call->in[0].data && call->out[0].type == OVR_F32 && geometry.extent
            ? tied_strips(planner, node, node->inputs[0])
            : NULL;
    if (!strips)
        return false;
    emit(planner, call, node->inputs[1],
         &(LookUpArgs){.table.codes = call->in[0],
                       .strips = strips,
                       .attrs = *(const GatherAttrs *)call->attrs});
    return true;
}

const Lowering embedding_lowerings[] = {
    {"Gather", ANY_TYPE | SPECIAL_CASE, lower_tied_embedding},
    {"CompressedGather", F32_ONLY, lower_compressed_gather},
    {0},
};
