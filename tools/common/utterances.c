#include "tools/common/utterances.h"

#include "core/mapping.h"
#include "tools/common/files.h"
#include "tools/common/npy.h"

#include <minizip/unzip.h>
#include <string.h>

bool is_utterance_file(const char *path) {
    return has_extension(path, ".ark") || has_extension(path, ".npz");
}

static Status add_utterance(Utterances *list, const char *key, KaldiMatrix frames, Arena *arena,
                            Error *error) {
    list->items = arena_grow(arena, list->items, list->count, sizeof(Utterance));
    key = arena_strdup(arena, key);
    REQUIRE_MEMORY(list->items && key, error);
    list->items[list->count++] = (Utterance){key, frames};
    return OVR_OK;
}

static Status blame_utterance(const char *key, Status status, Error *error) {
    if (status != OVR_OK)
        error_prefix(error, "utterance \"%s\"", key);
    return status;
}

static Status read_records(KaldiStream *stream, Utterances *list) {
    for (; kaldi_peek(stream) >= 0; stream->binary = false) {
        KaldiToken key;
        KaldiMatrix frames = {0};
        TRY(kaldi_read_token(stream, &key));
        kaldi_begin_object(stream);
        TRY(blame_utterance(key.text, kaldi_read_matrix(stream, &frames), stream->error));
        TRY(add_utterance(list, key.text, frames, stream->arena, stream->error));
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

typedef struct {
    unzFile zip;
    size_t size;
    Buffer member; // the current one's contents
} Archive;

static Status read_frames(Archive *archive, const unz_file_info64 *info, Arena *arena,
                          KaldiMatrix *frames, Error *error) {
    if (info->compression_method != 0 && info->compression_method != Z_DEFLATED)
        return UNSUPPORTED(error, "it is neither stored nor deflated, as NumPy would write it");
    const uint64_t ratio = info->compression_method == Z_DEFLATED ? BEST_DEFLATE_RATIO : 1;
    REQUIRE(info->compressed_size <= archive->size &&
                info->uncompressed_size <= info->compressed_size * ratio,
            error, "the file is too short for the %llu bytes that it claims",
            (unsigned long long)info->uncompressed_size);
    if (info->uncompressed_size > INT32_MAX)
        return UNSUPPORTED(error, "it is past the limit of 2 GiB");
    const int size = (int)info->uncompressed_size;
    TRY(buffer_reserve(&archive->member, size, error));
    REQUIRE(unzOpenCurrentFile(archive->zip) == UNZ_OK &&
                unzReadCurrentFile(archive->zip, archive->member.data, size) == size &&
                unzCloseCurrentFile(archive->zip) == UNZ_OK,
            error, "it is damaged");
    return decode_frames(archive->member.data, size, arena, frames, error);
}

static Status read_member(Archive *archive, Arena *arena, Utterances *list, Error *error) {
    char key[sizeof(KaldiToken) + sizeof ".npy"] = {0};
    unz_file_info64 info;
    KaldiMatrix frames;
    REQUIRE(unzGetCurrentFileInfo64(archive->zip, &info, key, sizeof key - 1, NULL, 0, NULL, 0) ==
                UNZ_OK,
            error, "the archive is damaged");
    if (has_extension(key, ".npy"))
        key[stem_length(key)] = '\0';
    if (info.size_filename >= sizeof key || strlen(key) >= sizeof(KaldiToken))
        return UNSUPPORTED(error, "a key is past the limit of %zu bytes", sizeof(KaldiToken) - 1);
    TRY(blame_utterance(key, read_frames(archive, &info, arena, &frames, error), error));
    return add_utterance(list, key, frames, arena, error);
}

static Status read_members(Archive *archive, Arena *arena, Utterances *list, Error *error) {
    int position = unzGoToFirstFile(archive->zip);
    for (; position == UNZ_OK; position = unzGoToNextFile(archive->zip))
        TRY(read_member(archive, arena, list, error));
    REQUIRE(position == UNZ_END_OF_LIST_OF_FILE, error, "the archive is damaged");
    return OVR_OK;
}

static Status read_npz(size_t size, Arena *arena, Utterances *list, Error *error) {
    Archive archive = {unzOpen64(list->path), size};
    REQUIRE(archive.zip, error, "this is not an .npz archive, or it is truncated");
    const Status status = read_members(&archive, arena, list, error);
    buffer_free(&archive.member);
    unzClose(archive.zip);
    return status;
}

Status utterances_read(const char *path, Arena *arena, Utterances *utterances, Error *error) {
    *utterances = (Utterances){path};
    Mapping file;
    TRY(mapping_open(path, &file, error));
    const Status status = has_extension(path, ".npz")
                              ? read_npz(file.size, arena, utterances, error)
                              : ark_decode(file.data, file.size, arena, utterances, error);
    mapping_close(&file);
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
