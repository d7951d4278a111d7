#include "ops/sorting.h"

#include <math.h>
#include <stdlib.h>

#define SIGN_BIT (UINT64_C(1) << 63)

uint64_t sort_key(ElementType kind, Number value) {
    if (kind != OVR_F64)
        return kind == OVR_I64 ? value.natural ^ SIGN_BIT : value.natural;
    if (number_is_nan(kind, value))
        return UINT64_MAX;
    return value.real < 0 ? ~value.natural : value.natural | SIGN_BIT;
}

static int compare_indices(const void *a, const void *b) {
    return compare_keys(((const Candidate *)a)->index, ((const Candidate *)b)->index);
}

static int compare_candidates(const void *a, const void *b) {
    const int order = compare_keys(((const Candidate *)a)->key, ((const Candidate *)b)->key);
    return order ? order : compare_indices(a, b);
}

// Puts a candidate at `slot` or below, in a heap that has its worst at the root.
static void sift_down(Candidate *heap, int64_t size, int64_t slot, Candidate candidate) {
    for (int64_t child = 2 * slot + 1; child < size; child = 2 * slot + 1) {
        child += child + 1 < size && compare_candidates(&heap[child + 1], &heap[child]) > 0;
        if (compare_candidates(&heap[child], &candidate) < 0)
            break;
        heap[slot] = heap[child];
        slot = child;
    }
    heap[slot] = candidate;
}

static Candidate candidate_at(const TopKAttrs *attrs, ElementType kind, const Number *items,
                              int64_t index) {
    const uint64_t key = sort_key(kind, items[index]);
    const bool reversed = attrs->largest && !number_is_nan(kind, items[index]);
    return (Candidate){reversed ? ~key : key, index};
}

void select_best(const TopKAttrs *attrs, ElementType kind, const Number *items, int64_t length,
                 Candidate *best, int64_t k) {
    for (int64_t i = k - 1; i >= 0; i--)
        sift_down(best, k, i, candidate_at(attrs, kind, items, i));
    const double sign = kind != OVR_F64 ? NAN : attrs->largest ? 1 : -1;
    for (int64_t i = k; i < length; i++) {
        // Most floats are plainly worse than the worst that is kept.
        const double worst = isnan(sign) ? NAN : sign * items[best[0].index].real;
        while (!isnan(worst) && i + 1 < length && sign * items[i].real <= worst)
            i++;
        const Candidate candidate = candidate_at(attrs, kind, items, i);
        if (candidate.key < best[0].key)
            sift_down(best, k, 0, candidate);
    }
    qsort(best, k, sizeof *best, attrs->by_index ? compare_indices : compare_candidates);
}
