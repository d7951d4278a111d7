// Each guess builds the tensor that it predicts from the expected one, and holds if that removes
// nearly all of the error.
#include "tools/ovcheck/relation.h"

#include "core/strides.h"
#include "tools/ovcheck/comparison.h"
#include "tools/ovcheck/engine.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_TRANSPOSES = 120, MOST_SLICES = 4096, MOST_LISTED = 8, FINGERPRINT_SIZE = 4 };
// Fewer values than this could fit a guess by chance.
enum { FEWEST_TO_FIT = 4 };
enum { MOST_TO_SEARCH = 1 << 23 }; // the search holds three copies in f64

static const double LARGEST_REMAINDER = 5e-3; // room for f16 on either side
static const double LEAST_IMPROVEMENT = 30;

typedef struct {
    Tensor actual, expected, guess; // all in f64
    int64_t count;
    double allowed;
    int transposes_tried;
    Line *words;
} Search;

static double *values(const Tensor *tensor) {
    return tensor->data;
}

static bool is_near(const Search *search, const Tensor *a, const Tensor *b) {
    return compare_tensors(a, b).relative_l2 <= search->allowed;
}

static bool guess_holds(const Search *search) {
    return is_near(search, &search->actual, &search->guess);
}

static bool try_reshape(Search *search) {
    tensor_copy(&search->guess, 0, &search->expected, 0, search->count);
    if (!guess_holds(search))
        return false;
    line_append(search->words, "reshaped from %s to %s, with the same values",
                shape_text(&search->expected.shape).text, shape_text(&search->actual.shape).text);
    return true;
}

// ---- Transposes ----

static bool transpose_holds(Search *search, const Shape *order) {
    const Strides dense = strides_dense(&search->expected.shape);
    Strides from = {0};
    Shape shape = *order;
    for (int i = 0; i < order->rank; i++) {
        from.step[i] = dense.step[order->dims[i]];
        shape.dims[i] = search->expected.shape.dims[order->dims[i]];
    }
    // Equal shapes may also hide a transpose that a reshape has covered up.
    if (!shape_equal(&shape, &search->actual.shape) &&
        !shape_equal(&search->expected.shape, &search->actual.shape))
        return false;
    search->transposes_tried++;
    const Strides to = strides_dense(&shape);
    strided_copy(&search->guess, &to, &search->expected, &from, &shape);
    return guess_holds(search);
}

static bool complete_order(Search *search, Shape *order, int placed, unsigned used) {
    if (placed == order->rank)
        return transpose_holds(search, order);
    for (int axis = 0; axis < order->rank && search->transposes_tried < MOST_TRANSPOSES; axis++) {
        order->dims[placed] = axis;
        if (!(used >> axis & 1) && complete_order(search, order, placed + 1, used | 1U << axis))
            return true;
    }
    return false;
}

static bool try_transposes(Search *search) {
    Shape order = {.rank = search->expected.shape.rank};
    if (order.rank > 6 || !complete_order(search, &order, 0, 0))
        return false;
    line_append(search->words, "transposed by the order %s", shape_text(&order).text);
    if (shape_equal(&order, &SHAPE(0, 2, 3, 1)))
        line_append(search->words, ", from NCHW to NHWC");
    if (shape_equal(&order, &SHAPE(0, 3, 1, 2)))
        line_append(search->words, ", from NHWC to NCHW");
    return true;
}

// ---- Reorderings along one axis ----

// A few fixed projections of a slice, which are close for slices that are close.
typedef struct {
    double projections[FINGERPRINT_SIZE];
    bool taken;
} Fingerprint;

static Fingerprint fingerprint(const double *data, AxisSplit split, int64_t slice) {
    Fingerprint print = {0};
    uint64_t signs = 1;
    for (int64_t outer = 0; outer < split.outer; outer++)
        for (int64_t inner = 0; inner < split.inner; inner++) {
            const double value = data[(outer * split.extent + slice) * split.inner + inner];
            signs = signs * 6364136223846793005U + 1442695040888963407U;
            for (int k = 0; k < FINGERPRINT_SIZE; k++)
                print.projections[k] += signs >> (63 - k) & 1 ? value : -value;
        }
    return print;
}

static double distance(const Fingerprint *a, const Fingerprint *b) {
    double sum = 0;
    for (int k = 0; k < FINGERPRINT_SIZE; k++)
        sum += fabs(a->projections[k] - b->projections[k]);
    return sum;
}

// Ties, as between empty slices, go to the slice in the same place.
static int64_t take_nearest(Fingerprint *prints, int64_t count, const Fingerprint *wanted,
                            int64_t place) {
    int64_t best = prints[place].taken ? -1 : place;
    for (int64_t i = 0; i < count; i++)
        if (!prints[i].taken &&
            (best < 0 || distance(&prints[i], wanted) < distance(&prints[best], wanted)))
            best = i;
    prints[best].taken = true;
    return best;
}

