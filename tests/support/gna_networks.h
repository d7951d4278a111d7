// Seeded GNA networks, with their first working region.
#pragma once

#include "core/memory.h"
#include "devices/gna/network.h"

typedef struct GnaSample {
    GnaNetwork network;
    Buffer constants, working;
    Arena arena;
    uint64_t seed;
} GnaSample;

// Zeroed, aligned room at the end of a region.
GnaOperand gna_sample_reserve(GnaSample *sample, GnaRegion region, size_t bytes);
GnaOperand gna_sample_store(GnaSample *sample, GnaRegion region, const void *data, size_t bytes);
// Valid until that region next grows.
void *gna_sample_address(const GnaSample *sample, GnaOperand operand);
// Gives the primitive room for its output, which it returns, and appends it.
GnaOperand gna_sample_append(GnaSample *sample, GnaPrimitive primitive);
void gna_sample_free(GnaSample *sample);

// A few primitives of any kind and size, whose values range from tiny to saturating.
GnaSample gna_sample_random(uint64_t seed);

// Runs the sample on our executor, leaving the results in its working region. Returns the
// saturations of each primitive.
const int64_t *gna_sample_execute(GnaSample *sample);
// Fails the running test, naming the first primitive whose output differs, unless all bytes match.
void gna_sample_expect_same(const GnaSample *actual, const GnaSample *expected, int seed);

bool gna_library_is_installed(void);
