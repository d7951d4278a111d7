// Compressed weights, widened in registers. See kernels/strips.h.
#include "kernels/epilogue.h"
#include "kernels/vector_math.h"

enum {
    STRIP_WIDTH = STRIP_VECTORS * LANES,
    PLACES = 4,            // of nibbles in half a word
    PREFETCH_BYTES = 8192, // ahead; more than is in flight between memory and one core
    TILE_ROWS = ACCUMULATORS >= 12 ? 4 : 1, // of A, which share one decoding
    CHAINS = ACCUMULATORS >= 20 ? 4 : 2,    // sums for each vector of a lone row, to hide latency
    MOST_SUMS = 4,
};

#ifdef HAS_PAIRS
enum { CAN_PAIR = true };
#else
enum { CAN_PAIR = false };
#endif

// What decoding one vector of columns takes, within one group.
typedef struct {
    Vec scale;
    Vec offsets[PLACES];
} Group;

TEMPLATE Group group_load(const Strips *strips, Coding coding, const char *header, int vector) {
    Group group = {0};
    if (!coding_has_scales(coding))
        return group;
    group.scale = vec_load_panel(header, vector * LANES, strips->has_half_scales);
    const uint8_t *bytes = (const uint8_t *)header + STRIP_WIDTH * strips_scale_bytes(strips);
    const Vec zero_point = strips->has_zero_points ? vec_load_u8(bytes + vector * LANES)
                                                   : vec_splat(strips->zero_point);
    UNROLLED
    for (int place = 0; place < PLACES; place++)
        group.offsets[place] = zero_point + (float)(1 << (23 - 4 * place));
    return group;
}

// One row of a step, before its scale. An integer is not shifted or converted: it stays where it is
// in the mantissa of a float whose exponent makes its lowest bit count one. With ones above it, a
// single AND both isolates it and sets that exponent. The subtraction is exact.
TEMPLATE Vec weight_at(const Strips *strips, Coding coding, const Group *group, const char *step,
                       int row, int vector) {
    if (coding <= CODING_F16)
        return vec_load_panel(step, row * STRIP_WIDTH + vector * LANES, coding == CODING_F16);
    const int bits = coding_bits(coding);
    const int bit = row * bits % 32;
    const Words word =
        (Words)vec_load(step + (row * bits / 32 * STRIP_VECTORS + vector) * sizeof(Vec));
    if (coding == CODING_BF16)
        return (Vec)(bit ? word & 0xFFFF0000 : word << 16);
    if (coding == CODING_TABLE)
        return vec_lookup(strips->table, (Vec)(word >> bit));
    const int low = bit % 16;
    const Words half = (Words)vec_held((Vec)(word >> (bit - low) | 0xFFFF0000));
    const uint32_t mask = ((1U << bits) - 1) << low | (127U + 23 - low) << 23;
    return (Vec)(half & mask) - group->offsets[low / 4];
}

TEMPLATE int64_t step_bytes(Coding coding) {
    return STRIP_WIDTH * STRIP_STEP * coding_bits(coding) / 8;
}

// ---- Decoding into a panel ----

TEMPLATE float *store_step(float *to, int64_t row_step, const Vec *rows, const Vec *factor) {
    if (CAN_PAIR && factor) {
        UNROLLED
        for (int row = 0; row < STRIP_STEP; row += 2, to += row_step)
            vec_store(to, vec_pair_up(rows[row], rows[row + 1], *factor));
    } else {
        UNROLLED
        for (int row = 0; row < STRIP_STEP; row++, to += row_step)
            vec_store(to, rows[row]);
    }
    return to;
}

TEMPLATE void decode(const Strips *strips, Coding coding, Decoding decoding) {
    const int vector = (int)(decoding.column % STRIP_WIDTH / LANES);
    const int64_t header_bytes = STRIP_WIDTH * strips_header_bytes(strips);
    const int64_t steps = strips->group_rows / STRIP_STEP;
    const int64_t group_bytes = header_bytes + steps * step_bytes(coding);
    const char *header = strips->data + (decoding.column - vector * LANES) * strips->column_bytes +
                         decoding.first_step / steps * group_bytes;
    const Vec factor = 1 / (decoding.pair_scales ? vec_load(decoding.pair_scales) : vec_splat(1));
    int64_t left = decoding.step_count;
    for (int64_t i = decoding.first_step % steps; left; i = 0, header += group_bytes) {
        const Group group = group_load(strips, coding, header, vector);
        for (; i < steps && left; i++, left--) {
            const char *step = header + header_bytes + i * step_bytes(coding);
            Vec rows[STRIP_STEP];
            UNROLLED
            for (int row = 0; row < STRIP_STEP; row++) {
                const Vec weight = weight_at(strips, coding, &group, step, row, vector);
                rows[row] = coding_has_scales(coding) ? weight * group.scale : weight;
            }
            decoding.to = store_step(decoding.to, decoding.row_step, rows,
                                     decoding.pair_scales ? &factor : NULL);
        }
    }
}

