#include "tools/common/npy.h"

#include "tools/common/files.h"
#include "tools/common/printing.h"
#include "tools/common/utf8.h"

#include <errno.h>
#include <inttypes.h>
#include <minizip/zip.h>
#include <string.h>

enum { PREAMBLE_SIZE = 10, HEADER_ALIGNMENT = 64 };

// A file's contents: the header, then the data.
typedef struct {
    Line header;
    size_t header_size;
    const char *data;
    size_t data_size;
} Encoded;

char npy_kind(ElementType type) {
    if (type == OVR_BOOLEAN)
        return 'b';
    if (type == OVR_F64 || type == OVR_F32 || type == OVR_F16)
        return 'f';
    if (type_is_integer(type) && type_bits(type) >= 8)
        return type_is_unsigned(type) ? 'u' : 'i';
    return 0;
}

ElementType npy_stored_type(ElementType type) {
    if (npy_kind(type) || type == OVR_STRING)
        return type;
    return type_is_float(type) ? OVR_F32 : type_is_unsigned(type) ? OVR_U8 : OVR_I8;
}

static void encode_header(char kind, int64_t size, const Shape *shape, Encoded *encoded) {
    Line *header = &encoded->header;
    const bool unordered = kind == 'S' || (kind != 'U' && size == 1);
    line_append(header, "%*s{'descr': '%c%c%" PRId64 "', 'fortran_order': False, 'shape': (",
                PREAMBLE_SIZE, "", unordered ? '|' : '<', kind, size);
    for (int axis = 0; axis < shape->rank; axis++)
        line_append(header, "%s%" PRId64, axis ? ", " : "", shape->dims[axis]);
    line_append(header, "%s), }", shape->rank == 1 ? "," : "");
    const int64_t used = (int64_t)strlen(header->text) + 1;
    encoded->header_size = round_up(used, HEADER_ALIGNMENT);
    line_append(header, "%*s\n", (int)(encoded->header_size - used), "");
    const size_t length = encoded->header_size - PREAMBLE_SIZE;
    const uint8_t preamble[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, length % 256, length / 256};
    memcpy(header->text, preamble, sizeof preamble);
}

// Returns the number of characters, or -1 if the string is not UTF-8. `codes` may be NULL.
static int64_t utf8_to_utf32(ovr_string string, uint32_t *codes) {
    int64_t count = 0;
    for (size_t read = 0; read < string.size; count++) {
        uint32_t code;
        const int length = utf8_decode(string.bytes + read, string.size - read, &code);
        if (!length)
            return -1;
        if (codes)
            codes[count] = code;
        read += length;
    }
    return count;
}

static Status encode_strings(const Tensor *tensor, Arena *arena, Encoded *encoded, Error *error) {
    const ovr_string *strings = tensor->data;
    const int64_t count = tensor_count(tensor);
    int64_t most_bytes = 1, most_characters = 1;
    bool unicode = true;
    for (int64_t i = 0; i < count; i++) {
        const int64_t characters = utf8_to_utf32(strings[i], NULL);
        unicode = unicode && characters >= 0;
        most_characters = max_i64(most_characters, characters);
        most_bytes = max_i64(most_bytes, (int64_t)strings[i].size);
    }
    const size_t item_size = unicode ? 4 * most_characters : most_bytes;
    char *items = arena_alloc(arena, count, item_size);
    REQUIRE_MEMORY(items, error);
    for (int64_t i = 0; i < count; i++) {
        if (unicode)
            utf8_to_utf32(strings[i], (uint32_t *)(items + i * item_size));
        else if (strings[i].size)
            memcpy(items + i * item_size, strings[i].bytes, strings[i].size);
    }
    *encoded = (Encoded){.data = items, .data_size = count * item_size};
    encode_header(unicode ? 'U' : 'S', unicode ? most_characters : most_bytes, &tensor->shape,
                  encoded);
    return OVR_OK;
}

