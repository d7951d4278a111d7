// The few most recently used plans of a segment. Thread-safe.
#pragma once

#include "devices/plan.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CACHED_PLANS = 16 };

// A plan with what it was made for.
typedef struct KeyedPlan {
    Plan plan;
    Tensor *inputs;  // types and shapes, and a copy of the elements where they are part of the key
    Tensor *outputs; // types and shapes
    int input_count;
    bool observed;
    atomic_int references;
} KeyedPlan;

typedef struct PlanCache {
    pthread_mutex_t lock;
    KeyedPlan *plans[CACHED_PLANS]; // the most recent first
} PlanCache;

bool plan_fits(const KeyedPlan *plan, const Tensor *const *inputs, bool observed);
void plan_release(KeyedPlan *plan);

void plan_cache_open(PlanCache *cache);
// A new reference to a plan that fits, or NULL.
KeyedPlan *plan_cache_find(PlanCache *cache, const Tensor *const *inputs, bool observed);
// Takes a reference of its own, and drops the oldest plan if it is full.
void plan_cache_add(PlanCache *cache, KeyedPlan *plan);
// No other thread may be using the cache during these two.
void plan_cache_clear(PlanCache *cache);
void plan_cache_close(PlanCache *cache);
