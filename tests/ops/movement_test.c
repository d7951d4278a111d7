// What devices rely on beyond an op's values: walks over other layouts, and partial shapes.
#include "ops/call.h"
#include "ops/movement.h"
#include "ops/rearrangement.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

// A copy of a tensor with its axes laid out in reverse order, and a gap before it.
static Tensor lay_out_reversed(const Tensor *dense, Arena *arena, Strides *strides) {
    Error error;
    *strides = (Strides){.offset = 3};
    int64_t step = 1;
    for (int axis = 0; axis < dense->shape.rank; axis++) {
        strides->step[axis] = step;
        step *= dense->shape.dims[axis];
    }
    Tensor stored = {dense->type, SHAPE(strides->offset + step)};
    CHECK_OK(tensor_allocate(&stored, arena, &error));
    const Strides from = strides_dense(&dense->shape);
    strided_copy(&stored, strides, dense, &from, &dense->shape);
    return stored;
}

static void check_walks(const Node *node, Arena *arena) {
    Error error;
    OpCall call;
    Strides layout;
    CHECK(op_is_rearrangement(node->op));
    CHECK_OK(op_call_init(&call, node, OVR_F32, arena, &error));
    CHECK_OK(op_call_compute(&call, arena));
    const Tensor stored = lay_out_reversed(&call.in[0], arena, &layout);
    Rearrangement walk;
    CHECK_OK(op_rearrangement(&call, &walk));
    for (int i = 0; i < call.out_count; i++) {
        Tensor seen = call.out[i];
        if (i > 0)
            rearrangement_next(&walk, &seen.shape);
        CHECK_OK(tensor_allocate(&seen, arena, &error));
        const Strides to = strides_dense(&walk.shape);
        const Strides view = rearrangement_strides(&walk, &layout);
        strided_copy(&seen, &to, &stored, &view, &walk.shape);
        CHECK_OK(tensors_match(&seen, &call.out[i], 0, &error));
    }
}

static void walks_hold_for_any_layout_of_the_input(void **state) {
    (void)state;
    static const char *const NODES[] = {
        "k = Const i64[4] 2 0 3 1; y = Transpose(x, k)",
        "k = Const i64[5] 2 2 8 4 6; y = Broadcast(x, k)",
        "k = Const i64[3] 2 1 3; y = Tile(x, k)",
        "k = Const i64[2] 1 3; y = Reverse(x, k) mode=index",
        "a = Const i64[2] 1 -2; b = Const i64[2] 2 0; c = Const i64[2] 1 -3; y = Slice(x, a, b, c)",
        "k = Const i64[2] 1; y = StridedSlice(x, k, k) end_mask=0,1 shrink_axis_mask=1",
        "k = Const i64[] 1; y, z = Split(x, k) num_splits=2",
        "y = ShuffleChannels(x) group=2",
        "y = DepthToSpace(x) block_size=2 mode=blocks_first",
        "y = SpaceToDepth(x) block_size=2 mode=depth_first",
    };
    for (int i = 0; i < COUNT_OF(NODES); i++) {
        Model *model = model_from_text("x = Const f32[2,8,4,6] iota; %s", NODES[i]);
        check_walks(graph_node_named(model->graph, "y"), &model->arena);
        model_release(model);
    }
}

static void inference_keeps_what_can_be_known(void **state) {
    (void)state;
    static const struct {
        const char *nodes, *shape;
    } CASES[] = {
        {"k = Const i64[2] 0 -1; y = Reshape(x, k) special_zero=true", "[?,12]"},
        {"k = Parameter i64[2]; y = Reshape(u, k)", "[?,?]"},
        {"k = Parameter i64[4]; y = Broadcast(x, k)", "[?,?,3,4]"},
        {"k = Const i64[2] 1 0; y = Transpose(u, k)", "[?,?]"},
        {"k = Parameter i64[1]; a = Const i64[1] 1; y = Slice(x, k, k, k, a)", "[?,?,4]"},
        {"k = Parameter i64[2]; y = StridedSlice(x, k, k) begin_mask=0,1 end_mask=0,1 "
         "shrink_axis_mask=1",
         "[3,4]"},
        {"k = Const i64[1] 0; y = Squeeze(x, k)", "[3,4]"},
        {"k = Const i64[1] 0; y = Squeeze(x, k) allow_axis_skip=true", "[...]"},
        {"y = Concat(u, x) axis=1", "[?,?,4]"},
        {"y = ShapeOf(x)", "[3]"},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Model *model =
            model_from_text("x = Parameter f32[?,3,4]; u = Parameter f32[...]; %s", CASES[i].nodes);
        const Shape *shape = &graph_node_named(model->graph, "y")->outputs[0].shape;
        assert_string_equal(shape_text(shape).text, CASES[i].shape);
        model_release(model);
    }
}

static void squeeze_refuses_to_change_the_rank_that_it_promised(void **state) {
    (void)state;
    Error error;
    OpCall call;
    Model *model = model_from_text("x = Parameter f32[?,3]; k = Const i64[] 0; y = Squeeze(x, k)");
    CHECK_OK(
        op_call_init(&call, graph_node_named(model->graph, "y"), OVR_F32, &model->arena, &error));
    call.in = (Tensor[]){{OVR_F32, SHAPE(2, 3)}, call.in[1]};
    CHECK_ERROR(op_call_infer(&call), "cannot squeeze axis 0 of [2,3]");
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_hold_for_any_layout_of_the_input),
        cmocka_unit_test(inference_keeps_what_can_be_known),
        cmocka_unit_test(squeeze_refuses_to_change_the_rank_that_it_promised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
