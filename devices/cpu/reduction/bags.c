// Sums and means of bags of rows. The table stays in the file's mapping, as it is stored.
#include "devices/cpu/shares.h"
#include "devices/fallback.h"
#include "ops/embedding.h"
#include "ops/indexing.h"

// A larger bag is summed in runs, which also keeps its rounding small.
enum { LONGEST_RUN = 256, SHARE_ELEMENTS = 16 << 10 };

static Status add_run(const OpCall *call, const Kernels *kernels, const Bags *bags, Span picks,
                      float *sums) {
    const Tensor *table = &call->in[BAG_TABLE];
    const int64_t count = picks.end - picks.begin, rows = table->shape.dims[0];
    int64_t starts[LONGEST_RUN];
    float weights[LONGEST_RUN];
    index_values(&call->in[BAG_INDICES], picks.begin, count, starts);
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(starts[i] >= 0 && starts[i] < rows, call->error, "an index is out of range");
        starts[i] *= bags->width;
        weights[i] = 1;
    }
    if (bags->weights)
        tensor_read(bags->weights, picks.begin, count, OVR_F32, weights);
    kernels->add_rows(sums, (Panel){table->data, table->type == OVR_F16}, starts, weights,
                      (Extent){count, bags->width});
    return OVR_OK;
}

static Status sum_own_bags(OpCall *call, const Share *share) {
    Bags bags;
    TRY(bags_open(call, &bags));
    const Span own = share_of(share, bags.count);
    float *out = call->out[0].data;
    memset(out + own.begin * bags.width, 0, (own.end - own.begin) * bags.width * sizeof *out);
    for (Span run = {0}; run.end < bags.picks; run.begin = run.end) {
        const int64_t bag = bags.of_pick[run.end++];
        if (bag < own.begin || bag >= own.end)
            continue;
        const int64_t limit = min_i64(run.begin + LONGEST_RUN, bags.picks);
        while (run.end < limit && bags.of_pick[run.end] == bag)
            run.end++;
        TRY(add_run(call, share->kernels, &bags, run, out + bag * bags.width));
        bags.sizes[bag] += run.end - run.begin;
    }
    for (int64_t bag = own.begin; bag < own.end; bag++) {
        float *row = out + bag * bags.width;
        const float size = (float)bags.sizes[bag];
        if (size == 0)
            TRY(bags_fill_empty(call, &bags, bag));
        else if (bags.are_means)
            share->kernels->binary(BINARY_DIVIDE, (Target){row}, (Source){row},
                                   (Source){&size, .repeats = true}, (Extent){1, bags.width});
    }
    return OVR_OK;
}

// Every share goes through all the picks, so a thread gets only one.
static bool lower_bags(Planner *planner, const OpCall *call) {
    const ElementType type = call->in[BAG_TABLE].type;
    if (type != OVR_F32 && type != OVR_F16)
        return false;
    const int64_t worthwhile = call->node->op->work(call) / SHARE_ELEMENTS;
    lower_in_shares(planner, evaluation_views(planner, call->node, 0),
                    (Share){sum_own_bags, task_count_for(planner, worthwhile, 1)}, "bags");
    return true;
}

const Lowering bags_lowerings[] = {
    {"EmbeddingBagPackedSum", F32_ONLY, lower_bags},  {"EmbeddingBagPacked", F32_ONLY, lower_bags},
    {"EmbeddingBagOffsetsSum", F32_ONLY, lower_bags}, {"EmbeddingBagOffsets", F32_ONLY, lower_bags},
    {"EmbeddingSegmentsSum", F32_ONLY, lower_bags},   {0},
};
