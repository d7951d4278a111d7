// Matching by backtracking. Each step is handed what remains to be matched, so that a failure there
// sends it on to its next option. The work for a node is bounded by the pattern, not by the graph.
#include "ops/elementwise.h"
#include "transforms/pattern.h"

#include <math.h>
#include <string.h>

typedef struct Goal {
    const Term *term;
    Value *value;
    const struct Goal *next;
    unsigned operands; // those of a product or sum that make up the value, or 0 for all
} Goal;

typedef struct Search {
    Match *match;
    Condition *condition;
} Search;

static bool solve(const Search *search, const Goal *goal);

static Binding find_binding(const Match *match, const char *name) {
    for (int i = 0; i < match->count; i++)
        if (strcmp(match->bindings[i].name, name) == 0)
            return match->bindings[i];
    return (Binding){0};
}

Value *match_value(const Match *match, const char *name) {
    return find_binding(match, name).value;
}

const void *match_attrs(const Match *match, const char *name) {
    return find_binding(match, name).attrs;
}

double match_number(const Match *match, const char *name, double fallback) {
    const Value *constant = match_value(match, name);
    return constant ? constant_at(constant, 0) : fallback;
}

static bool is_scalar(const Value *value) {
    return value->data && shape_count(&value->shape) == 1 && value_is_constant(value);
}

// A number that f16 holds must match exactly. Others are often typed with four or five digits.
static bool is_number(const Value *value, double number) {
    if (!is_scalar(value))
        return false;
    const double actual = constant_at(value, 0);
    const double rounded = round_to_type(OVR_F16, number);
    return actual == rounded || (rounded != number && fabs(actual - number) <= 1e-4 * fabs(number));
}

static bool is_matchable(const Node *node) {
    if (node->op->infer != elementwise_infer || node->input_count != 2)
        return true;
    for (int i = 0; i < 2; i++)
        if (is_scalar(node->inputs[i]) &&
            !constant_fits(node->inputs[i], &node->inputs[1 - i]->shape))
            return false;
    return is_fusable_type(node->inputs[0]->type) &&
           ((const ElementwiseAttrs *)node->attrs)->broadcast != AUTO_BROADCAST_PDPD;
}

static bool is_arithmetic(const Node *node, const char *op_name) {
    return node_is(node, op_name) && is_matchable(node);
}

static bool solve_name(const Search *search, const Goal *goal) {
    const Term *term = goal->term;
    Match *match = search->match;
    const Value *bound = match_value(match, term->name);
    if (bound ? bound != goal->value : match->count == MOST_BINDINGS)
        return false;
    if (term->scalar && !is_scalar(goal->value))
        return false;
    const int count = match->count;
    if (!bound)
        match->bindings[match->count++] =
            (Binding){term->name, goal->value, goal->value->producer->attrs};
    const Goal named = {term->operands[0], goal->value, goal->next};
    if (solve(search, term->operand_count ? &named : goal->next))
        return true;
    match->count = count;
    return false;
}

static bool solve_op(const Search *search, const Goal *goal) {
    const Node *node = goal->value->producer;
    const int count = goal->term->operand_count;
    if (node->op != goal->term->op || node->input_count != count || !is_matchable(node))
        return false;
    const int orders = node->op->flags & OP_COMMUTATIVE ? 2 : 1;
    for (int order = 0; order < orders; order++) {
        Goal inputs[MOST_TERM_OPERANDS];
        const Goal *rest = goal->next;
        for (int i = count - 1; i >= 0; i--) {
            inputs[i] = (Goal){goal->term->operands[i], node->inputs[i ^ order], rest};
            rest = &inputs[i];
        }
        if (solve(search, rest))
            return true;
    }
    return false;
}

// ---- Products and sums ----

static double invert(const Term *list, double number) {
    return list->kind == TERM_PRODUCT ? 1 / number : -number;
}

// The y of a value that spells 1 / y in a product or -y in a sum, or NULL.
static Value *uninvert(const Term *list, const Value *value) {
    const Node *node = value->producer;
    Value *const *in = node->inputs;
    if (list->kind == TERM_PRODUCT) {
        if (is_arithmetic(node, "Divide") && is_number(in[0], 1))
            return in[1];
        return is_arithmetic(node, "Power") && is_number(in[1], -1) ? in[0] : NULL;
    }
    for (int i = 0; i < 2 && is_arithmetic(node, "Multiply"); i++)
        if (is_number(in[i], -1))
            return in[1 - i];
    return node_is(node, "Negative") ? in[0] : NULL;
}

// Matches one operand of a list. `inverted` says that the graph divides by or subtracts the value.
static bool solve_operand(const Search *search, const Term *list, Goal goal, bool inverted) {
    const Term *term = goal.term;
    if (term->inverted == inverted)
        return solve(search, &goal);
    if (term->kind == TERM_NUMBER)
        return is_number(goal.value, invert(list, term->number)) && solve(search, goal.next);
    goal.value = uninvert(list, goal.value);
    return goal.value && solve(search, &goal);
}

static bool solve_list(const Search *search, const Goal *goal) {
    const Term *list = goal->term;
    const unsigned all = goal->operands ? goal->operands : (1U << list->operand_count) - 1;
    if (__builtin_popcount(all) == 1)
        return solve_operand(search, list,
                             (Goal){list->operands[__builtin_ctz(all)], goal->value, goal->next},
                             false);
    const Node *node = goal->value->producer;
    const bool joins = is_arithmetic(node, list->kind == TERM_PRODUCT ? "Multiply" : "Add");
    if (!joins && !is_arithmetic(node, list->kind == TERM_PRODUCT ? "Divide" : "Subtract"))
        return false;
    // Every way to share the operands between the node's two inputs.
    for (unsigned right = (all - 1) & all; right; right = (right - 1) & all) {
        const Goal left = {list, node->inputs[0], goal->next, all ^ right};
        const Goal last = {list->operands[__builtin_ctz(right)], node->inputs[1], &left};
        if (__builtin_popcount(right) == 1
                ? solve_operand(search, list, last, !joins)
                : joins && solve_list(search, &(Goal){list, node->inputs[1], &left, right}))
            return true;
    }
    return false;
}

static bool solve_choice(const Search *search, const Goal *goal) {
    for (int i = 0; i < goal->term->operand_count; i++)
        if (solve(search, &(Goal){goal->term->operands[i], goal->value, goal->next}))
            return true;
    return false;
}

static bool solve(const Search *search, const Goal *goal) {
    if (!goal)
        return !search->condition || search->condition(search->match);
    switch (goal->term->kind) {
    case TERM_NAME: return solve_name(search, goal);
    case TERM_NUMBER:
        return is_number(goal->value, goal->term->number) && solve(search, goal->next);
    case TERM_OP: return solve_op(search, goal);
    case TERM_CHOICE: return solve_choice(search, goal);
    default: return solve_list(search, goal);
    }
}

bool pattern_match(const Term *pattern, Condition *condition, Match *match) {
    match->count = 0;
    return solve(&(Search){match, condition}, &(Goal){pattern, &match->root->outputs[0]});
}
