// The Fourier transforms, as a step for each axis, which is first made the innermost.
#include "ops/fourier.h"

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"

#include <math.h>
#include <string.h>

enum { TASK_POINTS = 4 << 10 };

typedef struct {
    Ref data;
    int64_t points; // in a line
    int parts;      // of a point: 1 if it is real, else 2
} Lines;

typedef struct {
    const Kernels *kernels;
    FourierLines how;
    Lines from, to;
    int64_t line_count, task_count;
} FourierArgs;

static void run_fourier(const void *step_args, const StepContext *context, int64_t task) {
    const FourierArgs *args = step_args;
    const Kernels *kernels = args->kernels;
    const int64_t lanes = kernels->lanes, size = 2 * args->how.length * lanes;
    const int64_t from_step = args->from.points * args->from.parts;
    const int64_t to_step = args->to.points * args->to.parts;
    const int64_t used = min_i64(args->from.points, args->how.length) * args->from.parts;
    const Span sets = even_part(ceil_div(args->line_count, lanes), args->task_count, task);
    float *points = context->scratch;
    for (int64_t line = sets.begin * lanes; line < sets.end * lanes; line += lanes) {
        const int64_t count = min_i64(lanes, args->line_count - line);
        if (used * count < size)
            memset(points, 0, size * sizeof *points);
        kernels->transpose(points, 2 * lanes / args->from.parts,
                           (const float *)step_address(context, args->from.data) + line * from_step,
                           from_step, (Extent){count, used});
        const float *result = kernels->fourier(&args->how, points, points + size);
        kernels->transpose((float *)step_address(context, args->to.data) + line * to_step, to_step,
                           result, 2 * lanes / args->to.parts, (Extent){to_step, count});
    }
}

static const float *roots_of_one(Planner *planner, int64_t length, bool is_inverse) {
    float *roots = planner_alloc(planner, 2 * length, sizeof *roots);
    for (int64_t i = 0; roots && i < length; i++) {
        const double angle = (is_inverse ? 2 : -2) * M_PI * (double)i / (double)length;
        roots[2 * i] = (float)cos(angle);
        roots[2 * i + 1] = (float)sin(angle);
    }
    return roots;
}

// Both views end in an axis for the parts of a point.
static View apply_pass(Planner *planner, const Fourier *transform, const FourierPass *pass,
                       View input) {
    const int last = input.shape.rank - 1;
    const AxisOrder order =
        order_with_innermost(order_with_innermost(order_of(&input), 1U << pass->axis), 1U << last);
    const Strides strides = order_strides(&order, &input.shape);
    if (!view_has_strides(&input, &strides))
        input = copy_in_order(planner, &input, OVR_F32, &order);
    const bool ends_real = pass->halved && transform->kind.real_output;
    Shape shape = input.shape;
    shape.dims[pass->axis] = pass->output;
    shape.dims[last] = ends_real ? 1 : 2;
    const View output = new_in_order(planner, OVR_F32, &shape, &order);
    FourierArgs args = {
        cpu_of(planner)->kernels,
        {pass->length, roots_of_one(planner, pass->length, transform->kind.inverse), ends_real,
         transform->kind.inverse ? 1 / (float)pass->length : 1},
        {planner_use(planner, &input), input.shape.dims[pass->axis], (int)input.shape.dims[last]},
        {planner_use(planner, &output), pass->output, (int)shape.dims[last]},
        shape_product(&shape, 0, last) / pass->output};
    const int lanes = args.kernels->lanes;
    args.task_count = task_count_for(
        planner,
        min_i64(args.line_count * pass->length / TASK_POINTS, ceil_div(args.line_count, lanes)), 4);
    const Step step = {.run = run_fourier,
                       .task_count = args.task_count,
                       .scratch_bytes = 4 * pass->length * lanes * sizeof(float),
                       .kernel = "fourier"};
    planner_add_step(planner, step, &args, sizeof args);
    return output;
}

// A stage takes as many multiplications for each point as its radix.
static bool suits_kernel(int64_t length) {
    enum { LONGEST_LINE = 8 << 10, LARGEST_RADIX = 64 };
    while (length > 1 && length <= LONGEST_LINE && fourier_radix(length) <= LARGEST_RADIX)
        length /= fourier_radix(length);
    return length == 1;
}

static bool lower_fourier(Planner *planner, const OpCall *call) {
    Fourier transform;
    if (!planner_check(planner, fourier_describe(call, &transform)) ||
        transform.signal.rank == MAX_RANK)
        return false;
    for (int i = 0; i < transform.count; i++)
        if (!suits_kernel(transform.passes[i].length))
            return false;
    View view = input_floats(planner, call->node->inputs[0]);
    if (transform.kind.real_input)
        view.shape.dims[view.shape.rank++] = 1;
    // Halving a spectrum first saves half of the other passes.
    for (int i = 0, last = transform.count - 1; i <= last; i++)
        view = apply_pass(planner, &transform,
                          &transform.passes[transform.kind.real_input ? last - i : i], view);
    view.shape.rank -= transform.kind.real_output;
    planner_place(planner, &call->node->outputs[0], &view);
    return true;
}

const Lowering fourier_lowerings[] = {
    {"DFT", F32_ONLY, lower_fourier},
    {"IDFT", F32_ONLY, lower_fourier},
    {"RDFT", F32_ONLY, lower_fourier},
    {"IRDFT", F32_ONLY, lower_fourier},
    {0},
};
