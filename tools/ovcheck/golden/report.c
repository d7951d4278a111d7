// Results as text, JSON and JUnit XML.
#include "tools/common/files.h"
#include "tools/common/json.h"
#include "tools/ovcheck/golden/golden.h"

#include <inttypes.h>

// Such as `step 2, output 0 "logits" f32[1,10]`.
static Line output_label(const OutputResult *output) {
    Line line = {0};
    if (output->step >= 0)
        line_append(&line, "step %d, ", output->step);
    line_append(&line, "output %d ", output->index);
    if (*output->name)
        line_append(&line, "\"%.150s\" ", output->name);
    line_append(&line, "%s%s", type_name(output->type), shape_text(&output->shape).text);
    return line;
}

static Line output_figures(const OutputResult *output) {
    const Comparison *comparison = &output->comparison;
    Line line = {0};
    if (!output->is_stored) {
        line_append(&line, "nothing stored, so it only has to be finite");
    } else if (!comparison->same_shape) {
        line_append(&line, "another shape");
    } else if (comparison->unequal == 0) {
        line_append(&line, "identical");
    } else {
        line_append(&line, "max abs %s at %s, max rel %s, L2 %s, cosine %.6f",
                    error_text(comparison->max_absolute).text,
                    index_text(&output->shape, comparison->worst).text,
                    error_text(comparison->max_relative).text,
                    error_text(comparison->relative_l2).text, comparison->cosine);
    }
    if (output->is_stored && comparison->actual_nans + comparison->expected_nans > 0)
        line_append(&line, ", %" PRId64 " NaN%s (%" PRId64 " stored)", comparison->actual_nans,
                    plural(comparison->actual_nans), comparison->expected_nans);
    return line;
}

typedef void TextWriter(FILE *stream, const char *text);

static void terminal_write(FILE *stream, const char *text) {
    fputs(printable(text).text, stream);
}

static void write_line(FILE *stream, TextWriter *write, const char *lead, const char *text) {
    if (!text)
        return;
    fputs(lead, stream);
    write(stream, text);
    fputc('\n', stream);
}

static void write_details(FILE *stream, TextWriter *write, const CaseResult *result) {
    for (int i = 0; i < result->output_count; i++) {
        const OutputResult *output = &result->outputs[i];
        fputs(output->problem ? "  FAIL  " : "  ok    ", stream);
        write(stream, output_label(output).text);
        write_line(stream, write, ": ", output_figures(output).text);
        write_line(stream, write, "        ", output->problem);
        write_line(stream, write, "        cause: ", output->cause);
    }
}

void golden_print_case(FILE *stream, const CaseResult *result, int index, int count,
                       bool detailed) {
    static const char *const VERDICTS[] = {"PASS", "FAIL", "ERROR"};
    if (count > 1)
        fprintf(stream, "[%d/%d] ", index + 1, count);
    fprintf(stream, "%s %s (%.0f ms)\n", VERDICTS[result->verdict], printable(result->folder).text,
            1e3 * result->seconds);
    if (detailed)
        write_details(stream, terminal_write, result);
    fflush(stream);
    if (result->message)
        print_notice("ovcheck golden", result->message);
}

void golden_print_totals(const SuiteResult *suite) {
    printf("%d passed, %d failed", suite->verdicts[CASE_PASSED], suite->verdicts[CASE_FAILED]);
    if (suite->verdicts[CASE_BROKEN])
        printf(", %d could not run", suite->verdicts[CASE_BROKEN]);
    printf("\n");
}

// ---- JSON ----

static void add_comparison(Json *object, const OutputResult *output) {
    const Comparison *comparison = &output->comparison;
    json_add_number(object, "max_absolute", comparison->max_absolute);
    json_add_number(object, "max_relative", comparison->max_relative);
    json_add_number(object, "relative_l2", comparison->relative_l2);
    json_add_number(object, "cosine", comparison->cosine);
    const Shape worst =
        comparison->worst < 0 ? UNKNOWN_SHAPE : index_of(&output->shape, comparison->worst);
    json_add_shape(object, "worst_index", &worst);
    json_add_integer(object, "stored_nans", comparison->expected_nans);
}

static void add_output(Json *object, const OutputResult *output) {
    if (output->step >= 0)
        json_add_integer(object, "step", output->step);
    json_add_integer(object, "index", output->index);
    json_add_text(object, "name", output->name);
    json_add_text(object, "type", type_name(output->type));
    json_add_shape(object, "shape", &output->shape);
    json_add_bool(object, "passed", !output->problem);
    json_add_integer(object, "nans", output->comparison.actual_nans);
    if (output->is_stored)
        add_comparison(object, output);
    json_add_text(object, "problem", output->problem);
    json_add_text(object, "cause", output->cause);
}

Status golden_print_json(const SuiteResult *suite, Error *error) {
    static const char *const VERDICTS[] = {"passed", "failed", "error"};
    Json *document = cJSON_CreateObject();
    json_add_integer(document, "passed", suite->verdicts[CASE_PASSED]);
    json_add_integer(document, "failed", suite->verdicts[CASE_FAILED]);
    json_add_integer(document, "errors", suite->verdicts[CASE_BROKEN]);
    Json *cases = json_add_array(document, "cases");
    for (const CaseResult *result = suite->cases; result < suite->cases + suite->count; result++) {
        Json *object = json_add_object(cases, NULL);
        json_add_text(object, "folder", result->folder);
        json_add_text(object, "verdict", VERDICTS[result->verdict]);
        json_add_number(object, "seconds", result->seconds);
        json_add_text(object, "error", result->message);
        Json *outputs = json_add_array(object, "outputs");
        for (int i = 0; i < result->output_count; i++)
            add_output(json_add_object(outputs, NULL), &result->outputs[i]);
    }
    return json_print(document, error);
}

// ---- JUnit ----

static const char *first_problem(const CaseResult *result) {
    for (int i = 0; i < result->output_count; i++)
        if (result->outputs[i].problem)
            return result->outputs[i].problem;
    return result->message;
}

static void write_testcase(FILE *out, const CaseResult *result) {
    static const char *const ELEMENTS[] = {"system-out", "failure", "error"};
    fputs("<testcase classname=\"golden\" name=\"", out);
    markup_write(out, result->folder);
    fprintf(out, "\" time=\"%.3f\"><%s", result->seconds, ELEMENTS[result->verdict]);
    if (result->verdict != CASE_PASSED) {
        fputs(" message=\"", out);
        markup_write(out, first_problem(result));
        fputc('"', out);
    }
    fputs(">\n", out);
    write_details(out, markup_write, result);
    fprintf(out, "</%s></testcase>\n", ELEMENTS[result->verdict]);
}

Status golden_write_junit(const SuiteResult *suite, const char *path, Error *error) {
    double seconds = 0;
    for (int i = 0; i < suite->count; i++)
        seconds += suite->cases[i].seconds;
    OutputFile file;
    TRY(output_open(&file, path, error));
    fprintf(file.stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"ovcheck "
            "golden\" tests=\"%d\" failures=\"%d\" errors=\"%d\" time=\"%.3f\">\n",
            suite->count, suite->verdicts[CASE_FAILED], suite->verdicts[CASE_BROKEN], seconds);
    for (int i = 0; i < suite->count; i++)
        write_testcase(file.stream, &suite->cases[i]);
    fputs("</testsuite>\n</testsuites>\n", file.stream);
    return output_close(&file, OVR_OK, error);
}
