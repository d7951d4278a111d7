// The C API from end to end: reads a drawn digit with digits.xml. This is also valid C++.
//
//     cc examples/read_digit.c $(pkg-config --cflags --libs ovrun) -o read_digit
//     ./read_digit examples/digits.xml
#include <ovrun.h>

#include <stdio.h>

enum { SIDE = 16 };

// clang-format off
static const char DRAWING[SIDE / 2][SIDE / 2 + 1] = {
    "..###...",
    ".....#..",
    ".....#..",
    "...##...",
    ".....#..",
    "......#.",
    ".....##.",
    "..####..",
};
// clang-format on

static int best_class(const ovr_tensor *output) {
    const float *scores = (const float *)output->data;
    int best = 0;
    for (int i = 1; i < output->shape.dims[1]; i++)
        if (scores[i] > scores[best])
            best = i;
    return best;
}

int main(int argc, char **argv) {
    float pixels[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            pixels[y][x] = DRAWING[y / 2][x / 2] == '#' ? -1 : 1;
    const ovr_tensor input = {OVR_F32, {4, {1, 1, SIDE, SIDE}}, pixels};

    ovr_model *model = NULL;
    ovr_compiled *compiled = NULL;
    ovr_request *request = NULL;
    ovr_error error;
    const bool failed =
        ovr_model_read(argc > 1 ? argv[1] : "examples/digits.xml", NULL, &model, &error) ||
        ovr_compile(model, NULL, &compiled, &error) ||
        ovr_request_create(compiled, &request, &error) ||
        ovr_request_set_input(request, 0, &input, &error) || ovr_request_run(request, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("It is a %d.\n", best_class(ovr_request_output(request, 0)));

    ovr_request_free(request);
    ovr_compiled_free(compiled);
    ovr_model_free(model);
    return failed;
}
