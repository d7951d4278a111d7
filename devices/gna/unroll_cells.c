#include "devices/gna/passes.h"
#include "devices/gna/unrolling.h"
#include "ops/recurrent.h"
#include "transforms/support.h"

#include <math.h>

// A gate's part of some weights. The steps of a loop share it, so that it is folded only once.
typedef struct Block {
    const Value *source, *joined_to;
    int64_t index, rows;
    Value *value;
    struct Block *next;
} Block;

// The first failure sticks in `status`, and from then on every value is NULL.
typedef struct {
    Graph *graph;
    Node *cell;
    const RecurrentAttrs *attrs;
    Status status;
    Error *error;
    Block **blocks;
} Speller;

static Value *emit_all(Speller *speller, const char *text, Value *const *inputs, int count) {
    Node *node = NULL;
    if (speller->status == OVR_OK)
        speller->status = text ? graph_add_op(speller->graph, speller->cell, text, inputs, count,
                                              &node, speller->error)
                               : NO_MEMORY(speller->error);
    return speller->status == OVR_OK ? &node->outputs[0] : NULL;
}

static Value *emit(Speller *speller, const char *text, Value *a, Value *b) {
    return emit_all(speller, text, (Value *[]){a, b}, b ? 2 : 1);
}

static Value *slice_rows(Speller *speller, int input, int block) {
    const int64_t hidden = speller->attrs->hidden_size;
    Value *rows = NULL;
    if (speller->status == OVR_OK)
        speller->status = gna_add_slice(speller->graph, speller->cell, speller->cell->inputs[input],
                                        0, block * hidden, hidden, &rows, speller->error);
    return rows;
}

// One gate's rows of the weights or of the bias, beside those of a second input unless it is
// absent.
static Value *joined_block(Speller *speller, int input, int second, int index) {
    Value *const *inputs = speller->cell->inputs;
    Block block = {inputs[input], second == RECURRENT_ABSENT ? NULL : inputs[second], index,
                   speller->attrs->hidden_size, .next = *speller->blocks};
    for (const Block *known = block.next; known; known = known->next)
        if (known->source == block.source && known->joined_to == block.joined_to &&
            known->index == index && known->rows == block.rows)
            return known->value;
    block.value = slice_rows(speller, input, index);
    if (block.joined_to)
        block.value =
            emit(speller, "Concat axis=1", block.value, slice_rows(speller, second, index));
    *speller->blocks = arena_copy(speller->graph->arena, &block, 1, sizeof block);
    if (!*speller->blocks)
        speller->status = NO_MEMORY(speller->error);
    return block.value;
}

static Value *block_of(Speller *speller, int input, int index) {
    return joined_block(speller, input, RECURRENT_ABSENT, index);
}

static Value *affine(Speller *speller, Value *x, Value *weights, int bias_block) {
    const int bias = speller->attrs->inputs.bias;
    Value *product = emit(speller, "MatMul transpose_b=true", x, weights);
    return bias == RECURRENT_ABSENT
               ? product
               : emit(speller, "Add", product, block_of(speller, bias, bias_block));
}

static Value *activate(Speller *speller, int which, Value *x) {
    static const char *const OPS[] = {"Sigmoid", "Tanh", "Relu"};
    const double clip = speller->attrs->clip;
    if (which < 2 && isfinite(clip))
        x = emit(speller,
                 arena_printf(speller->graph->arena, "Clamp min=-%.9g max=%.9g", clip, clip), x,
                 NULL);
    return emit(speller, OPS[speller->attrs->activations[which]], x, NULL);
}

static Value *gate(Speller *speller, int activation, int block, Value *joined) {
    const RecurrentInputs *in = &speller->attrs->inputs;
    Value *weights = joined_block(speller, in->w, in->r, block);
    return activate(speller, activation, affine(speller, joined, weights, block));
}

static Value *gru_candidate(Speller *speller, Value *x, Value *h, Value *reset) {
    const RecurrentInputs *in = &speller->attrs->inputs;
    if (!speller->attrs->linear_before_reset)
        return gate(speller, 1, GRU_CANDIDATE,
                    emit(speller, "Concat axis=1", x, emit(speller, "Multiply", reset, h)));
    Value *history = affine(speller, h, block_of(speller, in->r, GRU_CANDIDATE), GRU_GATES);
    Value *news = affine(speller, x, block_of(speller, in->w, GRU_CANDIDATE), GRU_CANDIDATE);
    return activate(speller, 1,
                    emit(speller, "Add", news, emit(speller, "Multiply", reset, history)));
}

static void spell(Speller *speller, Value **outputs) {
    const RecurrentInputs *in = &speller->attrs->inputs;
    Value *x = speller->cell->inputs[in->x], *h = speller->cell->inputs[in->h];
    Value *joined = emit(speller, "Concat axis=1", x, h);
    if (speller->attrs->cell == RECURRENT_RNN) {
        outputs[0] = gate(speller, 0, 0, joined);
    } else if (speller->attrs->cell == RECURRENT_GRU) {
        Value *candidate = gru_candidate(speller, x, h, gate(speller, 0, GRU_RESET, joined));
        Value *update = gate(speller, 0, GRU_UPDATE, joined);
        Value *kept = emit(speller, "Multiply", update, emit(speller, "Subtract", h, candidate));
        outputs[0] = emit(speller, "Add", candidate, kept);
    } else {
        Value *kept = emit(speller, "Multiply", gate(speller, 0, LSTM_FORGET, joined),
                           speller->cell->inputs[in->c]);
        Value *input = gate(speller, 0, LSTM_INPUT, joined);
        Value *added = emit(speller, "Multiply", input, gate(speller, 1, LSTM_CANDIDATE, joined));
        outputs[1] = emit(speller, "Add", kept, added);
        Value *output = gate(speller, 0, LSTM_OUTPUT, joined);
        outputs[0] = emit(speller, "Multiply", output, activate(speller, 2, outputs[1]));
    }
}

bool gna_can_spell_cell(const Node *cell) {
    const RecurrentAttrs *attrs = cell->attrs;
    return attrs->inputs.peepholes == RECURRENT_ABSENT && !attrs->input_forget &&
           value_is_constant(cell->inputs[attrs->inputs.w]) &&
           value_is_constant(cell->inputs[attrs->inputs.r]) &&
           shape_is_static(&cell->outputs[0].shape);
}

Status gna_unroll_cells(Graph *graph, Error *error) {
    Block *blocks = NULL;
    for (Node *node = graph->first; node && graph->node_ids < GNA_MOST_UNROLLED_NODES;
         node = node->next) {
        if (!node_is_any(node, "RNNCell GRUCell LSTMCell") || !gna_can_spell_cell(node))
            continue;
        Speller speller = {graph, node, node->attrs, OVR_OK, error, &blocks};
        Value *outputs[2] = {0};
        spell(&speller, outputs);
        TRY(speller.status);
        for (int i = 0; i < node->output_count && i < COUNT_OF(outputs); i++)
            value_replace_uses(&node->outputs[i], outputs[i]);
        graph_prune(graph, node);
    }
    return OVR_OK;
}
