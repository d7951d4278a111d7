// ScatterUpdate and ScatterNDUpdate.
#include "devices/cpu/cpu.h"
#include "devices/fallback.h"

// The threads copy the data, from any layout, and `evaluate` updates it in place.
static bool lower_scatter(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    View *views = evaluation_views(planner, node, 1);
    if (!views)
        return false;
    const View data = planner_view(planner, node->inputs[0]);
    views[0] = views[node->input_count];
    lower_copy(planner, &views[0], &data);
    const StepCall args = step_call_use(planner, node, views);
    planner_add_step(planner, (Step){.run = run_evaluation, .task_count = 1, .kernel = "scatter"},
                     &args, sizeof args);
    evaluation_place(planner, node, views);
    return true;
}

const Lowering scatter_lowerings[] = {
    {"ScatterUpdate", ANY_TYPE, lower_scatter},
    {"ScatterNDUpdate", ANY_TYPE, lower_scatter},
    {0},
};
