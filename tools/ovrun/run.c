#include "tools/ovrun/run.h"

#include "core/clock.h"

#include <strings.h>

bool run_is_on_gna(const Run *run) {
    return run->options.device.device && strcasecmp(run->options.device.device, "GNA") == 0;
}

void run_add_reads(const Run *run, Footprint *footprint) {
    footprint_read_model(footprint, run->model_path, run->options.weights);
    footprint_read(footprint, run->options.labels);
    footprint_read(footprint, run->options.speech.reference);
    footprint_read_inputs(footprint, run->model, &run->options.inputs);
}

Status run_complete_inputs(Run *run, Error *error) {
    if (run->options.random)
        TRY(inputs_fill_random(run->model, run->inputs, NULL, "--shape", 0, &run->arena, error));
    return inputs_require_all(run->model, run->inputs, error);
}

Status run_note_pictures(Run *run, Error *error) {
    run->picture = NULL;
    for (int i = 0; i < ovr_model_input_count(run->model); i++) {
        const Input *input = &run->inputs[i];
        if (!input->image.pixels)
            continue;
        fprintf(run->notes, "%s: %s\n", printable(input->path).text, input->applied.text);
        if (!run->picture)
            run->picture = input;
    }
    REQUIRE(run->picture || !run->options.draw, error, "--draw needs a PNG or JPEG as an input");
    return OVR_OK;
}

Status run_infer(Run *run, Error *error) {
    TRY(inputs_bind(run->model, run->inputs, run->request, error));
    const double start_ms = now_ms();
    TRY(ovr_request_run(run->request, error));
    run->run_ms = now_ms() - start_ms;
    run->outputs = ARENA_NEW(&run->arena, Tensor, run->output_count);
    REQUIRE_MEMORY(run->outputs, error);
    for (int i = 0; i < run->output_count; i++)
        run->outputs[i] = *ovr_request_output(run->request, i);
    return OVR_OK;
}
