// Arenas for things that die together, and aligned buffers for tensor data.
#pragma once

#include "core/status.h"

enum { CACHE_LINE = 64 };

// A zeroed Arena is empty and ready.
typedef struct Arena {
    struct ArenaBlock *blocks;
} Arena;

// Zeroed memory for `count` items, aligned for any type. NULL only on failure.
void *arena_alloc(Arena *arena, int64_t count, size_t item_size);
void *arena_copy(Arena *arena, const void *items, int64_t count, size_t item_size);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
// Writes a decimal point whatever the host program's locale.
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
// Makes room for one more item in an array that only this function has sized, and that holds
// `count` items. Returns the array, which may have moved.
void *arena_grow(Arena *arena, void *items, int count, size_t item_size);
// Makes what `other` holds live as long as `arena`, and leaves `other` empty.
void arena_absorb(Arena *arena, Arena *other);
// Forgets the allocations but keeps room for as much again.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
// Also takes its pages from the heap, which would hold on to them. For large arenas of rare work.
void arena_give_back(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

// A zeroed Buffer is empty and ready. Its data is aligned to a cache line.
typedef struct Buffer {
    void *data;
    size_t capacity;
} Buffer;

// Makes `data` point to at least `size` bytes. Growing discards the contents.
Status buffer_reserve(Buffer *buffer, size_t size, Error *error);
// The same, but keeps the contents, and grows in strides that keep repeated calls cheap.
Status buffer_extend(Buffer *buffer, size_t size, Error *error);
void buffer_swap(Buffer *a, Buffer *b);
void buffer_free(Buffer *buffer);
// Gives the system back the pages past the first `size` bytes. They stay usable.
void buffer_trim(Buffer *buffer, size_t size);
// As arena_give_back.
void buffer_give_back(Buffer *buffer);
