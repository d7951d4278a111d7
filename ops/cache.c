#include "ops/cache.h"

#include <string.h>

enum { LEAST_SPARE_ROWS = 256 };

static int64_t bytes_per_row(const Shape *shape) {
    const int64_t heads = shape_product(shape, CACHE_BATCH, CACHE_LENGTH);
    return saturating_multiply(saturating_multiply(heads, shape->dims[CACHE_WIDTH]), sizeof(float));
}

void cache_adopt(Cache *cache, const Shape *shape, Buffer *storage) {
    cache->shape = *shape;
    cache->added = 0;
    cache->capacity = shape->dims[CACHE_LENGTH];
    buffer_swap(&cache->storage, storage);
}

// Rows that are never written cost address space, but mostly no memory.
static Status reserve_rows(Cache *cache, int64_t rows, Error *error) {
    const int64_t row_bytes = max_i64(bytes_per_row(&cache->shape), 1);
    if (!cache->storage.data || (int64_t)cache->storage.capacity / row_bytes < rows) {
        const int64_t bytes = saturating_multiply(rows + rows / 2 + LEAST_SPARE_ROWS, row_bytes);
        buffer_free(&cache->storage);
        TRY(buffer_reserve(&cache->storage, bytes, error));
    }
    cache->capacity = (int64_t)cache->storage.capacity / row_bytes;
    return OVR_OK;
}

Status cache_prepare(Cache *cache, const Shape *shape, Error *error) {
    TRY(shape_check(shape, error));
    cache->shape = *shape;
    cache->added = 0;
    return reserve_rows(cache, shape->dims[CACHE_LENGTH], error);
}

void cache_copy_item(Cache *to, int64_t to_item, const Cache *from, int64_t from_item,
                     int64_t first) {
    const int64_t *dims = to->shape.dims;
    const size_t bytes = (dims[CACHE_LENGTH] - first) * dims[CACHE_WIDTH] * sizeof(float);
    for (int64_t head = 0; bytes && head < dims[CACHE_HEADS]; head++)
        memcpy(cache_row(to, to_item * dims[CACHE_HEADS] + head, first),
               cache_row(from, from_item * dims[CACHE_HEADS] + head, first), bytes);
}

static Status grow(Cache *cache, int64_t rows, Error *error) {
    Cache grown = {.shape = cache->shape};
    TRY(reserve_rows(&grown, rows, error));
    for (int64_t item = 0; item < cache->shape.dims[CACHE_BATCH]; item++)
        cache_copy_item(&grown, item, cache, item, 0);
    buffer_free(&cache->storage);
    *cache = grown;
    return OVR_OK;
}

Status cache_add(Cache *cache, const Shape *rows, Error *error) {
    Shape joined = cache->shape;
    joined.dims[CACHE_LENGTH] = rows->dims[CACHE_LENGTH];
    REQUIRE(shape_equal(&joined, rows), error, "its cache has shape %s, and cannot take %s",
            shape_text(&cache->shape).text, shape_text(rows).text);
    const int64_t length = cache->shape.dims[CACHE_LENGTH] + rows->dims[CACHE_LENGTH];
    if (length > cache->capacity)
        TRY(grow(cache, length, error));
    cache->added = rows->dims[CACHE_LENGTH];
    return OVR_OK;
}
