// One run for each of many files.
#include "tests/tools/saved_files.h"

#include "tools/common/image.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static Arena arena;
static Error error;

static void save_number(const char *path, int number) {
    if (folder_length(path))
        CHECK_OK(folder_create(arena_strndup(&arena, path, folder_length(path)), &error));
    save_tensor(path, arena_printf(&arena, "f32[1] %d", number));
}

static void save_doubler(void) {
    save_model("m", model_from_text("x = Parameter f32[1]; y = Add-1(x, x); Result(y)"));
}

static void save_numbers(int count) {
    for (int i = 0; i < count; i++)
        save_number(arena_printf(&arena, "in/%03d.npy", i), i);
}

// Parses every line, and gives "FILE=VALUE " or "FILE! " for each.
static const char *digest(const char *lines) {
    const char *text = "";
    for (const char *end; *lines; lines = end + 1) {
        Json *line = cJSON_ParseWithOpts(lines, &end, false);
        CHECK(line && *end == '\n' && strchr(lines, '\n') == end);
        const char *file = json_at(line, "file")->valuestring;
        text = cJSON_HasObjectItem(line, "error")
                   ? arena_printf(&arena, "%s%s! ", text, file)
                   : arena_printf(&arena, "%s%s=%g ", text, file,
                                  json_at(line, "outputs/0/values/0")->valuedouble);
        cJSON_Delete(line);
    }
    return text;
}

static const char *digest_of_numbers(int count) {
    const char *text = "";
    for (int i = 0; i < count; i++)
        text = arena_printf(&arena, "%sin/%03d.npy=%d ", text, i, 2 * i);
    return text;
}

static const Outcome *check_results(const char *command, int exit_status, const char *expected) {
    const Outcome *outcome = check_program(command, exit_status, "", __FILE__, __LINE__);
    assert_string_equal(digest(outcome->out), expected);
    return outcome;
}

static void keeps_the_order_for_any_number_of_jobs(void **state) {
    (void)state;
    save_doubler();
    save_numbers(100);
    check_results("ovrun m.xml in --jobs 1", 0, digest_of_numbers(100));
    check_results("ovrun m.xml --input in/ --jobs 7 --json", 0, digest_of_numbers(100));
    check_results("ovrun m.xml in/002.npy in/001.npy", 0, "in/002.npy=4 in/001.npy=2 ");
    check_results("ovrun m.xml --input in/002.npy in/001.npy", 0, "in/002.npy=4 in/001.npy=2 ");
}

static void searches_folders(void **state) {
    (void)state;
    save_doubler();
    save_number("in/b.NPY", 1);
    save_number("in/a/deep/c.npy", 2);
    save_number("in/.hidden/d.npy", 3);
    save_number("in/._b.npy", 4);
    save_number("other/e.npy", 5);
    save_text("in/notes.txt", "");
    CHECK(symlink("..", "in/a/loop") == 0 && symlink("../other", "in/link") == 0);
    const Outcome *outcome =
        check_results("ovrun m.xml in", 0, "in/a/deep/c.npy=4 in/b.NPY=2 in/link/e.npy=10 ");
    CHECK_CONTAINS(outcome->err, "skipped 1 that is not");
    check_results("ovrun m.xml in/.hidden", 0, "in/.hidden/d.npy=6 ");
    CHECK_OK(folder_create("empty", &error));
    CHECK_REFUSES("ovrun m.xml empty", "no .jpg, .jpeg, .png or .npy file in or under empty");
}

static void goes_on_after_a_bad_file(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[?]; s = Const i64[1] 1;"
                                    "y = Reshape-1(x, s) special_zero=false; Result(y)"));
    save_number("in/a.npy", 1);
    save_text("in/b.png", "\x89PNG");
    save_tensor("in/c.npy", "f32[2] 0");
    CHECK(symlink("gone", "in/d.npy") == 0);
    save_number("in/e.npy", 5);
    const Outcome *outcome =
        check_results("ovrun m.xml in missing.npy --output-dir out", 2,
                      "in/a.npy=1 in/b.png! in/c.npy! in/d.npy! in/e.npy=5 missing.npy! ");
    CHECK_CONTAINS(outcome->err, "ovrun: in/b.png, for input x: cannot decode the PNG");
    CHECK_CONTAINS(outcome->err, "ovrun: in/c.npy: ");
    CHECK_CONTAINS(outcome->err, "ovrun: 4 of 6 files failed\n");
    check_npy("out/in/e.npy/output_0.npy", "f32[1] 5");
    CHECK(!file_exists("out/in/c.npy"));
}

