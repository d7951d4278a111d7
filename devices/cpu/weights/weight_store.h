// The forms of a graph's constants that the kernels read. Each is made once, when a plan first
// needs it, and shared by all plans. Thread-safe.
#pragma once

#include "core/graph.h"

#include <pthread.h>

typedef struct WeightStore {
    pthread_mutex_t lock;
    Arena records;
    struct StoredForm **forms; // a list for each value id
    Buffer *chunks;            // few and large, so that they get huge pages
    int chunk_count;
    size_t chunk_used;
    bool has_grown;        // since it was last trimmed
    size_t expected_bytes; // of the forms yet to be made

} WeightStore;

// One form of a constant. The key's bytes tell it from the others.
typedef struct FormRequest {
    const Value *constant;
    const void *key;
    size_t key_size;
    size_t size;
    void (*make)(void *context, void *data);
    void *context;
} FormRequest;

Status weight_store_open(WeightStore *store, const Graph *graph, Error *error);
Status weight_store_get(WeightStore *store, const FormRequest *request, void **data, Error *error);
// Gives back the unused part of its last huge page.
void weight_store_trim(WeightStore *store);
void weight_store_close(WeightStore *store);