static bool order_holds(Search *search, AxisSplit split, const int64_t *order) {
    for (int64_t row = 0; row < split.outer * split.extent; row++) {
        const int64_t slice = row % split.extent;
        tensor_copy(&search->guess, row * split.inner, &search->expected,
                    (row - slice + order[slice]) * split.inner, split.inner);
    }
    return guess_holds(search);
}

static void describe_order(Line *words, int axis, const int64_t *order, int64_t extent) {
    int64_t moved = 0, first_moved = 0;
    bool rotated = true;
    for (int64_t i = extent - 1; i >= 0; i--) {
        rotated = rotated && order[i] == (order[0] + i) % extent;
        moved += order[i] != i;
        first_moved = order[i] != i ? i : first_moved;
    }
    line_append(words, "reordered along axis %d: ", axis);
    if (moved == 2) {
        line_append(words, "channels %" PRId64 " and %" PRId64 " are swapped", first_moved,
                    order[first_moved]);
    } else if (rotated) {
        line_append(words, "rotated by %" PRId64, order[0]);
    } else {
        line_append(words, "the order is");
        for (int64_t i = 0; i < min_i64(extent, MOST_LISTED); i++)
            line_append(words, "%s %" PRId64, i ? "," : "", order[i]);
        line_append(words, "%s", extent > MOST_LISTED ? ", ..." : "");
    }
}

static bool try_reordering(Search *search, int axis, Fingerprint *prints, int64_t *order) {
    const AxisSplit split = shape_split(&search->expected.shape, axis);
    if (split.extent < 2 || split.extent > MOST_SLICES)
        return false;
    for (int64_t i = 0; i < split.extent; i++)
        order[i] = split.extent - 1 - i;
    if (order_holds(search, split, order)) {
        line_append(search->words, "reversed along axis %d%s", axis,
                    split.extent == 3 ? ", as when RGB and BGR channels are swapped" : "");
        return true;
    }
    for (int64_t i = 0; i < split.extent; i++)
        prints[i] = fingerprint(values(&search->expected), split, i);
    for (int64_t i = 0; i < split.extent; i++) {
        const Fingerprint wanted = fingerprint(values(&search->actual), split, i);
        order[i] = take_nearest(prints, split.extent, &wanted, i);
    }
    if (!order_holds(search, split, order))
        return false;
    describe_order(search->words, axis, order, split.extent);
    return true;
}

// ---- Functions of each value ----

static bool try_f16(Search *search) {
    for (int64_t i = 0; i < search->count; i++)
        if (values(&search->actual)[i] != round_to_type(OVR_F16, values(&search->expected)[i]))
            return false;
    line_append(search->words, "rounded to f16");
    return true;
}

static bool line_holds(Search *search, double scale, double offset) {
    for (int64_t i = 0; i < search->count; i++)
        values(&search->guess)[i] = values(&search->expected)[i] * scale + offset;
    if (!isnormal(scale) || !guess_holds(search))
        return false;
    if (scale != 1)
        line_append(search->words, "scaled by %.5g%s", scale, offset != 0 ? " and " : "");
    if (offset != 0)
        line_append(search->words, "shifted by %.5g", offset);
    return true;
}

static bool try_lines(Search *search) {
    const double *x = values(&search->expected), *y = values(&search->actual);
    const double n = (double)search->count;
    double sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
    for (int64_t i = 0; i < search->count; i++) {
        sum_x += x[i];
        sum_y += y[i];
        sum_xx += x[i] * x[i];
        sum_xy += x[i] * y[i];
    }
    const double slope = (n * sum_xy - sum_x * sum_y) / (n * sum_xx - sum_x * sum_x);
    return line_holds(search, sum_xy / sum_xx, 0) || line_holds(search, 1, (sum_y - sum_x) / n) ||
           line_holds(search, slope, (sum_y - slope * sum_x) / n);
}

static void softmax(const double *from, double *to, AxisSplit split) {
    for (int64_t row = 0; row < split.outer * split.inner; row++) {
        const int64_t start = row / split.inner * split.extent * split.inner + row % split.inner;
        const int64_t end = start + split.extent * split.inner;
        double top = -INFINITY, sum = 0;
        for (int64_t i = start; i < end; i += split.inner)
            top = fmax(top, from[i]);
        for (int64_t i = start; i < end; i += split.inner)
            sum += to[i] = exp(from[i] - top);
        for (int64_t i = start; i < end; i += split.inner)
            to[i] /= sum;
    }
}

