// The frame of an nnet3 file, and the lines of text that describe its graph.
#include "ir_reader/kaldi/nnet.h"

#include "core/integer.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

// For an array of structs that each start with a name.
static Status sort_by_name(void *items, int count, size_t size, const char *what, Error *error) {
    REQUIRE(count > 0, error, "the network has no %s", what);
    qsort(items, count, size, text_order);
    for (const char *item = (char *)items + size; --count > 0; item += size)
        REQUIRE(text_order(item - size, item) != 0, error, "two %s are named \"%s\"", what,
                *(const char *const *)item);
    return OVR_OK;
}

NnetNode *nnet_find_node(const Nnet *nnet, const char *name) {
    return bsearch(&name, nnet->nodes, nnet->node_count, sizeof(NnetNode), text_order);
}

size_t nnet_name_length(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
}

Status nnet_blame(const NnetNode *node, Status status, Error *error) {
    if (status != OVR_OK)
        error_prefix(error, "node \"%s\"", node->name);
    return status;
}

// Finds what follows " key=" in a line.
static Status find_setting(const char *line, const char *key, const char **value, Error *error) {
    const size_t length = strlen(key);
    for (const char *at = line; *(at += strcspn(at, " \t"));) {
        at++;
        if (strncmp(at, key, length) == 0 && at[length] == '=') {
            *value = at + length + 1;
            return OVR_OK;
        }
    }
    return INVALID(error, "the line \"%.200s\" has no %s=", line, key);
}

static Status read_name(const KaldiStream *stream, const char *line, const char *key,
                        const char **name) {
    const char *value;
    TRY(find_setting(line, key, &value, stream->error));
    const size_t length = nnet_name_length(value);
    REQUIRE(length > 0 && length < sizeof(KaldiToken) && length == strcspn(value, " \t\r"),
            stream->error, "the line \"%.200s\" has a bad %s=", line, key);
    *name = arena_strndup(stream->arena, value, length);
    REQUIRE_MEMORY(*name, stream->error);
    return OVR_OK;
}

static Status read_dim(const char *line, const char *key, int least, int64_t *dim, Error *error) {
    const char *value;
    TRY(find_setting(line, key, &value, error));
    REQUIRE(text_take_int(&value, dim) && *dim >= least && *dim <= NNET_MOST_DIM, error,
            "its %s must be from %d to %d", key, least, NNET_MOST_DIM);
    return OVR_OK;
}

static Status declare_node(KaldiStream *stream, const char *line, Nnet *nnet) {
    static const char *const KINDS[] = {"input-node", "component-node", "dim-range-node",
                                        "output-node"};
    int kind = 0;
    for (const char *cursor = line; kind < COUNT_OF(KINDS) && !text_take(&cursor, KINDS[kind]);)
        kind++;
    REQUIRE(kind < COUNT_OF(KINDS), stream->error, "the line \"%.200s\" describes no node", line);
    if (nnet->node_count == NNET_MOST_NODES)
        return UNSUPPORTED(stream->error, "the network has over %d nodes", NNET_MOST_NODES);
    nnet->nodes = arena_grow(stream->arena, nnet->nodes, nnet->node_count, sizeof(NnetNode));
    REQUIRE_MEMORY(nnet->nodes, stream->error);
    NnetNode *node = &nnet->nodes[nnet->node_count++];
    *node = (NnetNode){.kind = kind, .line = line};
    return read_name(stream, line, "name", &node->name);
}

// These lines are text in a binary file too.
static Status declare_nodes(KaldiStream *stream, Nnet *nnet) {
    while (!kaldi_looking_at(stream, "<NumComponents>")) {
        const char *end = memchr(stream->at, '\n', stream->end - stream->at);
        REQUIRE(end, stream->error, "the file is truncated");
        const size_t length = end - stream->at;
        if (strspn(stream->at, " \t\r") < length) {
            const char *line = arena_strndup(stream->arena, stream->at, length);
            REQUIRE_MEMORY(line, stream->error);
            TRY(declare_node(stream, line, nnet));
        }
        stream->at = end + 1;
    }
    return sort_by_name(nnet->nodes, nnet->node_count, sizeof(NnetNode), "nodes", stream->error);
}

