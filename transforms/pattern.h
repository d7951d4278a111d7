// Patterns of ops, written as formulas: "x * 0.5 * (1 + Erf(x / 1.41421356))".
//
//     Name(a, b)   a node of this op with exactly these inputs, in either order if it commutes
//     x            any value; the same one wherever the name recurs
//     $k           a constant with one element
//     name:term    whatever the term matches, under a name
//     0.5          a constant with one element, equal to the number or to its rounding to f16
//     a * b / c    the factors in any order and grouping; so also the terms of a + b - c
//     a | b        either, and the first if both do
//
// Arithmetic matches only on floats up to f32 that broadcast as in NumPy, and only where a constant
// with one element leaves the rank as it is.
#pragma once

#include "transforms/support.h"

enum { MOST_TERM_OPERANDS = 6, MOST_BINDINGS = 16 };

typedef enum { TERM_NAME, TERM_NUMBER, TERM_OP, TERM_PRODUCT, TERM_SUM, TERM_CHOICE } TermKind;

typedef struct Term {
    TermKind kind;
    bool inverted; // follows '/' or '-'
    bool scalar;   // a name after '$'
    const char *name;
    double number;
    const Op *op;
    struct Term *operands[MOST_TERM_OPERANDS];
    int operand_count;
} Term;

// Reads a pattern and moves the cursor past it.
Status pattern_parse(const char **cursor, Arena *arena, Term **pattern, Error *error);

typedef struct Binding {
    const char *name;
    Value *value;
    const void *attrs;
} Binding;

typedef struct Match {
    Graph *graph;
    Node *root; // the last node of the pattern
    Binding bindings[MOST_BINDINGS];
    int count;
    Error *error;
} Match;

typedef bool Condition(const Match *match);

// Looks for a way in which match->root fits the pattern and the condition, if any, holds.
bool pattern_match(const Term *pattern, Condition *condition, Match *match);

// NULL if the name lies in a choice that was not taken.
Value *match_value(const Match *match, const char *name);
// The element of a `$name`.
double match_number(const Match *match, const char *name, double fallback);
// The attributes that a named value's producer had when it matched.
const void *match_attrs(const Match *match, const char *name);
