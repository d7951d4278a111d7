#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include "tools/common/files.h"
#include "tools/common/json.h"
#include "tools/common/printing.h"

#include <glob.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Error error;

static void escapes_what_steers_a_terminal(void **state) {
    (void)state;
    assert_string_equal(printable("caffè 猫 \\").text, "caffè 猫 \\");
    assert_string_equal(printable("\x1B[2J\n").text, "\\x1b[2J\\x0a");
    assert_string_equal(printable("\xC2\x9B").text, "\\xc2\\x9b");          // a control
    assert_string_equal(printable("\xC0\xAF").text, "\\xc0\\xaf");          // overlong
    assert_string_equal(printable("\xED\xA0\x80").text, "\\xed\\xa0\\x80"); // a surrogate
    assert_string_equal(printable_bytes("猫", 2).text, "\\xe7\\x8c");
    assert_int_equal(printable_width("è\t"), 5);
    const Line cut = printable_bytes((const char[1000]){0}, 1000);
    assert_string_equal(cut.text + strlen(cut.text) - 7, "\\x00...");
}

static void json_stays_valid(void **state) {
    (void)state;
    Json *root = cJSON_CreateObject();
    json_add_text(root, "k\xFF", "\"\n\xE9");
    json_add_number(root, "n", -INFINITY);
    json_add_integer(root, "i", INT64_MAX);
    json_add_shape(root, "s", &SHAPE(2, DYNAMIC));
    char *text = cJSON_PrintUnformatted(root);
    assert_string_equal(text, "{\"k\uFFFD\":\"\\\"\\n\uFFFD\",\"n\":\"-Infinity\","
                              "\"i\":9223372036854775807,\"s\":[2,-1]}");
    cJSON_free(text);
    cJSON_Delete(root);
    save_text("bad.json", "[1,\n2]\n3");
    CHECK_ERROR(json_read("bad.json", &root, &error), "bad.json:3");
}

static void check_contents(const char *path, const char *expected) {
    Mapping file;
    CHECK_OK(mapping_open(path, &file, &error));
    assert_int_equal(file.size, strlen(expected));
    assert_memory_equal(file.data, expected, file.size);
    mapping_close(&file);
}

static void a_failed_write_changes_nothing(void **state) {
    (void)state;
    OutputFile file;
    glob_t leftovers;
    save_text("a", "old");
    CHECK_OK(output_open(&file, "a", &error));
    fputs("half", file.stream);
    CHECK_ERROR(output_close(&file, INVALID(&error, "gave up"), &error), "gave up");
    check_contents("a", "old");
    assert_int_equal(glob(".*tmp", 0, NULL, &leftovers), GLOB_NOMATCH);
    CHECK_ERROR(file_write("missing/a", "", 0, &error), "cannot write missing/a");
    CHECK_ERROR(folder_create("a/b", &error), "cannot create the folder a/b");
}

static void a_write_follows_links(void **state) {
    (void)state;
    CHECK_OK(folder_create("x/y/", &error));
    save_text("x/y/a", "old");
    CHECK(symlink("x/y/a", "link") == 0);
    CHECK_OK(file_write("link", "new", 3, &error));
    check_contents("x/y/a", "new");
    CHECK(same_file("link", "x/../x/y/a"));
}

static void a_read_only_file_is_kept(void **state) {
    (void)state;
    save_text("a", "old");
    CHECK(chmod("a", 0444) == 0 && symlink("a", "link") == 0);
    CHECK_ERROR(file_write("link", "new", 3, &error), "cannot write link: it is read-only");
    check_contents("a", "old");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escapes_what_steers_a_terminal), SCRATCH_TEST(json_stays_valid),
        SCRATCH_TEST(a_failed_write_changes_nothing),     SCRATCH_TEST(a_write_follows_links),
        SCRATCH_TEST(a_read_only_file_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
