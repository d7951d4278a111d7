// The GNA device. docs/gna.md describes it.
#include "devices/fallback.h"
#include "devices/gna/lowering.h"
#include "devices/gna/part.h"
#include "ops/builder.h"
#include "ops/call.h"
#include "ops/shape_paths.h"
#include "transforms/outline.h"

typedef struct {
    GnaSettings settings;
    GnaPart *parts;
} Gna;

// Reading state first and writing results last keeps them from cutting a network in two.
static Status gather_ends(Graph *graph, Error *error) {
    (void)error;
    const int count = graph->node_ids;
    Node *node = graph->first, *first_sink = NULL;
    for (int i = 0; node && node != first_sink && i < count; i++) {
        Node *next = node->next;
        const bool is_source =
            !node->op->infer || (node_is(node, "ReadValue") && !node->input_count);
        if (is_source && node != graph->first) {
            graph_move_before(graph, node, graph->first);
        } else if ((node->op->flags & OP_SINK) && next && !node->outputs[0].uses) {
            graph_move_before(graph, node, NULL);
            first_sink = first_sink ? first_sink : node;
        }
        node = next;
    }
    return OVR_OK;
}

static Status refuse_unclaimed(const Graph *graph, GnaGeneration generation, Error *error) {
    for (const Node *node = graph->first; node; node = node->next) {
        const char *objection = node->body_count             ? "it cannot be unrolled"
                                : node_can_be_outlined(node) ? gna_objection(node, generation)
                                                             : NULL;
        if (objection)
            return node_blame(
                node, UNSUPPORTED(error, "GNA_STRICT is set, and GNA cannot run it: %s", objection),
                error);
    }
    return OVR_OK;
}

static Status prepare_gna(Graph *graph, const DeviceOptions *options, Error *error) {
    static Pass *const PASSES[] = {remove_dead_code, fold_transposes,  fold_constants,
                                   gna_unroll_loops, fold_constants,   gna_unroll_sequences,
                                   fold_constants,   gna_unroll_cells, fold_constants,
                                   remove_no_ops,    remove_dead_code, gna_reorder_pooling,
                                   gather_ends};
    GnaSettings settings;
    TRY(gna_settings_read(options, &settings, error));
    for (int i = 0; i < COUNT_OF(PASSES); i++)
        TRY(PASSES[i](graph, error));
    mark_shape_paths(graph);
    return settings.is_strict ? refuse_unclaimed(graph, settings.generation, error) : OVR_OK;
}

static bool gna_claims(const DeviceOptions *options, const Node *node) {
    return !node_can_be_outlined(node) || !gna_objection(node, gna_target(options));
}

static Status open_gna(Graph *graph, const DeviceOptions *options, void **state, Error *error) {
    Gna *gna = *state = ARENA_NEW(graph->arena, Gna, 1);
    REQUIRE_MEMORY(gna, error);
    TRY(gna_settings_read(options, &gna->settings, error));
    return gna_make_parts(graph, &gna->settings, &gna->parts, error);
}

static Status finish_gna(void *state, Error *error) {
    Gna *gna = state;
    for (GnaPart *part = gna->parts; part; part = part->next)
        TRY(gna_part_finish(part, &gna->settings, error));
    return OVR_OK;
}

static void close_gna(void *state) {
    for (GnaPart *part = ((Gna *)state)->parts; part; part = part->next)
        gna_part_close(part);
}

static const char *gna_variant(const void *state) {
    const Gna *gna = state;
    if (gna->settings.mode == GNA_SW_FP32)
        return "GNA_SW_FP32";
    for (const GnaPart *part = gna->parts; part; part = part->next)
        if (part->library)
            return gna->settings.mode == GNA_SW ? "GNA_SW" : "GNA_HW";
    return "GNA_SW_EXACT";
}

static const char *gna_precision(const void *state) {
    const GnaSettings *settings = &((const Gna *)state)->settings;
    if (settings->mode == GNA_SW_FP32)
        return "f32";
    return settings->has_int8_weights ? "i16 with i8 weights" : "i16";
}

const Device gna_device = {.name = "GNA",
                           .config_keys = GNA_CONFIG_KEYS,
                           .prepare = prepare_gna,
                           .claims = gna_claims,
                           .fallback = &cpu_device,
                           .open = open_gna,
                           .close = close_gna,
                           .finish_calibration = finish_gna,
                           .variant = gna_variant,
                           .precision = gna_precision,
                           .lower = gna_part_plan,
                           .copy = lower_plain_copy};
