// The key/value cache of a language model, which grows in place, and the ops that use it.
// Only transforms/fuse_caches.c makes them:
//
//     before, after, cache = ReadCache(initial[, beams])
//     spans, mask = ReadMask(mask)
//     CachedAttention(query, key, value, key_cache, value_cache[, spans, mask])
//
// ReadCache stands for a ReadValue, the Gather that reorders its batch, and its Assign. `before`
// and `after` have the shapes of the first two, but no elements; the bytes of `cache` are a Cache.
// ReadMask gives a MaskSpan for each row, and a MaskRows. CachedAttention appends the new keys and
// values, and attends to all of them.
//
// None of CachedAttention's inputs changes shape as the cache grows, so one plan serves each token.
#pragma once

#include "ops/control.h"
#include "ops/movement.h"

enum CacheAxis { CACHE_BATCH, CACHE_HEADS, CACHE_LENGTH, CACHE_WIDTH, CACHE_RANK };

// Rows of f32. A zeroed Cache is ready to be filled.
typedef struct Cache {
    Shape shape;
    int64_t added;    // rows beyond the length, which count only once the run has succeeded
    int64_t capacity; // in rows, for each head
    Buffer storage;
} Cache;

// Takes over the storage of a dense f32 tensor, and leaves its own in exchange.
void cache_adopt(Cache *cache, const Shape *shape, Buffer *storage);
// Discards the contents, and takes on a shape whose rows are yet to be written.
Status cache_prepare(Cache *cache, const Shape *shape, Error *error);
// Makes room for rows of this shape, which the caller then writes after the others.
Status cache_add(Cache *cache, const Shape *rows, Error *error);
// Copies the rows from `first` on between two items of the batch.
void cache_copy_item(Cache *to, int64_t to_item, const Cache *from, int64_t from_item,
                     int64_t first);

// Heads are numbered through the whole batch.
static inline float *cache_row(const Cache *cache, int64_t head, int64_t row) {
    return (float *)cache->storage.data +
           (head * cache->capacity + row) * cache->shape.dims[CACHE_WIDTH];
}

static inline Strides cache_strides(const Cache *cache) {
    Shape room = cache->shape;
    room.dims[CACHE_LENGTH] = cache->capacity;
    return strides_dense(&room);
}

enum { READ_CACHE_BEFORE, READ_CACHE_AFTER, READ_CACHE_HANDLE };

typedef struct ReadCacheAttrs {
    VariableAttrs variable;
    GatherAttrs gather;
} ReadCacheAttrs;

// The keys outside [begin, end) are masked so far below the others that they weigh nothing. To
// those in [clear_begin, clear_end) the mask adds zero.
typedef struct MaskSpan {
    int32_t begin, end, clear_begin, clear_end;
} MaskSpan;

// The tensor is `columns` alone, and the rest is its tail. It is good only until the run ends.
typedef struct MaskRows {
    int64_t columns;
    const float *addends; // the mask's own elements, or those that follow
    float converted[];
} MaskRows;

enum CachedAttentionInput { CACHED_KEYS = 3, CACHED_VALUES, CACHED_SPANS, CACHED_MASK };

typedef struct CachedAttentionAttrs {
    bool causal;
    bool trims_mask; // columns beyond the last key are dropped
    int64_t heads;   // that the keys and values have, once each is repeated for its group
    double scale;
} CachedAttentionAttrs;
