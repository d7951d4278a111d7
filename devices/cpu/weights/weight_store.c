#include "devices/cpu/weights/weight_store.h"

#include "ops/builder.h"

#include <string.h>

enum { SMALLEST_CHUNK = 64 << 10 };
// Trimming splits a huge page, which only a store with many of them does not feel.
enum { SMALLEST_TRIMMED = 32 << 20 };

typedef struct StoredForm {
    struct StoredForm *next;
    const void *key;
    size_t key_size;
    void *data;
} StoredForm;

Status weight_store_open(WeightStore *store, const Graph *graph, Error *error) {
    *store = (WeightStore){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (const Node *node = graph->first; node; node = node->next) {
        const Value *value = node->outputs;
        if (node->output_count && value_is_constant(value) && value->uses &&
            !node_is(value->uses->node, "Gather")) // tables are read where they lie
            store->expected_bytes += type_bytes(value->stored_type, shape_count(&value->shape));
    }
    store->forms = ARENA_NEW(&store->records, StoredForm *, graph->value_ids);
    return store->forms ? OVR_OK : NO_MEMORY(error);
}

static Status add_chunk(WeightStore *store, size_t size, Error *error) {
    Buffer *chunks = arena_grow(&store->records, store->chunks, store->chunk_count, sizeof *chunks);
    REQUIRE_MEMORY(chunks, error);
    store->chunks = chunks;
    // With room for padding. Pages that stay untouched cost nothing.
    const size_t expected = store->expected_bytes + store->expected_bytes / 4 + SMALLEST_CHUNK;
    TRY(buffer_reserve(&chunks[store->chunk_count], size > expected ? size : expected, error));
    store->chunk_count++;
    store->chunk_used = 0;
    return OVR_OK;
}

static Status allocate(WeightStore *store, size_t size, void **data, Error *error) {
    size = round_up((int64_t)size, CACHE_LINE);
    if (!store->chunk_count ||
        store->chunk_used + size > store->chunks[store->chunk_count - 1].capacity)
        TRY(add_chunk(store, size, error));
    *data = (char *)store->chunks[store->chunk_count - 1].data + store->chunk_used;
    store->chunk_used += size;
    store->has_grown = true;
    store->expected_bytes -= size < store->expected_bytes ? size : store->expected_bytes;
    return OVR_OK;
}

static Status find_or_make(WeightStore *store, const FormRequest *request, void **data,
                           Error *error) {
    StoredForm **forms = &store->forms[request->constant->id];
    for (const StoredForm *form = *forms; form; form = form->next) {
        if (form->key_size == request->key_size &&
            !memcmp(form->key, request->key, form->key_size)) {
            *data = form->data;
            return OVR_OK;
        }
    }
    StoredForm *form = ARENA_NEW(&store->records, StoredForm, 1);
    const void *key = arena_copy(&store->records, request->key, (int64_t)request->key_size, 1);
    REQUIRE_MEMORY(form && key, error);
    TRY(allocate(store, request->size, data, error));
    request->make(request->context, *data);
    *form = (StoredForm){*forms, key, request->key_size, *data};
    *forms = form;
    return OVR_OK;
}

Status weight_store_get(WeightStore *store, const FormRequest *request, void **data, Error *error) {
    pthread_mutex_lock(&store->lock);
    const Status status = find_or_make(store, request, data, error);
    pthread_mutex_unlock(&store->lock);
    return status;
}

void weight_store_trim(WeightStore *store) {
    pthread_mutex_lock(&store->lock);
    if (store->has_grown && store->chunk_used >= SMALLEST_TRIMMED)
        buffer_trim(&store->chunks[store->chunk_count - 1], store->chunk_used);
    store->has_grown = false;
    pthread_mutex_unlock(&store->lock);
}

void weight_store_close(WeightStore *store) {
    for (int i = 0; i < store->chunk_count; i++)
        buffer_free(&store->chunks[i]);
    arena_free(&store->records);
    pthread_mutex_destroy(&store->lock);
}
