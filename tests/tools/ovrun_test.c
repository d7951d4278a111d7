#include "tests/tools/saved_files.h"

#include "tools/common/image.h"

#include <math.h>
#include <minizip/unzip.h>
#include <string.h>
#include <unistd.h>

static Arena arena;
static Error error;

static void check_npz(const char *path, const char *member, const char *text) {
    char bytes[1024];
    Tensor actual;
    unzFile zip = unzOpen(path);
    CHECK(zip && unzLocateFile(zip, member, 1) == UNZ_OK && unzOpenCurrentFile(zip) == UNZ_OK);
    const int size = unzReadCurrentFile(zip, bytes, sizeof bytes);
    CHECK(size > 0 && unzCloseCurrentFile(zip) == UNZ_OK && unzClose(zip) == UNZ_OK);
    CHECK_OK(npy_decode(bytes, size, &arena, &actual, &error));
    check_tensor_text(&actual, text);
}

static Image load_png(const char *path) {
    Mapping file;
    Image image;
    CHECK_OK(mapping_open(path, &file, &error));
    CHECK_OK(image_decode(file.data, file.size, MAX_IMAGE_SIDE, &arena, &image, &error));
    mapping_close(&file);
    return image;
}

static void save_two_input_model(void) {
    save_model("m", model_from_text("a = Parameter f32[?]; b = Parameter f32[2];"
                                    "less = Subtract-1(a, b); sum = Add-1(a, b);"
                                    "Result(less); Result(sum)"));
    save_tensor("a.npy", "f32[2] 5 7");
    save_tensor("b=1.npy", "i64[2] 1 2");
}

static void classifies_the_example(void **state) {
    (void)state;
    CHECK(symlink(SOURCE_DIR "/examples", "examples") == 0);
    const Outcome *outcome =
        CHECK_PRINTS("ovrun examples/digits.xml --input examples/seven.png --top 1", "7  seven\n");
    CHECK_CONTAINS(outcome->err, "64x64 grey, stretched to 16x16 (bilinear), as NCHW grey, "
                                 "mean 127.5, scale 127.5 (the model's rt_info)\n");
    CHECK_PRINTS("ovrun examples/digits.xml --input examples/seven.png --top 1 --device REF --json",
                 "\"seven\"");
    CHECK_PRINTS("ovrun examples/digits.xml --info", "image  f32[1,1,16,16]");
    CHECK_PRINTS("ovrun examples/digits.xml --info --json", "\"Convolution\":\t3");
    CHECK_PRINTS("ovrun --list-ops", "\nGather ");
    CHECK_PRINTS("ovrun --list-ops --json", "[1, 7, 8]");
    CHECK_PRINTS("ovrun --version", "ovrun " OVRUN_VERSION "\n");
    CHECK_PRINTS("ovrun --help", "Examples:");
}

static void binds_inputs_and_saves_outputs(void **state) {
    (void)state;
    save_two_input_model();
    CHECK_PRINTS("ovrun m.xml --input a.npy --input ./b=1.npy --output-dir x/y",
                 "less  f32[2]  4 5\nsum  f32[2]  6 9\n");
    check_npy("x/y/output_0.npy", "f32[2] 4 5");
    check_npy("x/y/output_1.npy", "f32[2] 6 9");
    CHECK_PRINTS("ovrun --input a.npy --input a=b=1.npy m.xml --output all.npz --output sum=s.npy",
                 "-4 -5");
    check_npy("s.npy", "f32[2] 6 9");
    check_npz("all.npz", "less.npy", "f32[2] -4 -5");
    check_npz("all.npz", "sum.npy", "f32[2] 6 9");
    CHECK_PRINTS("ovrun m.xml --shape a[3,1] --random", "sum  f32[3,2]");
    CHECK_PRINTS("ovrun m.xml --input a.npy --input a.npy --output x/lr=1.npz", "");
    check_npz("x/lr=1.npz", "sum.npy", "f32[2] 10 14");
}

