#include "tools/ovcheck/diff/report.h"

#include "ops/op.h"
#include "tools/common/json.h"

#include <math.h>
#include <string.h>

enum { WIDEST_NAME = 48, MOST_NOTES = 5, MOST_SPANNED = 12, ROWS_AROUND = 5, MOST_ROWS = 40 };

const char *pair_verdict_name(PairVerdict verdict) {
    static const char *const NAMES[] = {"input", "agrees", "rounding", "wrong", "rejoins"};
    return NAMES[verdict];
}

static int count_verdicts(const Diff *diff, PairVerdict verdict) {
    int count = 0;
    for (int i = 0; i < diff->pair_count; i++)
        count += diff->pairs[i].verdict == verdict;
    return count;
}

Line diff_summary(const Diff *diff) {
    const Finding *finding = &diff->finding;
    const Pair *end = diff_worst_end(diff);
    Line line = {0};
    if (finding->layer) {
        line_append(&line, "A and B part at layer %s", layer_text(finding->layer).text);
        if (finding->layer->line)
            line_append(&line, ", line %d of B", finding->layer->line);
    } else if (diff->parted) {
        line_append(&line, "A and B differ");
    } else {
        const int steps = count_verdicts(diff, PAIR_AGREES) + count_verdicts(diff, PAIR_ROUNDED);
        line_append(&line, "A and B agree in %d step%s", steps, plural(steps));
        if (end)
            line_append(&line, ", with an error of %s at the end (%s allowed)",
                        error_text(end->total).text, error_text(diff->output_tolerance).text);
    }
    return line;
}

static bool is_spanned(const Diff *diff, const Node *node) {
    return node->output_count > 0 && diff->b.is_data[node->outputs->id];
}

// The activations of both sides that f16 cannot hold, in turn. A pair counts once.
typedef struct {
    const Side *side;
    const Node *node;
    double peak;
} Overflow;

static bool next_overflow(const Diff *diff, Overflow *at) {
    for (;;) {
        at->node = at->side ? at->node->next : diff->b.model->graph->first;
        at->side = at->side ? at->side : &diff->b;
        if (!at->node && at->side == &diff->b)
            *at = (Overflow){&diff->a, diff->a.model->graph->first};
        if (!at->node)
            return false;
        for (int i = 0; i < at->node->output_count && !node_is(at->node, "Result"); i++) {
            const Sighting *sighting = sighting_of(at->side, &at->node->outputs[i]);
            at->peak = sighting->magnitude.peak;
            if (overflows_f16(at->side, &at->node->outputs[i]) &&
                (at->side == &diff->b || !sighting->partner ||
                 !overflows_f16(&diff->b, sighting->partner)))
                return true;
        }
    }
}

// ---- Text ----

// Long names differ at their ends.
static Line name_for_table(const Pair *pair) {
    const char *name = pair->b->producer->name;
    const size_t length = strlen(name);
    const char *tail = length > WIDEST_NAME ? name + length - (WIDEST_NAME - 3) : name;
    while (tail != name && (*tail & 0xC0) == 0x80)
        tail++;
    Line line = {0};
    line_append(&line, "%s%s", tail == name ? "" : "...", tail);
    if (pair->b->index > 0)
        line_append(&line, ":%d", pair->b->index);
    return line;
}

static bool is_row_shown(const Diff *diff, int index, bool all) {
    const Pair *pair = &diff->pairs[index], *parting = diff->finding.pair;
    if (pair->verdict == PAIR_INPUT)
        return false;
    if (all || diff->pair_count <= MOST_ROWS || pair->is_output || pair->verdict == PAIR_WRONG)
        return true;
    if (parting)
        return pair >= parting - min_i64(ROWS_AROUND, parting - diff->pairs) &&
               pair - parting <= ROWS_AROUND;
    return index % ceil_div(diff->pair_count, MOST_ROWS / 2) == 1;
}

