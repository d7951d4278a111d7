#include "tests/allocation/failures.h"

#include "core/integer.h"
#include "core/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHAIN_DEPTH = 11, CHAIN_SLOTS = 1 << 18 };

static struct {
    FailurePlan plan;
    bool is_on;
    int64_t count, failed, held, bytes;
    void *chain[CHAIN_DEPTH];
    int chain_depth;
    uint64_t known_chains[CHAIN_SLOTS];
} failures;

void failures_start(FailurePlan plan) {
    failures.plan = plan;
    failures.count = 0;
    failures.failed = -1;
    failures.is_on = true;
}

int64_t failures_stop(void) {
    failures.is_on = false;
    return failures.failed;
}

const char *failure_trace(void) {
    static char command[4096];
    Dl_info program;
    dladdr(&failures, &program);
    int length = sprintf(command, "addr2line -fpis -e %.1000s", program.dli_fname);
    for (int i = 0; i < failures.chain_depth; i++)
        length += sprintf(command + length, " %tx",
                          (char *)failures.chain[i] - 1 - (char *)program.dli_fbase);
    return command;
}

int64_t allocations_held(void) {
    return failures.held;
}

int64_t bytes_requested(void) {
    return failures.bytes;
}

// Whether the chain is new. From now on it is known.
static bool enter_chain(void) {
    uint64_t hash = 0;
    for (int i = 0; i < failures.chain_depth; i++)
        hash = ((hash ^ hash >> 32) + (uintptr_t)failures.chain[i]) * 0x9E3779B97F4A7C15U;
    for (uint64_t probe = 0; probe < CHAIN_SLOTS; probe++) {
        uint64_t *slot = &failures.known_chains[((hash >> 32) + probe) % CHAIN_SLOTS];
        if (*slot == hash)
            return false;
        if (!*slot) {
            *slot = hash;
            break;
        }
    }
    return true;
}

static bool fails(size_t bytes) {
    failures.bytes += (int64_t)bytes;
    if (!failures.is_on || failures.count++ < failures.plan.first)
        return false;
    errno = ENOMEM;
    if (failures.failed >= 0)
        return failures.plan.is_lasting;
    failures.chain_depth = backtrace(failures.chain, CHAIN_DEPTH);
    if (failures.plan.spares_known && !enter_chain())
        return false;
    failures.failed = failures.count - 1;
    return true;
}

static void *held(void *memory) {
    failures.held += memory != NULL;
    return memory;
}

static int64_t page_count(size_t size) {
    return round_up((int64_t)size, getpagesize()) / getpagesize();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
#define WRAPS(Result, name, ...) Result __real_##name(__VA_ARGS__), __wrap_##name(__VA_ARGS__)
typedef void *Memory;

WRAPS(Memory, malloc, size_t size);
void *__wrap_malloc(size_t size) {
    return fails(size) ? NULL : held(__real_malloc(size));
}

WRAPS(Memory, calloc, size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
    return fails(count * size) ? NULL : held(__real_calloc(count, size));
}

WRAPS(Memory, realloc, void *old, size_t size);
void *__wrap_realloc(void *old, size_t size) {
    if (!old)
        return __wrap_malloc(size);
    return fails(size) ? NULL : __real_realloc(old, size);
}

WRAPS(int, posix_memalign, void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    const int result = fails(size) ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    failures.held += result == 0;
    return result;
}

WRAPS(void, free, void *memory);
void __wrap_free(void *memory) {
    failures.held -= memory != NULL;
    __real_free(memory);
}

WRAPS(Memory, mmap, void *start, size_t size, int access, int flags, int file, off_t offset);
void *__wrap_mmap(void *start, size_t size, int access, int flags, int file, off_t offset) {
    void *pages = fails(size) ? MAP_FAILED : __real_mmap(start, size, access, flags, file, offset);
    failures.held += pages == MAP_FAILED ? 0 : page_count(size);
    return pages;
}

WRAPS(int, munmap, void *start, size_t size);
int __wrap_munmap(void *start, size_t size) {
    failures.held -= page_count(size);
    return __real_munmap(start, size);
}

// Any piece may be the one that needs a new block. So each counts once, and the blocks do not.
WRAPS(Memory, arena_alloc, Arena *arena, int64_t count, size_t item_size);
void *__wrap_arena_alloc(Arena *arena, int64_t count, size_t item_size) {
    if (fails(count * item_size))
        return NULL;
    const bool was_on = failures.is_on;
    failures.is_on = false;
    void *memory = __real_arena_alloc(arena, count, item_size);
    failures.is_on = was_on;
    return memory;
}

WRAPS(void, arena_reset, Arena *arena);
void __wrap_arena_reset(Arena *arena) {
    const bool was_on = failures.is_on;
    failures.is_on = false;
    __real_arena_reset(arena);
    failures.is_on = was_on;
}
// NOLINTEND(bugprone-reserved-identifier)
