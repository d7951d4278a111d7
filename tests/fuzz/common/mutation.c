#include "tests/fuzz/common/mutation.h"

#include "ops/op.h"
#include "tests/fuzz/common/target.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

// Each mutation writes a changed copy of `text` to `out`.
typedef struct {
    const char *text;
    Draft *out;
    unsigned seed;
} Mutator;

static int below(Mutator *mutator, size_t bound) {
    return bound ? (int)(rand_r(&mutator->seed) % bound) : 0;
}

#define PICK(mutator, array) (array)[below(mutator, COUNT_OF(array))]

static bool is_named(Pair pair, const char *pattern) {
    return fnmatch(pattern, span_word(pair.name).text, FNM_EXTMATCH) == 0;
}

// One of the attributes whose names match, or an empty one at the end of the text.
static Pair pick_pair(Mutator *mutator, const char *pattern) {
    enum { TRIES = 64 };
    const Span whole = span_of(mutator->text);
    size_t count = 0;
    Pair pair;
    for (const char *cursor = whole.start; pair_next(&cursor, &pair);)
        count++;
    Pair *pairs = malloc((count + 1) * sizeof *pairs);
    expect(pairs, "the mutator has memory");
    const char *cursor = whole.start;
    for (size_t i = 0; i < count; i++)
        pair_next(&cursor, &pairs[i]);
    bool found = false;
    for (int i = 0; i < TRIES && count && !found; i++)
        found = is_named(pair = pairs[below(mutator, count)], pattern);
    free(pairs);
    return found ? pair : (Pair){{whole.end, whole.end}, {whole.end, whole.end}};
}

// One item of a list.
static Span pick_item(Mutator *mutator, Span list) {
    const char *start = list.start + below(mutator, span_size(list));
    while (start > list.start && start[-1] != ',')
        start--;
    const char *comma = memchr(start, ',', list.end - start);
    return (Span){start, comma ? comma : list.end};
}

static void replace(Mutator *mutator, Span old, const char *new) {
    draft_add(mutator->out, (Span){mutator->text, old.start});
    draft_add(mutator->out, span_of(new));
    draft_add(mutator->out, span_of(old.end));
}

// In every list that matches, so that shapes and types still agree.
static void replace_items(Mutator *mutator, const char *pattern, Span old, const char *new) {
    const Word wanted = span_word(old);
    const char *copied = mutator->text;
    Pair pair;
    for (const char *cursor = copied; pair_next(&cursor, &pair);) {
        const bool matches = is_named(pair, pattern);
        for (Span item = {pair.value.start}; matches && item.start <= pair.value.end;
             item.start = item.end + 1) {
            item.end = item.start + strcspn(item.start, ",\"");
            if (!span_is(item, wanted.text))
                continue;
            draft_add(mutator->out, (Span){copied, item.start});
            draft_add(mutator->out, span_of(new));
            copied = item.end;
        }
    }
    draft_add(mutator->out, span_of(copied));
}

static Word pick_number(Mutator *mutator, Span old) {
    static const char *const REALS[] = {"nan",  "inf",  "-inf",  "0.5",   "-0.5",   "1e-9", "1e-40",
                                        "1e10", "3e38", "-3e38", "1e300", "1e-300", "0.99"};
    static const int POWERS[] = {4, 5, 6, 7, 8, 12, 16, 20, 24, 30, 31, 31, 32, 39, 40, 62, 63, 63};
    const uint64_t near = below(mutator, 3) - 1;
    const uint64_t power = UINT64_C(1) << PICK(mutator, POWERS);
    const uint64_t wholes[] = {0,
                               1,
                               below(mutator, 8) - 3,
                               below(mutator, 70),
                               strtoull(span_word(old).text, NULL, 10) + near,
                               power + near,
                               power - 1,
                               near - power};
    Word word = {0};
    if (below(mutator, 8) == 0)
        return span_word(span_of(PICK(mutator, REALS)));
    draft_print(&(Draft){word.text, 0, sizeof word.text - 1}, "%lld",
                (long long)PICK(mutator, wholes));
    return word;
}

