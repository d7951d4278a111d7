// A tiny stateful language model, laid out as optimum-intel exports them. The CPU device, which
// keeps its cache in place, must follow the reference device, which runs the graph as it is.
#include "kernels/kernels.h"
#include "runtime/compiled.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <string.h>

enum { IDS, VISIBLE, BEAMS, MOST_ITEMS = 3, MOST_TOKENS = 600, VOCABULARY = 50 };

typedef struct {
    int heads, group, width;
    bool is_fused;
    const char *mask;      // defines `mask`
    const char *expansion; // defines `wide` from `single`
    const char *extra;     // at the end of the layer
} Design;

#define FLOAT_MASK "mask = Select(allowed, zero_f, lowest);"
#define BOOLEAN_MASK "mask = LogicalAnd(allowed, allowed);"
#define WINDOW_MASK                                                                                \
    "window = Const i64[] 70; far = Subtract(query_at, window); near = Greater(key_at, far);"      \
    "both = LogicalAnd(allowed, near); mask = Select(both, zero_f, lowest);"
#define SLOPED_AND_TRIMMED_MASK                                                                    \
    "at = Convert(key_at) destination_type=f32; slope = Const f32[] 0.01;"                         \
    "bias = Multiply(at, slope); long = Select(allowed, bias, lowest); last = Const i64[1] 3;"     \
    "mask = Slice(long, zero_1, total_1, one_1, last);"
#define BY_BROADCAST "wide = Broadcast(single, target) mode=bidirectional;"
#define BY_MULTIPLY                                                                                \
    "unit = Const f32[] 1; ones = Broadcast(unit, target); wide = Multiply(single, ones);"

static const Design DESIGNS[] = {
    {2, 3, 64, true, FLOAT_MASK, BY_BROADCAST, ""},
    {3, 1, 6, true, BOOLEAN_MASK, NULL, ""},
    {1, 2, 20, true, WINDOW_MASK, BY_MULTIPLY, "length = ShapeOf(all_k); Result(length);"},
    {2, 2, 8, true, SLOPED_AND_TRIMMED_MASK, BY_BROADCAST, ""},
    {2, 2, 8, false, FLOAT_MASK, BY_BROADCAST, "Result(all_v);"},
};

// Defines NAME as [batch, heads, tokens, width].
static const char *projection(Arena *arena, const Design *design, const char *name, int heads) {
    const int width = design->width;
    return arena_printf(
        arena,
        "w = Const f32[%d,16] random -0.5 0.5; flat = MatMul(x, w) transpose_b=true;"
        "cut = Const i64[4] 0 0 %d %d; split = Reshape(flat, cut) special_zero=true;"
        "%s = Transpose(split, swap);",
        heads * width, heads, width, name);
}

static const char *rotation(Arena *arena, const Design *design, const char *name) {
    return arena_printf(
        arena,
        "half = Const i64[1] %d; end = Const i64[1] 99999; axis = Const i64[1] 3;"
        "first = Slice(%s, zero_1, half, one_1, axis);"
        "second = Slice(%s, half, end, one_1, axis); minus = Const f32[] -1;"
        "negated = Multiply(second, minus); turned = Concat(negated, first) axis=-1;"
        "a = Multiply(%s, cos); b = Multiply(turned, sin); %s = Add(a, b);",
        design->width / 2, name, name, name, name);
}

static const char *reading(Arena *arena, const Design *design, const char *name) {
    return arena_printf(
        arena,
        "rest = Const i64[3] %d 0 %d; empty = Concat(batch, rest) axis=0;"
        "initial = Broadcast(zero_f, empty);"
        "state = ReadValue(initial) variable_id=%s variable_type=f32 variable_shape=?,%d,?,%d;"
        "past_%s = Gather(state, beams, zero);",
        design->heads, design->width, name, design->heads, design->width, name);
}

static const char *caching(Arena *arena, const Design *design, const char *name) {
    const char *joining =
        arena_printf(arena, "all_%s = Concat(past_%s, %s) axis=-2; Assign(all_%s) variable_id=%s;",
                     name, name, name, name, name);
    if (!design->expansion)
        return arena_printf(arena, "%s %s = Identity(all_%s);", joining, name, name);
    return arena_printf(arena,
                        "%s single = Unsqueeze(all_%s, two); groups = Const i64[2] %d %d;"
                        "width = Const i64[1] %d;"
                        "target = Concat(batch, groups, total_1, width) axis=0; %s"
                        "merged = Const i64[4] 0 %d -1 %d;"
                        "%s = Reshape(wide, merged) special_zero=true;",
                        joining, name, design->heads, design->group, design->width,
                        design->expansion, design->heads * design->group, design->width, name);
}

