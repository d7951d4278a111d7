// An .npy file, to a tensor.
#include "tests/fuzz/common/target.h"
#include "tools/common/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    Tensor tensor;
    if (succeeded(npy_decode((const char *)data, size, &arena, &tensor, &error), &error))
        touch_tensor(&tensor);
    arena_free(&arena);
    return 0;
}
