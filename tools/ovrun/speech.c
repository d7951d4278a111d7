#include "tools/ovrun/speech.h"

#include "core/clock.h"
#include "tools/common/files.h"
#include "tools/common/interruption.h"
#include "tools/common/json.h"
#include "tools/common/ports.h"
#include "tools/ovrun/scorer.h"

#include <inttypes.h>
#include <math.h>

static const Option OPTIONS[] = {
    OPTION(SpeechOptions, reference, "reference", "FILE", "print the error against these scores"),
    OPTION(SpeechOptions, frames, "frames", "N",
           "frames in each run; default: 256, or the model's"),
    OPTION(SpeechOptions, left_context, "left-context", "N", "default: from rt_info, or 0"),
    OPTION(SpeechOptions, right_context, "right-context", "N", "default: from rt_info, or 0"),
    OPTION(SpeechOptions, text, "text", NULL, "write the .ark as text"),
    {0},
};

typedef struct {
    Utterances reference;
    int64_t frames, compared;
    double largest_error, error_sum, squared_error_sum;
} Tally;

OptionGroup speech_option_group(SpeechOptions *options) {
    options->left_context = options->right_context = -1;
    return (OptionGroup){"Speech, where the inputs are .ark or .npz files", OPTIONS, options};
}

bool is_speech_run(const Options *options) {
    for (int i = 0; i < options->inputs.count; i++)
        if (is_utterance_file(options->inputs.items[i]))
            return true;
    return false;
}

static Status compare(const Utterance *scores, int index, Tally *tally, Error *error) {
    const Utterance *expected = utterances_find(&tally->reference, scores->key, index);
    const KaldiMatrix *ours = &scores->frames;
    REQUIRE(expected && expected->frames.rows == ours->rows &&
                expected->frames.columns == ours->columns,
            error, "%s has no utterance \"%s\" of %" PRId64 " by %" PRId64 " scores",
            tally->reference.path, scores->key, ours->rows, ours->columns);
    for (int64_t i = 0; i < ours->rows * ours->columns; i++, tally->compared++) {
        const double difference = fabs((double)ours->data[i] - expected->frames.data[i]);
        if (difference > tally->largest_error || isnan(difference))
            tally->largest_error = difference;
        tally->error_sum += difference;
        tally->squared_error_sum += difference * difference;
    }
    return OVR_OK;
}

static Status score_all(Scorer *scorer, FILE *ark, Tally *tally, Error *error) {
    for (int i = 0; i < scorer->files[0].count; i++) {
        Utterance scores;
        REQUIRE(!is_interrupted(), error, "interrupted");
        TRY(scorer_score(scorer, i, &scores, error));
        tally->frames += scores.frames.rows;
        if (tally->reference.path)
            TRY(compare(&scores, i, tally, error));
        if (ark)
            TRY(ark_write(ark, &scores, scorer->run->options.speech.text, error));
    }
    return OVR_OK;
}

static Status report(const Scorer *scorer, const Tally *tally, Error *error) {
    const double count = (double)max_i64(tally->compared, 1);
    const double mean = tally->error_sum / count, rms = sqrt(tally->squared_error_sum / count);
    if (!scorer->run->options.json) {
        printf("utterances: %d, frames: %" PRId64 "\n", scorer->files[0].count, tally->frames);
        if (tally->reference.path)
            printf("error: maximum %.4g, mean %.4g, RMS %.4g\n", tally->largest_error, mean, rms);
        return OVR_OK;
    }
    Json *document = cJSON_CreateObject();
    json_add_integer(document, "utterances", scorer->files[0].count);
    json_add_integer(document, "frames", tally->frames);
    if (tally->reference.path) {
        json_add_number(document, "max_error", tally->largest_error);
        json_add_number(document, "mean_error", mean);
        json_add_number(document, "rms_error", rms);
    }
    return json_print(document, error);
}

static Status choose_output(Scorer *scorer, const char **path, Error *error) {
    Run *run = scorer->run;
    const Options *options = &run->options;
    const Ports outputs = output_ports(run->model);
    const int named = options->outputs.count
                          ? split_port_argument(&outputs, options->outputs.items[0], path)
                          : -1;
    REQUIRE(options->outputs.count <= 1 && !options->output_folder && !options->draw &&
                (!*path || has_extension(*path, ".ark")),
            error, "the scores of utterances go to one file: give --output [NAME=]FILE.ark");
    REQUIRE(named >= 0 || outputs.count == 1, error,
            "choose an output with --output NAME=FILE.ark. The outputs are: %s",
            ports_describe(&outputs).text);
    scorer->output = named >= 0 ? named : 0;
    return OVR_OK;
}

static Status score_files(Scorer *scorer, Error *error) {
    Run *run = scorer->run;
    const char *path = NULL;
    Tally tally = {0};
    OutputFile file = {0};
    TRY(choose_output(scorer, &path, error));
    Footprint footprint = {&run->arena};
    run_add_reads(run, &footprint);
    footprint_write(&footprint, path);
    TRY(footprint_check(&footprint, error));
    if (run->options.speech.reference)
        TRY(utterances_read(run->options.speech.reference, &run->arena, &tally.reference, error));
    TRY(scorer_start(scorer, error));
    if (path)
        TRY(output_open(&file, path, error));
    const double start_ms = now_ms();
    const Status status = score_all(scorer, file.stream, &tally, error);
    TRY(path ? output_close(&file, status, error) : status);
    fprintf(stderr, "%s: scored in %.1f ms\n", ovr_compiled_description(run->compiled),
            now_ms() - start_ms);
    return report(scorer, &tally, error);
}

Status speech_run(Run *run, Error *error) {
    Scorer scorer = {run};
    const Status status = score_files(&scorer, error);
    buffer_free(&scorer.scores);
    return status;
}
