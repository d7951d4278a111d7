// The reader's side of docs/limits.md.
#include "ir_reader/reader.h"
#include "tests/support/ir_text.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define X PARAMETER(0, "x", "f32", "2")

// XML whose middle is a pattern, printed `count` times with each "%1$d" counting from 2.
typedef struct {
    const char *start, *pattern;
    int count;
    const char *end, *words;
} Repetition;

static Status read_repetition(const Repetition *file, int count, Error *error) {
    char *xml;
    size_t size;
    FILE *stream = open_memstream(&xml, &size);
    CHECK(stream);
    fputs(file->start, stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, file->pattern, i + 2);
    fputs(file->end, stream);
    CHECK(fclose(stream) == 0);
    static char weights[1 << 20];
    Model *model;
    const Status status = ir_read_memory(xml, size, weights, sizeof weights, &model, error);
    model_release(model);
    free(xml);
    return status;
}

static void each_limit_admits_its_number_and_no_more(void **state) {
    (void)state;
    // clang-format off
#define BEFORE_EDGES "<net version='10'><layers>" RESULT(1)
#define FROM_EDGES "</layers><edges>" EDGE(0, 1, 0) "</edges>"
#define INPUT_UP_TO_NAME "<layer id='0' type='Parameter' version='opset1' name='"
#define SCALAR "<data element_type='f32' shape=''/>"
    static const Repetition FILES[] = {
        {BEFORE_EDGES X FROM_EDGES "<rt_info>", "<a value=''/>", 100000, "</rt_info></net>",
         "rt_info has over 100000 entries"},
        {BEFORE_EDGES X FROM_EDGES "<rt_info><a value='' name='", "k", 1024, "'/></rt_info></net>",
         "key is over 1024 bytes"},
        {BEFORE_EDGES X FROM_EDGES "<a", " a%1$d=''", 1024, "/></net>", "too many attributes"},
        {BEFORE_EDGES X FROM_EDGES, "<a xmlns:n='u'/>", 64, "</net>", "over 64 namespaces"},
        {BEFORE_EDGES INPUT_UP_TO_NAME, "n", 4096,
         "'>" SCALAR ONE_OUTPUT "</layer>" FROM_EDGES "</net>", "name is over 4096 bytes"},
        {BEFORE_EDGES INPUT_UP_TO_NAME "'>" SCALAR "<output><port id='9' names='", "%1$d,", 1024,
         "'/></output></layer>" FROM_EDGES "</net>", "over 1024 names"},
        {BEFORE_EDGES X "<layer id='2' type='Concat' version='opset1'><input>", "<port id='%1$d0'/>",
         4096, "</input></layer>" FROM_EDGES "</net>", "over 4096 ports"},
        {BEFORE_EDGES "<layer id='0' type='Parameter' version='opset1'>"
         "<data element_type='f32' shape='1", ",1", 11,
         "'/>" ONE_OUTPUT "</layer>" FROM_EDGES "</net>", "more than 12 dimensions"},
    };
    // clang-format on
    for (const Repetition *file = FILES; file < FILES + COUNT_OF(FILES); file++) {
        Error error;
        CHECK_OK(read_repetition(file, file->count, &error));
        CHECK_ERROR(read_repetition(file, file->count + 1, &error), file->words);
    }
}

// Instructions are named too, and open no tag.
static void names_are_limited(void **state) {
    (void)state;
    static const char *const PATTERNS[] = {"<a%1$d/>", "<a a%1$d=''/>", "<?a%1$d?>"};
    for (int i = 0; i < COUNT_OF(PATTERNS); i++) {
        Error error;
        CHECK_ERROR(
            read_repetition(&(Repetition){"<net>", PATTERNS[i], .end = "</net>"}, 55000, &error),
            "over 50000 names");
    }
}

// 1 GiB, and 256 times the .bin. In an old file, a constant that nothing uses is an output.
static void constants_share_their_bytes_only_so_often(void **state) {
    (void)state;
    static const Repetition FILE_OF_CONSTANTS = {
        "<net version='7'><layers>",
        "<layer id='%1$d' name='%1$d' type='Const'><output><port id='0'><dim>262144</dim></port>"
        "</output><blobs><custom offset='0' size='1048576'/></blobs></layer>",
        .end = "</layers></net>"};
    Error error;
    CHECK_OK(read_repetition(&FILE_OF_CONSTANTS, 1024 + 256, &error));
    CHECK_ERROR(read_repetition(&FILE_OF_CONSTANTS, 1024 + 257, &error), "over 256 times each");
}

static void a_huge_file_is_refused_unread(void **state) {
    (void)state;
    char start[8192];
    snprintf(start, sizeof start, "%-8000s", "<net version='11'>");
    save_text("m.xml", start);
    CHECK(truncate("m.xml", (512 << 20) + 1) == 0);
    Model *model;
    Error error;
    CHECK_ERROR(ir_read_file("m.xml", NULL, &model, &error), "larger than 512 MiB");
}

static void no_other_file_is_opened(void **state) {
    (void)state;
#define VALID NET(11, X RESULT(1), EDGE(0, 1, 0), "")
    static const char *const FILES[][2] = {
        {"<!DOCTYPE net SYSTEM 'other'>" VALID, "DOCTYPE"},
        {"<!DOCTYPE net [<!ENTITY e SYSTEM 'other'>]><net>&e;</net>", "DOCTYPE"},
        {"<!DOCTYPE net [<!ENTITY % e SYSTEM 'other'> %e;]>" VALID, "DOCTYPE"},
        {"<!DOCTYPE net [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><net name='&b;'/>", "DOCTYPE"},
        {"<?xml version='1.0' standalone='maybe'?><!DOCTYPE net SYSTEM 'other'>" VALID,
         "malformed"},
        {"<?xml-stylesheet href='other'?><net version='11' "
         "xmlns:x='http://www.w3.org/2001/XInclude'>"
         "<x:include href='other'/></net>",
         "no <layers>"},
    };
    save_text("other", "<layers/>");
    const int watch = inotify_init1(IN_NONBLOCK);
    if (watch < 0 || inotify_add_watch(watch, "other", IN_OPEN) < 0)
        skip();
    Model *model;
    Error error;
    char events[256];
    for (int i = 0; i < COUNT_OF(FILES); i++) {
        save_text("m.xml", FILES[i][0]);
        CHECK_ERROR(ir_read_file("m.xml", NULL, &model, &error), FILES[i][1]);
    }
    CHECK(read(watch, events, sizeof events) < 0);
    CHECK_ERROR(ir_read_file("other", NULL, &model, &error), "its root is <layers>");
    CHECK(read(watch, events, sizeof events) > 0); // so the watch does work
    close(watch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_admits_its_number_and_no_more),
        cmocka_unit_test(names_are_limited),
        cmocka_unit_test(constants_share_their_bytes_only_so_often),
        SCRATCH_TEST(a_huge_file_is_refused_unread),
        SCRATCH_TEST(no_other_file_is_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
