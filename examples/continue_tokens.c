// Greedy decoding through the C API, for a stateful language model that optimum-intel exported:
//
//     continue_tokens MODEL.xml COUNT TOKEN...
//
// Prints the COUNT tokens that follow the given ones. generate_text.py does the same with text.
#include <ovrun.h>

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TOKENS = 8192 };

typedef struct {
    ovr_model *model;
    ovr_compiled *compiled;
    ovr_request *request;
    ovr_error error;
    int64_t tokens[MOST_TOKENS], positions[MOST_TOKENS], mask[MOST_TOKENS];
} Text;

// Not every model has every input.
static bool bind(Text *text, const char *name, ovr_tensor tensor) {
    const int input = ovr_model_find_input(text->model, name);
    return input < 0 ||
           ovr_request_set_input(text->request, input, &tensor, &text->error) == OVR_OK;
}

// Runs the tokens from `seen` to `length`. The request remembers those before them.
static bool feed(Text *text, int64_t seen, int64_t length) {
    const ovr_shape fresh = {2, {1, length - seen}};
    int32_t beam = 0;
    return bind(text, "input_ids", (ovr_tensor){OVR_I64, fresh, text->tokens + seen}) &&
           bind(text, "position_ids", (ovr_tensor){OVR_I64, fresh, text->positions + seen}) &&
           bind(text, "attention_mask", (ovr_tensor){OVR_I64, {2, {1, length}}, text->mask}) &&
           bind(text, "beam_idx", (ovr_tensor){OVR_I32, {1, {1}}, &beam}) &&
           ovr_request_run(text->request, &text->error) == OVR_OK;
}

// The logits are f32 [1, tokens, vocabulary].
static int64_t likeliest_token(const ovr_tensor *logits) {
    const int64_t vocabulary = logits->shape.dims[2];
    const float *last = (const float *)logits->data + (logits->shape.dims[1] - 1) * vocabulary;
    int64_t best = 0;
    for (int64_t i = 1; i < vocabulary; i++)
        if (last[i] > last[best])
            best = i;
    return best;
}

static bool generate(Text *text, int64_t length, int64_t count) {
    for (int64_t seen = 0; count-- > 0; seen = length++) {
        if (!feed(text, seen, length))
            return false;
        const ovr_tensor *logits = ovr_request_output(text->request, 0);
        if (logits->type != OVR_F32 || logits->shape.rank != 3) {
            text->error = (ovr_error){"the model's first output is not its logits"};
            return false;
        }
        text->tokens[length] = likeliest_token(logits);
        printf("%lld%c", (long long)text->tokens[length], count ? ' ' : '\n');
        fflush(stdout);
    }
    return true;
}

int main(int argc, char **argv) {
    static Text text;
    const int length = argc - 3;
    const long count = length > 0 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_TOKENS - length) {
        fprintf(stderr, "Usage: continue_tokens MODEL.xml COUNT TOKEN... (%d tokens at most)\n",
                MOST_TOKENS);
        return 2;
    }
    for (int i = 0; i < length + count; i++) {
        text.tokens[i] = i < length ? strtoll(argv[3 + i], NULL, 10) : 0;
        text.positions[i] = i;
        text.mask[i] = 1;
    }
    const bool done = ovr_model_read(argv[1], NULL, &text.model, &text.error) == OVR_OK &&
                      ovr_compile(text.model, NULL, &text.compiled, &text.error) == OVR_OK &&
                      ovr_request_create(text.compiled, &text.request, &text.error) == OVR_OK &&
                      generate(&text, length, count);
    if (!done)
        fprintf(stderr, "%s\n", text.error.message);
    ovr_request_free(text.request);
    ovr_compiled_free(text.compiled);
    ovr_model_free(text.model);
    return done ? 0 : 2;
}
