// The command line of `ovcheck diff`.
#include "ops/op.h"
#include "tools/common/files.h"
#include "tools/common/footprint.h"
#include "tools/ovcheck/commands.h"
#include "tools/ovcheck/diff/report.h"
#include "tools/ovcheck/samples.h"

#include <math.h>

typedef struct {
    double tolerance, output_tolerance;
    const char *plot, *cut;
    int runs; // 0 unless given
    bool all;
    DeviceFlags device, reference;
    SampleOptions samples;
} Settings;

static const char USAGE[] =
    "Usage: ovcheck diff A.xml B.xml [options]\n"
    "       ovcheck diff MODEL.xml [options]\n"
    "\n"
    "Runs two conversions of a model on the same inputs and names the first layer where B parts\n"
    "from A. With one model, A is REF and B is the device under test. The table's errors:\n"
    "  total        between the two whole runs\n"
    "  own          of one step alone, with the same inputs on both sides\n"
    "  unexplained  what is left of that when constants are rounded alike; this one is judged\n";

static const char EXAMPLES[] =
    "  ovcheck diff fp32/model.xml fp16/model.xml --plot errors.html\n"
    "  ovcheck diff old.xml new.xml --input cat.png --preset imagenet --cut bug-report\n"
    "  ovcheck diff model.xml                                 CPU against REF\n"
    "  ovcheck diff model.xml --device REF --precision f16    what would f16 arithmetic do?\n";

static const Option OPTIONS[] = {
    OPTION(Settings, tolerance, "tolerance", "X",
           "unexplained relative L2 error allowed in a step;\n"
           "by default derived from its types and sensitivity"),
    OPTION(Settings, output_tolerance, "output-tolerance", "X",
           "total error allowed at the outputs; default 1e-3, or 5e-2 with f16"),
    OPTION(Settings, reference.device, "ref-device", "NAME",
           "A's device; default: B's, or REF for one model"),
    OPTION(Settings, reference.precision, "ref-precision", "NAME",
           "A's precision; default: B's, or f32 for one model"),
    OPTION(Settings, runs, "runs", "N",
           "of a model with state, whose first and last are compared;\ndefault 4"),
    OPTION(Settings, all, "all", NULL, "print every row of a long table"),
    OPTION(Settings, plot, "plot", "FILE", "write the errors as an .svg plot or an .html page"),
    OPTION(Settings, cut, "cut", "DIR", "write the guilty step as a new case folder"),
    {0},
};

static Status check_settings(const Settings *settings, const TextList *models, Error *error) {
    REQUIRE(models->count == 1 || models->count == 2, error,
            "give one or two models; see ovcheck diff --help");
    const char *plot = settings->plot;
    REQUIRE(!plot || has_extension(plot, ".svg") || has_extension(plot, ".html"), error,
            "--plot writes an .svg or .html file, not %s", plot);
    REQUIRE(!settings->cut || !file_exists(settings->cut), error,
            "--cut makes a new folder, but %s exists", settings->cut);
    return OVR_OK;
}

static Status read_sides(Diff *diff, const Settings *settings, const TextList *models,
                         Error *error) {
    const ovr_options tested = tested_options(&settings->device);
    const bool a_like_b = models->count == 2 && !settings->reference.device;
    ovr_options reference = a_like_b ? tested : reference_options(&tested, NULL);
    if (settings->reference.device)
        reference.device = settings->reference.device;
    if (settings->reference.precision)
        reference.precision = settings->reference.precision;
    diff->a = (Side){"A", models->items[0], .options = reference};
    diff->b = (Side){"B", models->items[models->count - 1], .options = tested};
    TRY(ovr_model_read(diff->a.path, NULL, &diff->a.model, error));
    if (models->count == 2)
        return ovr_model_read(diff->b.path, NULL, &diff->b.model, error);
    diff->b.model = model_retain(diff->a.model);
    return OVR_OK;
}

static Status check_files(Diff *diff, const Settings *settings, Error *error) {
    Footprint footprint = {&diff->arena};
    footprint_read_model(&footprint, diff->a.path, NULL);
    footprint_read_model(&footprint, diff->b.path, NULL);
    footprint_read_inputs(&footprint, diff->a.model, &settings->samples.inputs);
    footprint_write(&footprint, settings->plot);
    return footprint_check(&footprint, error);
}

static Status write_files(const Diff *diff, const Settings *settings, Error *error) {
    fflush(stdout);
    if (settings->plot) {
        TRY(diff_plot(diff, settings->plot, error));
        fprintf(stderr, "Wrote the plot to %s\n", printable(settings->plot).text);
    }
    if (settings->cut && diff->finding.pair && !diff->finding.pair->reads_state) {
        TRY(diff_cut(diff, settings->cut, error));
        fprintf(stderr, "Wrote the step as a case to %s\n", printable(settings->cut).text);
    } else if (settings->cut) {
        fprintf(stderr, "There is no guilty step to cut out\n");
    }
    return OVR_OK;
}

