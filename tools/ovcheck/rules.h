// When an output counts as right: the rules of a case's rules.json.
#pragma once

#include "core/tensor.h"
#include "tools/ovcheck/wording.h"

typedef enum { RULE_CLOSE, RULE_RELATIVE_L2, RULE_DETECTIONS } RuleKind;

typedef struct Rule {
    RuleKind kind;
    double rtol, atol;
    double outliers; // the share of values that need not be close
    double max;      // relative L2 error
    double min_score;
} Rule;

#define DEFAULT_RULE ((Rule){RULE_CLOSE, .rtol = 1e-3, .atol = 1e-5})

// Tolerances from the command line. NaN means not given.
typedef struct RuleOptions {
    double rtol, atol, outliers, max;
} RuleOptions;

bool rule_options_given(const RuleOptions *options);
Rule rule_overridden(Rule rule, const RuleOptions *options);

// The file must have a rule for each of `count` outputs, or none, which leaves `rules` as it is.
Status rules_read(const char *path, Rule *rules, int count, Error *error);
Status rules_write(const char *path, const Rule *rules, int count, Error *error);

// Says how `actual` breaks the rule. The line is empty if it holds.
Line rule_violation(const Rule *rule, const Tensor *actual, const Tensor *expected);
