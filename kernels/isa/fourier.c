// Stockham's fast Fourier transform, with a line in each lane. Each stage joins `radix` transforms
// of `done` points into one, and leaves `apart` of those interleaved.
#include "kernels/simd.h"

typedef struct {
    Vec real, imaginary;
} Point;

TEMPLATE Point load_point(const float *from, int64_t index) {
    return (Point){vec_load(from + 2 * LANES * index), vec_load(from + (2 * index + 1) * LANES)};
}

TEMPLATE void store_point(float *to, int64_t index, Point x) {
    vec_store(to + 2 * LANES * index, x.real);
    vec_store(to + (2 * index + 1) * LANES, x.imaginary);
}

TEMPLATE Point turned(Point x, const float *root) {
    return (Point){vec_fma(x.real, vec_splat(root[0]), x.imaginary * -root[1]),
                   vec_fma(x.real, vec_splat(root[1]), x.imaginary * root[0])};
}

TEMPLATE Point plus(Point a, Point b) {
    return (Point){a.real + b.real, a.imaginary + b.imaginary};
}

TEMPLATE Point minus(Point a, Point b) {
    return (Point){a.real - b.real, a.imaginary - b.imaginary};
}

static void join_fours(const FourierLines *lines, float *to, const float *from, int64_t done) {
    const int64_t quarter = lines->length / 4, apart = quarter / done;
    const float *roots = lines->roots;
    const float sense = roots[2 * quarter + 1];
    for (int64_t first = 0; first < quarter; first += apart) {
        for (int64_t i = 0; i < apart; i++) {
            Point x[4] = {load_point(from, 4 * first + i)};
            UNROLLED
            for (int q = 1; q < 4; q++)
                x[q] = turned(load_point(from, 4 * first + q * apart + i), roots + 2 * q * first);
            const Point even = plus(x[0], x[2]), odd = plus(x[1], x[3]);
            const Point along = minus(x[0], x[2]), gap = minus(x[1], x[3]);
            const Point across = {gap.imaginary * -sense, gap.real * sense};
            store_point(to, first + i, plus(even, odd));
            store_point(to, first + i + quarter, plus(along, across));
            store_point(to, first + i + 2 * quarter, minus(even, odd));
            store_point(to, first + i + 3 * quarter, minus(along, across));
        }
    }
}

static void join_any(const FourierLines *lines, float *to, const float *from, int64_t done,
                     int64_t radix) {
    const int64_t length = lines->length, apart = length / done / radix;
    for (int64_t bin = 0; bin < done * radix; bin++) {
        const int64_t first = bin % done * radix * apart, step = bin * apart;
        for (int64_t i = 0; i < apart; i++) {
            Point sum = load_point(from, first + i);
            for (int64_t q = 1, root = step; q < radix; q++, root += step) {
                root -= root < length ? 0 : length;
                sum = plus(
                    sum, turned(load_point(from, first + q * apart + i), lines->roots + 2 * root));
            }
            store_point(to, step + i, sum);
        }
    }
}

// Returns whichever of the two buffers holds the result.
float *KERNEL(fourier)(const FourierLines *lines, float *points, float *spare) {
    const int64_t length = lines->length;
    for (int64_t i = length / 2 + 1; lines->mirrors && i < length; i++) {
        const Point x = load_point(points, length - i);
        store_point(points, i, (Point){x.real, -x.imaginary});
    }
    for (int64_t done = 1, radix; done < length; done *= radix) {
        radix = fourier_radix(length / done);
        if (radix == 4)
            join_fours(lines, spare, points, done);
        else
            join_any(lines, spare, points, done, radix);
        float *joined = spare;
        spare = points;
        points = joined;
    }
    for (int64_t i = 0; lines->scale != 1 && i < 2 * length * LANES; i += LANES)
        vec_store(points + i, vec_load(points + i) * lines->scale);
    return points;
}