static const char INPUTS[] =
    "ids = Parameter i64[?,?]; visible = Parameter boolean[?,1,1,?]; beams = Parameter i32[?];"
    "zero = Const i64[] 0; one = Const i64[] 1; two = Const i64[] 2; zero_1 = Const i64[1] 0;"
    "one_1 = Const i64[1] 1; zero_f = Const f32[] 0; lowest = Const f32[] -65504;"
    "swap = Const i64[4] 0 2 1 3; table = Const f32[50,16] random; x = Gather(table, ids, zero);"
    "size = ShapeOf(ids); batch = Gather(size, zero_1, zero); count = Gather(size, one, zero);";

static const char POSITIONS[] =
    "past_size = ShapeOf(past_k); past = Gather(past_size, two, zero); total = Add(past, count);"
    "total_1 = Unsqueeze(total, zero); key_at = Range(zero, total, one) output_type=i64;"
    "at = Range(past, total, one) output_type=i64; query_at = Unsqueeze(at, one);"
    "earlier = LessEqual(key_at, query_at); allowed = LogicalAnd(earlier, visible);"
    "position = Convert(query_at) destination_type=f32; angle = Multiply(position, rates);"
    "cos = Cos(angle); sin = Sin(angle);";

static Model *language_model(const Design *design) {
    Arena arena = {0};
    Model *model = model_from_text(
        "%s %s %s rates = Const f32[%d] random 0 0.05; %s %s %s %s %s %s %s %s %s"
        "y = ScaledDotProductAttention(q, k, v, mask); Result(y); %s",
        INPUTS, reading(&arena, design, "k"), reading(&arena, design, "v"), design->width,
        POSITIONS, design->mask, projection(&arena, design, "q", design->heads * design->group),
        projection(&arena, design, "k", design->heads),
        projection(&arena, design, "v", design->heads), rotation(&arena, design, "q"),
        rotation(&arena, design, "k"), caching(&arena, design, "k"), caching(&arena, design, "v"),
        design->extra);
    arena_free(&arena);
    return model;
}

// The same model on several devices, which are fed alike. The first is the reference.
enum { REFERENCE, FIRST_CPU, MOST_DEVICES = 8 };

typedef struct {
    Model *model;
    ovr_compiled *compiled[MOST_DEVICES];
    ovr_request *requests[MOST_DEVICES];
    int count;
    int64_t length;
    int padding[MOST_ITEMS]; // how many tokens at the start of each item are not to be seen
    uint64_t seed;
} Rig;

static void add_device(Rig *rig, const ovr_options *options) {
    Error error;
    CHECK_OK(ovr_compile(rig->model, options, &rig->compiled[rig->count], &error));
    CHECK_OK(ovr_request_create(rig->compiled[rig->count], &rig->requests[rig->count], &error));
    rig->count++;
}

// The first two of the CPU's differ only in their threads.
static Rig rig_open(Model *model) {
    Rig rig = {.model = model, .seed = 1};
    add_device(&rig, &(ovr_options){.device = "REF"});
    add_device(&rig, &(ovr_options){.threads = 3});
    add_device(&rig, &(ovr_options){.threads = 1});
    for (int i = 1; kernels_at(i); i++) {
        const char *config[] = {arena_printf(&model->arena, "CPU_MAX_ISA=%s", kernels_at(i)->isa),
                                NULL};
        add_device(&rig, &(ovr_options){.threads = 1, .config = config});
    }
    return rig;
}

static void rig_close(Rig *rig) {
    for (int i = 0; i < rig->count; i++) {
        ovr_request_free(rig->requests[i]);
        ovr_compiled_free(rig->compiled[i]);
    }
    model_release(rig->model);
}

static void rig_reset(Rig *rig) {
    for (int i = 0; i < rig->count; i++)
        ovr_request_reset_state(rig->requests[i]);
    rig->length = 0;
}

static void check_outputs(const Rig *rig) {
    Error error;
    for (int output = 0; output < ovr_model_output_count(rig->model); output++) {
        const Tensor *expected = ovr_request_output(rig->requests[REFERENCE], output);
        for (int i = FIRST_CPU; i < rig->count; i++)
            CHECK_OK(tensors_match(ovr_request_output(rig->requests[i], output), expected, 2e-5,
                                   &error));
        CHECK_OK(tensors_match(ovr_request_output(rig->requests[FIRST_CPU], output),
                               ovr_request_output(rig->requests[FIRST_CPU + 1], output), 0,
                               &error));
    }
}