static Status compare(Diff *diff, const Settings *settings, Line *inputs, Error *error) {
    SampleOptions samples = settings->samples;
    Tensors *earlier = ARENA_NEW(&diff->arena, Tensors, diff->earlier_count);
    REQUIRE_MEMORY(earlier, error);
    for (int i = 0; i < diff->earlier_count; i++, samples.seed = saturating_add(samples.seed, 1))
        TRY(samples_make(diff->a.model, &samples, &diff->arena, &earlier[i], &(Line){0}, error));
    TRY(samples_make(diff->a.model, &samples, &diff->arena, &diff->a.inputs, inputs, error));
    diff->earlier_inputs = earlier;
    diff->tolerance = settings->tolerance;
    diff->output_tolerance = settings->output_tolerance;
    TRY(diff_pair_values(diff, error));
    const Status traced = diff_trace(diff, error);
    if (traced == OVR_INVALID && diff->a.description)
        error_prefix(error, "with %s", inputs->text);
    TRY(traced);
    TRY(diff_judge(diff, error));
    return diff_conclude(diff, error);
}

static void diff_close(Diff *diff) {
    spill_close(&diff->spill);
    model_release(diff->a.model);
    model_release(diff->b.model);
    arena_free(&diff->arena);
}

static bool has_state(const Side *side) {
    const Node *node = side->model->graph->first;
    while (node && !node_reads_state(node))
        node = node->next;
    return node != NULL;
}

static Side same_side(const Side *side) {
    return (Side){side->label, side->path, model_retain(side->model), side->options};
}

// A first run mostly starts from zeros, which hide what is assigned and what multiplies the state.
// The later comparison takes the place of the first, unless A cannot run so often.
static Status compare_later_run(Diff *diff, const Settings *settings, Line *inputs, Error *error) {
    enum { DEFAULT_RUNS = 4 };
    Diff later = {.a = same_side(&diff->a),
                  .b = same_side(&diff->b),
                  .earlier_count = (settings->runs ? settings->runs : DEFAULT_RUNS) - 1};
    for (const Pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++)
        if (!pair->is_ranked && pair->verdict != PAIR_REJOINS)
            later.first_run_error = fmax(later.first_run_error, pair->total);
    Line later_inputs = {0};
    const Status status = compare(&later, settings, &later_inputs, error);
    if (status == OVR_OK) {
        arena_absorb(&later.arena, &diff->arena); // the options live there
        diff_close(diff);
        *diff = later;
        *inputs = later_inputs;
        return OVR_OK;
    }
    diff_close(&later);
    if (status != OVR_INVALID || settings->runs)
        return status;
    diff->unrepeatable = arena_strdup(&diff->arena, error->message);
    return diff->unrepeatable ? OVR_OK : NO_MEMORY(error);
}

static Status run(Diff *diff, int argc, char **argv, Error *error) {
    Settings settings = {.tolerance = NAN, .output_tolerance = NAN};
    const Command command = {"ovcheck diff",
                             USAGE,
                             EXAMPLES,
                             {{"Comparison", OPTIONS, &settings},
                              device_option_group(&settings.device),
                              sample_option_group(&settings.samples),
                              image_option_group(&settings.samples.image)}};
    Arguments arguments;
    TRY(cli_parse(&command, argc, argv, &diff->arena, &arguments, error));
    if (arguments.answered)
        return OVR_OK;
    TRY(check_settings(&settings, &arguments.operands, error));
    TRY(read_sides(diff, &settings, &arguments.operands, error));
    TRY(check_files(diff, &settings, error));
    Line inputs = {0};
    TRY(compare(diff, &settings, &inputs, error));
    if (!diff->parted && settings.runs != 1 && (has_state(&diff->a) || has_state(&diff->b)))
        TRY(compare_later_run(diff, &settings, &inputs, error));
    if (arguments.json)
        TRY(diff_print_json(diff, inputs.text, error));
    else
        diff_print(diff, inputs.text, settings.all);
    return write_files(diff, &settings, error);
}

int command_diff(int argc, char **argv) {
    Diff diff = {0};
    Error error;
    const int code = cli_finish("ovcheck diff", run(&diff, argc, argv, &error), &error);
    const bool parted = diff.parted;
    diff_close(&diff);
    return code == EXIT_DONE && parted ? EXIT_DIFFERENCE : code;
}
