#include "ops/fft.h"

#include "core/integer.h"

#include <math.h>

// exp(-i * pi * numerator / denominator)
static Complex phase(int64_t numerator, int64_t denominator) {
    const double angle = -M_PI * (double)numerator / (double)denominator;
    return cos(angle) + sin(angle) * I;
}

// The operator would also test each product for NaN, to recover infinities.
static Complex multiply(Complex a, Complex b) {
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

static void transform_power_of_two(const Fft *fft, Complex *values) {
    const int64_t n = fft->padded;
    for (int64_t i = 1; i < n; i++) {
        const Complex held = values[i];
        const int64_t other = max_i64(i, fft->reversed[i]);
        values[i] = values[other];
        values[other] = held;
    }
    for (int64_t half = 1; half < n; half *= 2) {
        const int64_t spacing = n / (2 * half);
        for (Complex *even = values; even < values + n; even += 2 * half) {
            for (int64_t i = 0; i < half; i++) {
                const Complex odd = multiply(even[half + i], fft->twiddles[i * spacing]);
                const Complex first = even[i];
                even[half + i] = first - odd;
                even[i] = first + odd;
            }
        }
    }
}

static Status prepare_convolution(Fft *fft, Arena *arena, Error *error) {
    const int64_t n = fft->length;
    fft->chirp = ARENA_NEW(arena, Complex, n);
    fft->kernel = ARENA_NEW(arena, Complex, fft->padded);
    REQUIRE_MEMORY(fft->chirp && fft->kernel, error);
    // `square` is i * i modulo 2n, which keeps the angle small and the arithmetic in range.
    for (int64_t i = 0, square = 0; i < n; square = (square + 2 * i + 1) % (2 * n), i++) {
        fft->chirp[i] = phase(square, n);
        fft->kernel[i] = conj(fft->chirp[i]) / (double)fft->padded;
        fft->kernel[(fft->padded - i) % fft->padded] = fft->kernel[i];
    }
    transform_power_of_two(fft, fft->kernel);
    return OVR_OK;
}

Status fft_init(Fft *fft, int64_t length, Arena *arena, Error *error) {
    const bool is_power_of_two = (length & (length - 1)) == 0;
    *fft = (Fft){.length = length, .padded = 1};
    while (fft->padded < (is_power_of_two ? length : 2 * length - 1))
        fft->padded *= 2;
    fft->line = ARENA_NEW(arena, Complex, fft->padded);
    fft->twiddles = ARENA_NEW(arena, Complex, fft->padded / 2);
    fft->reversed = ARENA_NEW(arena, int64_t, fft->padded);
    REQUIRE_MEMORY(fft->line && fft->twiddles && fft->reversed, error);
    for (int64_t i = 1; i < fft->padded; i++)
        fft->reversed[i] = fft->reversed[i / 2] / 2 + i % 2 * (fft->padded / 2);
    for (int64_t i = 0; i < fft->padded / 2; i++)
        fft->twiddles[i] = phase(2 * i, fft->padded);
    return is_power_of_two ? OVR_OK : prepare_convolution(fft, arena, error);
}

void fft_forward(const Fft *fft) {
    Complex *line = fft->line;
    if (!fft->chirp) {
        transform_power_of_two(fft, line);
        return;
    }
    for (int64_t i = 0; i < fft->padded; i++)
        line[i] = i < fft->length ? line[i] * fft->chirp[i] : 0;
    transform_power_of_two(fft, line);
    // Between two conjugations, the forward transform is the inverse one.
    for (int64_t i = 0; i < fft->padded; i++)
        line[i] = conj(line[i] * fft->kernel[i]);
    transform_power_of_two(fft, line);
    for (int64_t i = 0; i < fft->length; i++)
        line[i] = conj(line[i]) * fft->chirp[i];
}

void fft_inverse(const Fft *fft) {
    for (int64_t i = 0; i < fft->length; i++)
        fft->line[i] = conj(fft->line[i]);
    fft_forward(fft);
    for (int64_t i = 0; i < fft->length; i++)
        fft->line[i] = conj(fft->line[i]) / (double)fft->length;
}

void fft_mirror(const Fft *fft) {
    for (int64_t i = fft->length / 2 + 1; i < fft->length; i++)
        fft->line[i] = conj(fft->line[fft->length - i]);
}
