// How many processors this process may use.
#include "core/allowance.h"
#include "core/integer.h"
#include "core/parallel.h"

#include <sched.h>
#include <unistd.h>

int ovr_available_threads(void) {
    cpu_set_t allowed;
    const int64_t processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                   ? CPU_COUNT(&allowed)
                                   : sysconf(_SC_NPROCESSORS_ONLN);
    const int64_t quota = cgroup_limit(CGROUP_PROCESSORS, OWN_CGROUPS, CGROUP_ROOT);
    return (int)clamp_i64(min_i64(processors, quota), 1, MOST_THREADS);
}