static Status encode(const Tensor *tensor, Arena *arena, Encoded *encoded, Error *error) {
    if (tensor->type == OVR_STRING)
        return encode_strings(tensor, arena, encoded, error);
    Tensor stored = {npy_stored_type(tensor->type), tensor->shape, tensor->data};
    if (stored.type != tensor->type) {
        TRY(tensor_allocate(&stored, arena, error));
        tensor_copy(&stored, 0, tensor, 0, tensor_count(tensor));
    }
    *encoded = (Encoded){.data = stored.data, .data_size = tensor_bytes(&stored)};
    encode_header(npy_kind(stored.type), type_bits(stored.type) / 8, &stored.shape, encoded);
    return OVR_OK;
}

static Status write_encoded(const char *path, const Encoded *encoded, Error *error) {
    OutputFile file;
    TRY(output_open(&file, path, error));
    fwrite(encoded->header.text, 1, encoded->header_size, file.stream);
    if (encoded->data_size)
        fwrite(encoded->data, 1, encoded->data_size, file.stream);
    return output_close(&file, OVR_OK, error);
}

Status npy_write(const char *path, const Tensor *tensor, Error *error) {
    Arena arena = {0};
    Encoded encoded;
    Status status = encode(tensor, &arena, &encoded, error);
    if (status == OVR_OK)
        status = write_encoded(path, &encoded, error);
    arena_free(&arena);
    return status;
}

static bool zip_append(zipFile zip, const char *data, size_t size) {
    enum { LARGEST_WRITE = 1 << 30 };
    for (size_t done = 0; done < size; done += LARGEST_WRITE)
        if (zipWriteInFileInZip(zip, data + done, min_i64(size - done, LARGEST_WRITE)) != ZIP_OK)
            return false;
    return true;
}

// Uncompressed, as np.savez writes them.
static bool zip_add(zipFile zip, const char *name, const Encoded *encoded) {
    enum { STORED = 0, UTF8_NAME_FLAG = 1 << 11 };
    const zip_fileinfo fixed_date = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    const bool large = encoded->header_size + encoded->data_size >= UINT32_MAX;
    return zipOpenNewFileInZip4_64(zip, name, &fixed_date, NULL, 0, NULL, 0, NULL, STORED, 0, 0, 0,
                                   0, 0, NULL, 0, 0, UTF8_NAME_FLAG, large) == ZIP_OK &&
           zip_append(zip, encoded->header.text, encoded->header_size) &&
           zip_append(zip, encoded->data, encoded->data_size) && zipCloseFileInZip(zip) == ZIP_OK;
}

static Status write_archive(const char *path, const char *const *names, const Tensor *tensors,
                            int count, Arena *arena, Error *error) {
    Encoded *members = ARENA_NEW(arena, Encoded, count);
    const char **file_names = ARENA_NEW(arena, const char *, count);
    REQUIRE_MEMORY(members && file_names, error);
    for (int i = 0; i < count; i++) {
        file_names[i] = arena_printf(arena, "%s.npy", names[i]);
        REQUIRE_MEMORY(file_names[i], error);
        TRY(encode(&tensors[i], arena, &members[i], error));
    }
    OutputFile file;
    TRY(output_open(&file, path, error));
    zipFile zip = zipOpen64(file.temporary[0] ? file.temporary : path, APPEND_STATUS_CREATE);
    bool written = zip != NULL;
    for (int i = 0; written && i < count; i++)
        written = zip_add(zip, file_names[i], &members[i]);
    written = zip && zipClose(zip, NULL) == ZIP_OK && written;
    return output_close(
        &file, written ? OVR_OK : IO_FAILURE(error, "cannot write %s: %s", path, strerror(errno)),
        error);
}

Status npz_write(const char *path, const char *const *names, const Tensor *tensors, int count,
                 Error *error) {
    Arena arena = {0};
    const Status status = write_archive(path, names, tensors, count, &arena, error);
    arena_free(&arena);
    return status;
}
