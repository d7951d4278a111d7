#include "tools/ovcheck/rules.h"

#include "tools/common/json.h"
#include "tools/common/npy.h"
#include "tools/ovcheck/comparison.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const RULE_NAMES[] = {"close", "relative_l2", "detections"};

typedef struct {
    const char *name;
    size_t offset;
    RuleKind kind;
    bool required;
} Field;

static const Field FIELDS[] = {
    {"rtol", offsetof(Rule, rtol), RULE_CLOSE},
    {"atol", offsetof(Rule, atol), RULE_CLOSE},
    {"outliers", offsetof(Rule, outliers), RULE_CLOSE},
    {"max", offsetof(Rule, max), RULE_RELATIVE_L2, true},
    {"min_score", offsetof(Rule, min_score), RULE_DETECTIONS, true},
    {"atol", offsetof(Rule, atol), RULE_DETECTIONS, true},
};

static double *field_of(Rule *rule, const Field *field) {
    return (double *)((char *)rule + field->offset);
}

bool rule_options_given(const RuleOptions *options) {
    return !isnan(options->rtol) || !isnan(options->atol) || !isnan(options->outliers) ||
           !isnan(options->max);
}

Rule rule_overridden(Rule rule, const RuleOptions *options) {
    if (rule.kind != RULE_DETECTIONS && !isnan(options->max))
        return (Rule){RULE_RELATIVE_L2, .max = options->max};
    if (rule.kind == RULE_RELATIVE_L2 && rule_options_given(options))
        rule = DEFAULT_RULE;
    rule.rtol = isnan(options->rtol) ? rule.rtol : options->rtol;
    rule.atol = isnan(options->atol) ? rule.atol : options->atol;
    rule.outliers = isnan(options->outliers) ? rule.outliers : options->outliers;
    return rule;
}

// ---- Files ----

static Status parse_rule(const Json *object, Rule *rule, Error *error) {
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "rule"));
    int kind = 0;
    while (name && kind < COUNT_OF(RULE_NAMES) && strcmp(name, RULE_NAMES[kind]) != 0)
        kind++;
    REQUIRE(name && kind < COUNT_OF(RULE_NAMES), error,
            "\"rule\" must be \"close\", \"relative_l2\" or \"detections\"");
    *rule = (Rule){(RuleKind)kind};
    for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++) {
        const Json *item = cJSON_GetObjectItemCaseSensitive(object, field->name);
        if (field->kind != rule->kind || (!item && !field->required))
            continue;
        *field_of(rule, field) = cJSON_GetNumberValue(item);
        REQUIRE(*field_of(rule, field) >= 0, error, "\"%s\" must be a number of at least 0",
                field->name);
    }
    REQUIRE(rule->outliers <= 1, error, "\"outliers\" is a share, from 0 to 1");
    return OVR_OK;
}

static Status parse_rules(const Json *document, Rule *rules, int count, Error *error) {
    REQUIRE(cJSON_IsArray(document), error, "it must hold a list with a rule for each output");
    const int listed = cJSON_GetArraySize(document);
    REQUIRE(listed == 0 || listed == count, error,
            "it has %d rule%s, but the model has %d output%s", listed, plural(listed), count,
            plural(count));
    for (int i = 0; i < listed; i++) {
        const Status status = parse_rule(cJSON_GetArrayItem(document, i), &rules[i], error);
        if (status != OVR_OK) {
            error_prefix(error, "output %d", i);
            return status;
        }
    }
    return OVR_OK;
}

Status rules_read(const char *path, Rule *rules, int count, Error *error) {
    Json *document;
    TRY(json_read(path, &document, error));
    const Status status = parse_rules(document, rules, count, error);
    cJSON_Delete(document);
    if (status != OVR_OK)
        error_prefix(error, "%s", path);
    return status;
}

Status rules_write(const char *path, const Rule *rules, int count, Error *error) {
    Json *document = cJSON_CreateArray();
    for (int i = 0; i < count; i++) {
        Rule rule = rules[i];
        Json *object = json_add_object(document, NULL);
        json_add_text(object, "rule", RULE_NAMES[rule.kind]);
        for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++)
            if (field->kind == rule.kind)
                json_add_number(object, field->name, *field_of(&rule, field));
    }
    return json_write(document, path, error);
}

// ---- Checks ----

static bool is_close(const Rule *rule, const Tensor *actual, const Tensor *expected, int64_t i) {
    if (elements_equal(actual, expected, i))
        return true;
    if (!type_is_float(expected->type))
        return false;
    const double due = tensor_get_float(expected, i);
    return isfinite(due) &&
           fabs(tensor_get_float(actual, i) - due) <= rule->atol + rule->rtol * fabs(due);
}

