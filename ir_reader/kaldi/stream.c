#include "ir_reader/kaldi/stream.h"

#include "core/tensor.h"
#include "core/text.h"

#include <string.h>

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static void skip_spaces(KaldiStream *stream) {
    while (stream->at < stream->end && is_space(*stream->at))
        stream->at++;
}

static Status take_bytes(KaldiStream *stream, int64_t size, const char **bytes) {
    REQUIRE(size <= stream->end - stream->at, stream->error, "the file is truncated");
    *bytes = stream->at;
    stream->at += size;
    return OVR_OK;
}

static Status copy_bytes(KaldiStream *stream, void *to, int64_t size) {
    const char *bytes;
    TRY(take_bytes(stream, size, &bytes));
    memcpy(to, bytes, size);
    return OVR_OK;
}

void kaldi_begin_object(KaldiStream *stream) {
    stream->binary = stream->end - stream->at >= 2 && memcmp(stream->at, "\0B", 2) == 0;
    if (stream->binary)
        stream->at += 2;
}

int kaldi_peek(KaldiStream *stream) {
    if (!stream->binary)
        skip_spaces(stream);
    return stream->at < stream->end ? (uint8_t)*stream->at : -1;
}

bool kaldi_looking_at(KaldiStream *stream, const char *text) {
    return kaldi_peek(stream) >= 0 && bytes_start_with(stream->at, stream->end - stream->at, text);
}

bool kaldi_has_magic(const char *bytes, size_t size) {
    if (size == 0)
        return false;
    KaldiStream stream = {bytes, bytes + size};
    kaldi_begin_object(&stream);
    return kaldi_looking_at(&stream, "<Nnet") || kaldi_looking_at(&stream, "<TransitionModel>");
}

// Stops before white space or the given character.
static Status read_word(KaldiStream *stream, char stop, KaldiToken *word) {
    skip_spaces(stream);
    REQUIRE(stream->at < stream->end, stream->error, "the file is truncated");
    size_t length = 0;
    for (; stream->at < stream->end && !is_space(*stream->at) && *stream->at != stop; length++) {
        REQUIRE(length + 1 < sizeof word->text && *stream->at, stream->error,
                "there is other data where a name or a number should be");
        word->text[length] = *stream->at++;
    }
    word->text[length] = '\0';
    return OVR_OK;
}

Status kaldi_read_token(KaldiStream *stream, KaldiToken *token) {
    TRY(read_word(stream, ' ', token));
    stream->at += stream->at < stream->end;
    return OVR_OK;
}

Status kaldi_expect(KaldiStream *stream, const char *token) {
    KaldiToken found;
    TRY(kaldi_read_token(stream, &found));
    REQUIRE(strcmp(found.text, token) == 0, stream->error, "expected %s, but found \"%s\"", token,
            found.text);
    return OVR_OK;
}

static Status read_text_number(KaldiStream *stream, double *value) {
    KaldiToken word;
    TRY(read_word(stream, ']', &word));
    const char *cursor = word.text;
    REQUIRE(text_take_float(&cursor, value) && !*cursor, stream->error,
            "expected a number, but found \"%s\"", word.text);
    return OVR_OK;
}

Status kaldi_read_number(KaldiStream *stream, KaldiNumber *number) {
    const int first = kaldi_peek(stream);
    if (first == 'T' || first == 'F') {
        stream->at++;
        number->as_integer = number->as_real = first == 'T';
        return OVR_OK;
    }
    if (!stream->binary) {
        TRY(read_text_number(stream, &number->as_real));
        number->as_integer = number->as_real;
        return OVR_OK;
    }
    uint8_t size;
    const char *bytes;
    TRY(copy_bytes(stream, &size, 1));
    REQUIRE(size == 4 || size == 8, stream->error, "there is other data where a number should be");
    TRY(take_bytes(stream, size, &bytes));
    const Tensor integer = {size == 4 ? OVR_I32 : OVR_I64, SCALAR_SHAPE, (void *)bytes};
    const Tensor real = {size == 4 ? OVR_F32 : OVR_F64, SCALAR_SHAPE, (void *)bytes};
    *number = (KaldiNumber){tensor_get_float(&integer, 0), tensor_get_float(&real, 0)};
    return OVR_OK;
}

static Status allocate(KaldiStream *stream, int64_t rows, int64_t columns, KaldiMatrix *matrix) {
    const int64_t count = rows * columns;
    *matrix = (KaldiMatrix){count ? rows : 0, count ? columns : 0,
                            ARENA_NEW(stream->arena, float, count)};
    REQUIRE_MEMORY(matrix->data, stream->error);
    return OVR_OK;
}

// Memory is taken only once the file is known to hold the elements.
static Status read_elements(KaldiStream *stream, ElementType type, int32_t rows, int32_t columns,
                            KaldiMatrix *matrix) {
    REQUIRE(rows >= 0 && columns >= 0, stream->error, "a matrix has a negative size");
    const int64_t count = (int64_t)rows * columns;
    const char *bytes;
    TRY(take_bytes(stream, saturating_multiply(count, type_bits(type) / 8), &bytes));
    TRY(allocate(stream, rows, columns, matrix));
    tensor_read(&(Tensor){type, SHAPE(count), (void *)bytes}, 0, count, OVR_F32, matrix->data);
    return OVR_OK;
}

static Status read_size(KaldiStream *stream, int32_t *size) {
    uint8_t width;
    TRY(copy_bytes(stream, &width, 1));
    REQUIRE(width == sizeof *size, stream->error, "there is other data where a size should be");
    return copy_bytes(stream, size, sizeof *size);
}

