// Making a case. Everything is computed before anything is written.
#include "tools/common/files.h"
#include "tools/ovcheck/golden/golden.h"

#include <math.h>
#include <unistd.h>

typedef struct {
    const GoldenSettings *settings;
    const char *folder;
    const char *model_path, *own_model_path, *own_weights_path, *rules_path;
    bool copies_model, makes_inputs, writes_rules, replaces_files;
    Case made;
} Recorder;

static Status plan(Recorder *recorder, Error *error) {
    const GoldenSettings *settings = recorder->settings;
    const SampleOptions *samples = &settings->samples;
    const char *folder = recorder->folder;
    Arena *arena = &recorder->made.arena;
    recorder->own_model_path = path_join(arena, folder, "model.xml");
    recorder->own_weights_path = path_join(arena, folder, "model.bin");
    recorder->rules_path = path_join(arena, folder, "rules.json");
    REQUIRE_MEMORY(recorder->own_model_path && recorder->own_weights_path && recorder->rules_path,
                   error);
    recorder->model_path = settings->model ? settings->model : recorder->own_model_path;
    REQUIRE(settings->model || file_exists(recorder->model_path), error,
            "%s has no model.xml; name the model to record with --model", folder);

    const bool has_inputs =
        count_numbered(folder, "input_", ".npy") + count_numbered(folder, "step_", "") > 0;
    const bool asks_for_inputs = samples->inputs.count || samples->shapes || samples->range ||
                                 samples->seed || settings->steps;
    recorder->copies_model = !same_file(recorder->model_path, recorder->own_model_path);
    recorder->makes_inputs = recorder->copies_model || asks_for_inputs || !has_inputs;
    recorder->writes_rules = recorder->copies_model || rule_options_given(&settings->rules) ||
                             !file_exists(recorder->rules_path);
    const bool replaces = (recorder->copies_model && (file_exists(recorder->own_model_path) ||
                                                      file_exists(recorder->own_weights_path))) ||
                          (recorder->makes_inputs && has_inputs) ||
                          (recorder->writes_rules && file_exists(recorder->rules_path));
    recorder->replaces_files = replaces || count_numbered(folder, "output_", ".npy") > 0;
    return OVR_OK;
}

// If there are files enough for every step, each takes its share. Otherwise they all take the same.
static Status make_inputs(Recorder *recorder, Line *inputs, Error *error) {
    Case *made = &recorder->made;
    TRY(case_open(made, recorder->folder, recorder->model_path, recorder->settings->steps, error));
    const int each = ovr_model_input_count(made->model);
    for (int step = made->step_count - 1; step >= 0; step--) {
        SampleOptions options = recorder->settings->samples;
        options.seed = saturating_add(options.seed, step);
        if (each > 0 && options.inputs.count == (int64_t)each * made->step_count)
            options.inputs = (TextList){options.inputs.items + step * each, each};
        *inputs = (Line){0};
        TRY(samples_make(made->model, &options, &made->arena, &made->inputs[step], inputs, error));
    }
    return OVR_OK;
}

static Status refuse_to_replace(Recorder *recorder, Error *error) {
    Case *made = &recorder->made;
    for (int step = 0; step < made->step_count; step++) {
        const char *folder = case_step_folder(made, step);
        REQUIRE_MEMORY(folder, error);
        recorder->replaces_files |= count_numbered(folder, "output_", ".npy") > 0;
    }
    REQUIRE(!recorder->replaces_files || recorder->settings->force, error,
            "recording would replace files in %s; add --force to allow that", recorder->folder);
    return OVR_OK;
}

// Hands `add` the first `count` numbered files, and any later ones that exist.
static Status add_tensors(Footprint *footprint, void (*add)(Footprint *, const char *),
                          const char *folder, const char *prefix, int count, Error *error) {
    for (int i = (int)max_i64(count, count_numbered(folder, prefix, ".npy")) - 1; i >= 0; i--) {
        char path[PATH_MAX];
        TRY(numbered_path(path, folder, prefix, i, error));
        const char *kept = arena_strdup(footprint->arena, path);
        REQUIRE_MEMORY(kept, error);
        add(footprint, kept);
    }
    return OVR_OK;
}

// Even with --force. The case's own input_N.npy may be given to --input, since it is saved again.
static Status refuse_to_overwrite_inputs(Recorder *recorder, Error *error) {
    Case *made = &recorder->made;
    Footprint footprint = {&made->arena};
    footprint_read_model(&footprint, recorder->model_path, NULL);
    footprint_read_inputs(&footprint, made->model, &recorder->settings->samples.inputs);
    footprint_write(&footprint, recorder->copies_model ? recorder->own_model_path : NULL);
    footprint_write(&footprint, recorder->copies_model ? recorder->own_weights_path : NULL);
    footprint_write(&footprint, recorder->writes_rules ? recorder->rules_path : NULL);
    for (int step = 0; step < made->step_count; step++) {
        const char *folder = case_step_folder(made, step);
        REQUIRE_MEMORY(folder, error);
        TRY(add_tensors(&footprint, footprint_read, folder, "input_", 0, error));
        TRY(add_tensors(&footprint, footprint_write, folder, "output_",
                        ovr_model_output_count(made->model), error));
    }
    return footprint_check(&footprint, error);
}

