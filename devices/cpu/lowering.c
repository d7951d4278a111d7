#include "devices/cpu/lowering.h"

#include "lowering_tables.inc"

#include <string.h>

#define DECLARATION(table) extern const Lowering table[];
#define ENTRY(table) table,

FOR_EACH_LOWERING_TABLE(DECLARATION)
static const Lowering *const TABLES[] = {FOR_EACH_LOWERING_TABLE(ENTRY)};

static bool is_for(const Lowering *lowering, const Op *op) {
    if (lowering->takes)
        return lowering->takes(op);
    // Most fail on the first letter, which saves the call.
    return op->infer && lowering->op[0] == op->name[0] && strcmp(lowering->op, op->name) == 0;
}

static bool add_lowering(Arena *arena, LoweringList **list, const Lowering *lowering) {
    while (*list && (!(lowering->flags & SPECIAL_CASE) || (*list)->lowering->flags & SPECIAL_CASE))
        list = &(*list)->next;
    *list = arena_copy(arena, &(LoweringList){lowering, *list}, 1, sizeof **list);
    return *list;
}

LoweringList **find_lowerings(const Graph *graph, bool uses_codes) {
    LoweringList **lists = ARENA_NEW(graph->arena, LoweringList *, graph->node_ids);
    for (const Node *node = graph->first; lists && node; node = node->next)
        for (int i = 0; i < COUNT_OF(TABLES); i++)
            for (const Lowering *lowering = TABLES[i]; lowering->lower; lowering++)
                if (is_for(lowering, node->op) && (uses_codes || !(lowering->flags & CODES)) &&
                    !add_lowering(graph->arena, &lists[node->id], lowering))
                    return NULL;
    return lists;
}

static bool suits(const Lowering *lowering, const OpCall *call) {
    if (!(lowering->flags & F32_ONLY)) // views start at whole bytes
        return type_bits(call->node->outputs[0].type) % 8 == 0;
    for (int i = 0; i < call->in_count; i++)
        if (tensor_count(&call->in[i]) == 0)
            return false;
    return call->out[0].type == OVR_F32;
}

bool try_lowerings(Planner *planner, const LoweringList *first, const OpCall *call) {
    for (const LoweringList *list = first; list; list = list->next)
        if (suits(list->lowering, call) && list->lowering->lower(planner, call))
            return true;
    return false;
}