static void says_once_what_is_wrong_for_every_file(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1]; w = Const f32[1,3] 1;"
                                    "y = Multiply-1(x, w); Result(y)"));
    save_numbers(3);
    save_text("labels.txt", "a\nb\n");
    static const char *const CASES[][2] = {
        {"--labels labels.txt", "stopped after 0 of 3 files: in/00"},
        {"--mean x", "--mean is \"x\""},
        {"--output o.npy", "put {name} or {stem} in that path"},
        {"--output o.jsonl", "JSON goes to standard output"},
        {"--output-dir m.xml", "cannot create the folder m.xml"},
        {"--input x=in/000.npy", "no input is left for in"},
        {"--info", "describes one model"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        const char *command = arena_printf(&arena, "ovrun m.xml in %s", CASES[i][0]);
        assert_string_equal(CHECK_REFUSES(command, CASES[i][1])->out, "");
    }
}

static void starts_each_file_from_the_first_state(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1]; z = Const f32[1] 100;"
                                    "s = ReadValue-6(z) variable_id=sum; y = Add(s, x);"
                                    "a = Assign-6(y) variable_id=sum; Result(y)"));
    save_numbers(3);
    check_results("ovrun m.xml in --jobs 1", 0, "in/000.npy=100 in/001.npy=101 in/002.npy=102 ");
}

static void feeds_several_inputs(void **state) {
    (void)state;
    save_model("m", model_from_text("a = Parameter f32[1]; b = Parameter f32[1];"
                                    "y = Subtract-1(a, b); Result(y)"));
    save_number("left/p.npy", 10);
    save_number("left/q.npy", 20);
    save_number("left/r.npy", 30);
    save_number("right/p.NPY", 1);
    save_number("right/r.png", 2);
    save_number("right/r.npy", 3);
    check_results("ovrun m.xml left --input a=right/r.npy", 0,
                  "left/p.npy=-7 left/q.npy=-17 left/r.npy=-27 ");
    const Outcome *outcome = check_results("ovrun m.xml --input left --input right", 2,
                                           "left/p.npy=9 left/q.npy! left/r.npy=27 ");
    CHECK_CONTAINS(outcome->err, "left/q.npy has no file of the same name in right");
    save_number("right/p.jpg", 4);
    CHECK_REFUSES("ovrun m.xml --input left --input right", "left/p.npy could go with right/p.");
    CHECK_PRINTS("ovrun m.xml left --random", "left/r.npy");
}

static void saves_each_file_under_its_own_name(void **state) {
    (void)state;
    save_doubler();
    save_number("in/a/x.npy", 1);
    save_number("in/ab/x.npy", 2);
    CHECK_PRINTS("ovrun m.xml in/a/x.npy in/a/../ab/x.npy --output-dir out --output o/{stem}-2.npy",
                 "\"saved\":[{\"file\":\"out/a/x.npy/output_0.npy\"},{\"file\":\"o/a/x-2.npy\"}]");
    check_npy("out/ab/x.npy/output_0.npy", "f32[1] 4");
    check_npy("o/a/x-2.npy", "f32[1] 2");

    save_number("in/a/x.png", 3);
    CHECK_REFUSES("ovrun m.xml in --output new/{stem}.npy", "new/a/x.npy would be written twice");
    CHECK(!file_exists("new"));
    CHECK_PRINTS("ovrun m.xml in --output new/{name}.npy", "");
    check_npy("new/a/x.png.npy", "f32[1] 6");
    CHECK_REFUSES("ovrun m.xml in/ab --output unmade/../in/ab/{stem}.npy", "is an input");
    CHECK_REFUSES("ovrun m.xml in/ab --output in/ab/{stem}.npy", "is an input");
    check_npy("in/ab/x.npy", "f32[1] 2");
}

static void takes_odd_names_as_text(void **state) {
    (void)state;
    save_doubler();
    const char *longest = arena_printf(&arena, "in/z%0250d.npy", 0);
    save_number("in/-\" \n\x1B[2J.npy", 1);
    save_number("in/caf\xE9.npy", 2);
    save_number("in/x{stem}%s.npy", 3);
    save_number(longest, 4);
    const Outcome *outcome = check_results(
        "ovrun m.xml in --output out/{name}.npy", 2,
        arena_printf(&arena, "in/-\" \n\x1B[2J.npy=2 in/caf\uFFFD.npy=4 in/x{stem}%%s.npy=6 %s! ",
                     longest));
    CHECK_CONTAINS(outcome->out, "\"file_hex\":\"696e2f636166e92e6e7079\"");
    CHECK_CONTAINS(outcome->err, "a name of over 255 bytes");
    check_npy("out/caf\xE9.npy.npy", "f32[1] 4");
    check_npy("out/x{stem}%s.npy.npy", "f32[1] 6");
    save_number("in/...npy", 5);
    CHECK_PRINTS("ovrun m.xml in/...npy --output out/{stem}/y.npy", "out/...npy/y.npy");
}

