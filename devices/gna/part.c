#include "devices/gna/part.h"

#include "devices/gna/lowering.h"
#include "ops/builder.h"
#include "ops/control.h"
#include "transforms/outline.h"

#include <string.h>

typedef struct {
    Graph *graph;
    const GnaSettings *settings;
    GnaPart **parts;
    Node **nodes;
    int node_count;
    Value **inputs, **outputs;
    int input_count, output_count;
    bool *is_in; // these two are as in GnaLowering, and are blank between parts
    GnaWire **wires;
    Error *error;
} Run;

static Status infer_part(OpCall *call) {
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape = call->node->outputs[i].shape;
    return OVR_OK;
}

static int64_t part_work(const OpCall *call) {
    const GnaPart *part = call->attrs;
    int64_t work = 0;
    for (const GnaLayer *layer = part->circuit.first; layer; layer = layer->next) {
        const GnaPrimitive *primitive = &layer->primitive;
        work += gna_output_count(layer) * max_i64(gna_row_length(primitive), 1) *
                max_i64(primitive->pool_stride, 1);
    }
    return work;
}

static const Op PART = {.name = "GnaNetwork", .infer = infer_part, .work = part_work};

static Status append(Run *run, Value ***values, int *count, Value *value) {
    *values = arena_grow(run->graph->arena, *values, *count, sizeof(Value *));
    REQUIRE_MEMORY(*values, run->error);
    (*values)[(*count)++] = value;
    return OVR_OK;
}

static double given_scale(const Run *run, const Value *value) {
    for (int i = 0; i < run->graph->parameter_count && i < GNA_MOST_SCALE_FACTORS; i++)
        if (run->graph->parameters[i] == value->producer)
            return run->settings->scale_factors[i];
    return 0;
}

static Status list_ports(Run *run, GnaLowering *lowering, Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        Value *value = node->inputs[i];
        if (lowering->is_in[value->producer->id] || lowering->wires[value->id] ||
            value_is_constant(value))
            continue;
        const GnaFeed feed = {run->input_count, .count = (int)shape_count(&value->shape)};
        const int signal = gna_add_feed(lowering->circuit, feed, given_scale(run, value));
        lowering->wires[value->id] = gna_wires_from(lowering, (GnaWire){signal}, feed.count);
        TRY(append(run, &run->inputs, &run->input_count, value));
    }
    for (int i = 0; i < node->output_count; i++) {
        const Use *use = node->outputs[i].uses;
        while (use && lowering->is_in[use->node->id])
            use = use->next;
        if (use)
            TRY(append(run, &run->outputs, &run->output_count, &node->outputs[i]));
    }
    return lowering->circuit->status;
}

static bool share_variable(const Node *writer, const Node *reader) {
    return node_is(reader, "ReadValue") &&
           strcmp(node_variable_id(writer), node_variable_id(reader)) == 0;
}

static Status wire_outputs(const Run *run, const GnaLowering *lowering) {
    GnaCircuit *circuit = lowering->circuit;
    circuit->outputs = ARENA_NEW(&circuit->memory, GnaOutput, run->output_count);
    REQUIRE_MEMORY(circuit->outputs, run->error);
    circuit->output_count = run->output_count;
    for (int i = 0; i < run->output_count; i++) {
        const Value *value = run->outputs[i];
        GnaOutput *output = &circuit->outputs[i];
        output->count = (int)shape_count(&value->shape);
        output->wires = arena_copy(&circuit->memory, lowering->wires[value->id], output->count,
                                   sizeof(GnaWire));
        REQUIRE_MEMORY(output->wires, run->error);
        for (const Use *use = value->uses; use; use = use->next)
            for (int input = 0; node_is(use->node, "Assign") && input < run->input_count; input++)
                if (share_variable(use->node, run->inputs[input]->producer))
                    output->state_signal = lowering->wires[run->inputs[input]->id][0].signal;
    }
    return OVR_OK;
}

static Status build_circuit(Run *run, GnaCircuit *circuit) {
    static GnaPass *const PASSES[] = {gna_hoist_activations, gna_insert_identities,
                                      gna_fuse_activations, gna_insert_diagonals,
                                      gna_share_concat_memory};
    // Several nodes leave half for those after them, since apart they may take far less.
    TRY(gna_circuit_open(circuit, run->graph->spare_work / (run->node_count > 1 ? 2 : 1),
                         run->error));
    GnaLowering lowering = {circuit, run->wires, run->is_in};
    for (int i = 0; i < run->node_count; i++)
        run->is_in[run->nodes[i]->id] = true;
    for (int i = 0; i < run->node_count; i++) {
        TRY(list_ports(run, &lowering, run->nodes[i]));
        gna_lower_node(&lowering, run->nodes[i]);
    }
    TRY(circuit->status);
    TRY(wire_outputs(run, &lowering));
    for (int i = 0; i < COUNT_OF(PASSES) && circuit->status == OVR_OK; i++)
        PASSES[i](circuit);
    TRY(circuit->status);
    const int most = gna_most_primitives(run->settings->generation);
    if (circuit->layer_count > most)
        return UNSUPPORTED(run->error, "it needs more than GNA's %d layers", most);
    gna_lay_out(circuit, run->settings->is_compact);
    return circuit->status;
}

