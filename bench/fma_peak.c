// fma_peak THREADS SECONDS
//
// Prints the GFLOP/s of nothing but independent f32 multiply-adds, on the widest vectors that this
// processor has. Build it for that processor, with contraction on.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, CHAINS = 24 };
#elif defined(__AVX__)
enum { VECTOR_BYTES = 32, CHAINS = 12 };
#else
enum { VECTOR_BYTES = 16, CHAINS = 24 };
#endif

enum { PASSES = 100000 };

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));

static float multiply_and_add(float seed) {
    Vector sums[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        sums[i] = (Vector){0} + seed * (float)i;
    for (int pass = 0; pass < PASSES; pass++) {
#pragma GCC unroll 24
        for (int i = 0; i < CHAINS; i++)
            sums[i] = sums[i] * 0.75F + seed;
    }
    for (int i = 1; i < CHAINS; i++)
        sums[0] += sums[i];
    return sums[0][0] + sums[0][VECTOR_BYTES / 4 - 1];
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const double seconds = strtod(argv[2], NULL);
    double rate = 0;
    float kept = 0; // so that no call can be left out
    omp_set_num_threads((int)strtol(argv[1], NULL, 10));
#pragma omp parallel reduction(+ : rate, kept)
    {
        const double start = omp_get_wtime();
        double calls = 0;
        do {
            kept = multiply_and_add(1 + kept) / (16 * CHAINS);
            calls++;
        } while (omp_get_wtime() - start < seconds);
        rate += calls * PASSES * CHAINS * VECTOR_BYTES / 2 / (omp_get_wtime() - start);
    }
    printf("%f\n", rate / 1e9);
    return kept > 0 ? 0 : 1;
}
