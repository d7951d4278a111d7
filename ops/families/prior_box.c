// Ops that repeat a few boxes over every cell of a feature map.
#include "ops/boxes.h"
#include "ops/support.h"

#include <math.h>

enum { MOST_PRIORS_PER_CELL = 256 };

// ---- PriorBox and PriorBoxClustered ----

typedef struct {
    Box box;           // around the cell's centre, in pixels
    bool in_heights;   // in image heights instead
    bool stays_inside; // its sides stop at the image's borders
} Prior;

typedef struct {
    Prior *priors;
    int count;
    double step_x, step_y; // both 0 to spread the cells over the image
    bool step_in_heights;  // then -1 is one row of cells
    double offset;
    bool clip;
    Box variances;
} PriorBoxes;

// Priors and aspect ratios are checked as they are added, so a parser's loops stop at a failure.
static bool add_prior(AttributeReader *reader, PriorBoxes *attrs, Prior prior) {
    attr_check(reader, attrs->count < MOST_PRIORS_PER_CELL, "a cell has more than %d priors",
               MOST_PRIORS_PER_CELL);
    if (reader->status != OVR_OK)
        return false;
    attrs->priors = arena_grow(reader->arena, attrs->priors, attrs->count, sizeof prior);
    if (!attrs->priors) {
        reader->status = NO_MEMORY(reader->error);
        return false;
    }
    attrs->priors[attrs->count++] = prior;
    return true;
}

static void parse_placement(AttributeReader *reader, PriorBoxes *attrs, bool clip_by_default) {
    attrs->step_x = attrs->step_y = attr_float(reader, "step", 0);
    attrs->offset = attr_float(reader, "offset", 0);
    attrs->clip = attr_bool(reader, "clip", clip_by_default);
    const Floats given = attr_floats(reader, "variance");
    attr_check(reader, given.count <= 1 || given.count == 4, "variance must have 0, 1 or 4 values");
    const double all = given.count ? given.items[0] : 0.1;
    attrs->variances = given.count == 4
                           ? (Box){given.items[0], given.items[1], given.items[2], given.items[3]}
                           : (Box){all, all, all, all};
}

// 1 comes first, and no ratio comes twice.
static Floats parse_aspect_ratios(AttributeReader *reader) {
    const Floats given = attr_floats(reader, "aspect_ratio");
    const bool flip = attr_bool(reader, "flip", false);
    attr_check(reader, given.count < MOST_PRIORS_PER_CELL, "aspect_ratio has too many values");
    double *ratios = ARENA_NEW(reader->arena, double, 2 * (int64_t)given.count + 1);
    if (!ratios)
        reader->status = NO_MEMORY(reader->error);
    if (!ratios || reader->status != OVR_OK)
        return (Floats){0};
    int count = 0;
    ratios[count++] = 1;
    for (int i = 0; i < given.count; i++) {
        attr_check(reader, given.items[i] > 0, "aspect_ratio must be positive");
        bool is_new = true;
        for (int seen = 0; seen < count; seen++)
            is_new = is_new && fabs(given.items[i] - ratios[seen]) >= 1e-6;
        if (is_new)
            ratios[count++] = given.items[i];
        if (is_new && flip)
            ratios[count++] = 1 / given.items[i];
    }
    return (Floats){ratios, count};
}

static Box box_with_ratio(double x, double y, double size, double ratio) {
    return box_around(x, y, size * sqrt(ratio), size / sqrt(ratio));
}

// Each fixed size is repeated on a square of density x density points, at whole pixels.
static void add_fixed_priors(AttributeReader *reader, PriorBoxes *attrs, Floats aspect_ratios) {
    const Floats sizes = attr_floats(reader, "fixed_size");
    const Floats densities = attr_floats(reader, "density");
    const Floats fixed_ratios = attr_floats(reader, "fixed_ratio");
    const Floats ratios = fixed_ratios.count ? fixed_ratios : aspect_ratios;
    attr_check(reader, densities.count == sizes.count, "each fixed_size needs one density");
    for (int i = 0; i < sizes.count && reader->status == OVR_OK; i++) {
        const double size = sizes.items[i];
        const int64_t density = min_i64(saturating_truncate(densities.items[i]), INT16_MAX);
        attr_check(reader, density > 0, "density must be at least 1");
        const double spacing = trunc(size / (double)max_i64(density, 1));
        const double start = spacing / 2 - trunc(size / 2);
        for (int r = 0; r < ratios.count && density > 0; r++) {
            const double side = r == 0 && !fixed_ratios.count ? trunc(size) : size;
            for (int64_t point = 0; point < density * density; point++) {
                const int64_t row = point / density, column = point % density;
                const Box box = box_with_ratio(start + column * spacing, start + row * spacing,
                                               side, ratios.items[r]);
                if (!add_prior(reader, attrs, (Prior){box, .stays_inside = true}))
                    return;
            }
        }
    }
}