static void names_the_cause(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"ovrun", "no model is given"},
        {"ovrun missing.xml", "missing.xml"},
        {"ovrun m.xml --frobnicate", "--frobnicate is not an option"},
        {"ovrun m.xml --input", "--input needs a value"},
        {"ovrun m.xml a.npy", "no file is given for b f32[2]"},
        {"ovrun m.xml a.ark", "needs its own --input"},
        {"ovrun m.xml --threads 0", "--threads takes a whole number of at least 1"},
        {"ovrun m.xml --input a.npy", "no file is given for b f32[2]"},
        {"ovrun m.xml --input c=a.npy", "no input \"c\"; its inputs are: a f32[?], b f32[2]"},
        {"ovrun m.xml --input a=a.npy --input a=a.npy", "input a is given twice"},
        {"ovrun m.xml --input a.npy --input a.npy --input a.npy", "no input is left"},
        {"ovrun m.xml --input b=three.npy",
         "for input b: its shape is [3], but the input takes [2]"},
        {"ovrun m.xml --input m.xml", "not an .npy, PNG or JPEG"},
        {"ovrun m.xml --input \x1B.npy", "cannot open \\x1b.npy"},
        {"ovrun m.xml --input a\nb.npy", "cannot open a\\x0ab.npy"},
        {"ovrun m.xml --shape 2 --random --reference a.npy", "--reference is for"},
        {"ovrun m.xml --random", "input a has the dynamic shape [?]"},
        {"ovrun m.xml --shape a[3]", "cannot reshape"},
        {"ovrun m.xml --shape 2 --random --device TPU", "TPU"},
        {"ovrun m.xml --shape 2 --random --output o.ark", "needs utterances"},
        {"ovrun m.xml --shape 2 --random --output o.npy", "o.npy can hold one output"},
        {"ovrun m.xml --shape 2 --random --output c=o.npy", "no output \"c\""},
        {"ovrun m.xml --shape 2 --random --output sum=o.png", "not the shape of a grey or colour"},
        {"ovrun m.xml --shape 2 --random --draw o.png", "needs a PNG or JPEG"},
    };
    save_two_input_model();
    save_tensor("three.npy", "f32[3] 0");
    for (int i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(CHECK_REFUSES(CASES[i][0], CASES[i][1])->out, "");
    CHECK(!file_exists("o.png"));
}

static void never_overwrites_an_input(void **state) {
    (void)state;
    save_two_input_model();
    CHECK(symlink("a.npy", "output_1.npy") == 0 && symlink("m.bin", "weights.npz") == 0);
    static const char *const OUTPUTS[] = {"--output sum=./a.npy", "--output-dir .",
                                          "--output weights.npz"};
    for (int i = 0; i < COUNT_OF(OUTPUTS); i++)
        CHECK_REFUSES(arena_printf(&arena, "ovrun m.xml --input a.npy --random %s", OUTPUTS[i]),
                      "will not be overwritten");
    CHECK_REFUSES("ovrun m.xml --input a.npy --random --output sum=o.npy --output less=o.npy",
                  "twice");
    CHECK_REFUSES("ovrun m.xml --input a.npy --random --output sum=o.npy --output less=./o.npy",
                  "./o.npy leads to o.npy, which would be written twice");
    check_npy("a.npy", "f32[2] 5 7");
    CHECK(!file_exists("output_0.npy"));
}

static void summarises_large_outputs(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[18]; Result(x)"));
    save_tensor("x.npy", "f32[18] nan inf 1 5 1 5 1 5 1 5 1 5 1 5 1 5 1 5");
    CHECK_PRINTS("ovrun m.xml --input x.npy", "min 1  max 5  mean 3  std 2  1 NaN  1 infinite\n");
}

static void reads_labels_from_any_editor(void **state) {
    (void)state;
    static const char COMMAND[] = "ovrun m.xml --input x.npy --labels labels.txt";
    static const char TABLE[] = "  probability     score  class  label\n"
                                "       66.52%    2.0000      2  café au lait\n"
                                "       24.47%    1.0000      0  a\n"
                                "        9.00%    0.0000      1\n";
    static const char UTF16[] = "\xFF\xFE"
                                "a\0\r\0\n\0\r\0\n\0c\0a\0f\0\xE9\0 \0a\0u\0 \0l\0a\0i\0t\0";
    static const char *const FILES[] = {"a\n\ncafé au lait", "a\r\rcafé au lait\r",
                                        "\uFEFFa \r\n\r\ncafé au lait\r\n\r\n"};
    save_model("m", model_from_text("x = Parameter f32[1,3]; Result(x)"));
    save_tensor("x.npy", "f32[1,3] 1 0 2");
    for (int i = 0; i < COUNT_OF(FILES); i++) {
        save_text("labels.txt", FILES[i]);
        CHECK_PRINTS(COMMAND, TABLE);
    }
    save_bytes("labels.txt", UTF16, sizeof UTF16 - 1);
    CHECK_PRINTS(COMMAND, TABLE);
    save_text("labels.txt", "a\nb\n\x1B[2J\n");
    CHECK_PRINTS(COMMAND, "2  \\x1b[2J\n");
    save_text("labels.txt", "a\nb\ncaf\xE9\n");
    CHECK_REFUSES(COMMAND, "labels.txt:3: this is not UTF-8");
    save_text("labels.txt", "a\nb\n");
    CHECK_REFUSES(COMMAND, "has 2 labels, but the model has 3 classes");
}

