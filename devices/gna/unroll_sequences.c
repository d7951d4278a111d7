#include "devices/gna/passes.h"
#include "ops/recurrent.h"
#include "transforms/support.h"

#include <math.h>

enum { NODES_PER_STEP = 32 }; // about, once its cell is spelled out too
enum { MOST_STATES = 2, MOST_CELL_INPUTS = 6 };

typedef struct {
    Graph *graph;
    Node *sequence;
    const RecurrentAttrs *attrs;
    int steps, state_count;
    const char *cell;
    Value **hidden;              // by direction, then by step
    Value *last[MOST_STATES][2]; // by state, then by direction
    Error *error;
} Unroller;

static const char *cell_text(Arena *arena, const RecurrentAttrs *attrs) {
    static const char *const CELLS[] = {"RNNCell", "GRUCell", "LSTMCell-4"};
    static const char *const NAMES[] = {"sigmoid", "tanh", "relu"};
    const char *text = arena_printf(arena, "%s hidden_size=%" PRId64 " clip=%.9g%s activations=%s",
                                    CELLS[attrs->cell], attrs->hidden_size,
                                    isfinite(attrs->clip) ? attrs->clip : 0,
                                    attrs->linear_before_reset ? " linear_before_reset=true" : "",
                                    NAMES[attrs->activations[0]]);
    const int count = attrs->cell == RECURRENT_RNN ? 1 : attrs->cell == RECURRENT_GRU ? 2 : 3;
    for (int i = 1; text && i < count; i++)
        text = arena_printf(arena, "%s,%s", text, NAMES[attrs->activations[i]]);
    return text;
}

static Status add_op(const Unroller *unroller, const char *text, Value *const *inputs, int count,
                     Value **outputs) {
    Node *node;
    TRY(graph_add_op(unroller->graph, unroller->sequence, text, inputs, count, &node,
                     unroller->error));
    for (int i = 0; i < node->output_count; i++)
        outputs[i] = &node->outputs[i];
    return OVR_OK;
}

static Status add_integers(const Unroller *unroller, Shape shape, const int64_t *numbers,
                           Value **value) {
    return add_constant_copy(unroller->graph, unroller->sequence, OVR_I64,
                             (Tensor){OVR_I64, shape, (void *)numbers}, value, unroller->error);
}

// One index of an input, without that axis.
static Status pick(const Unroller *unroller, int input, int64_t axis, int64_t index, Value **part) {
    Value *inputs[3] = {unroller->sequence->inputs[input]};
    TRY(add_integers(unroller, shape_of_rank(0), &index, &inputs[1]));
    TRY(add_integers(unroller, shape_of_rank(0), &axis, &inputs[2]));
    return add_op(unroller, "Gather", inputs, COUNT_OF(inputs), part);
}

static Status unroll_direction(Unroller *unroller, int direction) {
    const RecurrentInputs *in = &unroller->attrs->inputs;
    const bool is_reversed = direction == 1 || unroller->attrs->direction == RECURRENT_REVERSE;
    const int sources[] = {in->h, in->c, in->w, in->r, in->bias};
    Value *inputs[MOST_CELL_INPUTS] = {0}, **states = inputs + 1;
    int count = 1;
    for (int i = 0; i < COUNT_OF(sources); i++)
        if (sources[i] != RECURRENT_ABSENT)
            TRY(pick(unroller, sources[i], i < MOST_STATES ? 1 : 0, direction, &inputs[count++]));
    for (int i = 0; i < unroller->steps; i++) {
        const int step = is_reversed ? unroller->steps - 1 - i : i;
        TRY(pick(unroller, in->x, 1, step, &inputs[0]));
        TRY(add_op(unroller, unroller->cell, inputs, count, states));
        unroller->hidden[direction * unroller->steps + step] = states[0];
    }
    for (int i = 0; i < unroller->state_count; i++)
        unroller->last[i][direction] = states[i];
    return OVR_OK;
}

static Status replace_output(const Unroller *unroller, int index, Value *const *parts, int count) {
    Value *output = &unroller->sequence->outputs[index], *inputs[2] = {0}, *joined = NULL;
    TRY(add_op(unroller, "Concat axis=1", parts, count, &inputs[0]));
    TRY(add_integers(unroller, SHAPE(output->shape.rank), output->shape.dims, &inputs[1]));
    TRY(add_op(unroller, "Reshape special_zero=false", inputs, COUNT_OF(inputs), &joined));
    value_replace_uses(output, joined);
    return OVR_OK;
}

static bool can_unroll(const Graph *graph, const Node *sequence) {
    const RecurrentAttrs *attrs = sequence->attrs;
    const Shape *y = &sequence->outputs[0].shape;
    const Value *lengths = sequence->inputs[attrs->inputs.lengths];
    if (!gna_can_spell_cell(sequence) || !value_is_constant(lengths) || shape_count(y) < 1 ||
        y->dims[2] > (GNA_MOST_UNROLLED_NODES - graph->node_ids) / NODES_PER_STEP / y->dims[1])
        return false;
    for (int64_t i = 0; i < shape_count(&lengths->shape); i++)
        if (constant_at(lengths, i) != (double)y->dims[2])
            return false;
    return true;
}

static Status unroll(Graph *graph, Node *sequence, Error *error) {
    const int directions = recurrent_directions(sequence->attrs);
    const int steps = (int)sequence->outputs[0].shape.dims[2];
    Unroller unroller = {graph,
                         sequence,
                         sequence->attrs,
                         steps,
                         sequence->output_count - 1,
                         cell_text(graph->arena, sequence->attrs),
                         ARENA_NEW(graph->arena, Value *, directions * steps),
                         .error = error};
    REQUIRE_MEMORY(unroller.cell && unroller.hidden, error);
    for (int direction = 0; direction < directions; direction++)
        TRY(unroll_direction(&unroller, direction));
    TRY(replace_output(&unroller, 0, unroller.hidden, directions * steps));
    for (int i = 0; i < unroller.state_count; i++)
        TRY(replace_output(&unroller, i + 1, unroller.last[i], directions));
    graph_prune(graph, sequence);
    return OVR_OK;
}

Status gna_unroll_sequences(Graph *graph, Error *error) {
    for (Node *node = graph->first; node; node = node->next)
        if (node_is_any(node, "RNNSequence GRUSequence LSTMSequence") && can_unroll(graph, node))
            TRY(unroll(graph, node, error));
    return OVR_OK;
}