static void add_centred_prior(AttributeReader *reader, PriorBoxes *attrs, double size,
                              double ratio) {
    add_prior(reader, attrs, (Prior){box_with_ratio(0, 0, size, ratio), attrs->step_in_heights});
}

static void parse_prior_box(AttributeReader *reader, void *memory) {
    PriorBoxes *attrs = memory;
    parse_placement(reader, attrs, false);
    if (attrs->step_x == 0)
        attrs->offset = 0.5;
    // Otherwise the rules are MXNet's: sizes are relative, and only the first has other ratios.
    const bool all_sizes = attr_bool(reader, "scale_all_sizes", true);
    attrs->step_in_heights = !all_sizes;
    const bool max_first =
        reader->version < 8 || attr_bool(reader, "min_max_aspect_ratios_order", true);
    const Floats ratios = parse_aspect_ratios(reader);
    const Floats mins = attr_floats(reader, "min_size");
    const Floats maxes = all_sizes ? attr_floats(reader, "max_size") : (Floats){0};
    attr_check(reader, maxes.count <= mins.count, "max_size has more values than min_size");

    add_fixed_priors(reader, attrs, ratios);
    for (int i = 0; i < mins.count && reader->status == OVR_OK; i++) {
        add_centred_prior(reader, attrs, mins.items[i], 1);
        if (i < maxes.count && max_first)
            add_centred_prior(reader, attrs, sqrt(mins.items[i] * maxes.items[i]), 1);
        for (int r = 1; r < ratios.count && (all_sizes || i == mins.count - 1); r++)
            add_centred_prior(reader, attrs, mins.items[all_sizes ? i : 0], ratios.items[r]);
        if (i < maxes.count && !max_first)
            add_centred_prior(reader, attrs, sqrt(mins.items[i] * maxes.items[i]), 1);
    }
}

static void parse_clustered(AttributeReader *reader, void *memory) {
    PriorBoxes *attrs = memory;
    parse_placement(reader, attrs, true);
    const double step_x = attr_float(reader, "step_w", 0), step_y = attr_float(reader, "step_h", 0);
    attrs->step_x = step_x != 0 ? step_x : attrs->step_x;
    attrs->step_y = step_y != 0 ? step_y : attrs->step_y;
    const Floats widths = attr_floats(reader, "width"), heights = attr_floats(reader, "height");
    attr_check(reader, widths.count == heights.count, "width and height must be equally long");
    for (int i = 0; i < widths.count && reader->status == OVR_OK; i++)
        add_prior(reader, attrs, (Prior){box_around(0, 0, widths.items[i], heights.items[i])});
}

static Status prior_box_types(OpCall *call) {
    call->out[0].type = OVR_F32;
    return op_require_integers(call, INPUT(0) | INPUT(1));
}

static Status infer_prior_box(OpCall *call) {
    const PriorBoxes *attrs = call->attrs;
    TRY(op_require_shape(call, 0, SHAPE(2)));
    TRY(op_require_shape(call, 1, SHAPE(2)));
    Shape grid = UNKNOWN_SHAPE;
    if (op_has_values(call, INPUT(0)))
        TRY(op_read_shape(call, 0, &grid));
    call->out[0].shape = SHAPE(2, dim_multiply(shape_count(&grid), 4 * attrs->count));
    return OVR_OK;
}

static Box place_prior(const Prior *prior, double x, double y, double width, double height) {
    const double unit = prior->in_heights ? height : 1;
    const Box sized = box_scale(prior->box, (Box){unit, unit, unit, unit});
    const Box box = box_normalize(box_shift(sized, x, y), width, height);
    if (!prior->stays_inside)
        return box;
    return (Box){fmax(box.left, 0), fmax(box.top, 0), fmin(box.right, 1), fmin(box.bottom, 1)};
}