static void check_close(const Rule *rule, const Tensor *actual, const Tensor *expected,
                        Line *line) {
    const int64_t count = tensor_count(actual);
    int64_t wrong = 0, first = 0;
    for (int64_t i = count - 1; i >= 0; i--)
        if (!is_close(rule, actual, expected, i)) {
            wrong++;
            first = i;
        }
    if ((double)wrong <= rule->outliers * (double)count)
        return;
    line_append(line, "%" PRId64 " of %" PRId64 " values differ", wrong, count);
    if (type_is_float(expected->type))
        line_append(line, " beyond rtol %g and atol %g", rule->rtol, rule->atol);
    line_append(line, "; the first, at %s, is %.82s instead of %.82s",
                index_text(&actual->shape, first).text, element_printable(actual, first, 8).text,
                element_printable(expected, first, 8).text);
}

// A DetectionOutput row: image, label, score and a box.
enum { ROW_SIZE = 7, SCORE = 2 };

// Moves `*row` to the next confident row before the end marker.
static bool next_detection(const Tensor *tensor, double min_score, int64_t *row) {
    while (++*row < tensor_count(tensor) / ROW_SIZE &&
           !(tensor_get_float(tensor, *row * ROW_SIZE) < 0))
        if (tensor_get_float(tensor, *row * ROW_SIZE + SCORE) >= min_score)
            return true;
    return false;
}

static int64_t count_detections(const Tensor *tensor, double min_score) {
    int64_t count = 0;
    for (int64_t row = -1; next_detection(tensor, min_score, &row);)
        count++;
    return count;
}

static double row_distance(const Tensor *a, int64_t a_row, const Tensor *b, int64_t b_row) {
    double distance = 0;
    for (int i = 0; i < ROW_SIZE; i++) {
        const double gap = fabs(tensor_get_float(a, a_row * ROW_SIZE + i) -
                                tensor_get_float(b, b_row * ROW_SIZE + i));
        distance = isnan(gap) ? INFINITY : fmax(distance, gap);
    }
    return distance;
}

// Each confident one of `rows` needs a match among `others`. It adds to an empty line only.
static void check_matched(const Rule *rule, const Tensor *rows, const Tensor *others,
                          const char *noun, Line *line) {
    for (int64_t row = -1; !*line->text && next_detection(rows, rule->min_score, &row);) {
        double nearest = INFINITY;
        for (int64_t other = -1; next_detection(others, rule->min_score, &other);)
            nearest = fmin(nearest, row_distance(others, other, rows, row));
        if (nearest > rule->atol)
            line_append(line, "%s %" PRId64 " is off by %.3g, beyond atol %g", noun, row, nearest,
                        rule->atol);
    }
}

static void check_detections(const Rule *rule, const Tensor *actual, const Tensor *expected,
                             Line *line) {
    if (actual->type == OVR_STRING || expected->type == OVR_STRING ||
        tensor_count(actual) % ROW_SIZE || tensor_count(expected) % ROW_SIZE) {
        line_append(line, "the rule \"detections\" needs rows of %d numbers", ROW_SIZE);
        return;
    }
    const int64_t found = count_detections(actual, rule->min_score);
    const int64_t due = count_detections(expected, rule->min_score);
    if (found != due)
        line_append(line, "%" PRId64 " detection%s instead of %" PRId64, found, plural(found), due);
    check_matched(rule, expected, actual, "detection", line);
    check_matched(rule, actual, expected, "the model's detection", line);
}

Line rule_violation(const Rule *rule, const Tensor *actual, const Tensor *expected) {
    Line line = {0};
    if (rule->kind == RULE_DETECTIONS) {
        check_detections(rule, actual, expected, &line);
    } else if (npy_stored_type(actual->type) != expected->type ||
               !shape_equal(&actual->shape, &expected->shape)) {
        line_append(&line, "it is %s%s instead of %s%s", type_name(actual->type),
                    shape_text(&actual->shape).text, type_name(expected->type),
                    shape_text(&expected->shape).text);
    } else if (rule->kind == RULE_CLOSE) {
        check_close(rule, actual, expected, &line);
    } else {
        const double distance = compare_tensors(actual, expected).relative_l2;
        if (distance > rule->max)
            line_append(&line, "the relative L2 error is %.3g, beyond %g", distance, rule->max);
    }
    return line;
}
