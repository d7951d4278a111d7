// The tokens, numbers and matrices that Kaldi's models and archives are made of, in text or binary.
#pragma once

#include "core/memory.h"

typedef struct KaldiStream {
    const char *at, *end;
    bool binary;
    Arena *arena; // for what is read
    Error *error;
} KaldiStream;

// Row-major. A vector is one row, and an empty matrix has no rows and no columns.
typedef struct KaldiMatrix {
    int64_t rows, columns;
    float *data;
} KaldiMatrix;

typedef struct KaldiToken {
    char text[256];
} KaldiToken;

// A binary file does not say whether four bytes are an integer or a float, so this has both.
typedef struct KaldiNumber {
    double as_integer, as_real;
} KaldiNumber;

// Whether the bytes start as one of Kaldi's models does, of any generation.
bool kaldi_has_magic(const char *bytes, size_t size);
// Takes the mark that opens a binary object, if it is there, and sets the stream's mode.
void kaldi_begin_object(KaldiStream *stream);
// The next byte, or -1 at the end. In text, skips white space first.
int kaldi_peek(KaldiStream *stream);
bool kaldi_looking_at(KaldiStream *stream, const char *text);
Status kaldi_read_token(KaldiStream *stream, KaldiToken *token);
Status kaldi_expect(KaldiStream *stream, const char *token);
// A boolean reads as 0 or 1.
Status kaldi_read_number(KaldiStream *stream, KaldiNumber *number);
bool kaldi_at_matrix(KaldiStream *stream);
// Reads a vector or a matrix: float, double or compressed.
Status kaldi_read_matrix(KaldiStream *stream, KaldiMatrix *matrix);
// Reads a vector of integers, which are exact up to 2^24.
Status kaldi_read_integers(KaldiStream *stream, KaldiMatrix *vector);
