// No program writes over what it reads, and none loses an old file to a full disk.
#include "tests/tools/saved_files.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <unistd.h>

static Arena arena;
static Error error;

// Each command writes the file that is named beside it.
static const struct {
    const char *command, *output;
} WRITERS[] = {
    {"ovrun c/model.xml --input c/input_0.npy --output o.npy", "o.npy"},
    {"ovrun c/model.xml --input c/input_0.npy --output o.npz", "o.npz"},
    {"ovrun c/model.xml --input c/input_0.npy --output o.png", "o.png"},
    {"ovrun c/model.xml --input c/input_0.npy --output-dir .", "output_0.npy"},
    {"ovrun c/model.xml c/input_0.npy --output {stem}.npz", "input_0.npz"},
    {"ovrun c/model.xml --input c/input_0.npy --info --graph o.dot", "o.dot"},
    {"ovrun c/model.xml --input c/input_0.npy --info --compiled-graph o.dot", "o.dot"},
    {"ovbench c/model.xml -i x=c/input_0.npy -niter 1 -hint none -trace o.json", "o.json"},
    {"ovcheck golden c --junit o.xml", "o.xml"},
    {"ovcheck golden --record . --model c/model.xml --input c/input_0.npy --force", "output_0.npy"},
    {"ovcheck diff c/model.xml --input c/input_0.npy --plot o.svg", "o.svg"},
    {"ovconvert c/model.xml o.xml", "o.xml"},
    {"ovconvert c/model.xml o.xml", "o.bin"},
};

static void save_case(void) {
    CHECK_OK(folder_create("c", &error));
    save_model("c/model",
               model_from_text("x = Parameter f32[1,1,32,32];"
                               "w = Const f32[1,1,32,32] random; y = Add(x, w); Result(y)"));
    save_tensor("c/input_0.npy", "f32[1,1,32,32] random");
}

static void no_link_leads_a_write_to_an_input(void **state) {
    (void)state;
    static const char *const INPUTS[] = {"c/model.xml", "c/model.bin", "c/input_0.npy"};
    save_case();
    for (int i = 0; i < COUNT_OF(WRITERS); i++) {
        const bool reads_tensor = strncmp(WRITERS[i].command, "ovconvert", 9) != 0;
        for (int input = 0; input < 2 + reads_tensor; input++) {
            CHECK(((i + input) % 2 ? link : symlink)(INPUTS[input], WRITERS[i].output) == 0);
            CHECK_REFUSES(WRITERS[i].command,
                          arena_printf(&arena, "%s leads to %s, which is an input",
                                       WRITERS[i].output, INPUTS[input]));
            CHECK(unlink(WRITERS[i].output) == 0);
        }
    }
}

static void a_full_disk_is_named(void **state) {
    (void)state;
    save_case();
    for (int i = 0; i < COUNT_OF(WRITERS); i++) {
        CHECK(symlink("/dev/full", WRITERS[i].output) == 0);
        CHECK_REFUSES(WRITERS[i].command, "No space left on device");
        CHECK(unlink(WRITERS[i].output) == 0);
    }
}

// A limit on the size of files stands in for a disk that fills up part of the way through.
static void a_failed_write_keeps_the_old_file(void **state) {
    (void)state;
    struct rlimit unlimited;
    glob_t leftovers;
    save_case();
    const int nowhere = open("/dev/null", O_WRONLY);
    CHECK(getrlimit(RLIMIT_FSIZE, &unlimited) == 0);
    for (int i = 0; i < COUNT_OF(WRITERS); i++) {
        save_text(WRITERS[i].output, "the old file");
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, unlimited.rlim_max}) == 0);
        const pid_t child = start_program(WRITERS[i].command, nowhere, nowhere);
        CHECK(setrlimit(RLIMIT_FSIZE, &unlimited) == 0);
        if (wait_for_program(child) != 2 || !file_contains(WRITERS[i].output, "the old file"))
            FAIL("%s does not fail cleanly", WRITERS[i].command);
        assert_int_equal(glob(".*tmp", 0, NULL, &leftovers), GLOB_NOMATCH);
    }
    close(nowhere);
}

static void lost_standard_output_is_a_failure(void **state) {
    (void)state;
    static const char *const COMMANDS[] = {
        "ovrun c/model.xml --random", "ovrun c/model.xml c",      "ovbench c/model.xml -niter 1",
        "ovcheck golden c",           "ovcheck diff c/model.xml", "ovconvert c/model.xml o.xml"};
    save_case();
    for (int i = 0; i < COUNT_OF(COMMANDS); i++) {
        const int full = open("/dev/full", O_WRONLY), err = creat("err", 0666);
        assert_int_equal(wait_for_program(start_program(COMMANDS[i], full, err)), 2);
        if (!file_contains("err", "cannot write to standard output: No space left on device"))
            FAIL("%s does not name the cause", COMMANDS[i]);
        close(full);
        close(err);
    }
}

static void an_interrupted_write_leaves_nothing_behind(void **state) {
    (void)state;
    save_model("m", model_from_text("x = Parameter f32[1,1]; y = Add(x, x); Result(y)"));
    // Each has so much context that scoring them all would take minutes.
    FILE *features = fopen("in.ark", "w");
    for (int i = 0; i < 100000; i++)
        fprintf(features, "u%d [ 1 ]\n", i);
    fclose(features);
    save_text("o.ark", "the old file");
    const int nowhere = open("/dev/null", O_WRONLY), folder = inotify_init1(IN_CLOEXEC);
    CHECK(inotify_add_watch(folder, ".", IN_CREATE) >= 0);
    signal(SIGTERM, SIG_DFL);
    const pid_t child = start_program(
        "ovrun m.xml --input in.ark --left-context 60000 --output o.ark", nowhere, nowhere);
    char creation[sizeof(struct inotify_event) + NAME_MAX + 1];
    CHECK(read(folder, creation, sizeof creation) > 0 && kill(child, SIGTERM) == 0);
    assert_int_equal(wait_for_program(child), 128 + SIGTERM);
    CHECK(file_contains("o.ark", "the old file"));
    assert_int_equal(glob(".*tmp", 0, NULL, &(glob_t){0}), GLOB_NOMATCH);
    close(folder);
    close(nowhere);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(no_link_leads_a_write_to_an_input),
        SCRATCH_TEST(a_full_disk_is_named),
        SCRATCH_TEST(a_failed_write_keeps_the_old_file),
        SCRATCH_TEST(lost_standard_output_is_a_failure),
        SCRATCH_TEST(an_interrupted_write_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
