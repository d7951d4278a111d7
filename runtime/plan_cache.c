#include "runtime/plan_cache.h"

#include <stdlib.h>
#include <string.h>

bool plan_fits(const KeyedPlan *plan, const Tensor *const *inputs, bool observed) {
    for (int i = 0; i < plan->input_count; i++) {
        const Tensor *key = &plan->inputs[i];
        if (key->type != inputs[i]->type || !shape_equal(&key->shape, &inputs[i]->shape))
            return false;
        if (key->data && tensor_count(key) &&
            memcmp(key->data, inputs[i]->data, tensor_bytes(key)) != 0)
            return false;
    }
    return plan->observed == observed;
}

void plan_release(KeyedPlan *plan) {
    if (!plan || atomic_fetch_sub(&plan->references, 1) != 1)
        return;
    arena_free(&plan->plan.memory);
    free(plan);
}

void plan_cache_open(PlanCache *cache) {
    *cache = (PlanCache){.lock = PTHREAD_MUTEX_INITIALIZER};
}

// Overwrites the entry at `position`, and gives the caller a reference.
static void move_to_front(PlanCache *cache, int position, KeyedPlan *plan) {
    memmove(&cache->plans[1], &cache->plans[0], position * sizeof(KeyedPlan *));
    cache->plans[0] = plan;
    atomic_fetch_add(&plan->references, 1);
}

KeyedPlan *plan_cache_find(PlanCache *cache, const Tensor *const *inputs, bool observed) {
    KeyedPlan *found = NULL;
    pthread_mutex_lock(&cache->lock);
    for (int i = 0; !found && i < CACHED_PLANS && cache->plans[i]; i++) {
        if (plan_fits(cache->plans[i], inputs, observed)) {
            found = cache->plans[i];
            move_to_front(cache, i, found);
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return found;
}

void plan_cache_add(PlanCache *cache, KeyedPlan *plan) {
    pthread_mutex_lock(&cache->lock);
    KeyedPlan *oldest = cache->plans[CACHED_PLANS - 1];
    move_to_front(cache, CACHED_PLANS - 1, plan);
    pthread_mutex_unlock(&cache->lock);
    plan_release(oldest);
}

void plan_cache_clear(PlanCache *cache) {
    for (int i = 0; i < CACHED_PLANS; i++) {
        plan_release(cache->plans[i]);
        cache->plans[i] = NULL;
    }
}

void plan_cache_close(PlanCache *cache) {
    plan_cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
}