static Status evaluate_prior_box(OpCall *call) {
    const PriorBoxes *attrs = call->attrs;
    Tensor *out = &call->out[0];
    const int64_t rows = tensor_get_int(&call->in[0], 0), columns = tensor_get_int(&call->in[0], 1);
    const double height = tensor_get_float(&call->in[1], 0);
    const double width = tensor_get_float(&call->in[1], 1);
    double step_x = attrs->step_x, step_y = attrs->step_y;
    if (attrs->step_in_heights)
        step_x = step_y = step_y == -1 ? height / rows : step_y * height;
    if (step_x == 0 && step_y == 0) {
        step_x = width / columns;
        step_y = height / rows;
    }
    int64_t at = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            const double x = (column + attrs->offset) * step_x, y = (row + attrs->offset) * step_y;
            for (int i = 0; i < attrs->count; i++, at += 4) {
                const Box box = place_prior(&attrs->priors[i], x, y, width, height);
                box_write(out, at, attrs->clip ? box_clip(box, 1, 1) : box);
                box_write(out, out->shape.dims[1] + at, attrs->variances);
            }
        }
    }
    return OVR_OK;
}

// ---- ExperimentalDetectronPriorGridGenerator ----

typedef struct {
    bool flatten;
    int64_t rows, columns; // 0 for the feature map's
    double step_x, step_y; // 0 to spread the cells over the image
} PriorGrid;

static void parse_grid(AttributeReader *reader, void *memory) {
    PriorGrid *attrs = memory;
    attrs->flatten = attr_bool(reader, "flatten", true);
    attrs->rows = attr_int_from(reader, "h", 0, 0);
    attrs->columns = attr_int_from(reader, "w", 0, 0);
    attrs->step_x = attr_float(reader, "stride_x", 0);
    attrs->step_y = attr_float(reader, "stride_y", 0);
}

static Status infer_grid(OpCall *call) {
    const PriorGrid *attrs = call->attrs;
    TRY(op_require_shape(call, 0, SHAPE(DYNAMIC, 4)));
    TRY(op_require_rank(call, 1, 4, 4));
    TRY(op_require_rank(call, 2, 4, 4));
    const int64_t rows = call->in[1].shape.dims[2], columns = call->in[1].shape.dims[3];
    REQUIRE((rows == DYNAMIC || attrs->rows <= rows) &&
                (columns == DYNAMIC || attrs->columns <= columns),
            call->error, "h and w must not exceed the feature map's size");
    const Shape grid = SHAPE(rows, columns, call->in[0].shape.dims[0], 4);
    call->out[0].shape = attrs->flatten ? SHAPE(shape_product(&grid, 0, 3), 4) : grid;
    return OVR_OK;
}

static Status evaluate_grid(OpCall *call) {
    const PriorGrid *attrs = call->attrs;
    const int64_t *map = call->in[1].shape.dims, *image = call->in[2].shape.dims;
    const int64_t rows = attrs->rows ? attrs->rows : map[2];
    const int64_t columns = attrs->columns ? attrs->columns : map[3];
    const double step_x = attrs->step_x != 0 ? attrs->step_x : (double)image[3] / columns;
    const double step_y = attrs->step_y != 0 ? attrs->step_y : (double)image[2] / rows;
    tensor_clear(&call->out[0]); // a smaller grid leaves the end unused
    int64_t at = 0;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            for (int64_t i = 0; i < call->in[0].shape.dims[0]; i++, at += 4)
                box_write(&call->out[0], at,
                          box_shift(box_read(&call->in[0], 4 * i, 1), (column + 0.5) * step_x,
                                    (row + 0.5) * step_y));
    return OVR_OK;
}

const Op prior_box_ops[] = {
    {.name = "PriorBox",
     .versions = OPSET(1) | OPSET(8),
     .min_inputs = 2,
     .shape_inputs = INPUT(0),
     .attrs_size = sizeof(PriorBoxes),
     .parse = parse_prior_box,
     .types = prior_box_types,
     .infer = infer_prior_box,
     .evaluate = evaluate_prior_box},
    {.name = "PriorBoxClustered",
     .versions = OPSET(1),
     .min_inputs = 2,
     .shape_inputs = INPUT(0),
     .attrs_size = sizeof(PriorBoxes),
     .parse = parse_clustered,
     .types = prior_box_types,
     .infer = infer_prior_box,
     .evaluate = evaluate_prior_box},
    {.name = "ExperimentalDetectronPriorGridGenerator",
     .versions = OPSET(6),
     .min_inputs = 3,
     .attrs_size = sizeof(PriorGrid),
     .parse = parse_grid,
     .types = op_types_float,
     .infer = infer_grid,
     .evaluate = evaluate_grid},
    {0},
};