// The attributes that say what a layer computes, as against how layers are joined.
static const char MEANING[] = "!(id|name|names|type|version|*-layer|*-port|element_type)";

static void change_number(Mutator *mutator) {
    const Span item = pick_item(mutator, pick_pair(mutator, MEANING).value);
    replace(mutator, item, pick_number(mutator, item).text);
}

static void change_number_everywhere(Mutator *mutator) {
    const char *pattern = below(mutator, 3) ? "*shape" : MEANING;
    const Span item = pick_item(mutator, pick_pair(mutator, pattern).value);
    replace_items(mutator, pattern, item,
                  below(mutator, 16) ? pick_number(mutator, item).text : "?");
}

static void change_list_length(Mutator *mutator) {
    const Span list = pick_pair(mutator, MEANING).value;
    const Span item = pick_item(mutator, list);
    if (below(mutator, 2))
        replace(mutator, (Span){item.start, item.start}, span_size(list) ? "1," : "1");
    else if (item.start > list.start)
        replace(mutator, (Span){item.start - 1, item.end}, "");
    else
        replace(mutator, (Span){item.start, item.end + (item.end < list.end)}, "");
}

static void change_type(Mutator *mutator) {
    const Span old = pick_pair(mutator, "*_type").value;
    const char *new = type_name(below(mutator, ELEMENT_TYPE_COUNT));
    if (below(mutator, 2))
        replace(mutator, old, new);
    else
        replace_items(mutator, "*_type", old, new);
}

static void change_word(Mutator *mutator) {
    const Span old = pick_pair(mutator, MEANING).value;
    Word word = span_word(old);
    if (span_is(old, "true") || span_is(old, "false"))
        word = span_word(span_of(span_is(old, "true") ? "false" : "true"));
    else if (below(mutator, 2))
        word =
            span_word(pick_pair(mutator, span_word(pick_pair(mutator, MEANING).name).text).value);
    else if (word.text[0])
        word.text[LLVMFuzzerMutate((uint8_t *)word.text, strlen(word.text), sizeof word - 1)] =
            '\0';
    replace(mutator, old, word.text);
}

static void drop_attribute(Mutator *mutator) {
    const Pair pair = pick_pair(mutator, MEANING);
    replace(mutator, (Span){pair.name.start, pair.value.end + (*pair.value.end != '\0')}, "");
}

// A constant and an input stand in for each other, and so do ops that are listed close together.
static void change_op(Mutator *mutator) {
    const Span old = pick_pair(mutator, "type").value;
    int version, index = 0;
    const Op *op = op_find(span_word(old).text, NEWEST_OPSET, &version);
    while (op_at(index) && op_at(index) != op)
        index++;
    op = op_at(abs(index + below(mutator, 21) - 10));
    if (span_is(old, "Const") || span_is(old, "Parameter"))
        replace(mutator, old, span_is(old, "Const") ? "Parameter" : "Const");
    else
        replace(mutator, old, !op ? "Add" : op->spellings[0] ? op->spellings[0] : op->name);
}

static void change_opset(Mutator *mutator) {
    const Span old = pick_pair(mutator, "version").value;
    Word word = {0};
    draft_print(&(Draft){word.text, 0, sizeof word.text - 1}, "%s%d",
                *old.start == 'o' ? "opset" : "", 1 + below(mutator, NEWEST_OPSET));
    replace(mutator, old, word.text);
}

static void move_edge(Mutator *mutator) {
    const Span old = pick_pair(mutator, below(mutator, 4) ? "from-layer" : "@(*-*|*id)").value;
    replace(mutator, old, span_word(pick_pair(mutator, "@(from-layer|*id)").value).text);
}

static void change_choices(Mutator *mutator) {
    const char *net = strstr(mutator->text, "<net ");
    const Span name = net ? tag_value(mutator->text, net + 1, "name") : (Span){0};
    Word word = {0};
    draft_print(&(Draft){word.text, 0, sizeof word.text - 1}, "%d", below(mutator, 1 << 30));
    replace(mutator, name.start ? name : (Span){mutator->text, mutator->text}, word.text);
}

