#include "ops/random_words.h"

#include <string.h>

void random_seed_philox(RandomWords *random, uint64_t key, uint64_t stream) {
    *random = (RandomWords){.key = key, .stream = stream, .next = 4, .count = 4};
}

static void advance_philox(RandomWords *random) {
    uint32_t *x = random->words;
    x[0] = (uint32_t)random->block;
    x[1] = (uint32_t)(random->block >> 32);
    x[2] = (uint32_t)random->stream;
    x[3] = (uint32_t)(random->stream >> 32);
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t first = x[0] * UINT64_C(0xD2511F53), second = x[2] * UINT64_C(0xCD9E8D57);
        x[0] = (uint32_t)(second >> 32) ^ x[1] ^ ((uint32_t)random->key + round * 0x9E3779B9U);
        x[1] = (uint32_t)second;
        x[2] =
            (uint32_t)(first >> 32) ^ x[3] ^ ((uint32_t)(random->key >> 32) + round * 0xBB67AE85U);
        x[3] = (uint32_t)first;
    }
    random->block++;
}

void random_seed_twister(RandomWords *random, uint32_t seed) {
    *random = (RandomWords){.is_twister = true, .next = TWISTER_WORDS, .count = TWISTER_WORDS};
    uint32_t *x = random->state;
    x[0] = seed;
    for (uint32_t i = 1; i < TWISTER_WORDS; i++)
        x[i] = 1812433253U * (x[i - 1] ^ (x[i - 1] >> 30)) + i;
}

static uint32_t temper(uint32_t word) {
    word ^= word >> 11;
    word ^= (word << 7) & 0x9D2C5680U;
    word ^= (word << 15) & 0xEFC60000U;
    return word ^ (word >> 18);
}

// The new state follows the old in one row, so that no index wraps and the loop turns into vectors.
static void advance_twister(RandomWords *random) {
    uint32_t x[2 * TWISTER_WORDS];
    memcpy(x, random->state, sizeof random->state);
    for (int i = 0; i < TWISTER_WORDS; i++) {
        const uint32_t joined = (x[i] & 0x80000000U) | (x[i + 1] & 0x7FFFFFFFU);
        x[i + TWISTER_WORDS] = x[i + 397] ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DFU);
        random->words[i] = temper(x[i + TWISTER_WORDS]);
    }
    memcpy(random->state, x + TWISTER_WORDS, sizeof random->state);
}

void random_advance(RandomWords *random) {
    (random->is_twister ? advance_twister : advance_philox)(random);
    random->next = 0;
}
