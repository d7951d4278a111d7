// openvino_probe MODEL.xml THREADS CACHE_FOLDER CALLS
//
// The least that a program must do to get a result from OpenVINO, at f32 and on inputs of zeros.
// It prints a line then, and after CALLS more runs the microseconds that each took.
// An empty CACHE_FOLDER means no cache.
#include "openvino_check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void clear_input(ov_infer_request_t *request, size_t index) {
    ov_tensor_t *tensor;
    void *data;
    size_t size;
    check(ov_infer_request_get_input_tensor_by_index(request, index, &tensor));
    check(ov_tensor_data(tensor, &data));
    check(ov_tensor_get_byte_size(tensor, &size));
    if (size == 0) {
        fputs("the model's inputs are dynamic\n", stderr);
        exit(1);
    }
    memset(data, 0, size);
    ov_tensor_free(tensor);
}

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    ov_core_t *core;
    ov_compiled_model_t *compiled;
    ov_infer_request_t *request;
    size_t input_count;
    check(ov_core_create(&core));
    check(ov_core_compile_model_from_file(
        core, argv[1], "CPU", 6, &compiled, ov_property_key_hint_inference_precision, "f32",
        ov_property_key_inference_num_threads, argv[2], ov_property_key_cache_dir, argv[3]));
    check(ov_compiled_model_create_infer_request(compiled, &request));
    check(ov_compiled_model_inputs_size(compiled, &input_count));
    for (size_t i = 0; i < input_count; i++)
        clear_input(request, i);
    check(ov_infer_request_infer(request));
    puts("done");
    fflush(stdout);

    const long calls = strtol(argv[4], NULL, 10);
    const double start = now_us();
    for (long i = 0; i < calls; i++)
        check(ov_infer_request_infer(request));
    if (calls > 0)
        printf("%f\n", (now_us() - start) / (double)calls);
    ov_infer_request_free(request);
    ov_compiled_model_free(compiled);
    ov_core_free(core);
    return 0;
}