// Seeds have a line for each layer, edge and entry of a port map.
static void drop_or_double_line(Mutator *mutator) {
    const char *start = strchrnul(mutator->text + below(mutator, strlen(mutator->text)), '\n');
    const char *end = *start ? strchrnul(start + 1, '\n') : start;
    const bool doubles = below(mutator, 2);
    draft_add(mutator->out, (Span){mutator->text, doubles ? end : start});
    draft_add(mutator->out, span_of(doubles ? start : end));
}

size_t mutate_ir(char *data, size_t size, size_t room, unsigned seed) {
    static void (*const MUTATIONS[])(Mutator *) = {change_number,
                                                   change_number,
                                                   change_number,
                                                   change_number,
                                                   change_number,
                                                   change_number,
                                                   change_number_everywhere,
                                                   change_number_everywhere,
                                                   change_number_everywhere,
                                                   change_list_length,
                                                   change_list_length,
                                                   change_type,
                                                   change_type,
                                                   change_word,
                                                   drop_attribute,
                                                   change_op,
                                                   change_op,
                                                   change_opset,
                                                   move_edge,
                                                   change_choices,
                                                   change_choices,
                                                   drop_or_double_line};
    Arena arena = {0};
    Draft out = {data, 0, room};
    Mutator mutator = {arena_strndup(&arena, data, size), &out, seed};
    if (below(&mutator, 24) == 0) {
        out.size = LLVMFuzzerMutate((uint8_t *)data, size, room);
    } else {
        PICK(&mutator, MUTATIONS)(&mutator);
        draft_add(&out, (Span){span_of(mutator.text).end, mutator.text + size});
    }
    arena_free(&arena);
    return out.size;
}

// The contents of the outermost <layers> and <edges>, which close last.
static bool find_lists(const char *text, Span *layers, Span *edges) {
    static const char JOINT[] = "</layers><edges>";
    *layers = (Span){strstr(text, "<layers>")};
    for (const char *at = text; (at = strstr(at, JOINT)); at++)
        layers->end = at;
    if (!layers->start || !layers->end || layers->start > layers->end)
        return false;
    layers->start += strlen("<layers>");
    *edges = (Span){layers->end + strlen(JOINT), strstr(layers->end, "</edges>")};
    return edges->end != NULL;
}

// Adds `shift` to the ids of layers. An edge from layer 0 leads from `source` instead, if given.
static void add_renumbered(Span part, int shift, const char *source, Draft *out) {
    const char *copied = part.start;
    Pair pair;
    for (const char *cursor = copied; pair_next(&cursor, &pair) && cursor <= part.end;) {
        const bool is_layer =
            pair.name.start - part.start > 7 && strncmp(pair.name.start - 7, "<layer id=", 10) == 0;
        if (!is_layer && !is_named(pair, "@(*-layer|internal_layer_id)"))
            continue;
        draft_add(out, (Span){copied, pair.value.start});
        if (source && span_is(pair.name, "from-layer") && span_is(pair.value, "0"))
            draft_add(out, span_of(source));
        else
            draft_print(out, "%llu", strtoull(pair.value.start, NULL, 10) + shift);
        copied = pair.value.end;
    }
    draft_add(out, (Span){copied, part.end});
}

void graft_ir(const char *first, const char *second, unsigned seed, Draft *out) {
    Span layers[2], edges[2];
    if (!find_lists(first, &layers[0], &edges[0]) || !find_lists(second, &layers[1], &edges[1]))
        return;
    Mutator mutator = {edges[0].start, out, seed};
    const Word source = span_word(pick_pair(&mutator, "from-layer").value);
    const int shift = 100 * (1 + below(&mutator, 100));
    draft_add(out, (Span){first, layers[0].end});
    add_renumbered(layers[1], shift, NULL, out);
    draft_add(out, (Span){layers[0].end, edges[0].end});
    add_renumbered(edges[1], shift, source.text, out);
    draft_add(out, span_of(edges[0].end));
}
