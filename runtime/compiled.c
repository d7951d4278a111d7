#include "runtime/compiled.h"

#include "core/parallel.h"
#include "core/text.h"
#include "runtime/planning.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LOOP_LIMIT = 10000000 };

static const Device *const DEVICES[] = {&cpu_device, &gna_device, &reference_device};

const char *ovr_device_name(int index) {
    return index >= 0 && index < COUNT_OF(DEVICES) ? DEVICES[index]->name : NULL;
}

static Status read_precision(const Device *device, const char *name, DeviceOptions *options,
                             Error *error) {
    options->precision = OVR_F32;
    options->fast = name && text_alike(name, "fast");
    if (!name || options->fast)
        return OVR_OK;
    ElementType type;
    const bool is_known =
        type_from_name(name, &type) && (type == OVR_F32 || type == OVR_F16 || type == OVR_F64);
    if (!is_known || (type != OVR_F32 && device != &reference_device))
        return UNSUPPORTED(error, "%s has no precision \"%s\"; it takes f32 and fast%s",
                           device->name, name, device == &reference_device ? ", f16 and f64" : "");
    options->precision = type;
    return OVR_OK;
}

// The settings that every device takes.
static int64_t *find_limit(DeviceOptions *options, const char *key) {
    if (strcmp(key, "WORK_LIMIT") == 0)
        return &options->work_limit;
    return strcmp(key, "LOOP_LIMIT") == 0 ? &options->loop_limit : NULL;
}

static Status read_limit(const char *key, const char *text, int64_t *limit, Error *error) {
    const char *cursor = text;
    double number;
    REQUIRE(text_take_float(&cursor, &number) && !*cursor && number >= 1, error,
            "%s is a number from 1 up, not \"%s\"", key, text);
    *limit = saturating_truncate(number);
    return OVR_OK;
}

static bool takes_key(const Device *device, const char *key) {
    for (const char *const *known = device->config_keys; known && *known; known++)
        if (fnmatch(*known, key, 0) == 0)
            return true;
    return false;
}

static Status read_config(ovr_compiled *compiled, const Device *device, const char *const *config,
                          Error *error) {
    int count = 0;
    while (config && config[count])
        count++;
    Attribute *settings = ARENA_NEW(&compiled->arena, Attribute, count);
    REQUIRE_MEMORY(settings, error);
    for (int i = 0; i < count; i++) {
        char *value = arena_strdup(&compiled->arena, config[i]);
        REQUIRE_MEMORY(value, error);
        const char *key = strsep(&value, "=");
        REQUIRE(value, error, "setting \"%s\" is not KEY=VALUE", key);
        int64_t *limit = find_limit(&compiled->options, key);
        if (limit)
            TRY(read_limit(key, value, limit, error));
        else if (!takes_key(device, key))
            return UNSUPPORTED(error, "%s has no setting \"%s\"", device->name, key);
        settings[count - 1 - i] = (Attribute){key, value}; // the last one given is found first
    }
    compiled->options.config = settings;
    compiled->options.config_count = count;
    return OVR_OK;
}

static Status read_options(ovr_compiled *compiled, const Device *device, const ovr_options *given,
                           Error *error) {
    REQUIRE(given->threads >= 0 && given->threads <= MOST_THREADS, error,
            "the number of threads must be 1 to %d, not %d", MOST_THREADS, given->threads);
    compiled->options.threads = given->threads ? given->threads : ovr_available_threads();
    compiled->options.work_limit = INT64_MAX;
    compiled->options.loop_limit = DEFAULT_LOOP_LIMIT;
    compiled->options.weights = &compiled->model->weights;
    TRY(read_precision(device, given->precision, &compiled->options, error));
    return read_config(compiled, device, given->config, error);
}

// Plans each segment whose shapes are known already, so that compiling packs the weights and the
// first run is as quick as the rest. What the spare work does not cover is left for that run.
static Status plan_ahead(const Program *program, Segment *segment, Arena *scratch, Error *error) {
    Tensor *tensors = ARENA_NEW(scratch, Tensor, segment->input_count);
    const Tensor **inputs = ARENA_NEW(scratch, const Tensor *, segment->input_count);
    REQUIRE_MEMORY(tensors && inputs, error);
    for (int i = 0; i < segment->input_count; i++) {
        const Value *value = segment->inputs[i].value;
        if (segment->inputs[i].is_key || !shape_is_static(&value->shape))
            return OVR_OK;
        const bool is_given = node_is(value->producer, "Parameter");
        tensors[i].type =
            is_given ? value->type : type_computed_in(value->type, program->options->precision);
        tensors[i].shape = value->shape;
        inputs[i] = &tensors[i];
    }
    KeyedPlan *plan;
    int64_t *spare_work = &program->graph->spare_work;
    const Status status =
        segment_plan(program, segment, inputs, false, spare_work, scratch, &plan, error);
    plan_release(plan);
    return status == OVR_UNSUPPORTED && *spare_work < 0 ? OVR_OK : status;
}