static bool try_activations(Search *search, const Tensor *from, const Tensor *to,
                            const char *verb) {
    for (int axis = from->shape.rank - 1; axis >= 0; axis--) {
        softmax(values(from), values(&search->guess), shape_split(&from->shape, axis));
        if (from->shape.dims[axis] > 1 && is_near(search, &search->guess, to)) {
            line_append(search->words, "%s a softmax over axis %d", verb, axis);
            return true;
        }
    }
    for (int64_t i = 0; i < search->count; i++)
        values(&search->guess)[i] = 1 / (1 + exp(-values(from)[i]));
    if (!is_near(search, &search->guess, to))
        return false;
    line_append(search->words, "%s a sigmoid", verb);
    return true;
}

static Status search_relations(const Tensor *actual, const Tensor *expected, Line *words,
                               Arena *arena, Error *error) {
    const Comparison before = compare_tensors(actual, expected);
    Search search = {.count = tensor_count(actual),
                     .allowed = fmin(before.relative_l2 / LEAST_IMPROVEMENT, LARGEST_REMAINDER),
                     .words = words};
    if (before.relative_l2 == 0)
        return OVR_OK;
    TRY(tensor_duplicate(actual, OVR_F64, arena, &search.actual, error));
    TRY(tensor_duplicate(expected, OVR_F64, arena, &search.expected, error));
    TRY(tensor_duplicate(actual, OVR_F64, arena, &search.guess, error));
    if (try_reshape(&search) || try_transposes(&search) || !before.same_shape)
        return OVR_OK;
    if (search.count >= FEWEST_TO_FIT &&
        (try_f16(&search) || try_lines(&search) ||
         try_activations(&search, &search.actual, &search.expected, "missing") ||
         try_activations(&search, &search.expected, &search.actual, "passed through")))
        return OVR_OK;

    Fingerprint *prints = ARENA_NEW(arena, Fingerprint, MOST_SLICES);
    int64_t *order = ARENA_NEW(arena, int64_t, MOST_SLICES);
    REQUIRE_MEMORY(prints && order, error);
    for (int axis = 0; axis < actual->shape.rank; axis++)
        if (try_reordering(&search, axis, prints, order))
            break;
    return OVR_OK;
}

static bool are_numbers_of_one_size(const Tensor *a, const Tensor *b) {
    return a->type != OVR_STRING && b->type != OVR_STRING && tensor_count(a) > 0 &&
           tensor_count(a) == tensor_count(b);
}

Status describe_relation(const Tensor *actual, const Tensor *expected, Line *words, Error *error) {
    if (!are_numbers_of_one_size(actual, expected) || tensor_count(actual) > MOST_TO_SEARCH)
        return OVR_OK;
    Arena arena = {0};
    const Status status = search_relations(actual, expected, words, &arena, error);
    arena_free(&arena);
    return status;
}

// ---- Where the error is ----

// Lists the slices along the axis that hold more than a trace of the error, if they are few.
static void describe_slices(const Tensor *actual, const Tensor *expected, int axis, double trace,
                            bool *wrong, Line *words) {
    const AxisSplit split = shape_split(&actual->shape, axis);
    const double rounding = actual->type == OVR_F16 || expected->type == OVR_F16 ? 0x1p-11 : 0;
    int64_t count = 0;
    for (Runs runs = {actual, expected}; runs_next(&runs);)
        for (int64_t i = 0; i < runs.count; i++)
            if (fabs(runs.a[i] - runs.b[i]) > trace + rounding * fabs(runs.b[i])) {
                bool *slice = &wrong[(runs.start + i) / split.inner % split.extent];
                count += !*slice;
                *slice = true;
            }
    if (count == 0 || count > MOST_LISTED || 2 * count > split.extent)
        return;
    line_append(words, "%s at index ", *words->text ? "," : "only");
    for (int64_t i = 0, listed = 0; i < split.extent; i++)
        if (wrong[i]) {
            line_separate(words, listed++, count);
            line_append(words, "%" PRId64, i);
        }
    line_append(words, " of axis %d", axis);
}

Status describe_extent(const Tensor *actual, const Tensor *expected, Line *words, Error *error) {
    const Comparison comparison = compare_tensors(actual, expected);
    if (!are_numbers_of_one_size(actual, expected) || !isfinite(comparison.max_absolute))
        return OVR_OK;
    Line extent = {0};
    for (int axis = 0; axis < actual->shape.rank; axis++) {
        bool *wrong = calloc(actual->shape.dims[axis], sizeof *wrong);
        REQUIRE_MEMORY(wrong, error);
        describe_slices(actual, expected, axis, comparison.max_absolute / 50, wrong, &extent);
        free(wrong);
    }
    line_append(words, "%s", extent.text);
    return OVR_OK;
}
