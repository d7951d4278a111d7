#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include "core/mapping.h"
#include "tools/common/inputs.h"
#include "tools/common/npy.h"

#include <string.h>

static Arena arena;
static Error error;

#define BYTES(text) ((ovr_string){text, sizeof(text) - 1})

static Tensor literal(const char *text) {
    Tensor tensor;
    CHECK_OK(tensor_from_text(text, &arena, &tensor, &error));
    return tensor;
}

static void check_tensor(const Tensor *actual, const char *expected_text) {
    const Tensor expected = literal(expected_text);
    assert_int_equal(actual->type, expected.type);
    CHECK_OK(tensors_match(actual, &expected, 0, &error));
}

static Status decode(int version, const char *header, ovr_string data, Tensor *tensor) {
    char file[512] = "\x93NUMPY";
    file[6] = (char)version;
    file[8] = (char)strlen(header);
    char *end = mempcpy(file + (version == 1 ? 10 : 12), header, strlen(header));
    end = mempcpy(end, data.bytes, data.size);
    // A copy of the exact size lets the sanitizer see any read past it.
    return npy_decode(arena_copy(&arena, file, end - file, 1), end - file, &arena, tensor, &error);
}

static const char *header(const char *dtype, const char *fortran_order, const char *shape) {
    return arena_printf(&arena, "{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", dtype,
                        fortran_order, shape);
}

static void reads_every_form(void **state) {
    (void)state;
    const struct {
        const char *dtype, *fortran_order, *shape;
        ovr_string data;
        const char *expected;
    } cases[] = {
        {"'<f4'", "False", "()", BYTES("\0\0\xC0\x3F"), "f32[] 1.5"},
        {"'>f8'", "False", "(1,)", BYTES("\xC0\x04\0\0\0\0\0\0"), "f64[1] -2.5"},
        {"'<f2'", "False", "(1L, 1L)", BYTES("\0\x3C"), "f16[1,1] 1"},
        {"'>i2'", "False", "(2,)", BYTES("\1\2\xFF\xFE"), "i16[2] 258 -2"},
        {"'|b1'", "False", "(2,)", BYTES("\1\0"), "boolean[2] 1 0"},
        {"'|u1'", "True", "(2, 3)", BYTES("\1\4\2\5\3\6"), "u8[2,3] 1 2 3 4 5 6"},
        {"'|S2'", "True", "(2, 2)", BYTES("a\0ccb\0\0\0"), "string[2,2] \"a\" \"b\" \"cc\" \"\""},
        {"'>U2'", "False", "(1,)", BYTES("\0\0\0\xE9\0\1\xF6\0"), "string[1] \"é😀\""},
    };
    for (int version = 1; version <= 3; version++) {
        for (int i = 0; i < COUNT_OF(cases); i++) {
            Tensor tensor;
            const char *text = header(cases[i].dtype, cases[i].fortran_order, cases[i].shape);
            CHECK_OK(decode(version, text, cases[i].data, &tensor));
            check_tensor(&tensor, cases[i].expected);
        }
    }
}

static void names_what_it_cannot_read(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"'<f4'", "(2,)", "truncated: f32[2] needs 8 bytes, and there are 4"},
        {"'<c8'", "()", "<c8"},
        {"'|O'", "()", "pickled"},
        {"[('a', '<i4')]", "()", "records"},
        {"'<f4'", "(-1,)", "malformed shape"},
        {"'<f4'", "(4294967296, 4294967296)", "elements"},
        {"'<U0'", "(1000000000,)", "width of zero"},
        {"'<f4', 'descr': '<f'", "()", "matches no element type"},
        {"'<U1', 'descr': '<U9223372036854775807'", "()", "matches no element type"},
        {"'<U1'", "()", "not a character"},
    };
    Tensor tensor;
    for (int i = 0; i < COUNT_OF(CASES); i++)
        CHECK_ERROR(decode(1, header(CASES[i][0], "False", CASES[i][1]), BYTES("abcd"), &tensor),
                    CASES[i][2]);
    CHECK_ERROR(decode(4, "{}", BYTES(""), &tensor), "version 4");
    const char *whole = header("'<f4'", "False", "(1,)");
    for (size_t length = 0; whole[length] != '}'; length++)
        CHECK(decode(1, arena_strndup(&arena, whole, length), BYTES("abcd"), &tensor) != OVR_OK);
}

static void check_written(const char *text, const char *dtype, const char *shape, ovr_string data) {
    const Tensor tensor = literal(text);
    Mapping file;
    CHECK_OK(npy_write("a.npy", &tensor, &error));
    CHECK_OK(mapping_open("a.npy", &file, &error));
    const char *expected = arena_printf(
        &arena, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }", dtype, shape);
    assert_int_equal(file.size, 128 + data.size);
    assert_memory_equal(file.data, "\x93NUMPY\1\0\x76\0", 10);
    assert_memory_equal(file.data + 10, expected, strlen(expected));
    assert_int_equal(file.data[127], '\n');
    assert_memory_equal(file.data + 128, data.bytes, data.size);
    mapping_close(&file);
}

static void writes_what_numpy_reads(void **state) {
    (void)state;
    check_written("i32[] -2", "<i4", "()", BYTES("\xFE\xFF\xFF\xFF"));
    check_written("bf16[1] 1.5", "<f4", "(1,)", BYTES("\0\0\xC0\x3F"));
    check_written("i4[1,3] -8 7 1", "|i1", "(1, 3)", BYTES("\xF8\7\1"));
    check_written("u1[2] 0 1", "|u1", "(2,)", BYTES("\0\1"));
    check_written("string[2] \"é\" \"\"", "<U1", "(2,)", BYTES("\xE9\0\0\0\0\0\0\0"));
    check_written("string[1] \"a\xFF\"", "|S2", "(1,)", BYTES("a\xFF"));
}

static Status adapt(const char *text, ElementType type, Tensor *tensor) {
    *tensor = literal(text);
    return tensor_adapt(&(ovr_port){.type = type, .shape = SHAPE(DYNAMIC)}, tensor, &arena, &error);
}

static void converts_only_what_is_safe(void **state) {
    (void)state;
    Tensor tensor;
    CHECK_OK(adapt("f64[1] 0.1", OVR_F16, &tensor));
    check_tensor(&tensor, "f16[1] 0.0999755859375");
    CHECK_OK(adapt("f32[2] -3 4", OVR_I8, &tensor));
    check_tensor(&tensor, "i8[2] -3 4");
    CHECK_ERROR(adapt("f32[1] 1.5", OVR_I32, &tensor), "cannot hold the value 1.5");
    CHECK_ERROR(adapt("f32[1] nan", OVR_I32, &tensor), "nan");
    CHECK_ERROR(adapt("i64[1] -1", OVR_U64, &tensor), "-1");
    CHECK_ERROR(adapt("i64[1] 9007199254740993", OVR_F64, &tensor), "9007199254740993");
    CHECK_ERROR(adapt("u8[1] 2", OVR_BOOLEAN, &tensor), "takes boolean");
    CHECK_ERROR(adapt("u8[1] 2", OVR_STRING, &tensor), "takes string");
    CHECK_ERROR(adapt("f32[1,1] 2", OVR_F32, &tensor), "[1,1], but the input takes [?]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_form),
        cmocka_unit_test(names_what_it_cannot_read),
        SCRATCH_TEST(writes_what_numpy_reads),
        cmocka_unit_test(converts_only_what_is_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
