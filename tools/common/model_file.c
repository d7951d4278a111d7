#include "tools/common/model_file.h"

#include "ir_reader/writer.h"
#include "tools/common/files.h"

Status model_write_files(const Model *model, const char *xml_path, const char *bin_path,
                         int64_t *weight_bytes, Error *error) {
    OutputFile xml;
    OutputFile bin;
    TRY(output_open(&xml, xml_path, error));
    Status status = output_open(&bin, bin_path, error);
    if (status == OVR_OK) {
        status = ir_write(model, xml.stream, bin.stream, error);
        if (status != OVR_OK)
            error_prefix(error, "%s", xml_path);
        if (weight_bytes)
            *weight_bytes = ftell(bin.stream);
        status = output_close(&bin, status, error);
    }
    return output_close(&xml, status, error);
}
