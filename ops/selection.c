#include "ops/selection.h"

#include "core/parallel.h"

#include <stdalign.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64, SCORES_AT_ONCE = 32, FIRST_SORTED = 64 };

const uint32_t SINGLE_BITS[32] = {
    1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
    1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
    1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
    1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};

Status selection_read_scores(const OpCall *call, int input, const float **scores) {
    const Tensor *tensor = &call->in[input];
    const int64_t count = tensor_count(tensor);
    if (count > INT32_MAX)
        return UNSUPPORTED(call->error, "input %d has more than 2^31 scores", input);
    if (count && tensor->type == OVR_F32 && (uintptr_t)tensor->data % alignof(float) == 0) {
        *scores = tensor->data;
        return OVR_OK;
    }
    float *converted = OP_SCRATCH(call, float, count);
    REQUIRE_MEMORY(converted, call->error);
    tensor_read(tensor, 0, count, OVR_F32, converted);
    *scores = converted;
    return OVR_OK;
}

// Makes sure that an array with `count` items has room for `more`. Returns it, or NULL.
static void *with_room(const OpCall *call, void *items, int count, int more, int *capacity,
                       size_t item_size) {
    if (items && *capacity - count >= more)
        return items;
    *capacity = (int)clamp_i64(2 * ((int64_t)count + more), FIRST_CAPACITY, INT32_MAX);
    void *moved = arena_alloc(call->scratch, *capacity, item_size);
    if (moved && items)
        memcpy(moved, items, count * item_size);
    return moved;
}

// ---- Candidates ----

static int label_count(const Selection *selection) {
    return selection->labels ? selection->labels : 1;
}

Status selection_offer(Selection *selection, Candidate candidate) {
    selection->ranks = with_room(selection->call, selection->ranks, selection->offered, 1,
                                 &selection->rank_capacity, sizeof(Rank));
    REQUIRE_MEMORY(selection->ranks, selection->call->error);
    selection->ranks[selection->offered++] =
        rank_of(candidate.score, candidate.index * label_count(selection) + candidate.label);
    return OVR_OK;
}

// A bit for each. The fixed length lets the compiler compare many at once.
static uint32_t find_above(const float *scores, int64_t count, float threshold) {
    uint32_t found = 0;
    if (count < SCORES_AT_ONCE) {
        for (int i = 0; i < count; i++)
            found |= (uint32_t)(scores[i] > threshold) << i;
        return found;
    }
#pragma GCC unroll 8
    for (int i = 0; i < SCORES_AT_ONCE; i++)
        found |= SINGLE_BITS[i] & -(uint32_t)(scores[i] > threshold);
    return found;
}

// Score i is number `first + i * step`.
static Status offer_run(Selection *selection, const float *scores, int64_t count, float threshold,
                        int64_t first, int64_t step) {
    for (int64_t start = 0; start < count; start += SCORES_AT_ONCE) {
        uint32_t found = find_above(scores + start, count - start, threshold);
        if (!found)
            continue;
        Rank *ranks = selection->ranks =
            with_room(selection->call, selection->ranks, selection->offered, SCORES_AT_ONCE,
                      &selection->rank_capacity, sizeof(Rank));
        REQUIRE_MEMORY(ranks, selection->call->error);
        for (; found; found &= found - 1) {
            const int64_t i = start + __builtin_ctz(found);
            ranks[selection->offered++] = rank_of(scores[i], (uint32_t)(first + i * step));
        }
    }
    return OVR_OK;
}

Status selection_offer_above(Selection *selection, const float *scores, int64_t count,
                             float threshold, int label) {
    return offer_run(selection, scores, count, threshold, label, label_count(selection));
}

Status selection_offer_rows(Selection *selection, const float *scores, Span rows, float threshold,
                            int64_t skipped_label) {
    const uint32_t labels = selection->labels;
    const int64_t first = rows.begin * labels;
    int kept = selection->offered;
    TRY(offer_run(selection, scores + first, rows.end * labels - first, threshold, first, 1));
    for (int i = kept; i < selection->offered; i++) {
        const Rank rank = selection->ranks[kept] = selection->ranks[i];
        kept += rank_position(rank) % labels != skipped_label;
    }
    selection->offered = kept;
    return OVR_OK;
}

// Few candidates are ever reached, so they are sorted in ever larger batches.
bool selection_take_best(Selection *selection, Candidate *best) {
    const int left = selection->offered - selection->taken;
    if (left == 0)
        return false;
    if (selection->taken == selection->sorted) {
        const int batch = (int)min_i64(max_i64(2 * (int64_t)selection->taken, FIRST_SORTED), left);
        ranks_settle(selection->ranks + selection->taken, left, 0, batch);
        selection->sorted += batch;
    }
    *best = selection_candidate(selection, selection->taken++);
    return true;
}

