#include "devices/gna/stages.h"

#include "core/integer.h"

#include <string.h>

enum {
    STRIP = 256,         // rows of a diagonal that are finished at once
    MOST_POSITIONS = 24, // of a convolution that are held at once
};

_Static_assert((int)GNA_MOST_SEGMENTS <= (int)MOST_PIECES, "every activation must fit");

typedef struct Run {
    const GnaStage *stage;
    const GnaPrimitive *primitive;
    char *working;
    void *scratch;
    const int16_t *input;
    void *output;
} Run;

static const void *address(const Run *run, GnaOperand operand) {
    return (operand.region == GNA_WORKING ? run->working : run->stage->constants) + operand.offset;
}

static int padded_rows(const GnaStage *stage) {
    return (int)round_up(stage->primitive->outputs, stage->kernels->panel_rows);
}

// Writes `count` elements of the output from `at` on.
static int64_t finish(const Run *run, int64_t at, const int32_t *sums, int64_t count) {
    const GnaStage *stage = run->stage;
    if (stage->activation)
        return stage->kernels->piecewise((int16_t *)run->output + at, sums, count,
                                         stage->activation);
    memcpy((int32_t *)run->output + at, sums, count * sizeof *sums);
    return 0;
}

// ---- Affine ----

static void start_sums(const Run *run, int32_t *sums, int step) {
    const int rows = run->primitive->outputs;
    const void *biases = address(run, run->primitive->biases);
    if (run->primitive->has_int8_weights) {
        for (int r = 0; r < rows; r++)
            sums[r] = ((const GnaCompoundBias *)biases)[r].bias;
    } else {
        memcpy(sums, biases, rows * sizeof *sums);
    }
    memset(sums + rows, 0, (step - rows) * sizeof *sums);
    for (int64_t c = 1; c < run->primitive->batch; c++)
        memcpy(sums + c * step, sums, step * sizeof *sums);
}

// Like finish, from [batch][step] sums, which are followed by room for as many int16.
static int64_t finish_columns(const Run *run, int32_t *sums, int64_t step) {
    const IntegerKernels *kernels = run->stage->kernels;
    const int rows = run->primitive->outputs, batch = run->primitive->batch;
    if (batch == 1)
        return finish(run, 0, sums, rows);
    if (!run->stage->activation) {
        int32_t *output = run->output;
        for (int r = 0; r < rows; r++)
            for (int c = 0; c < batch; c++)
                *output++ = sums[c * step + r];
        return 0;
    }
    int16_t *activated = (int16_t *)(sums + batch * step);
    int64_t saturations = 0;
    for (int c = 0; c < batch; c++)
        saturations +=
            kernels->piecewise(activated + c * step, sums + c * step, rows, run->stage->activation);
    kernels->interleave(run->output, activated, step, rows, batch);
    return saturations;
}

static int64_t run_affine(const Run *run) {
    const GnaStage *stage = run->stage;
    const GnaPrimitive *p = run->primitive;
    const GnaColumns columns = gna_columns_in(run->scratch, p->inputs, p->batch);
    stage->kernels->deinterleave(columns.data, columns.step, run->input, p->inputs, p->batch);

    GnaProduct product = {.row_count = padded_rows(stage),
                          .sums = (void *)((char *)run->scratch + gna_columns_bytes(p->inputs))};
    start_sums(run, product.sums, product.row_count);
    int64_t saturations = 0;
    for (; product.begin < p->inputs; product.begin = product.end) {
        product.end = (int)min_i64(product.begin + stage->chunk_length, p->inputs);
        saturations += gna_matrix_multiply(&stage->matrix, &columns, product);
    }
    return saturations + finish_columns(run, product.sums, product.row_count);
}

// ---- Diagonal ----

static int64_t run_diagonal(const Run *run) {
    const GnaPrimitive *p = run->primitive;
    const void *weights = address(run, p->weights), *biases = address(run, p->biases);
    int64_t saturations = 0;
    for (int64_t first = 0; first < p->inputs; first += STRIP) {
        const int rows = (int)min_i64(STRIP, p->inputs - first);
        int16_t multiplied[STRIP];
        int32_t plain_biases[STRIP];
        for (int r = 0; p->has_int8_weights && r < rows; r++) {
            const GnaCompoundBias bias = ((const GnaCompoundBias *)biases)[first + r];
            multiplied[r] = (int16_t)(((const int8_t *)weights)[first + r] * bias.multiplier);
            plain_biases[r] = bias.bias;
        }
        saturations += run->stage->kernels->scale(
            run->scratch, run->input + first * p->batch,
            p->has_int8_weights ? multiplied : (const int16_t *)weights + first,
            p->has_int8_weights ? plain_biases : (const int32_t *)biases + first, rows, p->batch);
        saturations += finish(run, first * p->batch, run->scratch, rows * p->batch);
    }
    return saturations;
}

// ---- Convolution ----

// The products, without biases, of `count` positions from `first` on.
static void convolve(const Run *run, int64_t *products, int first, int count) {
    const GnaPrimitive *p = run->primitive;
    const int rows = padded_rows(run->stage);
    for (int64_t done = 0; done < count; done += GNA_MOST_BATCH) {
        const GnaColumns columns =
            gna_columns_in(run->scratch, p->taps, (int)min_i64(GNA_MOST_BATCH, count - done));
        for (int c = 0; c < columns.count; c++)
            memcpy(columns.data + c * columns.step, run->input + (first + done + c) * p->stride,
                   p->taps * sizeof(int16_t));
        gna_matrix_multiply(
            &run->stage->matrix, &columns,
            (GnaProduct){.row_count = rows, .end = p->taps, .wide_sums = products + done * rows});
    }
}

