// A Kaldi nnet3 model, through to inference on each device.
#include "ir_reader/kaldi/reader.h"
#include "tests/fuzz/common/running.h"
#include "tests/fuzz/common/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    Model *model;
    if (succeeded(kaldi_read_memory(data, size, &model, &error), &error)) {
        run_everywhere(model, (uint32_t)size * 2654435761U); // any edit makes other choices
        model_release(model);
    }
    return 0;
}
