// Greedy CTC decoding, which is nearly all ArgMax.
#include "ops/ctc.h"

#include "devices/cpu/shares.h"
#include "devices/fallback.h"

enum { SHARE_ELEMENTS = 16 << 10, MOST_CLASSES = 1 << 24 };

static void find_best(const void *kernels, const Tensor *scores, ScoreRows rows, int32_t *best) {
    const int64_t classes = scores->shape.dims[2];
    const Source from = {(const float *)scores->data + rows.first * classes, rows.stride * classes};
    ((const Kernels *)kernels)->best_of_rows(&(BestBlock){from, {rows.count, classes}, 1, best, 1});
}

static Status decode_own_items(OpCall *call, const Share *share) {
    return ctc_decode(call, share_of(share, call->out[0].shape.dims[0]), find_best, share->kernels);
}

static bool lower_decoder(Planner *planner, const OpCall *call) {
    const Tensor *scores = &call->in[0];
    if (scores->type != OVR_F32 || tensor_count(scores) == 0 ||
        scores->shape.dims[2] > MOST_CLASSES)
        return false;
    const int64_t worthwhile =
        min_i64(tensor_count(scores) / SHARE_ELEMENTS, call->out[0].shape.dims[0]);
    lower_in_shares(planner, evaluation_views(planner, call->node, 0),
                    (Share){decode_own_items, task_count_for(planner, worthwhile, 1)}, "ctc");
    return true;
}

const Lowering ctc_lowerings[] = {
    {"CTCGreedyDecoder", ANY_TYPE, lower_decoder},
    {"CTCGreedyDecoderSeqLen", ANY_TYPE, lower_decoder},
    {0},
};
