// ovconvert: rewrites a model as IR v11, with its weights in f16 or f32 if asked.
#include "ir_reader/kaldi/reader.h"
#include "ir_reader/reader.h"
#include "tools/common/cli.h"
#include "tools/common/files.h"
#include "tools/common/model_file.h"
#include "tools/ovconvert/report.h"

typedef struct {
    const char *data_type;
    bool list_all;
} Settings;

static const Option OPTIONS[] = {
    OPTION(Settings, data_type, "data-type", "TYPE",
           "FP16 halves the weights, except where that would do harm\n"
           "FP32 widens f16 and bf16 weights and arithmetic\n"
           "default: types stay as they are"),
    OPTION(Settings, data_type, "data_type", "TYPE", NULL),
    OPTION(Settings, list_all, "all", NULL, "with FP16, list the unharmed constants too"),
    {0},
};

static const char USAGE[] = "Usage: ovconvert IN OUT.xml [--data-type FP16|FP32]\n"
                            "Writes a model as OpenVINO IR v11, in OUT.xml and OUT.bin.\n"
                            "IN is an IR's .xml, or a Kaldi nnet3 model (.mdl or .raw).\n"
                            "Its inputs and outputs keep their names, order and types.\n";

static const char EXAMPLES[] = "  ovconvert model.xml half.xml --data-type FP16\n"
                               "  ovconvert old-v10.xml new-v11.xml\n"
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
    const char *source_bin = with_extension(arena, conversion->source, ".bin");
    REQUIRE_MEMORY(conversion->bin_path && source_bin, error);
    if (conversion->from_kaldi) {
        REQUIRE(!same_file(conversion->source, conversion->xml_path) &&
                    !same_file(conversion->source, conversion->bin_path),
                error, "the output would replace %s, which is being read", conversion->source);
        return OVR_OK;
    }
    // Replacing both files of a model is fine, but replacing one would ruin it.
    const bool shares_bin = same_file(conversion->bin_path, source_bin);
    const bool shares_xml = same_file(conversion->xml_path, conversion->source);
    REQUIRE(shares_bin == shares_xml || !file_exists(source_bin), error,
            "writing %s would replace half of the model that is being read",
            shares_bin ? conversion->bin_path : conversion->xml_path);
    return OVR_OK;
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
