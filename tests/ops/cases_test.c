// Holds every op's descriptor to the cases in this folder.
#include "ops/call.h"
#include "tests/support/op_cases.h"
#include "tests/support/testing.h"

#include <string.h>

static Status check_declared(const OpCase *op_case, const Node *node, bool fully_known,
                             Error *error) {
    for (int i = 0; i < op_case->output_count; i++) {
        const Value *value = &node->outputs[i];
        const Tensor *expected = &op_case->outputs[i];
        REQUIRE(value->type == expected->type, error, "output %d is declared %s", i,
                type_name(value->type));
        REQUIRE(fully_known && !(node->op->flags & OP_DATA_DEPENDENT)
                    ? shape_equal(&value->shape, &expected->shape)
                    : shapes_compatible(&value->shape, &expected->shape),
                error, "output %d is inferred as %s", i, shape_text(&value->shape).text);
    }
    return OVR_OK;
}

static Status evaluate(const OpCase *op_case, ElementType precision, Arena *arena, Error *error) {
    Node *node;
    OpCall call;
    TRY(op_case_build(op_case, 0, NULL, graph_create(arena), &node, error));
    TRY(op_call_init(&call, node, precision, arena, error));
    TRY(op_call_compute(&call, arena));
    for (int i = 0; i < call.out_count && !(node->op->flags & OP_DATA_DEPENDENT); i++)
        memset(call.out[i].data, 0x55, tensor_bytes(&call.out[i])); // real buffers are not zeroed
    if (!(node->op->flags & OP_DATA_DEPENDENT))
        TRY(op_call_evaluate(&call));
    for (int i = 0; i < op_case->output_count; i++)
        TRY(op_case_match(op_case, i, &call.out[i], error));
    return check_declared(op_case, node, true, error);
}

static Status check_values(const OpCase *op_case, void *precision, Error *error) {
    Arena arena = {0};
    const Status status = evaluate(op_case, *(ElementType *)precision, &arena, error);
    arena_free(&arena);
    return op_case_verdict(op_case, status, error);
}

static void cases_give_their_values(void **state) {
    (void)state;
    check_op_cases(check_values, &(ElementType){OVR_F32});
    check_op_cases(check_values, &(ElementType){OVR_F64});
}

static Status infer_with(const OpCase *op_case, unsigned parameters, const Shape *shapes,
                         bool fully_known, Error *error) {
    Arena arena = {0};
    Node *node;
    Status status = op_case_build(op_case, parameters, shapes, graph_create(&arena), &node, error);
    if (status == OVR_OK)
        status = check_declared(op_case, node, fully_known, error);
    arena_free(&arena);
    return status;
}

// Hides one input's values, then each of its dimensions, then all of them, then its rank.
static Status infer_without(const OpCase *op_case, int input, const Shape *known, Error *error) {
    Shape shapes[MOST_CASE_TENSORS];
    const int rank = known[input].rank;
    for (int hidden = -1; hidden < rank + 2; hidden++) {
        memcpy(shapes, known, sizeof shapes);
        if (hidden >= rank)
            shapes[input] = hidden == rank ? shape_of_rank(rank) : UNKNOWN_SHAPE;
        else if (hidden >= 0)
            shapes[input].dims[hidden] = DYNAMIC;
        if (infer_with(op_case, INPUT(input), shapes, false, error) != OVR_OK) {
            error_prefix(error, "with input %d a parameter of shape %s", input,
                         shape_text(&shapes[input]).text);
            return OVR_INVALID;
        }
    }
    return OVR_OK;
}

static Status check_inference(const OpCase *op_case, void *context, Error *error) {
    (void)context;
    int version;
    const Op *op = op_find(op_case->spelling.type, op_case->spelling.opset, &version);
    if (op_case->error_words || !op)
        return OVR_OK;
    Shape shapes[MOST_CASE_TENSORS] = {0};
    for (int i = 0; i < op_case->input_count; i++)
        shapes[i] = op_case->inputs[i].shape;
    TRY(infer_with(op_case, ~op->shape_inputs, shapes, true, error));
    for (int i = 0; i < op_case->input_count; i++)
        TRY(infer_without(op_case, i, shapes, error));
    for (int i = 0; i < op_case->input_count; i++)
        shapes[i] = shape_of_rank(shapes[i].rank);
    return infer_with(op_case, ~0U, shapes, false, error);
}

static void inference_holds_with_less_knowledge(void **state) {
    (void)state;
    check_op_cases(check_inference, NULL);
}

enum { MOST_OPS = 512 };

static Status mark_tested(const OpCase *op_case, void *versions, Error *error) {
    int version;
    const Op *op = op_find(op_case->spelling.type, op_case->spelling.opset, &version);
    REQUIRE(op || op_case->error_words, error, "no such op");
    for (int i = 0; i < MOST_OPS && op_at(i) && !op_case->error_words; i++)
        if (op_at(i) == op)
            ((unsigned *)versions)[i] |= OPSET(version);
    return OVR_OK;
}

static void every_version_of_every_op_has_a_case(void **state) {
    (void)state;
    unsigned tested[MOST_OPS] = {0};
    check_op_cases(mark_tested, tested);
    int untested = 0;
    for (int i = 0; i < MOST_OPS && op_at(i); i++) {
        const Op *op = op_at(i);
        const unsigned missing = (op->versions ? op->versions : OPSET(0)) & ~tested[i];
        if (op->evaluate && missing) {
            print_error("%s-%d has no case\n", op->name, __builtin_ctz(missing));
            untested++;
        }
    }
    CHECK(untested == 0 && !op_at(MOST_OPS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_give_their_values),
        cmocka_unit_test(inference_holds_with_less_knowledge),
        cmocka_unit_test(every_version_of_every_op_has_a_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