static void blank_tables(const Run *run) {
    for (int i = 0; i < run->node_count; i++) {
        const Node *node = run->nodes[i];
        run->is_in[node->id] = false;
        for (int input = 0; input < node->input_count; input++)
            run->wires[node->inputs[input]->id] = NULL;
        for (int output = 0; output < node->output_count; output++)
            run->wires[node->outputs[output].id] = NULL;
    }
}

static Status replace_nodes(const Run *run, GnaPart *part) {
    const Node *last = run->nodes[run->node_count - 1];
    Node *node = graph_insert(run->graph, last->next, run->output_count);
    REQUIRE_MEMORY(node, run->error);
    node->op = &PART;
    node->attrs = part;
    node->name = last->name;
    TRY(node_set_inputs(run->graph, node, run->inputs, run->input_count, run->error));
    for (int i = 0; i < run->output_count; i++) {
        Value *old = run->outputs[i], *value = &node->outputs[i];
        value->type = old->type;
        value->shape = old->shape;
        value->names = old->names;
        value->name_count = old->name_count;
        value_replace_uses(old, value);
    }
    for (int i = run->node_count - 1; i >= 0; i--)
        graph_remove(run->graph, run->nodes[i]);
    return OVR_OK;
}

// Nodes that are too much for one network are halved.
static Status make_part(const Run *given) {
    Run run = *given;
    GnaPart *part = ARENA_NEW(run.graph->arena, GnaPart, 1);
    REQUIRE_MEMORY(part, run.error);
    const Status status = build_circuit(&run, &part->circuit);
    blank_tables(&run);
    if (status == OVR_OK) {
        run.graph->spare_work -= part->circuit.work;
        part->circuit.most_work = INT64_MAX; // quantising is in proportion to what has been paid
        part->is_measuring = true;
        part->next = *run.parts;
        *run.parts = part;
        return replace_nodes(&run, part);
    }
    gna_part_close(part);
    if (status != OVR_UNSUPPORTED || run.node_count == 1) {
        error_prefix(run.error, "layer \"%.200s\"", run.nodes[0]->name);
        return status;
    }
    Run half = *given;
    half.node_count /= 2;
    TRY(make_part(&half));
    half.nodes += half.node_count;
    half.node_count = given->node_count - half.node_count;
    return make_part(&half);
}

Status gna_make_parts(Graph *graph, const GnaSettings *settings, GnaPart **parts, Error *error) {
    // The parts add no more nodes and values than they replace.
    Run run = {graph,
               settings,
               parts,
               ARENA_NEW(graph->arena, Node *, graph->node_ids),
               .is_in = ARENA_NEW(graph->arena, bool, 2 * graph->node_ids),
               .wires = ARENA_NEW(graph->arena, GnaWire *, 2 * graph->value_ids),
               .error = error};
    REQUIRE_MEMORY(run.nodes && run.is_in && run.wires, error);
    for (Node *node = graph->first; node; node = node->next) {
        if (node_can_be_outlined(node)) {
            run.nodes[run.node_count++] = node;
        } else if (node->op->infer && run.node_count) {
            TRY(make_part(&run));
            run.node_count = 0;
        }
    }
    return run.node_count ? make_part(&run) : OVR_OK;
}

Status gna_part_finish(GnaPart *part, const GnaSettings *settings, Error *error) {
    GnaCircuit *circuit = &part->circuit;
    part->is_measuring = false;
    if (settings->mode == GNA_SW_FP32)
        return OVR_OK;
    circuit->error = error;
    gna_choose_scales(circuit, settings);
    gna_quantize(circuit, settings, &part->constants, &part->network);
    TRY(circuit->status);
    arena_free(&circuit->weights);
    if (circuit->layer_count == 0) // the host does all that there is to do, and in floats
        return OVR_OK;
    if (settings->mode != GNA_SW_EXACT) {
        const GnaLibraryMode mode =
            settings->mode == GNA_SW ? GNA_LIBRARY_EXACT : GNA_LIBRARY_HARDWARE;
        const Status status = gna_library_load(&part->network, mode, &part->library, error);
        if (status != OVR_UNSUPPORTED || settings->mode != GNA_AUTO)
            return status;
    }
    return gna_executor_prepare(&part->network, &circuit->memory, &part->executor, error);
}

void gna_part_close(GnaPart *part) {
    if (part->library)
        gna_library_free(part->library);
    buffer_free(&part->constants);
    gna_circuit_close(&part->circuit);
}
