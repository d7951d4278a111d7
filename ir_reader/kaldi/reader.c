#include "ir_reader/kaldi/reader.h"

#include "ir_reader/kaldi/lowering.h"

#include <inttypes.h>

static Status record_context(const Timetable *table, Model *model, Error *error) {
    const Attribute info[] = {
        {LEFT_CONTEXT_INFO, arena_printf(&model->arena, "%" PRId64, table->left_context)},
        {RIGHT_CONTEXT_INFO, arena_printf(&model->arena, "%" PRId64, table->right_context)}};
    model->info = arena_copy(&model->arena, info, COUNT_OF(info), sizeof info[0]);
    REQUIRE_MEMORY(model->info && info[0].value && info[1].value, error);
    model->info_count = COUNT_OF(info);
    return OVR_OK;
}

static Status read_model(const char *bytes, size_t size, Model *model, Error *error) {
    enum { SPARE_FLOATS = 1 << 24 };
    REQUIRE_MEMORY(model, error);
    REQUIRE(size > 0, error, "the file is empty");
    Arena *arena = &model->arena;
    Nnet nnet;
    TRY(nnet_read(&(KaldiStream){bytes, bytes + size, false, arena, error}, &nnet));
    const NnetNode *output = nnet_find_node(&nnet, "output");
    REQUIRE(output && output->kind == NNET_OUTPUT, error,
            "the network has no output-node named \"output\"");
    Timetable table;
    TRY(timetable_make(&nnet, output, arena, &table, error));
    Lowering lowering = {
        .emitter = {model->graph, .spare_floats = SPARE_FLOATS + (int64_t)size, .error = error},
        .table = &table,
        .values = ARENA_NEW(arena, Value *, nnet.node_count),
        .delays = ARENA_NEW(arena, Delay, nnet.term_count)};
    REQUIRE_MEMORY(lowering.values && lowering.delays, error);
    TRY(lower_network(&lowering, output));
    model->name = "nnet3";
    return record_context(&table, model, error);
}

Status kaldi_read_memory(const void *bytes, size_t size, Model **model, Error *error) {
    *model = model_create();
    const Status status = read_model(bytes, size, *model, error);
    if (status != OVR_OK) {
        model_release(*model);
        *model = NULL;
    }
    return status;
}

Status kaldi_read_file(const char *path, Model **model, Error *error) {
    Mapping file;
    *model = NULL;
    TRY(mapping_open(path, &file, error));
    const Status status = kaldi_read_memory(file.data, file.size, model, error);
    mapping_close(&file);
    if (status != OVR_OK)
        error_prefix(error, "%s", path);
    return status;
}

bool kaldi_is_model_file(const char *path) {
    Mapping file;
    if (mapping_open(path, &file, &(Error){0}) != OVR_OK)
        return false;
    const bool is_model = kaldi_has_magic(file.data, file.size);
    mapping_close(&file);
    return is_model;
}
