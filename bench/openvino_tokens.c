// openvino_tokens THREADS CACHE_FOLDER MODEL.xml COUNT TOKEN...
//
// What examples/continue_tokens.c does, with OpenVINO at f32 and its own quantisation of
// activations and of the key/value cache off. An empty CACHE_FOLDER means no cache of the model.
#include "openvino_check.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TOKENS = 8192, FIRST_TOKEN_ARGUMENT = 5 };

// Not every model has every input; one that is left unset shows when the model runs.
static void bind(ov_infer_request_t *request, const char *name, ov_element_type_e type, int rank,
                 int64_t last_dim, void *data) {
    int64_t dims[] = {1, last_dim};
    ov_tensor_t *tensor;
    check(ov_tensor_create_from_host_ptr(type, (ov_shape_t){rank, dims}, data, &tensor));
    ov_infer_request_set_tensor(request, name, tensor);
    ov_tensor_free(tensor);
}

static int64_t likeliest_token(ov_infer_request_t *request, int64_t tokens) {
    ov_tensor_t *tensor;
    void *logits;
    size_t size;
    check(ov_infer_request_get_output_tensor_by_index(request, 0, &tensor));
    check(ov_tensor_data(tensor, &logits));
    check(ov_tensor_get_size(tensor, &size));
    const int64_t vocabulary = (int64_t)size / tokens;
    const float *last = (const float *)logits + size - vocabulary;
    int64_t best = 0;
    for (int64_t i = 1; i < vocabulary; i++)
        if (last[i] > last[best])
            best = i;
    ov_tensor_free(tensor);
    return best;
}

int main(int argc, char **argv) {
    static int64_t tokens[MOST_TOKENS], positions[MOST_TOKENS], mask[MOST_TOKENS];
    int64_t length = argc - FIRST_TOKEN_ARGUMENT;
    long count = length > 0 ? strtol(argv[4], NULL, 10) : 0;
    if (count < 1 || count > MOST_TOKENS - length)
        return 2;
    for (int64_t i = 0; i < length + count; i++) {
        tokens[i] = i < length ? strtoll(argv[FIRST_TOKEN_ARGUMENT + i], NULL, 10) : 0;
        positions[i] = i;
        mask[i] = 1;
    }
    ov_core_t *core;
    ov_compiled_model_t *compiled;
    ov_infer_request_t *request;
    check(ov_core_create(&core));
    check(ov_core_compile_model_from_file(
        core, argv[3], "CPU", 10, &compiled, ov_property_key_hint_inference_precision, "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE", "0", "KV_CACHE_PRECISION", "f32",
        ov_property_key_inference_num_threads, argv[1], ov_property_key_cache_dir, argv[2]));
    check(ov_compiled_model_create_infer_request(compiled, &request));
    for (int64_t seen = 0; count-- > 0; seen = length++) {
        int32_t beam = 0;
        bind(request, "input_ids", I64, 2, length - seen, tokens + seen);
        bind(request, "position_ids", I64, 2, length - seen, positions + seen);
        bind(request, "attention_mask", I64, 2, length, mask);
        bind(request, "beam_idx", I32, 1, 1, &beam);
        check(ov_infer_request_infer(request));
        tokens[length] = likeliest_token(request, length - seen);
        printf("%lld%c", (long long)tokens[length], count ? ' ' : '\n');
        fflush(stdout);
    }
    ov_infer_request_free(request);
    ov_compiled_model_free(compiled);
    ov_core_free(core);
    return 0;
}
