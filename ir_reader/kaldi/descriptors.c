// Parses descriptors, such as "Append(Offset(input, -1), input, ReplaceIndex(ivector, t, 0))".
#include "ir_reader/kaldi/nnet.h"

#include "core/integer.h"
#include "core/text.h"

#include <string.h>

typedef struct {
    const char *at;
    Nnet *nnet;
    int depth;
    Arena *arena;
    Error *error;
} Parser;

static Status parse_descriptor(Parser *parser, Descriptor **made);

static Status expect(Parser *parser, const char *text) {
    REQUIRE(text_take(&parser->at, text), parser->error, "its input lacks \"%s\" before \"%.40s\"",
            text, parser->at);
    return OVR_OK;
}

// An argument that follows a comma.
static Status parse_integer(Parser *parser, int least, int most, int64_t *value) {
    TRY(expect(parser, ","));
    const char *start = parser->at;
    REQUIRE(text_take_int(&parser->at, value) && *value >= least && *value <= most, parser->error,
            "its input needs a number from %d to %d at \"%.40s\"", least, most, start);
    return OVR_OK;
}

static Status parse_factor(Parser *parser, float *factor) {
    double value;
    REQUIRE(text_take_float(&parser->at, &value), parser->error,
            "its input needs a number at \"%.40s\"", parser->at);
    *factor = (float)value;
    return OVR_OK;
}

static Status parse_x_index(Parser *parser) {
    int64_t x;
    TRY(parse_integer(parser, INT32_MIN, INT32_MAX, &x));
    return x == 0 ? OVR_OK : UNSUPPORTED(parser->error, "an x index other than 0 is not supported");
}

static Status parse_replaced_index(Parser *parser, Descriptor *descriptor) {
    TRY(expect(parser, ","));
    if (text_take(&parser->at, "x")) {
        descriptor->kind = DESCRIPTOR_OFFSET; // by nothing, since x is 0 everywhere
        return parse_x_index(parser);
    }
    int64_t time;
    TRY(expect(parser, "t"));
    return parse_integer(parser, INT32_MIN, INT32_MAX, &time);
}

static Status parse_arguments(Parser *parser, Descriptor *descriptor) {
    if (descriptor->kind == DESCRIPTOR_CONST || descriptor->kind == DESCRIPTOR_SCALE)
        TRY(parse_factor(parser, &descriptor->factor));
    if (descriptor->kind == DESCRIPTOR_CONST)
        return parse_integer(parser, 1, NNET_MOST_DIM, &descriptor->amount);
    if (descriptor->kind == DESCRIPTOR_SCALE)
        TRY(expect(parser, ","));
    TRY(parse_descriptor(parser, &descriptor->part));
    switch (descriptor->kind) {
    case DESCRIPTOR_APPEND:
    case DESCRIPTOR_SUM:
        for (Descriptor *last = descriptor->part; text_take(&parser->at, ","); last = last->next)
            TRY(parse_descriptor(parser, &last->next));
        return OVR_OK;
    case DESCRIPTOR_OFFSET:
        TRY(parse_integer(parser, -NNET_MOST_CONTEXT, NNET_MOST_CONTEXT, &descriptor->amount));
        return *parser->at == ',' ? parse_x_index(parser) : OVR_OK;
    case DESCRIPTOR_ROUND: return parse_integer(parser, 1, NNET_MOST_CONTEXT, &descriptor->amount);
    case DESCRIPTOR_REPLACE_INDEX: return parse_replaced_index(parser, descriptor);
    default: return OVR_OK;
    }
}

static Status new_term(Parser *parser, DescriptorKind kind, Descriptor **made) {
    if (++parser->nnet->term_count > NNET_MOST_TERMS)
        return UNSUPPORTED(parser->error, "the descriptors have over %d terms", NNET_MOST_TERMS);
    *made = ARENA_NEW(parser->arena, Descriptor, 1);
    REQUIRE_MEMORY(*made, parser->error);
    (*made)->kind = kind;
    return OVR_OK;
}

static Status parse_call(Parser *parser, const char *name, Descriptor **made) {
    static const char *const NAMES[DESCRIPTOR_NODE] = {
        "Append", "Sum", "Offset", "Scale", "Const", "IfDefined", "Round", "ReplaceIndex"};
    int kind = 0;
    while (kind < COUNT_OF(NAMES) && strcmp(name, NAMES[kind]) != 0)
        kind++;
    if (kind == COUNT_OF(NAMES))
        return UNSUPPORTED(parser->error, "the descriptor %s is not supported", name);
    if (++parser->depth > NNET_MOST_NESTING)
        return UNSUPPORTED(parser->error, "its input is nested over %d deep", NNET_MOST_NESTING);
    TRY(new_term(parser, kind, made));
    TRY(parse_arguments(parser, *made));
    parser->depth--;
    return expect(parser, ")");
}

static Status parse_descriptor(Parser *parser, Descriptor **made) {
    const size_t length = nnet_name_length(parser->at);
    REQUIRE(length > 0, parser->error, "its input lacks a name before \"%.40s\"", parser->at);
    const char *name = arena_strndup(parser->arena, parser->at, length);
    REQUIRE_MEMORY(name, parser->error);
    parser->at += length;
    if (text_take(&parser->at, "("))
        return parse_call(parser, name, made);
    NnetNode *node = nnet_find_node(parser->nnet, name);
    REQUIRE(node && node->kind != NNET_OUTPUT, parser->error,
            "its input names \"%.200s\", which is no node that can be read", name);
    TRY(new_term(parser, DESCRIPTOR_NODE, made));
    (*made)->node = node;
    return OVR_OK;
}

// Spells out the splicing that a TdnnComponent does inside itself.
static Status parse_spliced(Parser *parser, const KaldiMatrix *offsets, Descriptor **made) {
    const char *text = parser->at;
    TRY(new_term(parser, DESCRIPTOR_APPEND, made));
    Descriptor **link = &(*made)->part;
    for (int64_t i = 0; i < offsets->columns; i++, link = &(*link)->next) {
        TRY(new_term(parser, DESCRIPTOR_OFFSET, link));
        (*link)->amount = (int64_t)offsets->data[i];
        parser->at = text;
        TRY(parse_descriptor(parser, &(*link)->part));
    }
    return OVR_OK;
}

static void list_dependencies(const Descriptor *descriptor, int64_t offset, NnetNode *node) {
    if (descriptor->kind == DESCRIPTOR_NODE)
        node->dependencies[node->dependency_count++] = (Dependency){descriptor->node, offset};
    if (descriptor->kind == DESCRIPTOR_OFFSET)
        offset += descriptor->amount;
    for (const Descriptor *part = descriptor->part; part; part = part->next)
        list_dependencies(part, offset, node);
}

Status descriptor_read(const char *text, Nnet *nnet, NnetNode *node, Arena *arena, Error *error) {
    Parser parser = {text, nnet, 0, arena, error};
    const int earlier_terms = nnet->term_count;
    if (node->component && node->component->time_offsets.columns)
        TRY(parse_spliced(&parser, &node->component->time_offsets, &node->input));
    else
        TRY(parse_descriptor(&parser, &node->input));
    node->dependencies = ARENA_NEW(arena, Dependency, nnet->term_count - earlier_terms);
    REQUIRE_MEMORY(node->dependencies, error);
    list_dependencies(node->input, 0, node);
    return OVR_OK;
}
