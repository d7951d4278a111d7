// A Kaldi nnet3 model, to a graph.
#include "ir_reader/kaldi/reader.h"
#include "tests/fuzz/common/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    Model *model;
    if (succeeded(kaldi_read_memory(data, size, &model, &error), &error))
        model_release(model);
    return 0;
}
