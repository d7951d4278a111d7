#include "tools/ovrun/pages.h"

#include "core/clock.h"
#include "core/memory.h"

#include <sys/prctl.h>

enum { HUGE_PAGE = 2 << 20, BYTES_PER_PROBE = 16 << 20 };

// Clearing a huge page takes a tenth of this, and 512 small ones take about as long.
static const double SLOW_FAULT_MS = 1;

// The pages that were freed last come first and are the quickest, so a large need takes more
// probes.
void pages_avoid_slow_huge_ones(size_t bytes) {
    const size_t probes = bytes / BYTES_PER_PROBE;
    Buffer buffer = {0};
    Error unheard;
    if (probes == 0 || buffer_reserve(&buffer, probes * HUGE_PAGE, &unheard) != OVR_OK)
        return;
    bool is_slow = false;
    for (size_t i = 0; i < probes && !is_slow; i++) {
        const double start_ms = now_ms();
        ((volatile char *)buffer.data)[i * HUGE_PAGE] = 0;
        is_slow = now_ms() - start_ms > SLOW_FAULT_MS;
    }
    buffer_free(&buffer);
    if (is_slow)
        prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
}