typedef struct {
    float least, range;
    int32_t rows, columns;
} CompressedHeader;

static Status read_evenly_compressed(KaldiStream *stream, ElementType type, KaldiMatrix *matrix) {
    CompressedHeader header;
    TRY(copy_bytes(stream, &header, sizeof header));
    TRY(read_elements(stream, type, header.rows, header.columns, matrix));
    const float step = (float)(header.range / type_highest(type));
    for (int64_t i = 0; i < matrix->rows * matrix->columns; i++)
        matrix->data[i] = header.least + step * matrix->data[i];
    return OVR_OK;
}

// The codes 0, 64, 192 and 255 stand for a column's least value, quartiles and greatest value.
static float between_quantiles(const float quantiles[4], int code) {
    static const int CODES[] = {0, 64, 192, 255};
    const int piece = (code > CODES[1]) + (code > CODES[2]);
    const float share = (float)(code - CODES[piece]) / (float)(CODES[piece + 1] - CODES[piece]);
    return quantiles[piece] + (quantiles[piece + 1] - quantiles[piece]) * share;
}

static Status read_compressed_columns(KaldiStream *stream, KaldiMatrix *matrix) {
    CompressedHeader header;
    KaldiMatrix quantiles;
    const char *codes;
    TRY(copy_bytes(stream, &header, sizeof header));
    REQUIRE(header.rows >= 0, stream->error, "a matrix has a negative size");
    TRY(read_elements(stream, OVR_U16, header.columns, 4, &quantiles));
    TRY(take_bytes(stream, (int64_t)header.rows * header.columns, &codes));
    TRY(allocate(stream, header.rows, header.columns, matrix));
    for (int64_t i = 0; i < 4 * quantiles.rows; i++)
        quantiles.data[i] = header.least + header.range * (1.0F / UINT16_MAX) * quantiles.data[i];
    for (int64_t column = 0; column < matrix->columns; column++)
        for (int64_t row = 0; row < matrix->rows; row++)
            matrix->data[row * matrix->columns + column] =
                between_quantiles(quantiles.data + 4 * column, (uint8_t)*codes++);
    return OVR_OK;
}

static Status read_binary_matrix(KaldiStream *stream, KaldiMatrix *matrix) {
    KaldiToken format = {0};
    TRY(kaldi_read_token(stream, &format));
    if (strcmp(format.text, "CM") == 0)
        return read_compressed_columns(stream, matrix);
    if (strcmp(format.text, "CM2") == 0 || strcmp(format.text, "CM3") == 0)
        return read_evenly_compressed(stream, format.text[2] == '2' ? OVR_U16 : OVR_U8, matrix);
    int32_t rows = 1, columns;
    if (format.text[1] == 'M')
        TRY(read_size(stream, &rows));
    TRY(read_size(stream, &columns));
    return read_elements(stream, format.text[0] == 'F' ? OVR_F32 : OVR_F64, rows, columns, matrix);
}

// Each line that is not blank is a row.
static Status measure_text_matrix(const KaldiStream *stream, const char *end, int64_t *rows,
                                  int64_t *columns) {
    int64_t words = 0;
    *rows = *columns = 0;
    for (const char *at = stream->at; at <= end; at++) {
        if (at < end && *at != '\n') {
            words += !is_space(*at) && (at == stream->at || is_space(at[-1]));
        } else if (words) {
            REQUIRE(*rows == 0 || words == *columns, stream->error,
                    "the rows of a matrix differ in length");
            ++*rows;
            *columns = words;
            words = 0;
        }
    }
    return OVR_OK;
}

static Status read_text_matrix(KaldiStream *stream, KaldiMatrix *matrix) {
    stream->at++;
    const char *end = memchr(stream->at, ']', stream->end - stream->at);
    REQUIRE(end, stream->error, "the file is truncated");
    int64_t rows, columns;
    TRY(measure_text_matrix(stream, end, &rows, &columns));
    TRY(allocate(stream, rows, columns, matrix));
    for (int64_t i = 0; i < rows * columns; i++) {
        double value;
        TRY(read_text_number(stream, &value));
        matrix->data[i] = (float)value;
    }
    stream->at = end + 1;
    return OVR_OK;
}

bool kaldi_at_matrix(KaldiStream *stream) {
    static const char *const FORMATS[] = {"FM ", "DM ", "FV ", "DV ", "CM ", "CM2 ", "CM3 "};
    for (int i = 0; stream->binary && i < COUNT_OF(FORMATS); i++)
        if (kaldi_looking_at(stream, FORMATS[i]))
            return true;
    return !stream->binary && kaldi_peek(stream) == '[';
}

Status kaldi_read_matrix(KaldiStream *stream, KaldiMatrix *matrix) {
    REQUIRE(kaldi_peek(stream) >= 0, stream->error, "the file is truncated");
    REQUIRE(kaldi_at_matrix(stream), stream->error, "expected a matrix or a vector of floats");
    return stream->binary ? read_binary_matrix(stream, matrix) : read_text_matrix(stream, matrix);
}

Status kaldi_read_integers(KaldiStream *stream, KaldiMatrix *vector) {
    if (!stream->binary)
        return kaldi_read_matrix(stream, vector);
    int32_t count;
    TRY(read_size(stream, &count));
    return read_elements(stream, OVR_I32, 1, count, vector);
}
