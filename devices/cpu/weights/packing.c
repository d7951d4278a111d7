#include "devices/cpu/weights/packing.h"

#include "core/parallel.h"
#include "devices/cpu/layout/layout.h"
#include "ops/builder.h"

#include <string.h>

enum { PACK_TASK_ELEMENTS = 32 << 10, SMALLEST_RELEASE = 64 << 10 };

typedef struct {
    const Kernels *kernels;
    Matrices matrices;
    ElementType type;
    int64_t depth, matrix_size;
    int64_t panels; // of one matrix
    int64_t panel_count, task_count;
    Ref to, from;
} PackArgs;

static void pack_panel(const PackArgs *args, Tensor *to, const Tensor *from, int columns) {
    const Loops *depth = &args->matrices.depth;
    const int64_t column_step = args->matrices.column_step;
    const int64_t row_size = panel_row_size(args->kernels, columns);
    if (columns != row_size)
        memset(to->data, 0, type_bytes(to->type, row_size * args->depth));
    if (depth->shape.rank == 1 && depth->operands[0].step[0] == 1) {
        const Kernels *kernels = args->kernels;
        (to->type == OVR_F16 ? kernels->transpose_halves : kernels->transpose)(
            to->data, row_size, from->data, column_step, (Extent){columns, args->depth});
        return;
    }
    Shape shape = depth->shape;
    Strides from_strides = depth->operands[0];
    from_strides.offset = 0;
    from_strides.step[shape.rank] = column_step;
    shape.dims[shape.rank++] = row_size;
    const Strides to_strides = strides_dense(&shape);
    shape.dims[shape.rank - 1] = columns;
    strided_copy(to, &to_strides, from, &from_strides, &shape);
}

static void pack_task(const void *pack_args, char *packed, const char *source, int64_t task) {
    const PackArgs *args = pack_args;
    const Matrices *matrices = &args->matrices;
    const int64_t size = type_bits(args->type) / 8;
    const Span span = even_part(args->panel_count, args->task_count, task);
    for (int64_t panel = span.begin; panel < span.end; panel++) {
        const int64_t matrix = panel / args->panels;
        const int64_t column = panel % args->panels * args->kernels->panel_width;
        int64_t start;
        loops_offsets(&matrices->batch, matrix, &start);
        start += matrices->depth.operands[0].offset + column * matrices->column_step;
        Tensor to = {.type = args->type,
                     .data = packed + (matrix * args->matrix_size + column * args->depth) * size};
        const Tensor from = {.type = args->type, .data = (void *)(source + start * size)};
        pack_panel(args, &to, &from, panel_columns(args->kernels, matrices->columns, column));
    }
}

static void run_pack(const void *step_args, const StepContext *context, int64_t task) {
    const PackArgs *args = step_args;
    pack_task(args, step_address(context, args->to), step_address(context, args->from), task);
}

typedef struct {
    const ConstantForm *form;
    Cpu *cpu;
    const void *source;
    size_t source_size;
    void *packed;
} ConstantPacking;

static void pack_constant_task(void *context, int64_t task) {
    const ConstantPacking *packing = context;
    packing->form->pack(packing->form->args, packing->packed, packing->source, task);
}

static void make_packed(void *context, void *data) {
    ConstantPacking *packing = context;
    packing->packed = data;
    parallel_for(packing->cpu->options->threads, &packing->cpu->packing_contention,
                 packing->form->task_count, pack_constant_task, packing);
    if (packing->source_size >= SMALLEST_RELEASE)
        mapping_release(packing->cpu->options->weights, packing->source, packing->source_size);
}

static int describe_loops(const Loops *loops, int64_t *key) {
    int length = 0;
    key[length++] = loops->shape.rank;
    key[length++] = loops->operands[0].offset;
    for (int axis = 0; axis < loops->shape.rank; axis++) {
        key[length++] = loops->shape.dims[axis];
        key[length++] = loops->operands[0].step[axis];
    }
    return length;
}

StepContext constants_context(const Planner *planner) {
    static void *const NO_BASES[BASE_FIRST_PORT];
    return (StepContext){planner->plan->buffers, NO_BASES};
}

static const void *constant_address(Planner *planner, const View *view) {
    const Ref ref = planner_use(planner, view);
    const StepContext constants = constants_context(planner);
    return step_address(&constants, ref);
}