static void ranks_the_best_of_many_classes(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[2,12]; Result(x)"));
    save_tensor("x.npy", "f32[2,12] 1 2 3 4 5 6 7 8 9 10 11 12  nan 0 7 0 0 0 0 7 0 7 0 -1");
    // The softmax of the first is (1 - 1/e) / (1 - e^-12), and of the next 1/e of that.
    const Outcome *outcome =
        CHECK_PRINTS("ovrun m.xml --input x.npy --top 2",
                     "63.21%   12.0000     11\n       23.25%   11.0000     10\n");
    CHECK_CONTAINS(outcome->out, "7.0000      2\n");
    CHECK_CONTAINS(outcome->out, "7.0000      7\n");
}

static void save_black_picture(int width, int height) {
    Image image;
    CHECK_OK(image_create(width, height, 1, &arena, &image, &error));
    CHECK_OK(image_write_png("in.png", &image, &error));
}

static void lists_and_draws_detections(void **state) {
    (void)state;
    save_model("m",
               model_from_text("x = Parameter f32[1,3,8,8]; offsets = Const f32[1,8] 0;"
                               "scores = Const f32[1,4] 0 0.75 0 0.25;"
                               "priors = Const f32[1,1,8] 0.25 0.5 0.5 0.625  0 0 0.1 0.1;"
                               "y = DetectionOutput-8(offsets, scores, priors) keep_top_k=4 "
                               "nms_threshold=0.5 normalized=true variance_encoded_in_target=true;"
                               "Result(y)"));
    save_black_picture(400, 200);
    save_text("labels.txt", "background\nface\n");
    CHECK_PRINTS("ovrun m.xml --input in.png --labels labels.txt --draw out.png",
                 "0.750      100      100      200      125      1  face\n");
    const Image drawn = load_png("out.png");
    CHECK(drawn.width == 400 && *image_pixel(&drawn, 100, 110) && *image_pixel(&drawn, 199, 124));
    CHECK(!*image_pixel(&drawn, 99, 110) && !*image_pixel(&drawn, 150, 110));
    // The picture fills rows 2 to 6 of the 8.
    CHECK_PRINTS("ovrun m.xml --input in.png --resize letterbox --json", "[100, 100, 200, 150]");
    CHECK_PRINTS("ovrun m.xml --input in.png --threshold 0.2", "2 detections");
    CHECK_REFUSES("ovrun m.xml --input in.png --draw in.png", "will not be overwritten");

    save_model("m", model_from_text("x = Parameter f32[1,3,8,8]; labels = Const i64[2] 4 5;"
                                    "boxes = Const f32[2,5] 0 0 1 1 0.1  2 2 4 9 0.9;"
                                    "Result(boxes); Result(labels)"));
    CHECK_PRINTS("ovrun m.xml --input in.png",
                 "0.900      100       50      200      200      5\n");
}

static void saves_pictures(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1,3,1,2]; Result(x)"));
    save_tensor("x.npy", "f32[1,3,1,2] 1 2  3 4  -5 300");
    CHECK_PRINTS("ovrun m.xml --input x.npy --output o.png", "");
    assert_memory_equal(load_png("o.png").pixels, ((uint8_t[]){0, 3, 1, 255, 4, 2}), 6);
    save_tensor("x.npy", "f32[1,3,1,2] 0 0.2  0.4 0.6  0.8 1.1");
    CHECK_PRINTS("ovrun m.xml --input x.npy --output o.png --color rgb", "");
    assert_memory_equal(load_png("o.png").pixels, ((uint8_t[]){0, 102, 204, 51, 153, 255}), 6);
}

