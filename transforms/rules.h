// Rewriting a graph by a table of rules.
#pragma once

#include "transforms/pattern.h"

typedef struct Rule {
    const char *pattern;
    // What the pattern's last node turns into, such as "Gelu(x) approximation_mode=tanh". Optional.
    const char *replacement;
    Condition *condition; // optional
    // Does what `replacement` cannot say, after it. Optional.
    Status (*finish)(const Match *match);
} Rule;

// Visits each node once, in order, and applies rules to it until none fits. So a pattern may name
// what earlier rewrites have made. Matched nodes that have other consumers stay for them.
Status apply_rules(Graph *graph, const Rule *rules, int count, Error *error);
