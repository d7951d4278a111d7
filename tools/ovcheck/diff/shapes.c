// ovrun computes shapes in f32 whatever a file declares, so the runs do not show a shape path that
// was stored in f16. Other runtimes would, which makes it a difference between the files.
#include "tools/ovcheck/diff/diff.h"
#include "tools/ovcheck/shapes/search.h"

// The first step whose shape is wrong in the file's own types, for these inputs, or NULL.
static Status find_faulty_step(const Side *side, Arena *arena, const ShapeStep **faulty,
                               Error *error) {
    Shape *shapes = ARENA_NEW(arena, Shape, side->inputs.count);
    REQUIRE_MEMORY(shapes, error);
    for (int i = 0; i < side->inputs.count; i++)
        shapes[i] = side->inputs.items[i].shape;
    Graph *graph;
    ShapeSearch search = {0};
    TRY(graph_clone(side->model->graph, arena, &graph, error));
    const Status status = search_shapes(graph, shapes, 0, arena, &search, error);
    *faulty = NULL;
    for (int i = search.replay.count - 1; i >= 0 && status == OVR_OK; i--)
        if (search.replay.steps[i]->faults[AS_DECLARED].found)
            *faulty = search.replay.steps[i];
    return status == OVR_NO_MEMORY ? status : OVR_OK; // shapes that do not fit fail the run itself
}

Status diff_find_shape_fault(Diff *diff, Finding *finding, Error *error) {
    const ShapeStep *a, *b;
    if (diff->a.model == diff->b.model)
        return OVR_OK;
    TRY(find_faulty_step(&diff->a, &diff->arena, &a, error));
    TRY(find_faulty_step(&diff->b, &diff->arena, &b, error));
    if (!a == !b)
        return OVR_OK;
    const ShapeStep *step = b ? b : a;
    const char *side = b ? "B" : "A";
    const ShapeFault *fault = &step->faults[AS_DECLARED];
    const Value *value = side_find_value(&diff->b, step->node->name, 0);
    *finding = (Finding){.layer = value ? value->producer : step->node, .cause_count = 1};
    line_append(finding->causes,
                "%s in %s is rounded to f16, on a path that computes a shape: %.8g becomes %.8g",
                layer_text(fault->culprit).text, side, fault->exact, fault->rounded);
    line_append(&finding->headline,
                "in %s's own types the shape is %s instead of %s; see `ovcheck shapes`", side,
                fault->impossible ? "invalid" : shape_text(&fault->wrong).text,
                shape_text(&fault->right).text);
    return OVR_OK;
}
