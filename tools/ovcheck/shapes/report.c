#include "tools/ovcheck/shapes/report.h"

#include "tools/common/ports.h"
#include "tools/ovcheck/wording.h"

#include <inttypes.h>

static const struct {
    const char *heading, *label, *key;
} WORDS[ARITHMETIC_COUNT] = {
    [AS_DECLARED] = {"WRONG:", "in the file's types", "in_file_types"},
    [ALL_F16] = {"Right, but not in f16:", "in f16", "in_f16"},
    [F16_CONSTANTS] = {"Right, but not if compressed:", "with f16 constants", "with_f16_constants"},
};

static Line describe_node(const Node *node) {
    Line line = {0};
    line_append(&line, "\"%.300s\" (%s, line %d)", printable(node->name).text, layer_type(node),
                node->line);
    return line;
}

// In the syntax of --shape.
static Line describe_shapes(const Model *model, const Shape *shapes) {
    Line line = {0};
    for (int i = 0; i < model->graph->parameter_count; i++) {
        const ovr_port port = ovr_model_input(model, i);
        line_append(&line, "%s%s%s", i ? "," : "", port_label(&port, i).text,
                    shape_text(&shapes[i]).text);
    }
    return line.text[0] ? line : (Line){"no inputs"};
}

static bool must_be_f32(const ShapeStep *step) {
    return step->feeds_a_fault && type_is_float(step->node->outputs[0].type) &&
           (node_is(step->node, "Constant") || node_is(step->node, "Convert"));
}

static void print_fault(const Model *model, const ShapeSearch *search, const ShapeStep *step,
                        Arithmetic arithmetic) {
    const ShapeFault *fault = &step->faults[arithmetic];
    printf("\n%s %s\n", WORDS[arithmetic].heading, describe_node(step->node).text);
    printf("  %-21s%s\n", search->is_dynamic ? "first fails at" : "at",
           describe_shapes(model, fault->input_shapes).text);
    printf("  %-21s%s\n", "in f32", shape_text(&fault->right).text);
    printf("  %-21s%s\n", WORDS[arithmetic].label,
           fault->impossible ? "no valid shape" : shape_text(&fault->wrong).text);
    printf("  %-21s%s, where %.8g becomes %.8g\n", "precision lost in",
           describe_node(fault->culprit).text, fault->exact, fault->rounded);
}

// What the file's own types do comes before what f16 would.
static void print_step(const Model *model, const ShapeSearch *search, const ShapeStep *step) {
    for (Arithmetic arithmetic = 0; arithmetic < ARITHMETIC_COUNT; arithmetic++) {
        if (step->faults[arithmetic].found) {
            print_fault(model, search, step, arithmetic);
            return;
        }
    }
    if (step->takes_shape && !step->checked)
        printf("\nNot checked: %s, whose shape is known only at run time\n",
               describe_node(step->node).text);
}

static void print_needed_f32(const ShapeReplay *replay, const char *title) {
    printf("\n%s\n", title);
    for (int i = 0; i < replay->count; i++)
        if (must_be_f32(replay->steps[i]))
            printf("  %s\n", describe_node(replay->steps[i]->node).text);
}

static void print_verdict(const ShapeSearch *search, int checked) {
    const int wrong = search->faults[AS_DECLARED];
    if (wrong) {
        print_needed_f32(&search->replay, "These constants and conversions must be f32:");
        printf("\nThe file's own types give %d wrong shape%s.\n", wrong, plural(wrong));
    } else if (search->faults[ALL_F16] || search->faults[F16_CONSTANTS]) {
        print_needed_f32(&search->replay, "These constants and conversions must stay f32:");
        puts("\nThe file's own types give the right shapes.");
    } else {
        puts(checked ? "\nThe file's own types give the right shapes, and so would f16."
                     : "\nNo shape could be checked.");
    }
}

void print_shape_search(const Model *model, const ShapeSearch *search) {
    const ShapeReplay *replay = &search->replay;
    if (replay->shape_count == 0) {
        puts("No shape is computed with floats, so f16 cannot change any.");
        return;
    }
    printf("%d shape%s computed with floats. Tried %s", replay->shape_count,
           replay->shape_count == 1 ? " is" : "s are",
           describe_shapes(model, search->input_shapes).text);
    if (search->is_dynamic)
        printf(" with ? up to %" PRId64, search->largest_size);
    puts(".");
    int checked = 0;
    for (int i = 0; i < replay->count; i++) {
        checked += replay->steps[i]->checked;
        print_step(model, search, replay->steps[i]);
    }
    print_verdict(search, checked);
}

static Json *add_node(Json *parent, const char *key, const Node *node) {
    Json *entry = json_add_object(parent, key);
    json_add_layer(entry, node);
    return entry;
}

static void add_input_shapes(Json *parent, const Model *model, const Shape *shapes) {
    Json *inputs = json_add_array(parent, "inputs");
    for (int i = 0; i < model->graph->parameter_count; i++) {
        Json *input = json_add_object(inputs, NULL);
        json_add_text(input, "name", ovr_model_input(model, i).name);
        json_add_shape(input, "shape", &shapes[i]);
    }
}

static void add_fault(Json *parent, const char *key, const Model *model, const ShapeFault *fault) {
    if (!fault->found) {
        json_add_text(parent, key, NULL);
        return;
    }
    Json *entry = json_add_object(parent, key);
    add_input_shapes(entry, model, fault->input_shapes);
    json_add_shape(entry, "right", &fault->right);
    json_add_shape(entry, "wrong", fault->impossible ? &UNKNOWN_SHAPE : &fault->wrong);
    Json *culprit = add_node(entry, "lost_in", fault->culprit);
    json_add_number(culprit, "exact", fault->exact);
    json_add_number(culprit, "rounded", fault->rounded);
}

Status print_shape_search_json(const Model *model, const ShapeSearch *search, Error *error) {
    Json *document = cJSON_CreateObject();
    json_add_text(document, "model", model->source);
    json_add_bool(document, "passed", search->faults[AS_DECLARED] == 0);
    add_input_shapes(document, model, search->input_shapes);
    if (search->is_dynamic)
        json_add_integer(document, "largest_size_tried", search->largest_size);
    Json *shapes = json_add_array(document, "shapes");
    Json *needed = json_add_array(document, "must_be_f32");
    for (int i = 0; i < search->replay.count; i++) {
        const ShapeStep *step = search->replay.steps[i];
        if (must_be_f32(step))
            add_node(needed, NULL, step->node);
        if (!step->takes_shape)
            continue;
        Json *entry = add_node(shapes, NULL, step->node);
        json_add_bool(entry, "checked", step->checked);
        for (Arithmetic arithmetic = 0; arithmetic < ARITHMETIC_COUNT; arithmetic++)
            add_fault(entry, WORDS[arithmetic].key, model, &step->faults[arithmetic]);
    }
    return json_print(document, error);
}