static void check_states(const Rig *rig) {
    Error error;
    for (int i = FIRST_CPU; i < rig->count; i++) {
        CHECK(ovr_request_state_count(rig->requests[i]) == 2);
        for (int variable = 0; variable < 2; variable++) {
            Tensor actual;
            Tensor expected;
            assert_string_equal(ovr_request_state_name(rig->requests[i], variable),
                                ovr_request_state_name(rig->requests[REFERENCE], variable));
            CHECK_OK(ovr_request_get_state(rig->requests[i], variable, &actual, &error));
            CHECK_OK(ovr_request_get_state(rig->requests[REFERENCE], variable, &expected, &error));
            CHECK_OK(tensors_match(&actual, &expected, 2e-5, &error));
        }
    }
}

typedef struct {
    int64_t ids[MOST_ITEMS * MOST_TOKENS];
    uint8_t visible[MOST_ITEMS * MOST_TOKENS];
    int32_t beams[MOST_ITEMS];
} Inputs;

// `beams` has a digit for each item. Padding does not hide a token from itself, as the scores of
// a query that sees nothing are mostly rounding.
static void bind(Rig *rig, Inputs *inputs, int64_t tokens, const char *beams) {
    const int64_t batch = (int64_t)strlen(beams);
    const int64_t total = rig->length + tokens;
    for (int64_t item = 0; item < batch; item++) {
        inputs->beams[item] = beams[item] - '0';
        for (int64_t i = 0; i < tokens; i++)
            inputs->ids[item * tokens + i] = random_below(&rig->seed, VOCABULARY);
        for (int64_t i = 0; i < total; i++)
            inputs->visible[item * total + i] = i >= rig->padding[item] || i >= rig->length;
    }
    const Tensor tensors[] = {{OVR_I64, SHAPE(batch, tokens), inputs->ids},
                              {OVR_BOOLEAN, SHAPE(batch, 1, 1, total), inputs->visible},
                              {OVR_I32, SHAPE(batch), inputs->beams}};
    Error error;
    for (int i = 0; i < rig->count; i++)
        for (int input = 0; input < COUNT_OF(tensors); input++)
            CHECK_OK(ovr_request_set_input(rig->requests[i], input, &tensors[input], &error));
}

static void run_all(const Rig *rig) {
    Error error;
    for (int i = 0; i < rig->count; i++)
        CHECK_OK(ovr_request_run(rig->requests[i], &error));
    check_outputs(rig);
}

static void feed(Rig *rig, int64_t tokens, const char *beams) {
    Inputs inputs;
    bind(rig, &inputs, tokens, beams);
    run_all(rig);
    rig->length += tokens;
}

static void prompts_and_tokens_follow_the_reference(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(DESIGNS); i++) {
        Rig rig = rig_open(language_model(&DESIGNS[i]));
        const char *ops = graph_op_names(rig.compiled[FIRST_CPU]->program->graph);
        CHECK(strstr(ops, "RotaryEmbedding") &&
              !strstr(ops, "CachedAttention") != DESIGNS[i].is_fused);
        static const int TOKENS[] = {1, 1, 2, 7, 9, 1, 150, 1, 3, 90, 1};
        for (int run = 0; run < COUNT_OF(TOKENS); run++)
            feed(&rig, TOKENS[run], "0");
        check_states(&rig);
        rig_reset(&rig);
        rig.padding[1] = 19;
        feed(&rig, 20, "01");
        feed(&rig, 1, "01");
        feed(&rig, 17, "01");
        check_states(&rig);
        rig_close(&rig);
    }
}

static void long_caches_are_cut_into_more_parts(void **state) {
    (void)state;
    Rig rig = rig_open(language_model(&DESIGNS[3]));
    feed(&rig, 510, "0");
    for (int run = 0; run < 3; run++)
        feed(&rig, 1, "0");
    rig_close(&rig);
}

static void beams_are_reordered(void **state) {
    (void)state;
    static const char *const BEAM_ORDERS[] = {"000", "012", "001", "210", "111", "021", "012",
                                              "100", "22",  "10",  "011", "090", "120", "0"};
    Rig rig = rig_open(language_model(&DESIGNS[3]));
    feed(&rig, 5, "0");
    for (int pass = 0; pass < 3; pass++) {
        for (int run = 0; run < COUNT_OF(BEAM_ORDERS); run++) {
            feed(&rig, pass == 1 ? 9 : 1, BEAM_ORDERS[run]);
            check_states(&rig);
        }
    }
    rig_close(&rig);
}

static void state_can_be_cut_short_and_set(void **state) {
    (void)state;
    Rig rig = rig_open(language_model(&DESIGNS[3]));
    feed(&rig, 12, "01");
    feed(&rig, 1, "00");
    Error error;
    for (int variable = 0; variable < 2; variable++) {
        Tensor shorter;
        CHECK_OK(tensor_from_text("f32[2,2,5,8] random", &rig.model->arena, &shorter, &error));
        for (int i = 0; i < rig.count; i++)
            CHECK_OK(ovr_request_set_state(rig.requests[i], variable, &shorter, &error));
    }
    rig.length = 5;
    check_states(&rig);
    feed(&rig, 1, "10");
    feed(&rig, 2, "01");
    check_states(&rig);
    rig_close(&rig);
}

