// A Kaldi archive, to a matrix for each utterance.
#include "tests/fuzz/common/target.h"
#include "tools/common/utterances.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    Utterances list = {0};
    const bool read =
        succeeded(ark_decode((const char *)data, size, &arena, &list, &error), &error);
    for (int i = 0; read && i < list.count; i++) {
        const KaldiMatrix *frames = &list.items[i].frames;
        touch_tensor(&(Tensor){OVR_F32, SHAPE(frames->rows, frames->columns), frames->data});
    }
    arena_free(&arena);
    return 0;
}
