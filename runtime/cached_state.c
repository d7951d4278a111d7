#include "runtime/cached_state.h"

#include "ops/indexing.h"

#include <string.h>

void cached_state_adopt(CachedState *state, const Shape *shape, Buffer *storage) {
    state->common_rows = 0;
    cache_adopt(&state->kept, shape, storage);
}

Status cached_state_load(CachedState *state, const Tensor *from, Error *error) {
    state->common_rows = 0;
    TRY(cache_prepare(&state->kept, &from->shape, error));
    const Strides strides = cache_strides(&state->kept);
    const Strides dense = strides_dense(&from->shape);
    Tensor to = {.type = OVR_F32, .data = state->kept.storage.data};
    strided_copy(&to, &strides, from, &dense, &from->shape);
    return OVR_OK;
}

void cached_state_store(const CachedState *state, Tensor *to) {
    const Strides strides = cache_strides(&state->kept);
    const Strides dense = strides_dense(&to->shape);
    const Tensor from = {.type = OVR_F32, .data = state->kept.storage.data};
    strided_copy(to, &dense, &from, &strides, &to->shape);
}

static bool is_identity(const GatherAttrs *gather, const Tensor *beams, int64_t batch) {
    for (int64_t i = 0; i < tensor_count(beams); i++)
        if (gather_position(gather, index_value(beams, i), batch) != i)
            return false;
    return tensor_count(beams) == batch;
}

static bool is_common_row(const Cache *cache, int64_t row) {
    const int64_t *dims = cache->shape.dims;
    for (int64_t head = dims[CACHE_HEADS]; head < dims[CACHE_BATCH] * dims[CACHE_HEADS]; head++)
        if (memcmp(cache_row(cache, head, row), cache_row(cache, head % dims[CACHE_HEADS], row),
                   dims[CACHE_WIDTH] * sizeof(float)) != 0)
            return false;
    return true;
}

static void clear_item(Cache *cache, int64_t item) {
    const int64_t *dims = cache->shape.dims;
    for (int64_t head = 0; head < dims[CACHE_HEADS]; head++)
        memset(cache_row(cache, item * dims[CACHE_HEADS] + head, 0), 0,
               dims[CACHE_LENGTH] * dims[CACHE_WIDTH] * sizeof(float));
}

// Beams differ only in their last few tokens, so only those are copied.
static Status reorder(CachedState *state, const GatherAttrs *gather, const Tensor *beams,
                      Error *error) {
    const Cache *from = &state->kept;
    Cache *to = &state->reordered;
    const Cache old = *to;
    int64_t first = state->common_rows;
    Shape shape = from->shape;
    const int64_t batch = shape.dims[CACHE_BATCH] = tensor_count(beams);
    state->common_rows = 0;
    TRY(cache_prepare(to, &shape, error));
    if (to->capacity != old.capacity || batch != old.shape.dims[CACHE_BATCH])
        first = 0;
    bool has_gaps = false;
    for (int64_t item = 0; item < batch; item++) {
        const int64_t source =
            gather_position(gather, index_value(beams, item), from->shape.dims[CACHE_BATCH]);
        has_gaps |= source < 0;
        if (source < 0)
            clear_item(to, item);
        else
            cache_copy_item(to, item, from, source, first);
    }
    while (first < shape.dims[CACHE_LENGTH] && is_common_row(from, first))
        first++;
    state->common_rows = has_gaps ? 0 : first;
    return OVR_OK;
}

Status cached_state_open(CachedState *state, const GatherAttrs *gather, const Tensor *beams,
                         Cache **cache, Error *error) {
    state->kept.added = 0;
    state->is_reordered = beams && !is_identity(gather, beams, state->kept.shape.dims[CACHE_BATCH]);
    *cache = state->is_reordered ? &state->reordered : &state->kept;
    return state->is_reordered ? reorder(state, gather, beams, error) : OVR_OK;
}

void cached_state_commit(CachedState *state) {
    if (state->is_reordered) {
        const Cache old = state->kept;
        state->kept = state->reordered;
        state->reordered = old;
    }
    state->kept.shape.dims[CACHE_LENGTH] += state->kept.added;
    state->kept.added = 0;
}

void cached_state_free(CachedState *state) {
    buffer_free(&state->kept.storage);
    buffer_free(&state->reordered.storage);
}
