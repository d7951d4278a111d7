// Cutting an image into the patches under a sliding window, and summing patches into an image.
#include "ops/patches.h"

#include "ops/indexing.h"
#include "ops/number.h"

enum { Y = WINDOW_AXES - 2, X = WINDOW_AXES - 1 };

// What one tap of the kernel touches: a block [N, C, rows, columns] of the image and the patches.
typedef struct {
    Shape block;
    Strides image, patches;
} Tap;

// The patches are [N, C * taps, positions...]; `channel_step` and `tap_step` order their channels.
static Tap locate_tap(const Window *window, const Shape *image, int64_t number,
                      int64_t channel_step, int64_t tap_step) {
    const int64_t positions = window_volume(window->output);
    const int64_t per_item = image->dims[1] * window_volume(window->kernel) * positions;
    Tap tap = {*image,
               strides_dense(image),
               {number * tap_step * positions,
                {per_item, channel_step * positions, window->output[X], 1}}};
    for (int along = Y, axis = 2; along <= X; along++, axis++) {
        const int64_t place = along == Y ? number / window->kernel[X] : number % window->kernel[X];
        const int64_t start = place * window->dilation[along] - window->pad_begin[along];
        const int64_t stride = window->stride[along];
        const Span inside = window_clip(start, stride, window->output[along], window->input[along]);
        tap.block.dims[axis] = inside.end - inside.begin;
        if (inside.begin == inside.end)
            break;
        tap.patches.offset += inside.begin * tap.patches.step[axis];
        tap.image.offset += (start + inside.begin * stride) * tap.image.step[axis];
        tap.image.step[axis] *= min_i64(stride, window->input[along]);
    }
    return tap;
}

// ---- ExtractImagePatches ----

typedef struct {
    WindowAttrs window;
    int64_t kernel[WINDOW_AXES];
} ExtractAttrs;

static void parse_extract(AttributeReader *reader, void *attrs) {
    ExtractAttrs *extract = attrs;
    window_parse(reader, &extract->window);
    window_parse_list(reader, &extract->window, "rates", 1, 1, extract->window.dilation);
    window_parse_list(reader, &extract->window, attr_required(reader, "sizes"), 1, 1,
                      extract->kernel);
}

Status patches_window(const OpCall *call, Window *window) {
    const ExtractAttrs *attrs = call->attrs;
    TRY(op_require_rank(call, 0, 4, 4));
    return window_resolve(call, &attrs->window, attrs->kernel, window);
}

static Status infer_extract(OpCall *call) {
    const int64_t *image = call->in[0].shape.dims;
    Window window;
    TRY(patches_window(call, &window));
    call->out[0].shape = window_output_shape(&window, image[0],
                                             dim_multiply(image[1], window_volume(window.kernel)));
    return OVR_OK;
}

static Status evaluate_extract(OpCall *call) {
    const Shape *image = &call->in[0].shape;
    Window window;
    TRY(patches_window(call, &window));
    tensor_clear(&call->out[0]);
    for (int64_t number = 0; number < window_volume(window.kernel); number++) {
        const Tap tap = locate_tap(&window, image, number, 1, image->dims[1]);
        strided_copy(&call->out[0], &tap.patches, &call->in[0], &tap.image, &tap.block);
    }
    return OVR_OK;
}

// ---- Col2Im ----

enum { PATCHES, IMAGE_SIZE, KERNEL_SIZE };

static void parse_col2im(AttributeReader *reader, void *attrs) {
    window_parse(reader, attrs);
}

static Status read_size(const OpCall *call, int input, Shape *size) {
    *size = shape_of_rank(2);
    TRY(op_require_shape(call, input, SHAPE(2)));
    return op_has_values(call, INPUT(input)) ? op_read_shape(call, input, size) : OVR_OK;
}