static void a_failed_run_leaves_the_cache_alone(void **state) {
    (void)state;
    Rig rig = rig_open(language_model(&DESIGNS[0]));
    ovr_request *request = rig.requests[FIRST_CPU];
    feed(&rig, 4, "01");
    Error error;
    Inputs inputs;
    bind(&rig, &inputs, 1, "10");
    CHECK_OK(
        ovr_request_set_input(request, BEAMS, &(Tensor){OVR_I32, SHAPE(1), inputs.beams}, &error));
    CHECK_ERROR(ovr_request_run(request, &error),
                "its cache has shape [1,2,4,64], and cannot take [2,2,1,64]");
    check_states(&rig);

    Tensor values; // one row short, which shows only once the keys have been given room
    CHECK_OK(tensor_from_text("f32[2,2,3,64] random", &rig.model->arena, &values, &error));
    for (int i = 0; i < rig.count; i++)
        CHECK_OK(ovr_request_set_state(rig.requests[i], 1, &values, &error));
    bind(&rig, &inputs, 270, "01");
    CHECK_ERROR(ovr_request_run(request, &error), "its keys and values differ in number");
    check_states(&rig);
    rig_close(&rig);
}

static void one_plan_serves_every_token(void **state) {
    (void)state;
    Rig rig = rig_open(language_model(&DESIGNS[0]));
    for (int run = 0; run < 5; run++)
        feed(&rig, 1, "0");
    const Program *program = rig.compiled[FIRST_CPU]->program;
    const Segment *last = program->stages[program->stage_count - 1].segment;
    int products = 0;
    for (int i = 0; i < last->node_count; i++)
        products += node_is(last->nodes[i], "MatMul");
    CHECK(products == 3 && last->cache.plans[0] && !last->cache.plans[1]);
    rig_close(&rig);
}

static void the_work_limit_counts_the_cached_keys(void **state) {
    (void)state;
    Rig rig = {.model = language_model(&DESIGNS[0])};
    add_device(&rig, &(ovr_options){.config = (const char *[]){"WORK_LIMIT=200000", NULL}});
    Error error;
    Status status = OVR_OK;
    for (; status == OVR_OK && rig.length < MOST_TOKENS; rig.length++) {
        Inputs inputs;
        bind(&rig, &inputs, 1, "0");
        status = ovr_request_run(rig.requests[0], &error);
    }
    CHECK_ERROR(status, "WORK_LIMIT");
    CHECK(rig.length > 100 && rig.length <= 200000 / (6 * 2 * 64) + 1);
    rig_close(&rig);
}

static void count_steps(void *count, const ovr_step_report *step) {
    (void)step;
    ++*(int *)count;
}

// As Whisper's decoder keeps the projections of its encoder's output.
static void first_values_are_computed_once(void **state) {
    (void)state;
    Rig rig = rig_open(model_from_text(
        "x = Parameter f32[2]; first = Exp(x); kept = ReadValue(first) variable_id=kept;"
        "Assign(kept) variable_id=kept; y = Add(kept, x); Result(y)"));
    int steps[3] = {0};
    for (int run = 0; run < COUNT_OF(steps); run++) {
        Error error;
        float x[] = {(float)run, 1};
        for (int i = 0; i < rig.count; i++)
            CHECK_OK(
                ovr_request_set_input(rig.requests[i], 0, &(Tensor){OVR_F32, SHAPE(2), x}, &error));
        ovr_request_observe(rig.requests[FIRST_CPU],
                            &(ovr_observer){.on_step = count_steps, .user = &steps[run]});
        if (run == 2)
            rig_reset(&rig);
        run_all(&rig);
        float expected[] = {run == 2 ? 2 + 7.389056F : 1 + (float)run, 1 + 2.7182818F};
        CHECK_OK(tensors_match(ovr_request_output(rig.requests[FIRST_CPU], 0),
                               &(Tensor){OVR_F32, SHAPE(2), expected}, 1e-6, &error));
    }
    CHECK(steps[1] == 1 && steps[0] > 1 && steps[2] == steps[0]);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prompts_and_tokens_follow_the_reference),
        cmocka_unit_test(long_caches_are_cut_into_more_parts),
        cmocka_unit_test(beams_are_reordered),
        cmocka_unit_test(state_can_be_cut_short_and_set),
        cmocka_unit_test(a_failed_run_leaves_the_cache_alone),
        cmocka_unit_test(one_plan_serves_every_token),
        cmocka_unit_test(the_work_limit_counts_the_cached_keys),
        cmocka_unit_test(first_values_are_computed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