static Status run_calibration(ovr_request *request, int input_count, const ovr_options *given,
                              Error *error) {
    const Tensor *tensor = given->calibration;
    for (int run = 0; run < given->calibration_runs; run++) {
        for (int i = 0; i < input_count; i++)
            TRY(ovr_request_set_input(request, i, tensor++, error));
        TRY(ovr_request_run(request, error));
    }
    return OVR_OK;
}

static Status calibrate(ovr_compiled *compiled, const ovr_options *given, Error *error) {
    Program *program = compiled->program;
    if (program->device->finish_calibration && given->calibration) {
        ovr_request *request;
        TRY(ovr_request_create(compiled, &request, error));
        const Status status =
            run_calibration(request, program->graph->parameter_count, given, error);
        ovr_request_free(request);
        if (status != OVR_OK)
            error_prefix(error, "calibration");
        TRY(status);
    }
    return program_finish_calibration(program, error);
}

static const char *precision_in_use(const Device *device, const void *state,
                                    const DeviceOptions *options) {
    return device->precision ? device->precision(state) : type_name(options->precision);
}

static Status compile(ovr_compiled *compiled, const Device *device, const ovr_options *given,
                      Arena *scratch, Error *error) {
    const DeviceOptions *options = &compiled->options;
    Graph *graph;
    TRY(graph_draft(compiled->model->graph, &compiled->arena, &compiled->draft, &graph, error));
    graph->spare_work = min_i64(graph->spare_work, options->work_limit);
    TRY(program_compile(graph, device, options, &compiled->program, error));
    Program *program = compiled->program;
    TRY(program_list_variables(program, &compiled->variables, &compiled->variable_count, error));
    TRY(calibrate(compiled, given, error));
    for (int i = 0; i < program->stage_count; i++)
        if (program->stages[i].segment)
            TRY(plan_ahead(program, program->stages[i].segment, scratch, error));
    compiled->description = arena_printf(&compiled->arena, "%s (%s), %s, %d thread%s", device->name,
                                         device->variant(program->device_state),
                                         precision_in_use(device, program->device_state, options),
                                         options->threads, options->threads == 1 ? "" : "s");
    return compiled->description ? OVR_OK : NO_MEMORY(error);
}

Status compile_for_device(const Model *model, const Device *device, const ovr_options *options,
                          ovr_compiled **compiled, Error *error) {
    *compiled = NULL;
    ovr_compiled *made = calloc(1, sizeof *made);
    REQUIRE_MEMORY(made, error);
    atomic_init(&made->references, 1);
    made->model = model_retain(model);
    Arena scratch = {0};
    Status status = read_options(made, device, options, error);
    if (status == OVR_OK) {
        status = compile(made, device, options, &scratch, error);
        if (status != OVR_OK)
            error_prefix(error, "%s", model->source);
    }
    arena_free(&scratch);
    if (status == OVR_OK)
        *compiled = made;
    else
        ovr_compiled_free(made);
    return status;
}

ovr_status ovr_compile(const ovr_model *model, const ovr_options *options, ovr_compiled **compiled,
                       ovr_error *error) {
    const ovr_options given = options ? *options : (ovr_options){0};
    for (int i = 0; i < COUNT_OF(DEVICES); i++)
        if (!given.device || text_alike(given.device, DEVICES[i]->name))
            return compile_for_device(model, DEVICES[i], &given, compiled, error);
    *compiled = NULL;
    return UNSUPPORTED(error, "there is no device \"%s\"; the devices are CPU, GNA and REF",
                       given.device);
}

ovr_compiled *compiled_retain(const ovr_compiled *compiled) {
    ovr_compiled *shared = (ovr_compiled *)compiled;
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void ovr_compiled_free(ovr_compiled *compiled) {
    if (!compiled || atomic_fetch_sub(&compiled->references, 1) != 1)
        return;
    program_close(compiled->program);
    arena_free(&compiled->draft);
    arena_free(&compiled->arena);
    model_release(compiled->model);
    free(compiled);
}

const char *ovr_compiled_description(const ovr_compiled *compiled) {
    return compiled->description;
}

const ovr_assignment *ovr_compiled_assignment(const ovr_compiled *compiled, int index) {
    const Program *program = compiled->program;
    return index >= 0 && index < program->assignment_count ? &program->assignments[index] : NULL;
}
