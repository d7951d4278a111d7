#include "transforms/rules.h"

static Status replace(const Match *match, const char *replacement, Arena *scratch) {
    Term *call;
    TRY(pattern_parse(&replacement, scratch, &call, match->error));
    Value *inputs[MOST_TERM_OPERANDS];
    for (int i = 0; i < call->operand_count; i++)
        inputs[i] = match_value(match, call->operands[i]->name);
    const char *text = arena_printf(scratch, "%s %s", call->name, replacement);
    REQUIRE_MEMORY(text, match->error);
    return node_rewrite(match->graph, match->root, text, inputs, call->operand_count, match->error);
}

static const Rule *find_rule(const Rule *rules, Term *const *patterns, int count, Match *match) {
    for (int i = 0; i < count; i++)
        if (pattern_match(patterns[i], rules[i].condition, match))
            return &rules[i];
    return NULL;
}

static Status apply(Graph *graph, const Rule *rules, int count, Arena *scratch, Error *error) {
    Term **patterns = ARENA_NEW(scratch, Term *, count);
    REQUIRE_MEMORY(patterns, error);
    for (int i = 0; i < count; i++) {
        const char *cursor = rules[i].pattern;
        TRY(pattern_parse(&cursor, scratch, &patterns[i], error));
        REQUIRE(!*cursor, error, "a pattern has \"%s\" after its end", cursor);
    }
    Match match = {.graph = graph, .error = error};
    for (match.root = graph->first; match.root; match.root = match.root->next) {
        if (match.root->input_count == 0 || match.root->output_count != 1)
            continue;
        for (const Rule *rule; (rule = find_rule(rules, patterns, count, &match));) {
            if (rule->replacement)
                TRY(replace(&match, rule->replacement, scratch));
            if (rule->finish)
                TRY(rule->finish(&match));
        }
    }
    return OVR_OK;
}

Status apply_rules(Graph *graph, const Rule *rules, int count, Error *error) {
    Arena scratch = {0};
    const Status status = apply(graph, rules, count, &scratch, error);
    arena_free(&scratch);
    return status;
}
