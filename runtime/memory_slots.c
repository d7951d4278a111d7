#include "runtime/memory_slots.h"

#include "core/memory.h"

// Of those that fit, the last to be freed is likeliest to be in cache. Else the largest grows.
static bool is_better(const Slot *slot, const Slot *other, size_t size) {
    const bool fits = slot->size >= size;
    if (fits != (other->size >= size))
        return fits;
    return fits ? slot->freed_at > other->freed_at : slot->size > other->size;
}

int slots_take(Slots *slots, size_t size) {
    Slot *best = NULL;
    for (Slot *slot = slots->slots; slot < slots->slots + slots->count; slot++)
        if (!slot->is_taken && (!best || is_better(slot, best, size)))
            best = slot;
    if (!best && slots->count == MOST_SLOTS)
        return NO_SLOT;
    best = best ? best : &slots->slots[slots->count++];
    best->size = size > best->size ? size : best->size;
    best->is_taken = true;
    return (int)(best - slots->slots);
}

void slots_free(Slots *slots, int index, int step) {
    slots->slots[index].is_taken = false;
    slots->slots[index].freed_at = step;
}

size_t slots_offset(const Slots *slots, int index, size_t size) {
    size_t offset = (slots->slots[index].size - size) / 2 / CACHE_LINE * CACHE_LINE;
    for (int i = 0; i < index; i++)
        offset += slots->slots[i].size;
    return offset;
}

size_t slots_size(const Slots *slots) {
    size_t size = 0;
    for (int i = 0; i < slots->count; i++)
        size += slots->slots[i].size;
    return size;
}
