// The two generators of 32-bit words that the random ops are specified with.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TWISTER_WORDS = 624 };

typedef struct RandomWords {
    bool is_twister;
    uint64_t key, stream, block;   // Philox only
    uint32_t state[TWISTER_WORDS]; // the twister only
    uint32_t words[TWISTER_WORDS];
    int next, count;
} RandomWords;

// Philox4x32-10 (Salmon et al., 2011), as TensorFlow seeds it.
void random_seed_philox(RandomWords *random, uint64_t key, uint64_t stream);
// MT19937 (Matsumoto and Nishimura, 1998), as PyTorch uses.
void random_seed_twister(RandomWords *random, uint32_t seed);
// Replaces the words, once all are drawn.
void random_advance(RandomWords *random);

static inline uint32_t random_word(RandomWords *random) {
    if (random->next == random->count)
        random_advance(random);
    return random->words[random->next++];
}
