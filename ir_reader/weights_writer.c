#include "ir_reader/weights_writer.h"

#include "ops/op.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// A constant always has its elements, which value_tensor does not assume.
static Tensor stored_elements(const Value *constant) {
    return (Tensor){constant->stored_type, constant->shape, (void *)constant->data};
}

static Status collect(const Graph *graph, Arena *scratch, StoredConstants *stored, Error *error) {
    for (const Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->body_count; i++)
            TRY(collect(node->bodies[i].graph, scratch, stored, error));
        if (!node_is(node, "Constant"))
            continue;
        stored->items = arena_grow(scratch, stored->items, stored->count, sizeof(StoredConstant));
        REQUIRE_MEMORY(stored->items, error);
        stored->items[stored->count++] = (StoredConstant){.value = &node->outputs[0]};
    }
    return OVR_OK;
}

static int compare_elements(const Value *a, const Value *b) {
    const Tensor left = stored_elements(a);
    const Tensor right = stored_elements(b);
    if (a->type != b->type)
        return COMPARE(a->type, b->type);
    if (left.type != right.type)
        return COMPARE(left.type, right.type);
    if (tensor_count(&left) != tensor_count(&right))
        return COMPARE(tensor_count(&left), tensor_count(&right));
    return left.data == right.data ? 0 : memcmp(left.data, right.data, tensor_bytes(&left));
}

// Among equal constants, the one that comes first in the graph sorts first.
static int compare_contents(const void *a, const void *b) {
    const StoredConstant *left = *(const StoredConstant *const *)a;
    const StoredConstant *right = *(const StoredConstant *const *)b;
    const int order = compare_elements(left->value, right->value);
    return order ? order : COMPARE(left, right);
}

// For each constant, the first that equals it. Comparisons stop at the first byte that differs, so
// sorting reads far less than hashing would.
static const StoredConstant **find_originals(const StoredConstants *stored, Arena *scratch) {
    const StoredConstant **sorted = ARENA_NEW(scratch, const StoredConstant *, stored->count);
    const StoredConstant **originals = ARENA_NEW(scratch, const StoredConstant *, stored->count);
    if (!sorted || !originals)
        return NULL;
    for (int i = 0; i < stored->count; i++)
        sorted[i] = &stored->items[i];
    qsort(sorted, stored->count, sizeof *sorted, compare_contents);
    for (int i = 0, first = 0; i < stored->count; i++) {
        if (compare_elements(sorted[first]->value, sorted[i]->value) != 0)
            first = i;
        originals[sorted[i] - stored->items] = sorted[first];
    }
    return originals;
}

static void write_i32(int64_t value, FILE *bin) {
    const int32_t narrow = (int32_t)value;
    fwrite(&narrow, sizeof narrow, 1, bin);
}

static Status write_strings(const Tensor *tensor, FILE *bin, int64_t *size, Error *error) {
    const ovr_string *strings = tensor->data;
    const int64_t count = tensor_count(tensor);
    int64_t length = 0;
    write_i32(count, bin);
    write_i32(0, bin);
    for (int64_t i = 0; i < count; i++) {
        length += (int64_t)strings[i].size;
        write_i32(length, bin);
    }
    *size = 4 * (count + 2) + length;
    if (*size > INT32_MAX)
        return UNSUPPORTED(error, "a constant has over 2 GiB of strings");
    for (int64_t i = 0; i < count; i++)
        if (strings[i].size)
            fwrite(strings[i].bytes, 1, strings[i].size, bin);
    return OVR_OK;
}

static void write_numbers(const Tensor *tensor, ElementType type, FILE *bin) {
    enum { CHUNK = 2048 };
    if (tensor->type == type) {
        fwrite(tensor->data, 1, tensor_bytes(tensor), bin);
        return;
    }
    const int64_t total = tensor_count(tensor);
    for (int64_t start = 0; start < total; start += CHUNK) {
        double chunk[CHUNK] = {0};
        const int64_t count = min_i64(CHUNK, total - start);
        tensor_read(tensor, start, count, type, chunk);
        fwrite(chunk, 1, type_bytes(type, count), bin);
    }
}

// Appends the constant to the `end` bytes that have been written.
static Status append(StoredConstant *constant, int64_t end, FILE *bin, Error *error) {
    static const char PADDING[CACHE_LINE];
    const Tensor tensor = stored_elements(constant->value);
    const ElementType type = constant->value->type;
    constant->size = (int64_t)type_bytes(type, tensor_count(&tensor));
    constant->offset = round_up(end, constant->size >= CACHE_LINE ? CACHE_LINE : sizeof(double));
    fwrite(PADDING, 1, constant->offset - end, bin);
    if (type == OVR_STRING)
        return write_strings(&tensor, bin, &constant->size, error);
    write_numbers(&tensor, type, bin);
    return OVR_OK;
}

static int compare_addresses(const void *a, const void *b) {
    return COMPARE((uintptr_t)((const StoredConstant *)a)->value,
                   (uintptr_t)((const StoredConstant *)b)->value);
}

Status write_weights(const Graph *graph, FILE *bin, Arena *scratch, StoredConstants *stored,
                     Error *error) {
    *stored = (StoredConstants){0};
    TRY(collect(graph, scratch, stored, error));
    if (stored->count == 0)
        return OVR_OK;
    const StoredConstant **originals = find_originals(stored, scratch);
    REQUIRE_MEMORY(originals, error);
    int64_t end = 0;
    for (int i = 0; i < stored->count; i++) {
        StoredConstant *constant = &stored->items[i];
        if (originals[i] == constant) {
            TRY(append(constant, end, bin, error));
            end = constant->offset + constant->size;
        }
        constant->offset = originals[i]->offset;
        constant->size = originals[i]->size;
    }
    // OpenVINO refuses even an empty constant if the file is empty.
    if (end == 0)
        fputc(0, bin);
    qsort(stored->items, stored->count, sizeof(StoredConstant), compare_addresses);
    return OVR_OK;
}

const StoredConstant *find_stored_constant(const StoredConstants *stored, const Value *value) {
    const StoredConstant key = {.value = value};
    return bsearch(&key, stored->items, stored->count, sizeof key, compare_addresses);
}
