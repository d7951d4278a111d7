#include "ops/compressed.h"

Compressed compressed_of(const Node *node) {
    return (Compressed){value_tensor(node->inputs[COMPRESSED_CODES]),
                        value_tensor(node->inputs[COMPRESSED_SCALES]),
                        value_tensor(node->inputs[COMPRESSED_ZERO_POINTS])};
}

int64_t compressed_group(const Compressed *weights, int axis) {
    const int64_t scaled = compressed_block(&weights->codes, &weights->scales, axis);
    const int64_t shifted = compressed_block(&weights->codes, &weights->zero_points, axis);
    const int64_t group = min_i64(scaled, shifted);
    const bool is_even = group % COMPRESSED_STEP == 0 && max_i64(scaled, shifted) % group == 0;
    return is_even || group == weights->codes.shape.dims[axis] ? group : 0;
}

// The element for a code. `end` is cut back to the end of the code's block.
static double shared_by(const Tensor *codes, const Tensor *shared, int64_t row, int64_t column,
                        int64_t *end) {
    const int64_t width = compressed_block(codes, shared, 1);
    *end = min_i64(*end, (column / width + 1) * width);
    return tensor_get_float(
        shared, row / compressed_block(codes, shared, 0) * shared->shape.dims[1] + column / width);
}

CompressedRun compressed_run(const Compressed *weights, int64_t row, int64_t column) {
    CompressedRun run = {weights->codes.shape.dims[1]};
    run.scale = shared_by(&weights->codes, &weights->scales, row, column, &run.end);
    run.zero_point = shared_by(&weights->codes, &weights->zero_points, row, column, &run.end);
    return run;
}

void compressed_read_row(const Compressed *weights, int64_t row, Tensor *to, int64_t start) {
    const Tensor *codes = &weights->codes;
    const int64_t length = codes->shape.dims[1];
    double numbers[256];
    for (int64_t begin = 0, end; begin < length; begin = end) {
        const CompressedRun run = compressed_run(weights, row, begin);
        end = min_i64(begin + COUNT_OF(numbers), run.end);
        tensor_read(codes, row * length + begin, end - begin, OVR_F64, numbers);
        for (int64_t i = 0; i < end - begin; i++)
            numbers[i] = (numbers[i] - run.zero_point) * run.scale;
        tensor_write(to, start + begin, end - begin, OVR_F64, numbers);
    }
}
