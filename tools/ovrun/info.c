#include "tools/ovrun/info.h"

#include "tools/ovrun/describe.h"
#include "tools/ovrun/graphviz.h"

Status info_run(Run *run, Error *error) {
    const Options *options = &run->options;
    Footprint footprint = {&run->arena};
    run_add_reads(run, &footprint);
    footprint_write(&footprint, options->graph);
    footprint_write(&footprint, options->compiled_graph);
    TRY(footprint_check(&footprint, error));
    // First, since a model that does not compile is one to look into.
    if (options->graph)
        TRY(graphviz_write_model(run->model, options->graph, error));
    const ovr_options device = device_flags_to_options(&options->device);
    if (device.device || options->compiled_graph)
        TRY(ovr_compile(run->model, &device, &run->compiled, error));
    if (options->compiled_graph)
        TRY(graphviz_write_compiled(run->compiled, options->compiled_graph, error));
    return describe_model(run->model, run->compiled, options->json, &run->arena, error);
}
