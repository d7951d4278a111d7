#include "runtime/processors.h"

#include "core/integer.h"
#include "core/parallel.h"
#include "core/text.h"
#include "ovrun.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// How many numbers the file starts with, up to two.
static int read_numbers(const char *folder, const char *name, int64_t *numbers) {
    char text[PATH_MAX + 32];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    const char *cursor = fgets(text, sizeof text, file);
    fclose(file);
    int count = 0;
    while (cursor && count < 2 && text_take_int(&cursor, &numbers[count]))
        count++;
    return count;
}

static int64_t folder_limit(const char *folder, bool is_version_2) {
    int64_t numbers[3]; // the quota, then the period
    const bool has_quota = is_version_2
                               ? read_numbers(folder, "cpu.max", numbers) == 2
                               : read_numbers(folder, "cpu.cfs_quota_us", numbers) &&
                                     read_numbers(folder, "cpu.cfs_period_us", numbers + 1);
    return has_quota && numbers[0] > 0 && numbers[1] > 0 ? ceil_div(numbers[0], numbers[1])
                                                         : INT_MAX;
}

// A line is "number:controllers:path", with no controllers in version 2.
static int64_t line_limit(char *line, const char *root) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return INT_MAX;
    const bool is_version_2 = !*controllers;
    bool has_cpu = is_version_2;
    while (controllers)
        has_cpu |= strcmp(strsep(&controllers, ","), "cpu") == 0;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", root, is_version_2 ? "" : "/cpu",
             strsep(&line, "\n"));
    int64_t limit = INT_MAX;
    for (char *slash; has_cpu && strlen(folder) >= strlen(root); *slash = '\0') {
        limit = min_i64(limit, folder_limit(folder, is_version_2));
        slash = strrchr(folder, '/');
        if (!slash)
            break;
    }
    return limit;
}

int cgroup_processor_limit(const char *membership, const char *root) {
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT_MAX;
    int64_t limit = INT_MAX;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);)
        limit = min_i64(limit, line_limit(line, root));
    fclose(file);
    return (int)limit;
}

int ovr_available_threads(void) {
    cpu_set_t allowed;
    const int64_t processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                   ? CPU_COUNT(&allowed)
                                   : sysconf(_SC_NPROCESSORS_ONLN);
    const int quota = cgroup_processor_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return (int)clamp_i64(min_i64(processors, quota), 1, MOST_THREADS);
}
