#include "tools/common/utterances.h"

#include "core/mapping.h"
#include "tools/common/files.h"
#include "tools/common/npy.h"

#include <minizip/unzip.h>
#include <string.h>

bool is_utterance_file(const char *path) {
    return has_extension(path, ".ark") || has_extension(path, ".npz");
}

static Status add_utterance(Utterances *list, const char *key, Arena *arena, KaldiMatrix **frames,
                            Error *error) {
    list->items = arena_grow(arena, list->items, list->count, sizeof(Utterance));
    key = arena_strdup(arena, key);
    REQUIRE_MEMORY(list->items && key, error);
    list->items[list->count] = (Utterance){key};
    *frames = &list->items[list->count++].frames;
    return OVR_OK;
}

static Status read_records(KaldiStream *stream, Utterances *list) {
    for (; kaldi_peek(stream) >= 0; stream->binary = false) {
        KaldiToken key;
        KaldiMatrix *frames;
        TRY(kaldi_read_token(stream, &key));
        TRY(add_utterance(list, key.text, stream->arena, &frames, stream->error));
        kaldi_begin_object(stream);
        TRY(kaldi_read_matrix(stream, frames));
    }
    return OVR_OK;
}

Status ark_decode(const char *bytes, size_t size, Arena *arena, Utterances *list, Error *error) {
    REQUIRE(size, error, "the file is empty");
    return read_records(&(KaldiStream){bytes, bytes + size, false, arena, error}, list);
}

static Status decode_frames(const char *bytes, size_t size, Arena *arena, KaldiMatrix *frames,
                            Error *error) {
    Tensor array;
    TRY(npy_decode(bytes, size, arena, &array, error));
    const Shape *shape = &array.shape;
    REQUIRE(array.type != OVR_STRING && shape->rank > 0 && shape->rank <= 2, error,
            "it is %s%s, not a matrix of frames", type_name(array.type), shape_text(shape).text);
    const int64_t count = tensor_count(&array), columns = shape->dims[shape->rank - 1];
    *frames = (KaldiMatrix){count ? count / columns : 0, count ? columns : 0,
                            ARENA_NEW(arena, float, count)};
    REQUIRE_MEMORY(frames->data, error);
    tensor_read(&array, 0, count, OVR_F32, frames->data);
    return OVR_OK;
}

static Status read_member(unzFile zip, Buffer *bytes, Arena *arena, Utterances *list,
                          Error *error) {
    char name[sizeof(KaldiToken)] = {0};
    unz_file_info64 info;
    KaldiMatrix *frames;
    REQUIRE(unzGetCurrentFileInfo64(zip, &info, name, sizeof name - 1, NULL, 0, NULL, 0) ==
                    UNZ_OK &&
                info.size_filename < sizeof name && info.uncompressed_size <= INT32_MAX,
            error, "a member of the archive is damaged, over 2 GiB, or has too long a name");
    if (has_extension(name, ".npy"))
        *strrchr(name, '.') = '\0';
    TRY(add_utterance(list, name, arena, &frames, error));
    const int size = (int)info.uncompressed_size;
    TRY(buffer_reserve(bytes, size, error));
    REQUIRE(unzOpenCurrentFile(zip) == UNZ_OK &&
                unzReadCurrentFile(zip, bytes->data, size) == size &&
                unzCloseCurrentFile(zip) == UNZ_OK,
            error, "it is damaged");
    return decode_frames(bytes->data, size, arena, frames, error);
}

static Status read_npz(Arena *arena, Utterances *list, Error *error) {
    unzFile zip = unzOpen64(list->path);
    REQUIRE(zip, error, "this is not an .npz archive");
    Buffer bytes = {0};
    Status status = OVR_OK;
    int position = unzGoToFirstFile(zip);
    for (; position == UNZ_OK && status == OVR_OK; position = unzGoToNextFile(zip))
        status = read_member(zip, &bytes, arena, list, error);
    buffer_free(&bytes);
    unzClose(zip);
    TRY(status);
    REQUIRE(position == UNZ_END_OF_LIST_OF_FILE, error, "the archive is damaged");
    return OVR_OK;
}

Status utterances_read(const char *path, Arena *arena, Utterances *utterances, Error *error) {
    *utterances = (Utterances){path};
    Mapping file;
    TRY(mapping_open(path, &file, error));
    const Status status = has_extension(path, ".npz")
                              ? read_npz(arena, utterances, error)
                              : ark_decode(file.data, file.size, arena, utterances, error);
    mapping_close(&file);
    if (status != OVR_OK && utterances->items && utterances->count)
        error_prefix(error, "utterance \"%s\"", utterances->items[utterances->count - 1].key);
    if (status != OVR_OK)
        error_prefix(error, "%s", path);
    return status;
}

const Utterance *utterances_find(const Utterances *utterances, const char *key, int guess) {
    for (int i = 0; i < utterances->count; i++) {
        const Utterance *utterance = &utterances->items[((int64_t)guess + i) % utterances->count];
        if (strcmp(utterance->key, key) == 0)
            return utterance;
    }
    return NULL;
}

static void write_size(FILE *stream, int64_t size) {
    fputc(sizeof(int32_t), stream);
    fwrite(&(int32_t){(int32_t)size}, sizeof(int32_t), 1, stream);
}

Status ark_write(FILE *stream, const Utterance *utterance, bool as_text, Error *error) {
    const char *key = utterance->key;
    const KaldiMatrix *frames = &utterance->frames;
    const int64_t count = frames->rows * frames->columns;
    REQUIRE(*key && !strpbrk(key, " \t\n\v\f\r"), error, "an .ark cannot hold the key \"%s\"", key);
    fprintf(stream, "%s ", key);
    if (as_text) {
        fputs(" [", stream);
        for (int64_t i = 0; i < count; i++)
            fprintf(stream, "%s %.9g", i % frames->columns ? "" : "\n ", frames->data[i]);
        fputs(" ]\n", stream);
        return OVR_OK;
    }
    fwrite("\0BFM ", 1, 5, stream);
    write_size(stream, frames->rows);
    write_size(stream, frames->columns);
    if (count)
        fwrite(frames->data, sizeof(float), count, stream);
    return OVR_OK;
}