static void fits_pictures_of_any_size(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1,1,1,1]; Result(x)"));
    for (int side = 1; side <= 2; side++) {
        Image image;
        CHECK_OK(image_create(side, side, 1, &arena, &image, &error));
        memset(image.pixels, 50 * side, side * side);
        CHECK_OK(image_write_png(arena_printf(&arena, "%d.png", side), &image, &error));
    }
    const Outcome *outcome = check_results("ovrun m.xml . --scale 10", 0, "./1.png=5 ./2.png=10 ");
    CHECK_CONTAINS(outcome->err, "./1.png: 1x1 grey");
    assert_null(strstr(outcome->err, "2.png"));
}

static void calibrates_on_more_than_the_first_file(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1,1]; y = Relu(x); Result(y)"));
    save_text("a.npy", "");
    save_tensor("b.npy", "f32[1,1] 1");
    save_tensor("c.npy", "f32[1,1] 1024");
    const Outcome *outcome = CHECK_REFUSES("ovrun m.xml . --device GNA", "1 of 3 files failed");
    assert_null(strstr(outcome->err, "saturated"));
    outcome = run_program("ovrun m.xml . --device GNA --config GNA_SCALE_FACTOR=1e12");
    CHECK_CONTAINS(outcome->err, "warning: 2 values saturated in layer \"x\"\n");
}

static const char *read_to_end(int descriptor) {
    enum { ROOM = 1 << 20 };
    char *text = arena_alloc(&arena, ROOM + 1, 1);
    for (ssize_t used = 0, count; (count = read(descriptor, text + used, ROOM - used)) > 0;)
        used += count;
    close(descriptor);
    return text;
}

// The pipe holds far less than all the results, so the program cannot be done before the signal.
static void stops_tidily_when_interrupted(void **state) {
    (void)state;
    enum { COUNT = 600 };
    save_doubler();
    save_numbers(COUNT);
    int out[2];
    const int err = creat("err", 0666);
    CHECK(pipe2(out, O_CLOEXEC) == 0 && fcntl(out[1], F_SETPIPE_SZ, 4096) > 0);
    signal(SIGINT, SIG_DFL); // a job in the background inherits SIG_IGN
    const pid_t child = start_program("ovrun m.xml in --jobs 3 --output-dir o", out[1], err);
    close(out[1]);
    close(err);
    char first;
    CHECK(read(out[0], &first, 1) == 1 && kill(child, SIGINT) == 0);
    const char *lines = arena_printf(&arena, "%c%s", first, read_to_end(out[0]));
    assert_int_equal(wait_for_program(child), 128 + SIGINT);
    int done = 0;
    for (const char *at = lines; *at; at++)
        done += *at == '\n';
    assert_string_equal(digest(lines), digest_of_numbers(done));
    CHECK(file_contains("err", arena_printf(&arena, "after %d of 600 files: interrupted", done)));
    CHECK(file_exists(arena_printf(&arena, "o/%03d.npy/output_0.npy", done - 1)));
    CHECK(!file_exists(arena_printf(&arena, "o/%03d.npy", done)));
}

static void shows_a_bar_and_plain_text_on_a_terminal(void **state) {
    (void)state;
    save_doubler();
    save_numbers(2);
    assert_null(strchr(run_program("ovrun m.xml in")->err, '\r'));
    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    if (screen < 0 || unlockpt(screen) != 0)
        skip();
    const int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);
    setenv("TERM", "xterm", true);
    const pid_t child = start_program("ovrun m.xml in --jobs 1", terminal, terminal);
    close(terminal);
    const char *shown = read_to_end(screen);
    assert_int_equal(wait_for_program(child), 0);
    CHECK_CONTAINS(shown, "[##########          ] 1/2, ");
    CHECK_CONTAINS(shown, "\r\033[K\r\nin/001.npy\r\ny  f32[1]  2\r\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(keeps_the_order_for_any_number_of_jobs),
        SCRATCH_TEST(searches_folders),
        SCRATCH_TEST(goes_on_after_a_bad_file),
        SCRATCH_TEST(says_once_what_is_wrong_for_every_file),
        SCRATCH_TEST(starts_each_file_from_the_first_state),
        SCRATCH_TEST(feeds_several_inputs),
        SCRATCH_TEST(saves_each_file_under_its_own_name),
        SCRATCH_TEST(takes_odd_names_as_text),
        SCRATCH_TEST(fits_pictures_of_any_size),
        SCRATCH_TEST(calibrates_on_more_than_the_first_file),
        SCRATCH_TEST(stops_tidily_when_interrupted),
        SCRATCH_TEST(shows_a_bar_and_plain_text_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
