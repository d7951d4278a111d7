// Bilinear samples of an image, at points that the data give.
#include "kernels/vector_math.h"

enum { CORNERS = 4 };

// The two pixels of the image that are nearest to each point along one axis.
typedef struct {
    VecInts offsets[2];
    Vec weights[2];
} Neighbours;

typedef struct {
    int32_t offsets[CORNERS][LANES];
    float weights[CORNERS][LANES];
} Corners;

TEMPLATE Neighbours neighbours_of(const SampleAxis *axis, SampleEdge edge, int64_t first,
                                  int64_t count) {
    const Vec zero = vec_zero(), one = vec_splat(1), last = vec_splat((float)(axis->extent - 1));
    const Vec given = vec_load_n(axis->positions + first, count), scale = vec_splat(axis->scale);
    const Vec origin = (vec_lane_numbers() + (float)first) * axis->origin_step + axis->origin;
    Vec low = vec_floor(vec_fma(given, scale, origin));
    low = vec_if_nan(low, zero, vec_max(zero, vec_min(last - 1, low)));
    // Taking the whole pixels off first leaves all the bits to the fraction.
    Vec beyond = vec_fma(given, scale, origin - low), share = one;
    if (edge != EDGE_FADES)
        beyond = vec_clamp(beyond, zero, vec_min(last, one));
    if (edge == EDGE_CUTS)
        share = vec_one_if((given >= -origin) & (given < last + 1 - origin));
    const VecInts offsets = __builtin_convertvector(low, VecInts) * axis->step;
    const bool has_two = axis->extent > 1;
    return (Neighbours){{offsets, offsets + has_two * axis->step},
                        {vec_max(zero, 1 - vec_abs(beyond)) * share,
                         vec_max(zero, 1 - vec_abs(beyond - 1)) * share * (float)has_two}};
}

static void find_corners(const SampleBlock *block, int64_t first, int64_t count, Corners *corners) {
    Neighbours along[2];
    for (int axis = 0; axis < 2; axis++)
        along[axis] = neighbours_of(&block->axes[axis], block->edge, first, count);
    const Vec gain = block->gains ? vec_load_n(block->gains + first, count) : vec_splat(1);
    UNROLLED
    for (int i = 0; i < CORNERS; i++) {
        vec_store(corners->offsets[i], (Vec)(along[0].offsets[i / 2] + along[1].offsets[i % 2]));
        vec_store(corners->weights[i], along[0].weights[i / 2] * along[1].weights[i % 2] * gain);
    }
}

// A pixel of weight zero counts for nothing, even if it is infinite.
TEMPLATE Vec add_weighted(Vec sum, Vec weight, Vec pixel) {
    return vec_fma(weight, (Vec)((VecInts)pixel & (weight != 0)), sum);
}

TEMPLATE void sample_pixel(const SampleBlock *block, const Corners *corners, int lane, float *to) {
    const float *pixels[CORNERS];
    Vec weights[CORNERS];
    UNROLLED
    for (int i = 0; i < CORNERS; i++) {
        pixels[i] = block->image + corners->offsets[i][lane];
        weights[i] = vec_splat(corners->weights[i][lane]);
    }
    for (int64_t c = 0, left = block->channels; left > 0; c += LANES, left -= LANES) {
        Vec sum = vec_zero();
        UNROLLED
        for (int i = 0; i < CORNERS; i++)
            sum = add_weighted(sum, weights[i], vec_load_n(pixels[i] + c, left));
        vec_store_n(to + c, sum, left);
    }
}

TEMPLATE void sample_planes(const SampleBlock *block, const Corners *corners, float *to,
                            int64_t count) {
    for (int64_t c = 0; c < block->channels; c++) {
        const float *plane = block->image + c * block->channel_step;
        Vec sum = vec_zero();
        UNROLLED
        for (int i = 0; i < CORNERS; i++)
            sum = add_weighted(sum, vec_load(corners->weights[i]),
                               vec_gather(plane, corners->offsets[i]));
        vec_store_n(to + c * block->output_step, sum, count);
    }
}

void KERNEL(sample)(const SampleBlock *shared) {
    const SampleBlock block = *shared;
    for (int64_t first = 0, left = block.points; left > 0; first += LANES, left -= LANES) {
        Corners corners;
        find_corners(shared, first, left, &corners);
        if (block.by_planes)
            sample_planes(&block, &corners, block.output + first, left);
        else
            for (int lane = 0; lane < LANES && lane < left; lane++)
                sample_pixel(&block, &corners, lane,
                             block.output + (first + lane) * block.output_step);
    }
}
