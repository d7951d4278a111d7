// The command line of `ovcheck golden`.
#include "tools/ovcheck/golden/golden.h"

#include "tools/common/files.h"
#include "tools/common/json.h"
#include "tools/common/progress.h"
#include "tools/ovcheck/commands.h"

#include <math.h>

static const char USAGE[] =
    "Usage: ovcheck golden CASE_DIR... [options]\n"
    "       ovcheck golden --record CASE_DIR [--model MODEL.xml] [options]\n"
    "\n"
    "Runs cases against their stored outputs, and looks for the cause of a mismatch. A case is a\n"
    "folder with model.xml, model.bin, input_N.npy, output_N.npy and perhaps rules.json; a\n"
    "stateful one has its .npy files in step_0, step_1, ... Folders are searched recursively.\n";

static const char EXAMPLES[] =
    "  ovcheck golden tests/golden --junit results.xml\n"
    "  ovcheck golden cases/resnet --device REF --rtol 1e-4\n"
    "  ovcheck golden --record cases/resnet --model resnet.xml --input cat.png\n"
    "  ovcheck golden --record cases/speech --model speech.xml --steps 4\n";

static const Option CHECK_OPTIONS[] = {
    OPTION(GoldenSettings, rules.rtol, "rtol", "X", "default: the folder's rule, or else 1e-3"),
    OPTION(GoldenSettings, rules.atol, "atol", "X", "default: the folder's rule, or else 1e-5"),
    OPTION(GoldenSettings, rules.outliers, "outliers", "SHARE",
           "of values that may miss those two, from 0 to 1"),
    OPTION(GoldenSettings, rules.max, "max-l2", "X", "judge by the relative L2 error instead"),
    OPTION(GoldenSettings, junit, "junit", "FILE", "also write the results as JUnit XML"),
    OPTION(GoldenSettings, quiet, "quiet", NULL, "print only the cases that do not pass"),
    OPTION(GoldenSettings, no_cause, "no-cause", NULL, "do not look for causes"),
    {0},
};

static const Option RECORD_OPTIONS[] = {
    OPTION(GoldenSettings, record, "record", NULL, "write the case instead of checking it"),
    OPTION(GoldenSettings, model, "model", "MODEL.xml",
           "to copy into the case; default: the case's own model and inputs"),
    OPTION(GoldenSettings, steps, "steps", "N",
           "runs on one state; give --input files once, or for each step in turn"),
    OPTION(GoldenSettings, force, "force", NULL, "replace the files of an existing case"),
    {0},
};

static Status record(GoldenSettings *settings, const Arguments *arguments, Error *error) {
    const char *folder = NULL;
    for (int i = 0; i < arguments->operands.count; i++) {
        const char *operand = arguments->operands.items[i];
        const char **role = has_extension(operand, ".xml") ? &settings->model : &folder;
        REQUIRE(!*role, error, "--record writes one case folder from one model");
        *role = operand;
    }
    REQUIRE(folder && *folder, error, "give the case folder to write");
    Line summary = {0};
    TRY(golden_record(folder, settings, &summary, error));
    if (!arguments->json) {
        printf("Recorded %s: %s\n", printable(folder).text, printable(summary.text).text);
        return OVR_OK;
    }
    Json *document = cJSON_CreateObject();
    json_add_text(document, "recorded", folder);
    json_add_text(document, "summary", summary.text);
    return json_print(document, error);
}

static Status check_files(const TextList *folders, const char *report, Arena *arena, Error *error) {
    Footprint footprint = {arena};
    for (int i = 0; i < folders->count; i++)
        TRY(case_add_reads(folders->items[i], &footprint, error));
    footprint_write(&footprint, report);
    return footprint_check(&footprint, error);
}

static Status check(const GoldenSettings *settings, const Arguments *arguments, Arena *arena,
                    SuiteResult *suite, Error *error) {
    const SampleOptions *samples = &settings->samples;
    REQUIRE(!settings->model && !settings->steps && !settings->force && !samples->inputs.count &&
                !samples->shapes && !samples->range && !samples->seed,
            error, "the options for a model and its inputs go with --record");
    TextList folders = {0};
    for (int i = 0; i < arguments->operands.count; i++)
        TRY(cases_find(arguments->operands.items[i], arena, &folders, error));
    if (settings->junit)
        TRY(check_files(&folders, settings->junit, arena, error));
    *suite = (SuiteResult){ARENA_NEW(arena, CaseResult, folders.count), folders.count};
    REQUIRE_MEMORY(suite->cases, error);
    Progress progress = progress_start(folders.count);
    for (int i = 0; i < folders.count; i++) {
        CaseResult *result = &suite->cases[i];
        progress_show(&progress, i, folders.items[i]);
        const Status status = golden_check(folders.items[i], settings, arena, result, error);
        progress_clear(&progress);
        TRY(status);
        suite->verdicts[result->verdict]++;
        if (!settings->quiet || result->verdict != CASE_PASSED)
            golden_print_case(arguments->json ? stderr : stdout, result, i, folders.count,
                              !arguments->json);
    }
    if (arguments->json)
        TRY(golden_print_json(suite, error));
    else
        golden_print_totals(suite);
    return settings->junit ? golden_write_junit(suite, settings->junit, error) : OVR_OK;
}

static Status run(int argc, char **argv, Arena *arena, SuiteResult *suite, Error *error) {
    GoldenSettings settings = {.rules = {NAN, NAN, NAN, NAN}};
    const Command command = {"ovcheck golden",
                             USAGE,
                             EXAMPLES,
                             {{"Checking", CHECK_OPTIONS, &settings},
                              device_option_group(&settings.device),
                              {"Recording", RECORD_OPTIONS, &settings},
                              sample_option_group(&settings.samples),
                              image_option_group(&settings.samples.image)}};
    Arguments arguments;
    TRY(cli_parse(&command, argc, argv, arena, &arguments, error));
    if (arguments.answered)
        return OVR_OK;
    const RuleOptions *rules = &settings.rules;
    REQUIRE(arguments.operands.count > 0, error, "give a case folder; see ovcheck golden --help");
    REQUIRE(!(rules->outliers > 1), error, "--outliers is a share, from 0 to 1");
    REQUIRE(isnan(rules->max) ||
                (isnan(rules->rtol) && isnan(rules->atol) && isnan(rules->outliers)),
            error, "--max-l2 does not go with --rtol, --atol or --outliers");
    return settings.record ? record(&settings, &arguments, error)
                           : check(&settings, &arguments, arena, suite, error);
}

int command_golden(int argc, char **argv) {
    Arena arena = {0};
    SuiteResult suite = {0};
    Error error;
    const int code = cli_finish("ovcheck golden", run(argc, argv, &arena, &suite, &error), &error);
    arena_free(&arena);
    if (code != EXIT_DONE || suite.verdicts[CASE_BROKEN])
        return EXIT_BAD_INPUT;
    return suite.verdicts[CASE_FAILED] ? EXIT_DIFFERENCE : EXIT_DONE;
}
