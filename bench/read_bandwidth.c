// read_bandwidth THREADS BYTES SECONDS
//
// Prints the GB/s at which the threads read a block of memory of this size over and over, each its
// own part, in the best of a few ways. Build it for this processor.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, MOST_STREAMS = 8, LINES_AHEAD = 32 };

typedef uint64_t Line __attribute__((vector_size(64)));

static volatile uint64_t sink; // so that no read can be left out

// Several streams at once keep more reads in flight than one does.
static void read_part(const Line *part, size_t lines, size_t streams) {
    const size_t length = lines / streams;
    Line sum = {0};
    for (size_t i = 0; i < length; i++) {
        for (size_t stream = 0; stream < streams; stream++) {
            __builtin_prefetch(part + stream * length + i + LINES_AHEAD);
            sum ^= part[stream * length + i];
        }
    }
    for (size_t lane = 1; lane < sizeof sum / sizeof sum[0]; lane++)
        sum[0] ^= sum[lane];
    sink = sum[0];
}

static double bytes_per_second(const Line *block, size_t lines, size_t streams, double seconds) {
    const double start = omp_get_wtime();
    double passes = 0;
    do {
#pragma omp parallel
        {
            const size_t share = lines / omp_get_num_threads();
            read_part(block + share * omp_get_thread_num(), share, streams);
        }
        passes++;
    } while (omp_get_wtime() - start < seconds);
    return passes * (double)(lines * sizeof(Line)) / (omp_get_wtime() - start);
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    omp_set_num_threads((int)strtol(argv[1], NULL, 10));
    const size_t bytes = strtoull(argv[2], NULL, 10);
    const size_t room = (bytes / HUGE_PAGE + 2) * HUGE_PAGE;
    Line *block = aligned_alloc(HUGE_PAGE, room);
    if (!block)
        return 1;
    madvise(block, room, MADV_HUGEPAGE);
    memset(block, 1, room);
    double best = 0;
    for (size_t streams = 1; streams <= MOST_STREAMS; streams *= 2) {
        const double rate =
            bytes_per_second(block, bytes / sizeof(Line), streams, strtod(argv[3], NULL) / 4);
        best = rate > best ? rate : best;
    }
    printf("%f\n", best / 1e9);
    free(block);
    return 0;
}