// ---- Detections ----

static Status append(Selection *selection, const Detection *detections, int count) {
    selection->kept = with_room(selection->call, selection->kept, selection->count, count,
                                &selection->capacity, sizeof(Detection));
    REQUIRE_MEMORY(selection->kept, selection->call->error);
    for (int i = 0; i < count; i++)
        selection->kept[selection->count++] = detections[i];
    return OVR_OK;
}

Status selection_keep(Selection *selection, Candidate candidate, Box box) {
    return append(
        selection,
        &(Detection){box, candidate.score, candidate.index, candidate.label, selection->image}, 1);
}

static int by_score(const void *left, const void *right) {
    const Detection *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->image != b->image)
        return a->image - b->image;
    return a->label != b->label ? a->label - b->label : a->index - b->index;
}

static int by_label(const void *left, const void *right) {
    const Detection *a = left, *b = right;
    if (a->label != b->label)
        return a->label - b->label;
    return a->image != b->image ? a->image - b->image : by_score(a, b);
}

// Ranks sort far faster, which leaves only the runs of equal scores to compare.
static Status sort_by_score(const OpCall *call, Detection *detections, int count) {
    Rank *ranks = OP_SCRATCH(call, Rank, count);
    const Detection *given = arena_copy(call->scratch, detections, count, sizeof *given);
    REQUIRE_MEMORY(ranks && given, call->error);
    for (int i = 0; i < count; i++)
        ranks[i] = rank_of(given[i].score, i);
    ranks_settle(ranks, count, 0, count);
    for (int i = 0; i < count; i++)
        detections[i] = given[rank_position(ranks[i])];
    for (int first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && detections[end].score == detections[first].score;)
            end++;
        if (end - first > 1)
            qsort(detections + first, end - first, sizeof *detections, by_score);
    }
    return OVR_OK;
}

Status selection_sort(Selection *selection, int first, DetectionOrder order) {
    const int count = selection->count - first;
    if (count > 1 && order == BY_SCORE)
        return sort_by_score(selection->call, selection->kept + first, count);
    if (count > 1)
        qsort(selection->kept + first, count, sizeof(Detection), by_label);
    return OVR_OK;
}

// ---- Sharing items among threads ----

typedef struct {
    Span items;
    Selector *select;
    const void *context;
    const Selection *whole;
    const Detection *kept;
    int count;
    Arena scratch;
    Status status;
    Error error;
} Share;

static Status select_items(const Share *share, Selection *selection) {
    for (int64_t item = share->items.begin; item < share->items.end; item++)
        TRY(share->select(selection, item, share->context));
    return OVR_OK;
}

static void run_share(void *shares, int64_t task) {
    Share *share = (Share *)shares + task;
    OpCall call = *share->whole->call;
    call.scratch = &share->scratch;
    call.error = &share->error;
    Selection selection = {&call, share->whole->labels, share->whole->image};
    share->status = select_items(share, &selection);
    share->kept = selection.kept;
    share->count = selection.count;
}

Status selection_of_each(Selection *selection, int64_t items, int64_t scores, Selector *select,
                         const void *context) {
    enum { SCORES_PER_SHARE = 4 << 10, SHARES_PER_THREAD = 2 };
    const OpCall *call = selection->call;
    const Share all = {{0, items}, select, context, selection};
    const int64_t count = min_i64(min_i64(items, items * scores / SCORES_PER_SHARE),
                                  (int64_t)call->threads * SHARES_PER_THREAD);
    if (count < 2 || call->threads < 2)
        return select_items(&all, selection);
    Share *shares = OP_SCRATCH(call, Share, count);
    REQUIRE_MEMORY(shares, call->error);
    for (int64_t i = 0; i < count; i++) {
        shares[i] = all;
        shares[i].items = (Span){i * items / count, (i + 1) * items / count};
    }
    parallel_for(call->threads, call->contention, count, run_share, shares);
    Status status = OVR_OK;
    for (Share *share = shares; share < shares + count; share++) {
        if (status == OVR_OK && (status = share->status) != OVR_OK)
            *call->error = share->error;
        if (status == OVR_OK)
            status = append(selection, share->kept, share->count);
        arena_free(&share->scratch);
    }
    return status;
}

int64_t selection_work(const Tensor *scores, int64_t rivals, int64_t most_kept) {
    return work_per_element(scores, most_kept < 0 ? rivals : min_i64(rivals, most_kept));
}