// The absolute tolerance leaves room for the rounding that this model shows against f64, so that
// the case also passes on another processor.
static Status derive_rules(Case *made, const ovr_options *options, Error *error) {
    static const double ROOM = 10, LARGEST_SHARE_OF_PEAK = 5e-2;
    const ovr_options exact_options = reference_options(options, "f64");
    const ovr_options single_options = reference_options(options, "f32");
    Tensors *exact = ARENA_NEW(&made->arena, Tensors, 2 * (int64_t)made->step_count);
    REQUIRE_MEMORY(exact, error);
    Tensors *single = exact + made->step_count;
    TRY(run_model(made->model, &exact_options, made->inputs, made->step_count, &made->arena, exact,
                  error));
    TRY(run_model(made->model, &single_options, made->inputs, made->step_count, &made->arena,
                  single, error));
    for (int step = 0; step < made->step_count; step++)
        for (int i = 0; i < exact[step].count; i++) {
            const Tensor *due = &exact[step].items[i];
            const double noise =
                fmax(compare_tensors(&made->outputs[step].items[i], due).max_absolute,
                     compare_tensors(&single[step].items[i], due).max_absolute);
            if (ROOM * noise > LARGEST_SHARE_OF_PEAK * measure_magnitude(due).peak)
                fprintf(stderr,
                        "Warning: output %d is up to %.3g from an f64 reference run, so "
                        "the case may fail on another device\n",
                        i, noise);
            else if (noise > 0)
                made->rules[i].atol = fmax(made->rules[i].atol, pow(10, ceil(log10(ROOM * noise))));
        }
    return OVR_OK;
}

// ---- Writing ----

static Status copy_file(const char *from, const char *to, Error *error) {
    Mapping file;
    TRY(mapping_open(from, &file, error));
    const Status status = file_write(to, file.data, file.size, error);
    mapping_close(&file);
    return status;
}

static Status copy_model(Recorder *recorder, Error *error) {
    const char *weights = with_extension(&recorder->made.arena, recorder->model_path, ".bin");
    REQUIRE_MEMORY(weights, error);
    if (file_exists(weights))
        TRY(copy_file(weights, recorder->own_weights_path, error));
    return copy_file(recorder->model_path, recorder->own_model_path, error);
}

// Removes the tensors of an earlier recording that this one does not overwrite.
static Status remove_surplus(const char *folder, int inputs, int outputs, Error *error) {
    for (int pass = 0; pass < 2; pass++) {
        const char *prefix = pass ? "output_" : "input_";
        for (int i = count_numbered(folder, prefix, ".npy") - 1; i >= (pass ? outputs : inputs);
             i--) {
            char path[PATH_MAX];
            TRY(numbered_path(path, folder, prefix, i, error));
            if (unlink(path) != 0)
                return IO_FAILURE(error, "cannot remove the old %s", path);
        }
    }
    return OVR_OK;
}

static Status remove_surplus_steps(Case *made, Error *error) {
    const int kept = made->has_step_folders ? made->step_count : 0;
    if (kept)
        TRY(remove_surplus(made->folder, 0, 0, error));
    for (int step = count_numbered(made->folder, "step_", "") - 1; step >= kept; step--) {
        const char *folder = arena_printf(&made->arena, "%s/step_%d", made->folder, step);
        REQUIRE_MEMORY(folder, error);
        TRY(remove_surplus(folder, 0, 0, error));
        if (rmdir(folder) != 0)
            return IO_FAILURE(error, "cannot remove the old %s, which may hold other files",
                              folder);
    }
    return OVR_OK;
}

static Status write_case(Recorder *recorder, Error *error) {
    Case *made = &recorder->made;
    for (int step = 0; step < made->step_count; step++) {
        const char *folder = case_step_folder(made, step);
        REQUIRE_MEMORY(folder, error);
        TRY(folder_create(folder, error));
        if (recorder->makes_inputs)
            TRY(tensors_write(folder, "input_", made->inputs[step], error));
        TRY(tensors_write(folder, "output_", made->outputs[step], error));
        TRY(remove_surplus(folder, made->inputs[step].count, made->outputs[step].count, error));
    }
    if (recorder->makes_inputs)
        TRY(remove_surplus_steps(made, error));
    if (recorder->writes_rules)
        TRY(rules_write(recorder->rules_path, made->rules, made->outputs->count, error));
    return recorder->copies_model ? copy_model(recorder, error) : OVR_OK;
}

static Status record(Recorder *recorder, Line *summary, Error *error) {
    const GoldenSettings *settings = recorder->settings;
    const ovr_options options = tested_options(&settings->device);
    Case *made = &recorder->made;
    Line inputs = {"its own inputs"};
    TRY(plan(recorder, error));
    if (recorder->makes_inputs)
        TRY(make_inputs(recorder, &inputs, error));
    else
        TRY(case_read_inputs(made, recorder->folder, error));
    TRY(refuse_to_overwrite_inputs(recorder, error));
    TRY(refuse_to_replace(recorder, error));
    TRY(run_model(made->model, &options, made->inputs, made->step_count, &made->arena,
                  made->outputs, error));
    if (recorder->writes_rules && !rule_options_given(&settings->rules))
        TRY(derive_rules(made, &options, error));
    const int count = made->outputs->count;
    for (int i = 0; i < count; i++) {
        made->rules[i] = rule_overridden(made->rules[i], &settings->rules);
        if (measure_magnitude(&made->outputs[made->step_count - 1].items[i]).not_finite)
            fprintf(stderr, "Warning: output %d has values that are NaN or infinite\n", i);
    }
    TRY(write_case(recorder, error));
    line_append(summary, "%d output%s", count, plural(count));
    if (made->has_step_folders)
        line_append(summary, " in each of %d step%s", made->step_count, plural(made->step_count));
    line_append(summary, " from %s", inputs.text);
    return OVR_OK;
}

Status golden_record(const char *folder, const GoldenSettings *settings, Line *summary,
                     Error *error) {
    Recorder recorder = {settings, folder};
    const Status status = record(&recorder, summary, error);
    case_close(&recorder.made);
    return status;
}
