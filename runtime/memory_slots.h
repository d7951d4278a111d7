// Places for the buffers that threads write side by side.
//
// A buffer lies in the middle of its slot. So whatever the sizes of those that follow each other
// there, the first half of the threads keep writing the same cache lines, and so do the second.
// Taking a line over from a distant core takes longer than a light step spends on it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_SLOTS = 32, NO_SLOT = -1 };

typedef struct Slot {
    size_t size;
    int freed_at; // a step
    bool is_taken;
} Slot;

// It starts zeroed.
typedef struct Slots {
    Slot slots[MOST_SLOTS];
    int count;
} Slots;

// Returns its index, or NO_SLOT if there are no more.
int slots_take(Slots *slots, size_t size);
void slots_free(Slots *slots, int index, int step);
// Once all are taken: where a buffer of this size starts, counted from the first slot.
size_t slots_offset(const Slots *slots, int index, size_t size);
size_t slots_size(const Slots *slots);
