// What the system allows this process.
#pragma once

#include "core/status.h"

#define OWN_CGROUPS "/proc/self/cgroup"
#define CGROUP_ROOT "/sys/fs/cgroup"

typedef enum { CGROUP_PROCESSORS, CGROUP_BYTES } CgroupResource;

// The tightest limit, rounded up, on the cgroups that `membership` lists and on their ancestors
// under `root`. INT64_MAX if there is none.
int64_t cgroup_limit(CgroupResource resource, const char *membership, const char *root);

// Refuses more than the machine has, with its swap, or than a cgroup or `ulimit -v` allows. Linux
// may grant such a request, and then kill the process when the memory is used.
Status memory_check(size_t size, Error *error);
// Whether `ulimit -v` or `ulimit -d` is in force.
bool mapping_is_limited(void);
