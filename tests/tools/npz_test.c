// Archives of utterances, whole and damaged.
#include "tests/tools/saved_files.h"

#include "core/bits.h"
#include "tools/common/utterances.h"

#include <minizip/zip.h>

static Arena arena;
static Error error;

// Of a member's compressed and uncompressed sizes, in the archive's directory.
enum { PACKED_SIZE_OFFSET = 20, SIZE_OFFSET = 24 };

typedef struct {
    char *bytes;
    size_t size;
} File;

static File load(const char *path) {
    Mapping mapping;
    CHECK_OK(mapping_open(path, &mapping, &error));
    const File file = {arena_copy(&arena, mapping.data, (int64_t)mapping.size, 1), mapping.size};
    mapping_close(&mapping);
    return file;
}

// With the members "u" and `second`, as np.savez or np.savez_compressed writes it.
static File make_archive(int method, const char *second) {
    save_tensor("u.npy", "f32[2,2] 1 2 3 4");
    const File array = load("u.npy");
    zipFile zip = zipOpen("made.npz", APPEND_STATUS_CREATE);
    const char *const names[] = {"u.npy", arena_printf(&arena, "%s.npy", second)};
    for (int i = 0; i < COUNT_OF(names); i++)
        CHECK(zipOpenNewFileInZip(zip, names[i], NULL, NULL, 0, NULL, 0, NULL, method,
                                  method ? Z_BEST_COMPRESSION : 0) == ZIP_OK &&
              zipWriteInFileInZip(zip, array.bytes, array.size) == ZIP_OK &&
              zipCloseFileInZip(zip) == ZIP_OK);
    CHECK(zipClose(zip, NULL) == ZIP_OK);
    return load("made.npz");
}

// Whatever is read must be right.
static Status read_archive(const char *bytes, size_t size) {
    Utterances read;
    remove("in.npz");
    save_bytes("in.npz", bytes, size);
    TRY(utterances_read("in.npz", &arena, &read, &error));
    assert_int_equal(read.count, 2);
    for (int i = 0; i < read.count; i++) {
        const KaldiMatrix *frames = &read.items[i].frames;
        check_tensor_text(&(Tensor){OVR_F32, SHAPE(frames->rows, frames->columns), frames->data},
                          "f32[2,2] 1 2 3 4");
    }
    return OVR_OK;
}

static void damage_never_changes_the_frames(void **state) {
    (void)state;
    enum { TRAILING_ZEROS = 4 }; // which minizip does not miss
    for (int method = 0; method <= Z_DEFLATED; method += Z_DEFLATED) {
        const File file = make_archive(method, "v");
        CHECK_OK(read_archive(file.bytes, file.size));
        for (size_t at = 0; at < file.size; at++) {
            if (read_archive(file.bytes, at) == OVR_OK && at < file.size - TRAILING_ZEROS)
                FAIL("%zu bytes of %zu are taken for an archive", at, file.size);
            file.bytes[at] ^= 0x55;
            read_archive(file.bytes, file.size);
            file.bytes[at] ^= 0x55;
        }
    }
}

static void a_claimed_size_is_checked_before_it_is_allocated(void **state) {
    (void)state;
    for (int method = 0; method <= Z_DEFLATED; method += Z_DEFLATED) {
        const File file = make_archive(method, "v");
        char *entry = memmem(file.bytes, file.size, "PK\1\2", 4);
        bits_store(entry + SIZE_OFFSET, 32, 0, 2000000000);
        CHECK_ERROR(read_archive(file.bytes, file.size),
                    "\"u\": the file is too short for the 2000000000 bytes");
        bits_store(entry + PACKED_SIZE_OFFSET, 32, 0, 2000000000);
        CHECK_ERROR(read_archive(file.bytes, file.size), "too short");
    }
}

static void a_key_has_up_to_255_bytes(void **state) {
    (void)state;
    File file = make_archive(0, arena_printf(&arena, "%0255d", 0));
    CHECK_OK(read_archive(file.bytes, file.size));
    file = make_archive(0, arena_printf(&arena, "%0256d", 0));
    CHECK_ERROR(read_archive(file.bytes, file.size),
                "in.npz: a key is past the limit of 255 bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(damage_never_changes_the_frames),
        SCRATCH_TEST(a_claimed_size_is_checked_before_it_is_allocated),
        SCRATCH_TEST(a_key_has_up_to_255_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
