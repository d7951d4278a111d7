// The size of memory pages, for a process that runs a model only once.
#pragma once

#include <stddef.h>

// A virtual machine may give its free huge pages back to the host, and take milliseconds to get
// each one again. A single run never earns that back. So if they are slow to come, and about
// `bytes` are about to be filled, this makes the whole process do without them.
void pages_avoid_slow_huge_ones(size_t bytes);
