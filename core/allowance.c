#include "core/allowance.h"

#include "core/integer.h"
#include "core/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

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

static int64_t folder_processors(const char *folder, bool is_version_2) {
    int64_t numbers[3]; // the quota, then the period
    const bool has_quota = is_version_2
                               ? read_numbers(folder, "cpu.max", numbers) == 2
                               : read_numbers(folder, "cpu.cfs_quota_us", numbers) &&
                                     read_numbers(folder, "cpu.cfs_period_us", numbers + 1);
    return has_quota && numbers[0] > 0 && numbers[1] > 0 ? ceil_div(numbers[0], numbers[1])
                                                         : INT64_MAX;
}

static int64_t folder_bytes(const char *folder, bool is_version_2) {
    int64_t numbers[2];
    const char *name = is_version_2 ? "memory.max" : "memory.limit_in_bytes";
    return read_numbers(folder, name, numbers) && numbers[0] > 0 ? numbers[0] : INT64_MAX;
}

// A line is "number:controllers:path", with no controllers in version 2.
static int64_t line_limit(CgroupResource resource, char *line, const char *root) {
    const char *wanted = resource == CGROUP_BYTES ? "/memory" : "/cpu";
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return INT64_MAX;
    const bool is_version_2 = !*controllers;
    bool applies = is_version_2;
    while (controllers)
        applies |= strcmp(strsep(&controllers, ","), wanted + 1) == 0;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", root, is_version_2 ? "" : wanted,
             strsep(&line, "\n"));
    int64_t limit = INT64_MAX;
    for (char *slash; applies && strlen(folder) >= strlen(root); *slash = '\0') {
        limit = min_i64(limit, resource == CGROUP_BYTES ? folder_bytes(folder, is_version_2)
                                                        : folder_processors(folder, is_version_2));
        slash = strrchr(folder, '/');
        if (!slash)
            break;
    }
    return limit;
}

int64_t cgroup_limit(CgroupResource resource, const char *membership, const char *root) {
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT64_MAX;
    int64_t limit = INT64_MAX;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);)
        limit = min_i64(limit, line_limit(resource, line, root));
    fclose(file);
    return limit;
}

static int64_t soft_limit(int resource) {
    struct rlimit limit;
    const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur < INT64_MAX;
    return is_set ? (int64_t)limit.rlim_cur : INT64_MAX;
}

static int64_t mapping_limit(void) {
    return min_i64(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA));
}

bool mapping_is_limited(void) {
    return mapping_limit() < INT64_MAX;
}

static uint64_t memory_allowance(void) {
    const int64_t allowed =
        min_i64(cgroup_limit(CGROUP_BYTES, OWN_CGROUPS, CGROUP_ROOT), mapping_limit());
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        return allowed;
    return min_i64(allowed, (int64_t)((machine.totalram + machine.totalswap) * machine.mem_unit));
}

Status memory_check(size_t size, Error *error) {
    enum { MIB = 1 << 20, NOT_WORTH_ASKING = 64 * MIB };
    const uint64_t allowed = size > NOT_WORTH_ASKING ? memory_allowance() : size;
    if (size <= allowed)
        return OVR_OK;
    error_format(error, "out of memory: %zu MiB are needed, and this process can have %" PRIu64,
                 size / MIB, allowed / MIB);
    return OVR_NO_MEMORY;
}
