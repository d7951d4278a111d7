#include "ops/roi_align.h"

#include <float.h>

// One axis of a box's samples, in coordinates that turn with the box and start at its centre.
typedef struct {
    double start, spacing;
    double per_bin;
    double near, far; // no sample outside these touches the planes
    bool is_huge;     // a bin has more samples than the file asks for, or than fit between those
} SampleAxis;

static SampleAxis sample_axis(double size, int64_t bins, int samples, double middle, double reach) {
    const double per_bin = samples ? samples : fmax(ceil(size / bins), 0);
    return (SampleAxis){-size / 2,      size / bins / per_bin, per_bin,
                        middle - reach, middle + reach,        per_bin > fmax(samples, 2 * reach)};
}

// The samples of a bin that are worth taking, so that a huge box costs no more than the planes.
typedef struct {
    double first;
    int64_t count;
} SampleRun;

static SampleRun bin_samples(const SampleAxis *axis, int64_t bin) {
    const double first = axis->start + (bin * axis->per_bin + 0.5) * axis->spacing;
    if (!axis->is_huge)
        return (SampleRun){first, (int64_t)axis->per_bin};
    const double skipped = fmax(floor((axis->near - first) / axis->spacing), 0);
    const double within = ceil((axis->far - axis->near) / axis->spacing) + 2;
    const double count = first > axis->far ? 0 : fmin(axis->per_bin - skipped, within);
    return (SampleRun){first + skipped * axis->spacing, max_i64(saturating_truncate(count), 0)};
}

typedef struct {
    double x, y, cosine, sine;
    SampleAxis across, down;
} SampleGrid;

static SampleGrid sample_grid(const RoiBins *bins, const Box *box) {
    SampleGrid grid = {(box->left + box->right) / 2, (box->top + box->bottom) / 2, cos(box->angle),
                       sin(box->angle)};
    const double to_x = bins->width / 2.0 - grid.x, to_y = bins->height / 2.0 - grid.y;
    const double reach = (bins->width + bins->height) / 2.0 + 2;
    grid.across = sample_axis(box->right - box->left, bins->columns, bins->samples,
                              to_x * grid.cosine + to_y * grid.sine, reach);
    grid.down = sample_axis(box->bottom - box->top, bins->rows, bins->samples,
                            to_y * grid.cosine - to_x * grid.sine, reach);
    return grid;
}

// A sample that is more than a cell outside the planes counts as zero.
static void visit_bin(const RoiBins *bins, const SampleGrid *grid, int64_t bin, SampleRun across,
                      SampleRun down, SampleVisitor *visit, void *context) {
    const double samples = grid->across.per_bin * grid->down.per_bin, share = 1 / samples;
    if (!(samples > 0 && (double)across.count * down.count == samples))
        visit(context, bin, NULL, 0); // for those that are passed over
    for (int64_t row = 0; row < down.count; row++) {
        const double v = down.first + row * grid->down.spacing;
        for (int64_t column = 0; column < across.count; column++) {
            const double u = across.first + column * grid->across.spacing;
            const double x = grid->x + u * grid->cosine - v * grid->sine;
            const double y = grid->y + u * grid->sine + v * grid->cosine;
            const Bilinear at = bilinear_at(x, y, bins->width, bins->height);
            visit(context, bin, bilinear_reaches(x, y, bins->width, bins->height, 1) ? &at : NULL,
                  share);
        }
    }
}

void roi_align_visit(const RoiBins *bins, const Box *box, SampleVisitor *visit, void *context) {
    const double magnitude =
        fabs(box->left) + fabs(box->top) + fabs(box->right) + fabs(box->bottom);
    const bool is_finite = magnitude <= FLT_MAX && isfinite(box->angle);
    const SampleGrid grid = sample_grid(bins, box);
    for (int64_t row = 0, bin = 0; row < bins->rows; row++) {
        for (int64_t column = 0; column < bins->columns; column++, bin++) {
            if (is_finite)
                visit_bin(bins, &grid, bin, bin_samples(&grid.across, column),
                          bin_samples(&grid.down, row), visit, context);
            else
                visit(context, bin, &(Bilinear){.weights = {NAN}}, 1);
        }
    }
}

RoiBins roi_bins_on(const RegionPooling *attrs, int64_t width, int64_t height) {
    return (RoiBins){width, height, attrs->rows, attrs->columns, attrs->samples};
}

Box roi_box_on_planes(const RegionPooling *attrs, Box box, double scale) {
    box = box_shift(box, attrs->shift_before, attrs->shift_before);
    box = box_scale(box, (Box){scale, scale, scale, scale});
    box = box_shift(box, attrs->shift_after, attrs->shift_after);
    if (attrs->at_least_one_cell && box.right < box.left + 1)
        box.right = box.left + 1;
    if (attrs->at_least_one_cell && box.bottom < box.top + 1)
        box.bottom = box.top + 1;
    return box;
}

bool roi_align_bins(const OpCall *call, RoiBins *bins) {
    const RegionPooling *attrs = call->attrs;
    *bins = roi_bins_on(attrs, call->in[0].shape.dims[3], call->in[0].shape.dims[2]);
    return !attrs->take_max;
}

Status roi_align_regions(const OpCall *call, Region **regions) {
    const RegionPooling *attrs = call->attrs;
    const Tensor *boxes = &call->in[1];
    TRY(regions_read_images(call, 2, 1, regions));
    for (int64_t i = 0; i < boxes->shape.dims[0]; i++) {
        const Box row = box_read(boxes, i * boxes->shape.dims[1], 1);
        const Box box =
            attrs->turn != 0 ? box_around(row.left, row.top, row.right, row.bottom) : row;
        (*regions)[i].box = roi_box_on_planes(attrs, box, attrs->scale);
        if (attrs->turn != 0)
            (*regions)[i].box.angle = attrs->turn * tensor_get_float(boxes, 5 * i + 4);
    }
    return OVR_OK;
}