static int64_t pool(const Run *run, int32_t *sums, const int64_t *products, int window) {
    const GnaPrimitive *p = run->primitive;
    const int32_t *biases = address(run, p->biases);
    const int64_t step = padded_rows(run->stage);
    int64_t saturations = 0;
    for (int f = 0; f < p->outputs; f++) {
        int64_t pooled = biases[f] + products[f];
        for (int i = 1; i < window; i++) {
            const int64_t sum = biases[f] + products[i * step + f];
            pooled = p->pooling == GNA_SUM_POOLING ? pooled + sum : max_i64(pooled, sum);
        }
        sums[f] = (int32_t)clamp_i64(pooled, INT32_MIN, INT32_MAX);
        saturations += sums[f] != pooled;
    }
    return saturations;
}

static int64_t run_convolution(const Run *run) {
    const GnaPrimitive *p = run->primitive;
    const int window = p->pooling ? p->pool_window : 1, stride = p->pooling ? p->pool_stride : 1;
    const int rows_at_once = (MOST_POSITIONS - window) / stride + 1;
    const int64_t step = padded_rows(run->stage);
    int64_t *products = (int64_t *)((char *)run->scratch + gna_columns_bytes(p->taps));
    int32_t *sums = (int32_t *)(products + MOST_POSITIONS * step);
    int64_t saturations = 0;
    for (int first = 0, end = gna_pooled_count(p); first < end; first += rows_at_once) {
        const int rows = (int)min_i64(rows_at_once, end - first);
        const int positions =
            (int)min_i64((rows - 1) * stride + window, gna_position_count(p) - first * stride);
        convolve(run, products, first * stride, positions);
        for (int64_t r = 0; r < rows; r++) {
            saturations += pool(run, sums, products + r * stride * step,
                                (int)min_i64(window, positions - r * stride));
            saturations += finish(run, (first + r) * p->outputs, sums, p->outputs);
        }
    }
    return saturations;
}

// ---- Copy and transposition ----

static void run_copy(const Run *run) {
    const GnaPrimitive *p = run->primitive;
    for (int r = 0; r < p->rows; r++)
        memcpy((int16_t *)run->output + r * p->output_stride, run->input + r * p->input_stride,
               p->columns * sizeof(int16_t));
}

static void run_transposition(const Run *run) {
    const GnaPrimitive *p = run->primitive;
    const IntegerKernels *kernels = run->stage->kernels;
    if (p->rows <= p->columns)
        kernels->interleave(run->output, run->input, p->columns, p->columns, p->rows);
    else
        kernels->deinterleave(run->output, p->rows, run->input, p->rows, p->columns);
}

int64_t gna_stage_run(const GnaStage *stage, void *working, void *scratch) {
    const GnaPrimitive *p = stage->primitive;
    Run run = {stage, p, working, scratch};
    run.input = address(&run, p->input);
    run.output = run.working + p->output.offset;
    switch (p->kind) {
    case GNA_AFFINE: return run_affine(&run);
    case GNA_DIAGONAL: return run_diagonal(&run);
    case GNA_CONVOLUTION: return run_convolution(&run);
    case GNA_COPY: run_copy(&run); break;
    case GNA_TRANSPOSITION: run_transposition(&run); break;
    }
    return 0;
}

// ---- Preparing ----

static void arrange_pieces(Pieces *pieces, const GnaSegment *segments, int count) {
    pieces->count = 1;
    while (pieces->count < count)
        pieces->count *= 2;
    for (int i = 0; i < pieces->count; i++) {
        const GnaSegment segment = segments[min_i64(i, count - 1)];
        pieces->starts[i] = segment.x_base;
        pieces->lines[i] = segment.slope * 65536 + (uint16_t)segment.y_base;
    }
    for (int width = 1; width < pieces->count; width *= 2)
        for (int i = 0; i < width; i++)
            pieces->tree[width + i] = pieces->starts[(2 * i + 1) * pieces->count / width / 2] & ~3;
}

Status gna_stage_prepare(GnaStage *stage, const GnaNetwork *network, const GnaPrimitive *p,
                         const IntegerKernels *kernels, void *panels, Arena *arena, Error *error) {
    *stage = (GnaStage){p, kernels, network->constants};
    if (p->kind == GNA_COPY || p->kind == GNA_TRANSPOSITION)
        return OVR_OK;
    if (p->segment_count) {
        Pieces *pieces = ARENA_NEW(arena, Pieces, 1);
        REQUIRE_MEMORY(pieces, error);
        arrange_pieces(pieces, (const void *)(stage->constants + p->segments.offset),
                       p->segment_count);
        stage->activation = pieces;
    }
    const size_t rows = padded_rows(stage);
    if (p->kind == GNA_DIAGONAL) {
        stage->scratch_bytes = STRIP * sizeof(int32_t) * p->batch;
        return OVR_OK;
    }
    if (p->kind == GNA_AFFINE) {
        stage->chunk_length = gna_chunk_length(network->generation, p->batch);
        stage->scratch_bytes =
            gna_columns_bytes(p->inputs) + rows * p->batch * (sizeof(int32_t) + sizeof(int16_t));
    } else {
        stage->scratch_bytes = gna_columns_bytes(p->taps) +
                               rows * (MOST_POSITIONS * sizeof(int64_t) + sizeof(int32_t));
    }
    return gna_matrix_pack(&stage->matrix, kernels, p, network->constants, panels, arena, error);
}