static void writes_the_graph_before_and_after_transforms(void **state) {
    (void)state;
    Model *model =
        model_from_text("x = Parameter f32[2]; c = Const f32[] -3; n = Abs-1(c);"
                        "r = Relu-1(x); y = Maximum-1(r, n); z = Subtract-1(y, x); Result(z)");
    graph_node_named(model->graph, "r")->name = "\"]; a\\N &lt;";
    save_model("m", model);
    CHECK_PRINTS("ovrun m.xml --info --graph a.dot --compiled-graph b.dot", "Layers (4)");
    CHECK(file_contains("a.dot", "[label=\"Abs\\nn\\nin 0: f32[] = -3\\nout: f32[]\"];\n"));
    CHECK(file_contains("a.dot", "[label=\"Relu\\n\\\"]; a\\\\N &amp;lt;\\nout: f32[2]\"];\n"));
    CHECK(file_contains("a.dot", "  n0_0 -> n0_5 [headlabel=1];\n"));
    CHECK(file_contains("b.dot", "in 1: f32[] = 3\\n"));
    CHECK(!file_contains("b.dot", "Abs"));
}

static void a_made_up_key_is_no_other_outputs_name(void **state) {
    (void)state;
    Model *model =
        model_from_text("x = Const f32[1] 1; output_0 = Negative(x); Result(x); Result(output_0)");
    model->graph->results[0]->outputs->names = model->graph->results[0]->inputs[0]->names =
        (const char *[]){"../x"};
    save_model("m", model);
    CHECK_PRINTS("ovrun m.xml --output o.npz", "");
    check_npz("o.npz", "output_0.npy", "f32[1] -1");
    check_npz("o.npz", "output_1.npy", "f32[1] 1");
}

static void json_has_every_digit(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter u64[1]; Result(x)"));
    CHECK_OK(npy_write("x.npy", &(Tensor){OVR_U64, SHAPE(1), &(uint64_t){UINT64_MAX - 1}}, &error));
    CHECK_PRINTS("ovrun m.xml --input x.npy --json", "[18446744073709551614]");
    save_model("m", model_from_text("x = Parameter f64[2]; Result(x)"));
    CHECK_OK(npy_write("x.npy", &(Tensor){OVR_F64, SHAPE(2), (double[]){1 + 0x1p-52, INFINITY}},
                       &error));
    CHECK_PRINTS("ovrun m.xml --input x.npy --json", "[1.0000000000000002, \"Infinity\"]");
}

static void each_run_draws_on_a_clean_picture(void **state) {
    (void)state;
    Image black;
    CHECK_OK(image_create(80, 80, 3, &arena, &black, &error));
    CHECK_OK(image_write_png("in.png", &black, &error));
    save_model("m", model_from_text(
                        "x = Parameter f32[1,3,80,80]; boxes = Parameter f32[1,5]; Result(boxes)"));
    save_tensor("a.npy", "f32[1,5] 0 20 10 30 1");
    save_tensor("b.npy", "f32[1,5] 60 60 70 70 1");
    CHECK_PRINTS("ovrun m.xml --input x=in.png a.npy b.npy --jobs 1 --draw {stem}.png", "");
    const Image first = load_png("a.png"), second = load_png("b.png");
    CHECK(*image_pixel(&first, 0, 25) && !*image_pixel(&second, 0, 25));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(classifies_the_example),
        SCRATCH_TEST(binds_inputs_and_saves_outputs),
        SCRATCH_TEST(names_the_cause),
        SCRATCH_TEST(never_overwrites_an_input),
        SCRATCH_TEST(summarises_large_outputs),
        SCRATCH_TEST(reads_labels_from_any_editor),
        SCRATCH_TEST(ranks_the_best_of_many_classes),
        SCRATCH_TEST(lists_and_draws_detections),
        SCRATCH_TEST(saves_pictures),
        SCRATCH_TEST(writes_the_graph_before_and_after_transforms),
        SCRATCH_TEST(a_made_up_key_is_no_other_outputs_name),
        SCRATCH_TEST(json_has_every_digit),
        SCRATCH_TEST(each_run_draws_on_a_clean_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
