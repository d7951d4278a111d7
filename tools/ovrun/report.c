#include "tools/ovrun/report.h"

#include "tools/common/json.h"
#include "tools/common/ports.h"
#include "tools/ovrun/statistics.h"

#include <inttypes.h>

enum { MOST_VALUES_SHOWN = 16, MOST_ITEMS_SHOWN = 8, DIGITS_SHOWN = 6 };

static const Ranking *ranking_of(const Findings *findings, int output) {
    const bool ranked = findings->rankings && findings->rankings[output].classes;
    return ranked ? &findings->rankings[output] : NULL;
}

static void print_contents(FILE *out, const Tensor *tensor) {
    const int64_t count = tensor_count(tensor);
    if (count <= MOST_VALUES_SHOWN || tensor->type == OVR_STRING) {
        for (int64_t i = 0; i < min_i64(count, MOST_VALUES_SHOWN); i++)
            fprintf(out, "%s%s", i ? " " : "  ", element_printable(tensor, i, DIGITS_SHOWN).text);
        fputs(count > MOST_VALUES_SHOWN ? " ..." : "", out);
        return;
    }
    const Statistics all = statistics_of(tensor);
    fprintf(out, "  min %g  max %g  mean %g  std %g", all.min, all.max, all.mean, all.deviation);
    if (all.nan_count)
        fprintf(out, "  %" PRId64 " NaN", all.nan_count);
    if (all.infinite_count)
        fprintf(out, "  %" PRId64 " infinite", all.infinite_count);
}

static void end_row(FILE *out, const char *label) {
    fprintf(out, "%s%s\n", label ? "  " : "", label ? printable(label).text : "");
}

static void print_ranking(FILE *out, const Ranking *ranking) {
    const bool probable = ranking->kind != SCORES_INDEPENDENT;
    const bool scored = ranking->kind != SCORES_PROBABILITIES;
    for (int64_t item = 0; item < min_i64(ranking->batch, MOST_ITEMS_SHOWN); item++) {
        const RankedClass *classes = ranking->classes + item * ranking->count;
        if (ranking->batch > 1)
            fprintf(out, "item %" PRId64 "\n", item);
        fprintf(out, "%s%s  class", probable ? "  probability" : "", scored ? "     score" : "");
        end_row(out, classes[0].label ? "label" : NULL);
        for (const RankedClass *class = classes; class < classes + ranking->count; class ++) {
            if (probable)
                fprintf(out, "%12.2f%%", 100 * class->probability);
            if (scored)
                fprintf(out, " %9.4f", class->score);
            fprintf(out, " %6" PRId64, class->index);
            end_row(out, class->label);
        }
    }
    if (ranking->batch > MOST_ITEMS_SHOWN)
        fprintf(out, "and %" PRId64 " more items, which --json lists\n",
                ranking->batch - MOST_ITEMS_SHOWN);
}

static void print_detections(FILE *out, const Detections *detections, double threshold) {
    fprintf(out, "%d detection%s with a score of at least %g\n", detections->count,
            plural(detections->count), threshold);
    if (detections->count == 0)
        return;
    const Detection *end = detections->items + detections->count;
    const bool batched = end[-1].item > 0;
    fprintf(out, "%s  score     left      top    right   bottom  class", batched ? "  item" : "");
    end_row(out, detections->items[0].label ? "label" : NULL);
    for (const Detection *detection = detections->items; detection < end; detection++) {
        if (batched)
            fprintf(out, "%6" PRId64, detection->item);
        fprintf(out, "%7.3f", detection->score);
        for (int edge = 0; edge < 4; edge++)
            fprintf(out, " %8.*f", detections->in_picture ? 0 : 3, detection->box[edge]);
        fprintf(out, " %6" PRId64, detection->class_index);
        end_row(out, detection->label);
    }
}

static void print_text(FILE *out, const Run *run, const Findings *findings) {
    for (int i = 0; i < run->output_count; i++) {
        const ovr_port port = ovr_model_output(run->model, i);
        const Tensor *tensor = &run->outputs[i];
        const Ranking *ranking = ranking_of(findings, i);
        fprintf(out, "%s  %s%s", port_label(&port, i).text, type_name(tensor->type),
                shape_text(&tensor->shape).text);
        if (!findings->detections.present && (!ranking || !ranking->classes[0].label))
            print_contents(out, tensor);
        fputc('\n', out);
        if (ranking)
            print_ranking(out, ranking);
    }
    if (findings->detections.present)
        print_detections(out, &findings->detections, run->options.threshold);
}