void *stored_form(Planner *planner, const FormRequest *request) {
    void *data = NULL;
    if (planner->status == OVR_OK)
        planner_check(planner,
                      weight_store_get(&cpu_of(planner)->weights, request, &data, planner->error));
    return data;
}

void *pack_constant(Planner *planner, const Value *value, const View *source,
                    const ConstantForm *form) {
    const Matrices *matrices = form->matrices;
    int64_t key[4 + 2 * (2 + 2 * MAX_RANK)] = {form->type, form->variant, matrices->columns,
                                               matrices->column_step};
    int length = 4;
    length += describe_loops(&matrices->batch, key + length);
    length += describe_loops(&matrices->depth, key + length);

    Cpu *cpu = cpu_of(planner);
    ConstantPacking packing = {form, cpu, constant_address(planner, source),
                               type_bytes(source->type, shape_count(&source->shape))};
    const FormRequest request = {value,      key,         length * sizeof *key,
                                 form->size, make_packed, &packing};
    return stored_form(planner, &request);
}

const void *packed_address(Planner *planner, const Packed *packed) {
    return constant_address(planner, &packed->view);
}

void *derive_form(Planner *planner, const Value *value, const Packed *packed, DerivedForm form) {
    const uintptr_t key[] = {(uintptr_t)packed_address(planner, packed), (uintptr_t)form.make,
                             (uintptr_t)form.variant};
    return stored_form(planner,
                       &(FormRequest){value, key, sizeof key, form.size, form.make, form.context});
}

View packing_source(Planner *planner, const Value *value, bool keeps_halves) {
    const View view = planner_view(planner, value);
    // Packing reads unaligned data, so a constant needs no f32 copy first.
    const bool is_packable = view.type == OVR_F32 || (view.type == OVR_F16 && keeps_halves);
    return is_packable ? view : input_floats(planner, value);
}

Packed pack_matrices(Planner *planner, const Value *value, const View *source, Matrices matrices) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    loops_coalesce(&matrices.batch);
    loops_coalesce(&matrices.depth);
    PackArgs args = {.kernels = kernels,
                     .matrices = matrices,
                     .type = source->type,
                     .depth = shape_count(&matrices.depth.shape),
                     .panels = ceil_div(matrices.columns, kernels->panel_width)};
    args.matrix_size = args.depth * panel_row_size(kernels, matrices.columns);
    const Shape shape = SHAPE(shape_count(&matrices.batch.shape), args.matrix_size);
    args.panel_count = shape.dims[0] * args.panels;
    args.task_count = clamp_i64(shape_count(&shape) / PACK_TASK_ELEMENTS, 1, args.panel_count);
    Packed packed = {.is_half = args.type == OVR_F16,
                     .depth = args.depth,
                     .columns = matrices.columns,
                     .matrix_size = args.matrix_size};
    if (args.depth == 0)
        return packed;
    if (value_is_constant(value)) {
        const ConstantForm form = {
            &matrices,       args.type, type_bytes(args.type, shape_count(&shape)),
            args.task_count, pack_task, &args};
        packed.view = planner_constant(
            planner, &(Tensor){args.type, shape, pack_constant(planner, value, source, &form)});
        return packed;
    }
    packed.view = planner_new_dense(planner, args.type, &shape);
    args.to = planner_use(planner, &packed.view);
    args.from = planner_use(planner, source);
    planner_add_step(planner,
                     (Step){.run = run_pack, .task_count = args.task_count, .kernel = "pack"},
                     &args, sizeof args);
    return packed;
}

View dense_packing_source(Planner *planner, const Value *value, bool keeps_halves) {
    const View source = packing_source(planner, value, keeps_halves);
    const Strides dense = strides_dense(&source.shape);
    return view_has_strides(&source, &dense) ? source
                                             : planner_view_as(planner, value, source.type, &dense);
}

Packed pack_filters(Planner *planner, const Value *value, int64_t columns, bool keeps_halves) {
    const View source = dense_packing_source(planner, value, keeps_halves);
    const int64_t depth = shape_count(&source.shape) / columns;
    const Matrices matrices = {
        {.operand_count = 1}, {SHAPE(depth), 1, {{.step = {1}}}}, columns, depth};
    return pack_matrices(planner, value, &source, matrices);
}
