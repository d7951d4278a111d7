// Moves a dequantisation down through the ops that only move data, for a consumer that wants codes.
#include "ops/codes.h"
#include "ops/movement.h"
#include "ops/pooling.h"
#include "transforms/int8/lowering.h"

static int data_inputs(const Node *node) {
    return node_is(node, "Concat") ? node->input_count : 1;
}

// The parts may have different grids, if their lengths are known.
static Status concat_grid(Editor *editor, const Node *concat, Rescale *grid, bool *is_found) {
    const Value *output = concat->outputs;
    const int axis =
        axis_from_start(((const ConcatAttrs *)concat->attrs)->axis, output->shape.rank);
    const int64_t extent = output->shape.rank == DYNAMIC ? DYNAMIC : output->shape.dims[axis];
    const bool may_vary = extent >= 1 && extent <= MOST_CHANNELS;
    TRY(rescale_start(editor, NULL, may_vary ? axis : EVERY_AXIS, may_vary ? extent : 1,
                      output->type, grid));
    for (int64_t i = 0, start = 0; i < concat->input_count; i++) {
        Rescale part;
        TRY(rescale_read(editor, concat->inputs[i]->producer, &part));
        const int64_t length = may_vary ? concat->inputs[i]->shape.dims[axis] : i == 0;
        if (part.axis != EVERY_AXIS && part.axis != grid->axis)
            return OVR_OK;
        for (int64_t j = 0; j < length; j++)
            grid->factors[start++] = factors_at(&part, j);
        if (!may_vary && (part.factors->scale != grid->factors->scale ||
                          part.factors->shift != grid->factors->shift))
            return OVR_OK;
    }
    *is_found = true;
    return OVR_OK;
}

// A window that lies wholly in the padding gives -inf, for which there is no code.
static bool keeps_maxima(const Node *pool, const Rescale *grid) {
    const PoolAttrs *attrs = pool->attrs;
    const WindowAttrs *window = &attrs->window;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const int64_t overhang = window->rounding == WINDOW_FLOOR ? 0 : window->stride[axis] - 1;
        if (window->dilation[axis] > 1 || window->pad_begin[axis] >= attrs->kernel[axis] ||
            window->pad_end[axis] + overhang >= attrs->kernel[axis])
            return false;
    }
    for (int64_t i = 0; i < grid->count; i++)
        if (grid->factors[i].scale < 0)
            return false;
    return grid->axis <= 1;
}

// What the node's codes would stand for, if it worked on those of its inputs.
static Status output_grid(Editor *editor, const Node *node, Rescale *grid, bool *is_found) {
    *is_found = false;
    if (node_is(node, "Concat"))
        return concat_grid(editor, node, grid, is_found);
    TRY(rescale_read(editor, node->inputs[0]->producer, grid));
    *is_found = node_is(node, "MaxPool") ? keeps_maxima(node, grid) : grid->axis == EVERY_AXIS;
    return OVR_OK;
}

// The output's consumers and names go to a new Rescale.
static Status dequantize_output(Editor *editor, Value *output, Rescale grid) {
    Value *floats;
    Node *node = output->producer;
    output->type = output->stored_type = OVR_U8;
    output->data = NULL;
    if (!output->uses)
        return OVR_OK;
    grid.x = output;
    TRY(rescale_add(editor, node->next, &grid, &floats));
    node_interpose(floats->producer);
    floats->producer->name = node->name;
    floats->names = output->names;
    floats->name_count = output->name_count;
    output->name_count = 0;
    return output->index ? name_as_part(editor, floats, node) : OVR_OK;
}

static Status work_on_codes(Editor *editor, Node *node, const Rescale *grid) {
    enum { PAD_VALUE = 3 };
    if (node_is(node, "Pad")) // its mode ignores that float
        TRY(node_replace_inputs(editor->graph, node, node->inputs, PAD_VALUE, editor->error));
    for (int i = 0; i < data_inputs(node); i++) {
        Node *dequantization = node->inputs[i]->producer;
        node_replace_input(node, i, dequantization->inputs[RESCALE_X]);
        graph_prune(editor->graph, dequantization);
    }
    for (int i = 0; i < (node_is(node, "MaxPool") ? 1 : node->output_count); i++)
        TRY(dequantize_output(editor, &node->outputs[i], *grid));
    return OVR_OK;
}

// `budget` bounds the nodes visited, as paths through Concats can multiply.
static Status pull(Editor *editor, Node *node, int depth, int *budget) {
    if (depth == LONGEST_DETOUR || (*budget)-- <= 0 || !moves_codes(node) ||
        !is_fusable_type(node->outputs[0].type))
        return OVR_OK;
    for (int i = 0; i < data_inputs(node); i++) {
        TRY(pull(editor, node->inputs[i]->producer, depth + 1, budget));
        if (!dequantizes(node->inputs[i]->producer))
            return OVR_OK;
    }
    Rescale grid;
    bool is_found;
    TRY(output_grid(editor, node, &grid, &is_found));
    return is_found ? work_on_codes(editor, node, &grid) : OVR_OK;
}

Status pull_codes(Editor *editor, Node *node, int input) {
    int budget = LONGEST_DETOUR * LONGEST_DETOUR;
    return pull(editor, node->inputs[input]->producer, 0, &budget);
}
