// A quicksort that follows only the parts that are asked for. Comparisons of scores are too hard to
// predict, so no branch depends on one.
#include "ops/ranking.h"

#include <stdlib.h>

enum { FEW_RANKS = 8, MOST_SPLITS = 64 };

static void put_in_order(Rank *first, Rank *second) {
    const Rank a = *first, b = *second;
    *first = a < b ? a : b;
    *second = a < b ? b : a;
}

static void sort_few(Rank *ranks, int64_t count) {
    Rank padded[FEW_RANKS];
    for (int i = 0; i < FEW_RANKS; i++)
        padded[i] = i < count ? ranks[i] : UINT64_MAX;
    for (int i = 0; i < count; i++) {
        int better = 0;
#pragma GCC unroll 8
        for (int j = 0; j < FEW_RANKS; j++)
            better += padded[j] < padded[i];
        ranks[better] = padded[i];
    }
}

// Puts the median of three in its place, which it returns.
static int64_t split(Rank *ranks, int64_t count) {
    Rank *last = &ranks[count - 1];
    put_in_order(&ranks[count / 4], &ranks[count / 2]);
    put_in_order(&ranks[count / 4], last);
    put_in_order(last, &ranks[count / 2]);
    const Rank pivot = *last;
    int64_t better = 0;
    for (int64_t i = 0; i < count; i++) {
        const Rank rank = ranks[i];
        ranks[i] = ranks[better];
        ranks[better] = rank;
        better += rank < pivot;
    }
    return better;
}

static int compare(const void *a, const void *b) {
    return (*(const Rank *)a > *(const Rank *)b) - (*(const Rank *)a < *(const Rank *)b);
}

static void settle(Rank *ranks, int64_t count, int64_t begin, int64_t end, int splits) {
    if (end <= 0 || begin >= count)
        return;
    if (count <= FEW_RANKS) {
        sort_few(ranks, count);
    } else if (splits == MOST_SPLITS) { // some orders would otherwise take quadratic time
        qsort(ranks, count, sizeof *ranks, compare);
    } else {
        const int64_t rest = split(ranks, count) + 1;
        settle(ranks, rest - 1, begin, end, splits + 1);
        settle(ranks + rest, count - rest, begin - rest, end - rest, splits + 1);
    }
}

void ranks_settle(Rank *ranks, int64_t count, int64_t begin, int64_t end) {
    settle(ranks, count, begin, end, 0);
}
