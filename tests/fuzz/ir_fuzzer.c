// An IR, through reading and compiling, to inference on each device.
//
// An input is the XML and then, after a zero byte, any bytes for the .bin. Some additions let the
// mutator change a model without breaking it:
// - A tag with `element_type`, `shape` and a list of `values` gets its elements appended to the
//   .bin, and an `offset` and `size` to match.
// - A port that ends with `port_shape` gets a <dim> for each item.
// - The network's name is the number that run_everywhere takes its choices from.
#include "ir_reader/reader.h"
#include "tests/fuzz/common/markup.h"
#include "tests/fuzz/common/mutation.h"
#include "tests/fuzz/common/running.h"
#include "tests/fuzz/common/target.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CONSTANT_BYTES = 1 << 18, MOST_WEIGHT_BYTES = 1 << 20, MOST_GRAFTED_BYTES = 1800 };

static bool make_constant(const char *text, Span values, Arena *arena, Tensor *tensor) {
    Error error;
    if (tag_value(text, values.start, "offset").start ||
        !type_from_name(span_word(tag_value(text, values.start, "element_type")).text,
                        &tensor->type) ||
        shape_parse(span_word(tag_value(text, values.start, "shape")).text, &tensor->shape,
                    &error) != OVR_OK)
        return false;
    if (tensor->type == OVR_UNDEFINED || tensor->type == OVR_STRING ||
        !shape_is_static(&tensor->shape) || tensor_bytes(tensor) > MOST_CONSTANT_BYTES ||
        tensor_allocate(tensor, arena, &error) != OVR_OK)
        return false;
    fill_with_list(tensor, arena_strndup(arena, values.start, span_size(values)));
    return true;
}

static void add_dims(Span list, Draft *xml) {
    draft_add(xml, span_of(">"));
    for (Span dim = {list.start}; dim.start < list.end; dim.start = dim.end + 1) {
        dim.end = dim.start + strcspn(dim.start, ",\"");
        draft_print(xml, "<dim>%.*s</dim>", (int)span_size(dim), dim.start);
    }
    draft_add(xml, span_of("</port"));
}

static void expand(const char *text, Draft *xml, Draft *bin, Arena *arena) {
    const char *copied = text;
    Pair pair;
    for (const char *cursor = text; pair_next(&cursor, &pair) && bin->size < bin->room;) {
        Tensor tensor;
        if (span_is(pair.name, "port_shape") && *cursor == '/') {
            draft_add(xml, (Span){copied, cursor});
            add_dims(pair.value, xml);
            copied = cursor + 1;
        } else if (span_is(pair.name, "values") &&
                   make_constant(text, pair.value, arena, &tensor)) {
            draft_add(xml, (Span){copied, cursor});
            draft_print(xml, " offset=\"%zu\" size=\"%zu\"", bin->size, tensor_bytes(&tensor));
            draft_add(bin, (Span){tensor.data, (char *)tensor.data + tensor_bytes(&tensor)});
            copied = cursor;
        }
    }
    draft_add(xml, span_of(copied));
}

// NULL if it is refused. The weights live in the arena.
static Model *read_input(const uint8_t *data, size_t size, Arena *arena) {
    static char weights[MOST_WEIGHT_BYTES];
    const char *text = arena_strndup(arena, (const char *)data, size);
    Draft xml = {arena_alloc(arena, (int64_t)size, 4), 0, 4 * size};
    Draft bin = {weights, 0, sizeof weights};
    if (strlen(text) < size)
        draft_add(&bin, (Span){text + strlen(text) + 1, text + size});
    expand(text, &xml, &bin, arena);

    // Exact copies, so that a read past either end shows.
    const char *exact_xml = arena_copy(arena, xml.text, (int64_t)xml.size, 1);
    const char *exact_bin = arena_copy(arena, bin.text, (int64_t)bin.size, 1);
    Error error = {0};
    Model *model;
    succeeded(ir_read_memory(exact_xml, xml.size, exact_bin, bin.size, &model, &error), &error);
    return model;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Model *model = read_input(data, size, &arena);
    if (model) {
        run_everywhere(model, (uint32_t)strtoull(model->name, NULL, 10));
        model_release(model);
    }
    arena_free(&arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return mutate_ir((char *)data, size, room, seed);
}

// Large inputs are slow and find no more, and a broken part would only take up mutations.
static bool is_worth_grafting(const uint8_t *data, size_t size, Arena *arena) {
    Model *model = size <= MOST_GRAFTED_BYTES ? read_input(data, size, arena) : NULL;
    const bool is_read = model != NULL;
    model_release(model);
    return is_read;
}

// libFuzzer would spend half of its time on this, so it mostly declines.
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed) {
    Arena arena = {0};
    Draft draft = {(char *)out, 0, room};
    if (seed % 4 == 0 && is_worth_grafting(first, first_size, &arena) &&
        is_worth_grafting(second, second_size, &arena))
        graft_ir(arena_strndup(&arena, (const char *)first, first_size),
                 arena_strndup(&arena, (const char *)second, second_size), seed, &draft);
    arena_free(&arena);
    return draft.size;
}