void KERNEL(decode)(const Strips *strips, const Decoding *decoding) {
    UNROLLED
    for (int coding = 0; coding <= CODING_BYTES; coding++)
        if (coding == (int)strips->coding)
            decode(strips, coding, *decoding);
}

// ---- Streaming ----

// The sums of a tile's rows, or the chains of a lone row.
typedef Vec Sums[MOST_SUMS][STRIP_VECTORS];

TEMPLATE void prefetch_ahead(const char *from, int64_t bytes) {
    UNROLLED
    for (int64_t i = 0; i < bytes; i += LINE_BYTES)
        __builtin_prefetch(from + PREFETCH_BYTES + i, 0, 2);
}

TEMPLATE void add_step(const Strips *strips, Coding coding, const Group *groups, const char *step,
                       const float *const *a, int64_t k, int rows, Sums sums) {
    prefetch_ahead(step, step_bytes(coding));
    UNROLLED
    for (int i = 0; i < STRIP_STEP; i++) {
        UNROLLED
        for (int v = 0; v < STRIP_VECTORS; v++) {
            const Vec weight = weight_at(strips, coding, &groups[v], step, i, v);
            UNROLLED
            for (int r = 0; r < rows; r++) {
                Vec *sum = &sums[rows == 1 ? i % CHAINS : r][v];
                *sum = vec_fma(vec_splat(a[r][k + i]), weight, *sum);
            }
        }
    }
}

TEMPLATE void add_group(Coding coding, const Group *groups, int rows, Sums sums, Sums totals) {
    const int chains = rows == 1 ? CHAINS : 1;
    UNROLLED
    for (int v = 0; v < STRIP_VECTORS; v++) {
        UNROLLED
        for (int chain = 1; chain < chains; chain++)
            sums[0][v] += sums[chain][v];
        UNROLLED
        for (int r = 0; r < rows; r++)
            totals[r][v] = coding_has_scales(coding)
                               ? vec_fma(sums[r][v], groups[v].scale, totals[r][v])
                               : sums[r][v];
    }
}

TEMPLATE void multiply_strip(const Strips *strips, Coding coding, const char *next,
                             const float *const *a, int rows, Sums totals) {
    const int64_t header_bytes = STRIP_WIDTH * strips_header_bytes(strips);
    for (int64_t group = 0, k = 0; group < strips->group_count; group++) {
        Group groups[STRIP_VECTORS];
        Sums sums;
        UNROLLED
        for (int v = 0; v < STRIP_VECTORS; v++) {
            groups[v] = group_load(strips, coding, next, v);
            UNROLLED
            for (int r = 0; r < MOST_SUMS; r++)
                sums[r][v] = vec_zero();
        }
        prefetch_ahead(next, STRIP_WIDTH * sizeof(float));
        next += header_bytes;
        for (const int64_t end = k + strips->group_rows; k < end;
             k += STRIP_STEP, next += step_bytes(coding))
            add_step(strips, coding, groups, next, a, k, rows, sums);
        add_group(coding, groups, rows, sums, totals);
    }
}

static void multiply_tile(const Strips *strips, const char *strip, const float *const *a,
                          bool is_lone, Sums totals) {
    UNROLLED
    for (int coding = 0; coding <= CODING_BYTES; coding++) {
        if (coding == (int)strips->coding && is_lone)
            multiply_strip(strips, coding, strip, a, 1, totals);
        else if (coding == (int)strips->coding)
            multiply_strip(strips, coding, strip, a, TILE_ROWS, totals);
    }
}

static void store_tile(const GemmBlock *block, int64_t row, int column, Sums totals) {
    for (int v = 0; v < STRIP_VECTORS && column < block->columns; v++, column += LANES) {
        const int count = block->columns - column;
        const Finish finish = finish_load(block->epilogue, column, count);
        for (int r = 0; r < TILE_ROWS && row + r < block->rows; r++)
            finish_store(&finish, totals[r][v], block->c, block->epilogue->residual,
                         block->c_rows[row + r] + column, count);
    }
}

// C = A * B for a few rows, at the speed at which B can be read. B is the block's columns of the
// strips from `column` on, to their full depth. The rows of A are contiguous and as deep, and there
// must be an epilogue.
void KERNEL(stream)(const GemmBlock *block, const Strips *strips, int64_t column) {
    for (int done = 0; done < block->columns; done += STRIP_WIDTH) {
        for (int64_t row = 0; row < block->rows; row += TILE_ROWS) {
            const float *a[TILE_ROWS];
            Sums totals;
            UNROLLED
            for (int r = 0; r < TILE_ROWS; r++) { // rows past the end repeat the first
                a[r] = block->a + block->a_rows[row + r < block->rows ? row + r : row];
                totals[r][0] = totals[r][1] = vec_zero();
            }
            multiply_tile(strips, strips->data + (column + done) * strips->column_bytes, a,
                          TILE_ROWS == 1 || row + 1 == block->rows, totals);
            store_tile(block, row, done, totals);
        }
    }
    gemm_second_pass(block);
}