static void print_row(const Diff *diff, const Pair *pair, int name_width, int type_width) {
    const Sighting *sighting = sighting_of(&diff->b, pair->b);
    printf("%s%4d  ", pair == diff->finding.pair ? ">" : " ", (int)(pair - diff->pairs));
    print_padded(stdout, name_for_table(pair).text, name_width + 2);
    print_padded(stdout, layer_type(pair->b->producer), type_width + 2);
    printf("%-18s %8s %8s %11s  %s%s%s\n", shape_text(&sighting->shape).text,
           error_text(pair->total).text, error_text(pair->own).text,
           error_text(pair->unexplained).text,
           pair->verdict == PAIR_WRONG ? "WRONG" : pair_verdict_name(pair->verdict),
           pair->is_output ? ", output" : "",
           overflows_f16(&diff->a, pair->a) || overflows_f16(&diff->b, pair->b) ? ", beyond f16"
                                                                                : "");
}

static void print_table(const Diff *diff, bool all) {
    int64_t name_width = sizeof "layer" - 1, type_width = sizeof "type" - 1;
    int hidden = 0;
    for (int i = 0; i < diff->pair_count; i++) {
        const Pair *pair = &diff->pairs[i];
        if (!is_row_shown(diff, i, all)) {
            hidden += pair->verdict != PAIR_INPUT;
            continue;
        }
        name_width = max_i64(name_width, printable_width(name_for_table(pair).text));
        type_width = max_i64(type_width, printable_width(layer_type(pair->b->producer)));
    }
    if (count_verdicts(diff, PAIR_INPUT) == diff->pair_count)
        return;
    printf("%5s  %-*s  %-*s  %-18s %8s %8s %11s\n", "#", (int)name_width, "layer", (int)type_width,
           "type", "shape", "total", "own", "unexplained");
    for (int i = 0; i < diff->pair_count; i++)
        if (is_row_shown(diff, i, all))
            print_row(diff, &diff->pairs[i], (int)name_width, (int)type_width);
    if (hidden)
        printf("       (%d more row%s with --all)\n", hidden, plural(hidden));
    printf("\n");
}

static void print_notes(const Diff *diff) {
    if (diff->unrepeatable)
        printf(
            "Warning: only the first run is compared, since such inputs do not suit a later one: "
            "%s\n",
            printable(diff->unrepeatable).text);
    int count = 0;
    for (Overflow at = {0}; next_overflow(diff, &at);)
        if (count++ < MOST_NOTES)
            printf("Warning: %s reaches %.3g in %s, which would overflow f16.\n",
                   printable(layer_text(at.node).text).text, at.peak, at.side->label);
    if (count > MOST_NOTES)
        printf("Warning: so would %d more.\n", count - MOST_NOTES);
    for (int i = 0, noted = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].differs_unseen && noted++ < MOST_NOTES)
            printf("Warning: a constant of the step that ends at %s differs, but not in a way "
                   "that these inputs show.\n",
                   printable(layer_text(diff->pairs[i].b->producer).text).text);
}

static void print_span(const Diff *diff) {
    const Region *step = &diff->finding.step;
    int count = 0;
    for (int i = 0; i < step->node_count; i++)
        count += is_spanned(diff, step->nodes[i]);
    for (int i = 0, listed = 0; i < step->node_count && count > 1; i++) {
        if (!is_spanned(diff, step->nodes[i]) || listed++ >= MOST_SPANNED)
            continue;
        printf("  %-8s%s\n", listed == 1 ? "spans:" : "",
               printable(layer_text(step->nodes[i]).text).text);
    }
    if (count > MOST_SPANNED)
        printf("          and %d more\n", count - MOST_SPANNED);
}