static void add_values(Json *list, const Tensor *tensor) {
    for (int64_t i = 0; i < tensor_count(tensor); i++)
        json_add_element(list, NULL, tensor, i);
}

static void add_contents(Json *entry, const Tensor *tensor) {
    json_add_text(entry, "type", type_name(tensor->type));
    json_add_shape(entry, "shape", &tensor->shape);
    if (tensor_count(tensor) <= MOST_VALUES_SHOWN)
        add_values(json_add_array(entry, "values"), tensor);
    if (tensor->type == OVR_STRING || tensor_count(tensor) == 0)
        return;
    const Statistics all = statistics_of(tensor);
    json_add_number(entry, "min", all.min);
    json_add_number(entry, "max", all.max);
    json_add_number(entry, "mean", all.mean);
    json_add_number(entry, "std", all.deviation);
    json_add_integer(entry, "nan_count", all.nan_count);
    json_add_integer(entry, "infinite_count", all.infinite_count);
}

static Json *add_class(Json *list, int64_t item, int64_t index, const char *label, double score) {
    Json *entry = json_add_object(list, NULL);
    json_add_integer(entry, "item", item);
    json_add_integer(entry, "class", index);
    json_add_text(entry, "label", label);
    json_add_number(entry, "score", score);
    return entry;
}

static void add_ranking(Json *list, const Ranking *ranking) {
    for (int64_t i = 0; i < ranking->batch * ranking->count; i++) {
        const RankedClass *class = &ranking->classes[i];
        Json *entry = add_class(list, i / ranking->count, class->index, class->label, class->score);
        if (ranking->kind != SCORES_INDEPENDENT)
            json_add_number(entry, "probability", class->probability);
    }
}

static void add_detections(Json *list, const Detections *detections) {
    for (int i = 0; i < detections->count; i++) {
        const Detection *found = &detections->items[i];
        Json *entry = add_class(list, found->item, found->class_index, found->label, found->score);
        Json *box = json_add_array(entry, "box");
        for (int edge = 0; edge < 4; edge++)
            json_add_number(box, NULL, found->box[edge]);
    }
}

static void add_inputs(Json *list, const Run *run) {
    for (int i = 0; i < ovr_model_input_count(run->model); i++) {
        const Input *input = &run->inputs[i];
        Json *entry = json_add_object(list, NULL);
        json_add_text(entry, "name", ovr_model_input(run->model, i).name);
        json_add_file(entry, input->path);
        json_add_shape(entry, "shape", &input->tensor.shape);
        if (input->image.pixels)
            json_add_text(entry, "preprocessing", input->applied.text);
    }
}

static void add_findings(Json *root, const Run *run, const Findings *findings) {
    add_inputs(json_add_array(root, "inputs"), run);
    Json *outputs = json_add_array(root, "outputs");
    for (int i = 0; i < run->output_count; i++) {
        Json *entry = json_add_object(outputs, NULL);
        json_add_text(entry, "name", ovr_model_output(run->model, i).name);
        add_contents(entry, &run->outputs[i]);
        if (ranking_of(findings, i))
            add_ranking(json_add_array(entry, "classes"), ranking_of(findings, i));
    }
    if (findings->detections.present)
        add_detections(json_add_array(root, "detections"), &findings->detections);
}

Status report_findings(const Run *run, const Findings *findings, Error *error) {
    if (!run->options.json) {
        print_text(stdout, run, findings);
        return OVR_OK;
    }
    Json *root = cJSON_CreateObject();
    json_add_text(root, "model", run->model_path);
    json_add_text(root, "device", ovr_compiled_description(run->compiled));
    json_add_number(root, "load_ms", run->load_ms);
    json_add_number(root, "run_ms", run->run_ms);
    add_findings(root, run, findings);
    return json_print(root, error);
}

Status report_file(const Run *run, const char *path, const Findings *findings,
                   const Destinations *saved, bool as_json, FILE *out, Error *error) {
    if (!as_json) {
        fprintf(out, "\n%s\n", printable(path).text);
        print_text(out, run, findings);
        return OVR_OK;
    }
    Json *root = cJSON_CreateObject();
    json_add_file(root, path);
    add_findings(root, run, findings);
    Json *list = saved->count ? json_add_array(root, "saved") : NULL;
    for (int i = 0; i < saved->count; i++)
        json_add_file(json_add_object(list, NULL), saved->items[i].path);
    return json_print_line(root, out, error);
}

Status report_bad_file(const char *path, const char *problem, FILE *out, Error *error) {
    Json *root = cJSON_CreateObject();
    json_add_file(root, path);
    json_add_text(root, "error", problem);
    return json_print_line(root, out, error);
}
