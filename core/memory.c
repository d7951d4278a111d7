#include "core/memory.h"

#include "core/allowance.h"
#include "core/integer.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef __has_feature            // GCC before 14
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier)
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
// One allocation per block, and no mappings, let AddressSanitizer see every overrun.
enum { SANITIZED = 1 };
#else
enum { SANITIZED = 0 };
#endif

enum { FIRST_BLOCK = 8 << 10, LARGEST_SHARED_BLOCK = 1 << 20, HUGE_PAGE = 2 << 20 };
enum { SMALLEST_GIVEN_BACK = 256 << 10 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t capacity;
    size_t used;
    alignas(max_align_t) char bytes[];
} ArenaBlock;

static ArenaBlock *add_block(Arena *arena, size_t capacity) {
    ArenaBlock *block = malloc(sizeof *block + capacity);
    if (!block)
        return NULL;
    *block = (ArenaBlock){.next = arena->blocks, .capacity = capacity};
    arena->blocks = block;
    return block;
}

static ArenaBlock *block_with_room(Arena *arena, size_t size) {
    ArenaBlock *block = arena->blocks;
    if (SANITIZED)
        return add_block(arena, size);
    if (block && block->capacity - block->used >= size)
        return block;
    const int64_t doubled = block ? 2 * (int64_t)block->capacity : FIRST_BLOCK;
    return add_block(arena, max_i64((int64_t)size, min_i64(doubled, LARGEST_SHARED_BLOCK)));
}

// Apart, so that small allocations do not pay for the message's room.
__attribute__((noinline)) static bool is_allowed(size_t size) {
    Error unheard;
    return memory_check(size, &unheard) == OVR_OK;
}

void *arena_alloc(Arena *arena, int64_t count, size_t item_size) {
    const int64_t size = saturating_multiply(count, (int64_t)item_size);
    if (size < 0 || (size > LARGEST_SHARED_BLOCK && !is_allowed(size)))
        return NULL;
    const size_t padded = SANITIZED ? size : round_up(size, alignof(max_align_t));
    ArenaBlock *block = block_with_room(arena, padded);
    if (!block)
        return NULL;
    void *memory = block->bytes + block->used;
    block->used += padded;
    return memset(memory, 0, size);
}

void arena_absorb(Arena *arena, Arena *other) {
    // Behind the first block, which goes on serving allocations.
    ArenaBlock **place = arena->blocks ? &arena->blocks->next : &arena->blocks;
    while (other->blocks) {
        ArenaBlock *block = other->blocks;
        other->blocks = block->next;
        block->next = *place;
        *place = block;
    }
}

void arena_reset(Arena *arena) {
    if (!SANITIZED && arena->blocks && !arena->blocks->next) {
        arena->blocks->used = 0;
        return;
    }
    size_t total = 0;
    for (const ArenaBlock *block = arena->blocks; block; block = block->next)
        total += block->capacity;
    arena_free(arena);
    if (!SANITIZED && total)
        add_block(arena, total); // if this fails, the next allocation tries again
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

// The whole pages in the range lose their contents.
static void drop_pages(char *start, size_t size) {
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t lead = -(uintptr_t)start % page;
    if (size >= lead + page)
        madvise(start + lead, (size - lead) / page * page, MADV_DONTNEED);
}

void arena_give_back(Arena *arena) {
    for (ArenaBlock *block = arena->blocks; block; block = block->next)
        if (block->capacity >= SMALLEST_GIVEN_BACK)
            drop_pages(block->bytes, block->capacity);
    arena_free(arena);
}

static bool is_mapped(size_t capacity) {
    return !SANITIZED && capacity >= HUGE_PAGE;
}

// Huge pages need an aligned address, so this maps a page too many and trims the ends.
static void *map_huge_pages(size_t size) {
    char *start =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    const size_t lead = -(uintptr_t)start % HUGE_PAGE;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, HUGE_PAGE - lead);
    madvise(start + lead, size, MADV_HUGEPAGE);
    return start + lead;
}

static void *allocate_aligned(size_t *capacity) {
    if (is_mapped(*capacity)) {
        *capacity = round_up((int64_t)*capacity, 64 << 10); // whole pages on any system
        return map_huge_pages(*capacity);
    }
    void *data;
    return posix_memalign(&data, CACHE_LINE, *capacity) == 0 ? data : NULL;
}

Status buffer_reserve(Buffer *buffer, size_t size, Error *error) {
    if (buffer->data && size <= buffer->capacity)
        return OVR_OK;
    // A buffer that grows once tends to grow again, as a sequence lengthens.
    size_t capacity = max_i64(1, (int64_t)(buffer->data && !SANITIZED ? size + size / 4 : size));
    buffer_free(buffer);
    TRY(memory_check(size, error));
    buffer->data = allocate_aligned(&capacity);
    if (!buffer->data) {
        error_format(error, "out of memory: could not allocate %zu bytes", size);
        return OVR_NO_MEMORY;
    }
    buffer->capacity = capacity;
    return OVR_OK;
}

Status buffer_extend(Buffer *buffer, size_t size, Error *error) {
    if (buffer->data && size <= buffer->capacity)
        return OVR_OK;
    Buffer grown = {0};
    TRY(buffer_reserve(&grown, max_i64((int64_t)size, 2 * (int64_t)buffer->capacity), error));
    if (buffer->data)
        memcpy(grown.data, buffer->data, buffer->capacity);
    buffer_free(buffer);
    *buffer = grown;
    return OVR_OK;
}

void buffer_swap(Buffer *a, Buffer *b) {
    const Buffer held = *a;
    *a = *b;
    *b = held;
}

void buffer_free(Buffer *buffer) {
    if (is_mapped(buffer->capacity))
        munmap(buffer->data, buffer->capacity);
    else
        free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_trim(Buffer *buffer, size_t size) {
    if (size < buffer->capacity)
        drop_pages((char *)buffer->data + size, buffer->capacity - size);
}

void buffer_give_back(Buffer *buffer) {
    buffer_trim(buffer, 0);
    buffer_free(buffer);
}