void diff_print(const Diff *diff, const char *inputs, bool all) {
    const Finding *finding = &diff->finding;
    printf("A       %s on %s\n", printable(diff->a.path).text, diff->a.description);
    printf("B       %s on %s\n", printable(diff->b.path).text, diff->b.description);
    printf("inputs  %s\n", printable(inputs).text);
    if (diff->earlier_count)
        printf("run     %d on one state; the first agrees\n", diff->earlier_count + 1);
    putchar('\n');
    print_table(diff, all);
    print_notes(diff);
    printf("%s.\n", printable(diff_summary(diff).text).text);
    if (!diff->parted)
        return;
    for (int i = 0; i < finding->cause_count; i++)
        printf("  %-8s%s\n", i ? "" : "cause:", printable(finding->causes[i].text).text);
    printf("  effect: %s\n", printable(finding->headline.text).text);
    print_span(diff);
    int later = 0;
    for (int i = 0; i < diff->pair_count; i++)
        later += diff->pairs[i].verdict == PAIR_WRONG &&
                 (!finding->pair || diff->pairs[i].b->producer != finding->pair->b->producer);
    if (later > 0)
        printf("%d later step%s wrong too.\n", later, later == 1 ? " is" : "s are");
}

// ---- JSON ----

static void add_measure(Json *parent, const char *key, double value) {
    if (isnan(value))
        json_add_text(parent, key, NULL);
    else
        json_add_number(parent, key, value);
}

static void add_side(Json *document, const char *key, const Side *side) {
    Json *object = json_add_object(document, key);
    json_add_text(object, "model", side->path);
    json_add_text(object, "device", side->description);
}

static void add_pair(Json *rows, const Diff *diff, const Pair *pair) {
    const Sighting *sighting = sighting_of(&diff->b, pair->b);
    Json *row = json_add_object(rows, NULL);
    json_add_layer(row, pair->b->producer);
    json_add_integer(row, "port", pair->b->index);
    json_add_text(row, "layer_in_a", pair->a->producer->name);
    json_add_shape(row, "shape", &sighting->shape);
    json_add_text(row, "verdict", pair_verdict_name(pair->verdict));
    json_add_bool(row, "output", pair->is_output);
    add_measure(row, "total", pair->total);
    add_measure(row, "own", pair->own);
    add_measure(row, "unexplained", pair->unexplained);
    add_measure(row, "tolerance", pair->tolerance);
    json_add_number(row, "max_absolute", sighting->comparison.max_absolute);
    json_add_number(row, "cosine", sighting->comparison.cosine);
    json_add_number(row, "peak", sighting->magnitude.peak);
    json_add_bool(row, "unseen_constant_differs", pair->differs_unseen);
}

static void add_finding(Json *object, const Diff *diff) {
    const Finding *finding = &diff->finding;
    if (finding->layer)
        json_add_layer(object, finding->layer);
    json_add_text(object, "effect", finding->headline.text);
    Json *causes = json_add_array(object, "causes");
    for (int i = 0; i < finding->cause_count; i++)
        json_add_text(causes, NULL, finding->causes[i].text);
    Json *spans = json_add_array(object, "spans");
    for (int i = 0; i < finding->step.node_count; i++)
        if (is_spanned(diff, finding->step.nodes[i]))
            json_add_text(spans, NULL, finding->step.nodes[i]->name);
}

Status diff_print_json(const Diff *diff, const char *inputs, Error *error) {
    Json *document = cJSON_CreateObject();
    json_add_bool(document, "agree", !diff->parted);
    json_add_text(document, "summary", diff_summary(diff).text);
    add_side(document, "a", &diff->a);
    add_side(document, "b", &diff->b);
    json_add_text(document, "inputs", inputs);
    json_add_integer(document, "run", diff->earlier_count + 1);
    json_add_number(document, "output_tolerance", diff->output_tolerance);
    if (diff->parted)
        add_finding(json_add_object(document, "first_difference"), diff);
    else
        json_add_text(document, "first_difference", NULL);
    Json *overflows = json_add_array(document, "f16_overflows");
    for (Overflow at = {0}; next_overflow(diff, &at);) {
        Json *overflow = json_add_object(overflows, NULL);
        json_add_layer(overflow, at.node);
        json_add_text(overflow, "side", at.side->label);
        json_add_number(overflow, "peak", at.peak);
    }
    Json *rows = json_add_array(document, "steps");
    for (int i = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].verdict != PAIR_INPUT)
            add_pair(rows, diff, &diff->pairs[i]);
    return json_print(document, error);
}