static Status read_named_component(KaldiStream *stream, Component *component) {
    KaldiToken name;
    TRY(kaldi_expect(stream, "<ComponentName>"));
    TRY(kaldi_read_token(stream, &name));
    component->name = arena_strdup(stream->arena, name.text);
    REQUIRE_MEMORY(component->name, stream->error);
    const Status status = component_read(stream, component);
    if (status != OVR_OK)
        error_prefix(stream->error, "component \"%s\"", name.text);
    return status;
}

static Status read_components(KaldiStream *stream, Nnet *nnet) {
    KaldiNumber count;
    TRY(kaldi_expect(stream, "<NumComponents>"));
    TRY(kaldi_read_number(stream, &count));
    REQUIRE(count.as_integer >= 0 && count.as_integer <= NNET_MOST_NODES, stream->error,
            "the number of components must be from 0 to %d", NNET_MOST_NODES);
    nnet->component_count = (int)count.as_integer;
    nnet->components = ARENA_NEW(stream->arena, Component, nnet->component_count);
    REQUIRE_MEMORY(nnet->components, stream->error);
    for (int i = 0; i < nnet->component_count; i++)
        TRY(read_named_component(stream, &nnet->components[i]));
    TRY(kaldi_expect(stream, "</Nnet3>"));
    if (nnet->component_count == 0)
        return OVR_OK;
    return sort_by_name(nnet->components, nnet->component_count, sizeof(Component), "components",
                        stream->error);
}

static Status find_component(const KaldiStream *stream, const Nnet *nnet, NnetNode *node) {
    const char *name;
    TRY(read_name(stream, node->line, "component", &name));
    node->component =
        bsearch(&name, nnet->components, nnet->component_count, sizeof(Component), text_order);
    REQUIRE(node->component, stream->error, "there is no component \"%s\"", name);
    node->dim = node->component->output_dim;
    return OVR_OK;
}

static Status connect_node(const KaldiStream *stream, Nnet *nnet, NnetNode *node) {
    Error *error = stream->error;
    const bool is_range = node->kind == NNET_DIM_RANGE;
    if (node->kind == NNET_INPUT || is_range)
        TRY(read_dim(node->line, "dim", 1, &node->dim, error));
    if (node->kind == NNET_INPUT)
        return OVR_OK;
    if (is_range)
        TRY(read_dim(node->line, "dim-offset", 0, &node->first_column, error));
    if (node->kind == NNET_COMPONENT)
        TRY(find_component(stream, nnet, node));
    if (node->component && node->component->kind == COMPONENT_CONSTANT)
        return OVR_OK;
    const char *descriptor;
    TRY(find_setting(node->line, is_range ? "input-node" : "input", &descriptor, error));
    return descriptor_read(descriptor, nnet, node, stream->arena, error);
}

// A .mdl file starts with the HMM's transitions, which only a decoder needs.
static Status skip_transitions(KaldiStream *stream) {
    static const char END[] = "</TransitionModel>";
    if (!kaldi_looking_at(stream, "<TransitionModel>"))
        return OVR_OK;
    const char *end = memmem(stream->at, stream->end - stream->at, END, strlen(END));
    REQUIRE(end, stream->error, "the file is truncated");
    stream->at = end;
    return kaldi_expect(stream, END);
}

Status nnet_read(KaldiStream *stream, Nnet *nnet) {
    *nnet = (Nnet){0};
    kaldi_begin_object(stream);
    TRY(skip_transitions(stream));
    KaldiToken kind;
    TRY(kaldi_read_token(stream, &kind));
    if (strcmp(kind.text, "<Nnet3>") != 0)
        return UNSUPPORTED(stream->error,
                           "of Kaldi's models only nnet3 is supported, and this starts with %s",
                           kind.text);
    TRY(declare_nodes(stream, nnet));
    TRY(read_components(stream, nnet));
    for (NnetNode *node = nnet->nodes; node < nnet->nodes + nnet->node_count; node++)
        TRY(nnet_blame(node, connect_node(stream, nnet, node), stream->error));
    return OVR_OK;
}
