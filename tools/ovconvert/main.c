// ovconvert: rewrites a model as IR v11, with its weights in f16 or f32 if asked.
#include "ir_reader/kaldi/reader.h"
#include "ir_reader/reader.h"
#include "tools/common/cli.h"
#include "tools/common/files.h"
#include "tools/common/footprint.h"
#include "tools/common/model_file.h"
#include "tools/ovconvert/report.h"

typedef struct {
    const char *data_type;
    bool list_all, force;
} Settings;

static const Option OPTIONS[] = {
    OPTION(Settings, data_type, "data-type", "TYPE",
           "FP16 halves the weights, except where that would do harm\n"
           "FP32 widens f16 and bf16 weights and arithmetic\n"
           "default: types stay as they are"),
    OPTION(Settings, data_type, "data_type", "TYPE", NULL),
    OPTION(Settings, list_all, "all", NULL, "with FP16, list the unharmed constants too"),
    OPTION(Settings, force, "force", NULL, "let OUT be IN, which replaces the model"),
    {0},
};

static const char USAGE[] =
    "Usage: ovconvert IN OUT.xml [--data-type FP16|FP32]\n"
    "Writes a model as OpenVINO IR v11, in OUT.xml and OUT.bin.\n"
    "IN is the .xml of an IR from v2 on, or a Kaldi nnet3 model (.mdl or .raw).\n"
    "Its inputs and outputs keep their names, order and types.\n";

static const char EXAMPLES[] = "  ovconvert model.xml half.xml --data-type FP16\n"
                               "  ovconvert old-v5.xml new-v11.xml\n"
                               "  ovconvert final.mdl speech.xml\n";

static Status choose_data_type(const char *text, ElementType *type, Error *error) {
    static const char *const NAMES[] = {"FP16", "FP32", NULL};
    *type = OVR_UNDEFINED;
    if (!text || (type_from_name(text, type) && (*type == OVR_F16 || *type == OVR_F32)))
        return OVR_OK;
    int choice;
    return cli_choose("--data-type", text, NAMES, &choice, error);
}

static Status choose_paths(const TextList *operands, Arena *arena, Conversion *conversion,
                           Error *error) {
    REQUIRE(operands->count == 2, error,
            "give the model to read and the .xml to write; see ovconvert --help");
    conversion->source = operands->items[0];
    conversion->xml_path = operands->items[1];
    REQUIRE(has_extension(conversion->xml_path, ".xml"), error,
            "the output's name must end in .xml, but is %s", conversion->xml_path);
    conversion->bin_path = with_extension(arena, conversion->xml_path, ".bin");
    conversion->from_kaldi = kaldi_is_model_file(conversion->source);
    REQUIRE_MEMORY(conversion->bin_path, error);
    return OVR_OK;
}

// Even --force replaces only a whole model, since replacing one of its files would ruin it.
static Status check_files(const Conversion *conversion, bool force, Arena *arena, Error *error) {
    const char *source_bin = with_extension(arena, conversion->source, ".bin");
    REQUIRE_MEMORY(source_bin, error);
    const bool in_place = !conversion->from_kaldi &&
                          same_file(conversion->xml_path, conversion->source) &&
                          (same_file(conversion->bin_path, source_bin) || !file_exists(source_bin));
    REQUIRE(force || !in_place, error,
            "%s is the input, and will not be overwritten; give another name, or add --force",
            conversion->xml_path);
    Footprint footprint = {arena};
    footprint_read(&footprint, in_place ? NULL : conversion->source);
    footprint_read(&footprint, in_place || conversion->from_kaldi ? NULL : source_bin);
    footprint_write(&footprint, conversion->xml_path);
    footprint_write(&footprint, conversion->bin_path);
    return footprint_check(&footprint, error);
}

static Status convert(const Model *model, Conversion *conversion, Error *error) {
    conversion->source_version = model->ir_version;
    conversion->old_bytes = (int64_t)model->weights.size;
    conversion->left_context = ovr_model_info(model, LEFT_CONTEXT_INFO);
    conversion->right_context = ovr_model_info(model, RIGHT_CONTEXT_INFO);
    if (conversion->data_type == OVR_F16)
        TRY(compress_to_f16(model->graph, &conversion->compression, error));
    if (conversion->data_type == OVR_F32)
        TRY(widen_to_f32(model->graph, error));
    return model_write_files(model, conversion->xml_path, conversion->bin_path,
                             &conversion->new_bytes, error);
}

static Status run(int argc, char **argv, Arena *arena, Model **model, Error *error) {
    Settings settings = {0};
    const Command command = {"ovconvert", USAGE, EXAMPLES, {{"Options", OPTIONS, &settings}}};
    Arguments arguments;
    TRY(cli_parse(&command, argc, argv, arena, &arguments, error));
    if (arguments.answered)
        return OVR_OK;
    Conversion conversion = {0};
    TRY(choose_data_type(settings.data_type, &conversion.data_type, error));
    TRY(choose_paths(&arguments.operands, arena, &conversion, error));
    TRY(check_files(&conversion, settings.force, arena, error));
    TRY(conversion.from_kaldi ? kaldi_read_file(conversion.source, model, error)
                              : ir_read_file(conversion.source, NULL, model, error));
    TRY(convert(*model, &conversion, error));
    if (arguments.json)
        return print_conversion_json(&conversion, error);
    print_conversion(&conversion, settings.list_all);
    return OVR_OK;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Model *model = NULL;
    Error error;
    const Status status = run(argc, argv, &arena, &model, &error);
    model_release(model);
    arena_free(&arena);
    return cli_finish("ovconvert", status, &error);
}
