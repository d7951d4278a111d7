// RandomUniform with Philox, each of whose blocks of words follows from its number alone.
#include "ops/random.h"

#include "devices/cpu/shares.h"
#include "devices/fallback.h"

enum { BLOCK_WORDS = 4, SHARE_ELEMENTS = 16 << 10 };

// Without a seed, each share draws one of its own.
static Status fill_own_blocks(OpCall *call, const Share *share) {
    RandomWords random;
    TRY(random_uniform_start(call, &random));
    const double low = tensor_get_float(&call->in[1], 0), high = tensor_get_float(&call->in[2], 0);
    const int64_t count = tensor_count(&call->out[0]);
    const Span blocks = share_of(share, ceil_div(count, BLOCK_WORDS));
    const int64_t first = blocks.begin * BLOCK_WORDS;
    share->kernels->philox((float *)call->out[0].data + first,
                           min_i64(blocks.end * BLOCK_WORDS, count) - first, random.key,
                           random.stream, blocks.begin, (float)low, (float)(high - low));
    return OVR_OK;
}

static bool lower_random_uniform(Planner *planner, const OpCall *call) {
    const RandomAttrs *attrs = call->attrs;
    if (attrs->like_pytorch || attrs->output_type != OVR_F32 || call->in[1].type == OVR_F64)
        return false;
    const int64_t worthwhile = tensor_count(&call->out[0]) / SHARE_ELEMENTS;
    lower_in_shares(planner, evaluation_views(planner, call->node, 0),
                    (Share){fill_own_blocks, task_count_for(planner, worthwhile, 1)}, "philox");
    return true;
}

const Lowering random_lowerings[] = {
    {"RandomUniform", F32_ONLY, lower_random_uniform},
    {0},
};
