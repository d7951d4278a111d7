#include "tools/ovcheck/engine.h"

#include "core/text.h"

Status engine_start(Engine *engine, const Model *model, const ovr_options *options, Error *error) {
    *engine = (Engine){.model = model};
    TRY(ovr_compile(model, options, &engine->compiled, error));
    return ovr_request_create(engine->compiled, &engine->request, error);
}

void engine_stop(Engine *engine) {
    ovr_request_free(engine->request);
    ovr_compiled_free(engine->compiled);
    *engine = (Engine){0};
}

Status tensor_duplicate(const Tensor *tensor, ElementType type, Arena *arena, Tensor *copy,
                        Error *error) {
    REQUIRE((type == OVR_STRING) == (tensor->type == OVR_STRING), error, "%s cannot become %s",
            type_name(tensor->type), type_name(type));
    Tensor made = {type, tensor->shape};
    TRY(tensor_allocate(&made, arena, error));
    tensor_copy(&made, 0, tensor, 0, tensor_count(tensor));
    ovr_string *strings = type == OVR_STRING ? made.data : NULL;
    for (int64_t i = 0; strings && i < tensor_count(tensor); i++) {
        strings[i].bytes = arena_copy(arena, strings[i].bytes, (int64_t)strings[i].size, 1);
        REQUIRE_MEMORY(strings[i].bytes, error);
    }
    *copy = made;
    return OVR_OK;
}

Status engine_run(Engine *engine, Tensors inputs, Arena *arena, Tensors *outputs, Error *error) {
    for (int i = 0; i < inputs.count; i++) {
        Tensor input = inputs.items[i];
        const ElementType type = ovr_model_input(engine->model, i).type;
        if (input.type != type)
            TRY(tensor_duplicate(&input, type, arena, &input, error));
        TRY(ovr_request_set_input(engine->request, i, &input, error));
    }
    TRY(ovr_request_run(engine->request, error));
    const int count = ovr_model_output_count(engine->model);
    Tensor *items = ARENA_NEW(arena, Tensor, count);
    REQUIRE_MEMORY(items, error);
    for (int i = 0; i < count; i++) {
        const Tensor *output = ovr_request_output(engine->request, i);
        TRY(tensor_duplicate(output, output->type, arena, &items[i], error));
    }
    *outputs = (Tensors){items, count};
    return OVR_OK;
}

Status engine_run_steps(Engine *engine, const Tensors *inputs, int step_count, Arena *arena,
                        Tensors *outputs, Error *error) {
    ovr_request_reset_state(engine->request);
    for (int step = 0; step < step_count; step++) {
        const Status status = engine_run(engine, inputs[step], arena, &outputs[step], error);
        if (status != OVR_OK && step_count > 1)
            error_prefix(error, "step %d", step);
        TRY(status);
    }
    return OVR_OK;
}

Status run_model(const Model *model, const ovr_options *options, const Tensors *inputs,
                 int step_count, Arena *arena, Tensors *outputs, Error *error) {
    Engine engine;
    Status status = engine_start(&engine, model, options, error);
    if (status == OVR_OK)
        status = engine_run_steps(&engine, inputs, step_count, arena, outputs, error);
    engine_stop(&engine);
    return status;
}

static bool is_limit(const char *setting) {
    return text_take(&setting, "WORK_LIMIT=") || text_take(&setting, "LOOP_LIMIT=");
}

// The limits go last, where REF can take them without the device's own settings.
ovr_options tested_options(const DeviceFlags *flags) {
    const char **settings = flags->config.items;
    for (int i = 1; i < flags->config.count; i++) {
        for (int at = i; at > 0 && is_limit(settings[at - 1]) && !is_limit(settings[at]); at--) {
            const char *limit = settings[at - 1];
            settings[at - 1] = settings[at];
            settings[at] = limit;
        }
    }
    return device_flags_to_options(flags);
}

ovr_options reference_options(const ovr_options *like, const char *precision) {
    const char *const *limits = like->config;
    while (limits && *limits && !is_limit(*limits))
        limits++;
    return (ovr_options){"REF", precision, like->threads, limits};
}

ElementType precision_type(const ovr_options *options) {
    ElementType type = OVR_F32;
    return !options->precision || type_from_name(options->precision, &type) ? type : OVR_UNDEFINED;
}
