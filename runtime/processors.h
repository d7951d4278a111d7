// How many processors this process may use.
#pragma once

// The tightest CPU quota, rounded up, on the cgroups that `membership` lists (in the format of
// /proc/self/cgroup) and on their ancestors under `root`. INT_MAX if there is none.
int cgroup_processor_limit(const char *membership, const char *root);
