#include "ir_reader/mistakes.h"

#include "core/integer.h"
#include "core/text.h"
#include "ir_reader/kaldi/stream.h"

#include <string.h>

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && text_alike(dot + 1, extension);
}

#define LFS_ADVICE "a Git LFS pointer, not the file itself: fetch that with `git lfs pull`"

// What a clone without Git LFS holds in place of a large file.
static bool is_lfs_pointer(const char *bytes, size_t size) {
    return bytes_start_with(bytes, size, "version https://git-lfs.");
}

static bool starts_as_utf16(const char *bytes, size_t size) {
    if (size < 4)
        return false;
    if (bytes_start_with(bytes, size, "\xFF\xFE") || bytes_start_with(bytes, size, "\xFE\xFF"))
        return (!bytes[2] != !bytes[3]) && strchr("< \t\r\n", bytes[2] | bytes[3]);
    return memcmp(bytes, "<\0?\0", 4) == 0 || memcmp(bytes, "\0<\0?", 4) == 0;
}

static bool starts_as_xml(const char *bytes, size_t size) {
    if (starts_as_utf16(bytes, size))
        return true;
    size_t at = bytes_start_with(bytes, size, "\xEF\xBB\xBF") ? 3 : 0;
    while (at < size && bytes[at] && strchr(" \t\r\n", bytes[at]))
        at++;
    return at < size && bytes[at] == '<' && !memchr(bytes, 0, min_i64((int64_t)size, 64));
}

// The format that the file's name or first bytes suggest, or NULL.
static const char *other_format(const char *bytes, size_t size, const char *path) {
    static const char *const FORMATS[][2] = {
        {"onnx", "an ONNX"},    {"tflite", "a TensorFlow Lite"},
        {"pb", "a TensorFlow"}, {"pt", "a PyTorch"},
        {"pth", "a PyTorch"},   {"pdmodel", "a PaddlePaddle"}};
    for (int i = 0; i < COUNT_OF(FORMATS); i++)
        if (has_extension(path, FORMATS[i][0]))
            return FORMATS[i][1];
    // ONNX starts with a small ir_version, and then the producer's name or the graph.
    const bool is_onnx =
        size > 3 && bytes[0] == 8 && bytes[1] > 0 && bytes[1] < 32 && strchr("\x12:", bytes[2]);
    return is_onnx && bytes[2] ? FORMATS[0][1] : NULL;
}

Status check_looks_like_xml(const char *bytes, size_t size, const char *path, Error *error) {
    REQUIRE(size > 0, error, "the file is empty");
    REQUIRE(!is_lfs_pointer(bytes, size), error, "this is " LFS_ADVICE);
    REQUIRE(!kaldi_has_magic(bytes, size), error,
            "this is a Kaldi model, not OpenVINO IR: convert it with `ovconvert` first");
    if (starts_as_xml(bytes, size))
        return OVR_OK;
    REQUIRE(!has_extension(path, "bin"), error,
            "this is a file of weights: give the .xml that goes with it");
    const char *format = other_format(bytes, size, path);
    REQUIRE(!format, error,
            "this is %s model, not OpenVINO IR: convert it with OpenVINO's `ovc` first", format);
    return INVALID(error, "this is not XML, so it is not an OpenVINO IR");
}

Status check_looks_like_weights(const char *bytes, size_t size, const char *name, Error *error) {
    static const char *const MARKUP[] = {"<?xml ", "<net ", "<!DOCTYPE html", "<!doctype html",
                                         "<html"};
    REQUIRE(!is_lfs_pointer(bytes, size), error, "%s is " LFS_ADVICE, name);
    for (int i = 0; i < COUNT_OF(MARKUP); i++)
        REQUIRE(!bytes_start_with(bytes, size, MARKUP[i]), error,
                "%s holds a web page or XML, not weights", name);
    REQUIRE(!bytes_start_with(bytes, size, "PK\3\4"), error,
            "%s is a zip archive, such as a PyTorch checkpoint, not the weights of an IR", name);
    return OVR_OK;
}

bool is_truncated_ir(const char *bytes, size_t size) {
    return memmem(bytes, size, "<net", 4) && !memmem(bytes, size, "</net>", 6);
}
