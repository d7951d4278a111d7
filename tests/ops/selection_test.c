// Ranking and suppression at sizes that reach their batches and their threads, against plain loops.
#include "kernels/kernels.h"
#include "ops/ranking.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

enum { CLASSES = 24, BOXES = 701, MOST_KEPT = 90 };

// Each pattern is a permutation of the numbers below the count, which is a prime.
static Rank rank_in(int pattern, int64_t i, int64_t count) {
    switch (pattern) {
    case 0: return i;
    case 1: return count - 1 - i;
    case 2: return i <= count / 2 ? 2 * i : 2 * (count - i) - 1;
    default: return i * 389 % count;
    }
}

static void settled_places_hold_what_a_sort_would_put_there(void **state) {
    (void)state;
    enum { COUNT = 1009 };
    static const int64_t PLACES[][2] = {{0, 1}, {0, 100}, {499, 500}, {1000, COUNT}, {0, COUNT}};
    for (int pattern = 0; pattern < 4; pattern++) {
        for (int span = 0; span < COUNT_OF(PLACES); span++) {
            const int64_t begin = PLACES[span][0], end = PLACES[span][1];
            Rank ranks[COUNT];
            for (int i = 0; i < COUNT; i++)
                ranks[i] = rank_in(pattern, i, COUNT);
            ranks_settle(ranks, COUNT, begin, end);
            for (int64_t i = 0; i < COUNT; i++) {
                const int64_t rank = (int64_t)ranks[i];
                CHECK(i < begin ? rank < begin : i < end ? rank == i : rank >= end);
            }
        }
    }
}

static void ranks_order_as_scores_do(void **state) {
    (void)state;
    const float scores[] = {INFINITY, 2, 1e-45F, 0, -1e-45F, -2, -INFINITY, NAN};
    for (int i = 1; i < COUNT_OF(scores); i++) {
        CHECK(rank_of(scores[i - 1], 9) < rank_of(scores[i], 0));
        CHECK(rank_score(rank_of(scores[i - 1], 9)) == scores[i - 1]);
    }
    CHECK(rank_of(-0.0F, 1) < rank_of(0, 2) && rank_of(0, 1) < rank_of(-0.0F, 2));
}

// Of boxes with whole corners, which makes it exact.
static bool overlap_exceeds_half(const float *a, const float *b) {
    float shared = 1;
    for (int axis = 0; axis < 2; axis++)
        shared *= fmaxf(fminf(a[axis + 2], b[axis + 2]) - fmaxf(a[axis], b[axis]), 0);
    return 3 * shared > (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]);
}

// Clears the scores of the boxes that are not kept. Scores are whole, from 0 to 15.
static void suppress_plainly(float (*boxes)[4], float *scores) {
    int kept[BOXES], count = 0;
    for (int score = 15; score > 0; score--) {
        for (int box = 0; box < BOXES; box++) {
            if (scores[box] != (float)score)
                continue;
            bool stays = count < MOST_KEPT && score > 3;
            for (int i = 0; stays && i < count; i++)
                stays = !overlap_exceeds_half(boxes[box], boxes[kept[i]]);
            kept[count] = box;
            count += stays;
            scores[box] = stays ? scores[box] : 0;
        }
    }
}

static void check_rows(const Tensor *rows, float (*scores)[BOXES]) {
    int64_t at = 0;
    for (int score = 15; score > 0; score--) {
        for (int i = 0; i < CLASSES * BOXES; i++) {
            if (scores[i / BOXES][i % BOXES] != (float)score)
                continue;
            CHECK(at < tensor_count(rows) && tensor_get_int(rows, at + 1) == i / BOXES &&
                  tensor_get_int(rows, at + 2) == i % BOXES);
            at += 3;
        }
    }
    CHECK(at == tensor_count(rows) && at > 0);
}

static void check_run(const Model *model, const ovr_options *options, const Tensor *inputs,
                      float (*scores)[BOXES]) {
    Error error;
    ovr_request *request = request_for(model, options);
    for (int i = 0; i < model->graph->parameter_count; i++)
        CHECK_OK(ovr_request_set_input(request, i, &inputs[i], &error));
    CHECK_OK(ovr_request_run(request, &error));
    check_rows(ovr_request_output(request, 0), scores);
    ovr_request_free(request);
}

static void suppression_holds_for_any_threads_and_kernels(void **state) {
    (void)state;
    Model *model = model_from_text(
        "boxes = Parameter f32[1,%d,4]; scores = Parameter f32[1,%d,%d]; most = Const i32[] %d;"
        "overlap = Const f32[] 0.5; least = Const f32[] 3;"
        "rows, a, b = NonMaxSuppression-9(boxes, scores, most, overlap, least); Result(rows)",
        BOXES, CLASSES, BOXES, MOST_KEPT);
    static float boxes[BOXES][4], scores[CLASSES][BOXES], left[CLASSES][BOXES];
    const Tensor inputs[] = {{OVR_F32, SHAPE(1, BOXES, 4), boxes},
                             {OVR_F32, SHAPE(1, CLASSES, BOXES), scores}};
    uint64_t seed = 1;
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        Tensor input = inputs[i];
        tensor_fill_random(&input, 0, 15.9, &seed);
        for (int64_t j = 0; j < tensor_count(&input); j++)
            tensor_set_float(&input, j, floor(tensor_get_float(&input, j)));
    }
    for (int box = 0; box < BOXES; box++)
        for (int axis = 0; axis < 2; axis++)
            boxes[box][axis + 2] += boxes[box][axis] + 1;
    memcpy(left, scores, sizeof left);
    for (int label = 0; label < CLASSES; label++)
        suppress_plainly(boxes, left[label]);
    check_run(model, &(ovr_options){.device = "REF"}, inputs, left);
    for (int i = 0; kernels_at(i); i++) {
        const char *config[] = {arena_printf(&model->arena, "CPU_MAX_ISA=%s", kernels_at(i)->isa),
                                NULL};
        for (int threads = 1; threads <= 3; threads++)
            check_run(model, &(ovr_options){.threads = threads, .config = config}, inputs, left);
    }
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settled_places_hold_what_a_sort_would_put_there),
        cmocka_unit_test(ranks_order_as_scores_do),
        cmocka_unit_test(suppression_holds_for_any_threads_and_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
