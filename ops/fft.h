// The discrete Fourier transform of one line, in O(n log n) for any length.
#pragma once

#include "core/memory.h"

#include <complex.h>

typedef double complex Complex;

enum { FFT_STEPS_PER_POINT = 32 }; // roughly, at any length

typedef struct Fft {
    int64_t length;
    Complex *line; // `length` values, transformed in place
    // A length that is no power of two is done as a convolution of `padded` points (Bluestein).
    int64_t padded;
    Complex *twiddles, *chirp, *kernel;
    int64_t *reversed; // each index below `padded`, with its bits in the opposite order
} Fft;

// The length must be positive.
Status fft_init(Fft *fft, int64_t length, Arena *arena, Error *error);
void fft_forward(const Fft *fft);
// Divides by the length.
void fft_inverse(const Fft *fft);
// Completes the spectrum of a real signal from its first length / 2 + 1 values.
void fft_mirror(const Fft *fft);
