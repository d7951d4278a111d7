#include "tools/ovrun/once.h"

#include "core/clock.h"
#include "tools/ovrun/report.h"
#include "tools/ovrun/saturation.h"
#include "tools/ovrun/saving.h"

static Status compile_for_inputs(Run *run, Error *error) {
    const int input_count = ovr_model_input_count(run->model);
    Tensor *inputs = ARENA_NEW(&run->arena, Tensor, input_count);
    REQUIRE_MEMORY(inputs, error);
    for (int i = 0; i < input_count; i++)
        inputs[i] = run->inputs[i].tensor;
    ovr_options device = device_flags_to_options(&run->options.device);
    device.calibration = inputs;
    device.calibration_runs = 1;
    TRY(ovr_compile(run->model, &device, &run->compiled, error));
    TRY(ovr_request_create(run->compiled, &run->request, error));
    saturation_watch(run);
    run->load_ms = now_ms() - run->start_ms;
    return OVR_OK;
}

Status once_run(Run *run, Error *error) {
    // Whatever can be refused is refused before the work.
    const Options *options = &run->options;
    Labels labels;
    Destinations destinations;
    Footprint footprint = {&run->arena};
    TRY(labels_load(options->labels, run->model, &run->arena, &labels, error));
    TRY(inputs_load(run->model, &options->image, &run->arena, run->inputs, error));
    TRY(run_complete_inputs(run, error));
    TRY(run_note_pictures(run, error));
    TRY(destinations_plan(run, 0, &destinations, error));
    run_add_reads(run, &footprint);
    destinations_add_writes(&destinations, &footprint);
    TRY(footprint_check(&footprint, error));

    Findings findings;
    TRY(compile_for_inputs(run, error));
    TRY(run_infer(run, error));
    fprintf(stderr, "%s: loaded in %.1f ms, ran in %.1f ms\n",
            ovr_compiled_description(run->compiled), run->load_ms, run->run_ms);
    TRY(findings_make(run, &labels, &findings, error));
    TRY(destinations_write(run, &destinations, &findings.detections, error));
    return report_findings(run, &findings, error);
}