// The image as [N, C, H, W], with a batch of one if the patches have none.
static Status resolve_col2im(const OpCall *call, Shape *image, Window *window) {
    const Shape *patches = &call->in[PATCHES].shape;
    Shape size, kernel;
    TRY(op_require_rank(call, PATCHES, 2, 3));
    TRY(read_size(call, IMAGE_SIZE, &size));
    TRY(read_size(call, KERNEL_SIZE, &kernel));
    *image =
        SHAPE(shape_product(patches, 0, patches->rank - 2), DYNAMIC, size.dims[0], size.dims[1]);

    OpCall on_image = *call;
    on_image.in = &(Tensor){.shape = *image};
    TRY(window_resolve(&on_image, call->attrs, (int64_t[]){1, kernel.dims[0], kernel.dims[1]},
                       window));
    const int64_t taps = shape_count(&kernel);
    const int64_t rows = patches->dims[patches->rank - 2];
    const int64_t positions = dim_multiply(window->output[Y], window->output[X]);
    REQUIRE(dims_compatible(patches->dims[patches->rank - 1], positions), call->error,
            "the window has %" PRId64 " positions, but the patches are %s", positions,
            shape_text(patches).text);
    if (taps > 0 && rows != DYNAMIC) {
        REQUIRE(rows % taps == 0, call->error, "patches %s do not fit a kernel of %s",
                shape_text(patches).text, shape_text(&kernel).text);
        image->dims[1] = rows / taps;
    }
    return OVR_OK;
}

static Status infer_col2im(OpCall *call) {
    Shape image;
    Window window;
    TRY(resolve_col2im(call, &image, &window));
    const bool batched = call->in[PATCHES].shape.rank == 3;
    call->out[0].shape = batched ? image : SHAPE(image.dims[1], image.dims[2], image.dims[3]);
    return OVR_OK;
}

static OpSlicing slicing_of_col2im(const OpCall *call) {
    return (OpSlicing){call->in[PATCHES].shape.rank - 2, INPUT(PATCHES)};
}

// `line` has room for a row of the block.
static void add_tap(Number *sums, const Tensor *patches, const Tap *tap, Number *line) {
    const ElementType kind = number_kind(patches->type);
    Shape lines = tap->block;
    const int64_t length = lines.dims[--lines.rank], step = tap->image.step[lines.rank];
    int64_t index[MAX_RANK] = {0};
    for (int64_t left = shape_count(&tap->block); left > 0; left -= length) {
        Number *sum = &sums[strides_at(&tap->image, index, lines.rank)];
        tensor_read(patches, strides_at(&tap->patches, index, lines.rank), length, kind, line);
        for (int64_t i = 0; i < length; i++)
            sum[i * step] = number_add(kind, sum[i * step], line[i]);
        index_next(index, &lines);
    }
}

static Status evaluate_col2im(OpCall *call) {
    Shape image;
    Window window;
    TRY(resolve_col2im(call, &image, &window));
    const ElementType kind = number_kind(call->out[0].type);
    const int64_t taps = window_volume(window.kernel);
    Number *sums = OP_SCRATCH(call, Number, shape_count(&image));
    Number *line = OP_SCRATCH(call, Number, image.dims[3]);
    REQUIRE_MEMORY(sums && line, call->error);
    for (int64_t number = 0; number < taps; number++) {
        const Tap tap = locate_tap(&window, &image, number, taps, 1);
        add_tap(sums, &call->in[PATCHES], &tap, line);
    }
    tensor_write(&call->out[0], 0, shape_count(&image), kind, sums);
    return OVR_OK;
}

const Op patches_ops[] = {
    {.name = "ExtractImagePatches",
     .versions = OPSET(3),
     .min_inputs = 1,
     .attrs_size = sizeof(ExtractAttrs),
     .parse = parse_extract,
     .infer = infer_extract,
     .evaluate = evaluate_extract},
    {.name = "Col2Im",
     .versions = OPSET(15),
     .min_inputs = 3,
     .shape_inputs = INPUT(IMAGE_SIZE) | INPUT(KERNEL_SIZE),
     .attrs_size = sizeof(WindowAttrs),
     .parse = parse_col2im,
     .types = op_types_indexed,
     .infer = infer_col2im,
     .slicing = slicing_of_col2im,
     .evaluate = evaluate_col2im},
    {0},
};
