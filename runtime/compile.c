// The public API that compiles a model.
#include "core/text.h"
#include "runtime/compiled.h"
#include "runtime/options.h"
#include "runtime/planning.h"

#include <stdlib.h>

static const Device *const DEVICES[] = {&cpu_device, &gna_device, &reference_device};

const char *ovr_device_name(int index) {
    return index >= 0 && index < COUNT_OF(DEVICES) ? DEVICES[index]->name : NULL;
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
            TRY(segment_plan_ahead(program, program->stages[i].segment, scratch, error));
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
    made->options.weights = &model->weights;
    Status status = device_options_read(device, options, &made->arena, &made->options, error);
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
