// Putting scores in order, as integers that each hold a score and a position.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

// Lower is better: a higher score, or an equal one at an earlier position. NaN is the worst.
typedef uint64_t Rank;

static inline Rank rank_of(float score, uint32_t position) {
    uint32_t bits;
    score += 0.0F; // the two zeros become one
    memcpy(&bits, &score, sizeof bits);
    const uint32_t order = isnan(score) ? UINT32_MAX : bits ^ ((bits >> 31) - 1) >> 1;
    return (Rank)order << 32 | position;
}

static inline float rank_score(Rank rank) {
    const uint32_t order = (uint32_t)(rank >> 32), bits = order ^ ((order >> 31) - 1) >> 1;
    float score;
    memcpy(&score, &bits, sizeof score);
    return score;
}

static inline uint32_t rank_position(Rank rank) {
    return (uint32_t)rank;
}

// Rearranges distinct ranks, so that places `begin` to `end` hold what a sort would put there. The
// better ones come before them and the worse ones after, in any order.
void ranks_settle(Rank *ranks, int64_t count, int64_t begin, int64_t end);
