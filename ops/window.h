// A window that slides over one to three spatial axes, for convolutions and pools.
//
// Arrays always have three entries. Unused axes come first, with extent 1 and no padding.
#pragma once

#include "core/span.h"
#include "ops/op.h"

enum { WINDOW_Z, WINDOW_Y, WINDOW_X, WINDOW_AXES };

typedef enum { AUTO_PAD_NONE, AUTO_PAD_SAME_UPPER, AUTO_PAD_SAME_LOWER, AUTO_PAD_VALID } AutoPad;

typedef enum {
    WINDOW_FLOOR,
    WINDOW_CEIL,
    WINDOW_CEIL_TORCH, // drops a last window that would start beyond the input
} WindowRounding;

// What the file says. With an auto_pad, the pads are zero.
typedef struct WindowAttrs {
    int rank; // the length of the lists, or 0 if there are none
    int64_t stride[WINDOW_AXES], dilation[WINDOW_AXES];
    int64_t pad_begin[WINDOW_AXES], pad_end[WINDOW_AXES];
    AutoPad auto_pad;
    WindowRounding rounding;
} WindowAttrs;

// Input index = output index * stride + tap * dilation - pad_begin. Pads may be negative, and when
// the output's extent is rounded up, the last window may reach beyond pad_end.
typedef struct Window {
    int rank;
    int64_t input[WINDOW_AXES], output[WINDOW_AXES], kernel[WINDOW_AXES];
    int64_t stride[WINDOW_AXES], dilation[WINDOW_AXES];
    int64_t pad_begin[WINDOW_AXES], pad_end[WINDOW_AXES];
} Window;

// Reads strides, dilations, pads and auto_pad.
void window_parse(AttributeReader *reader, WindowAttrs *attrs);
// Reads one more list with an entry for each axis, none below `least`.
void window_parse_list(AttributeReader *reader, WindowAttrs *attrs, const char *name, int64_t least,
                       int64_t fallback, int64_t *list);

// The last `rank` dimensions of a shape.
void window_extents(const Shape *shape, int rank, int64_t *extents);
// A window over input 0, [N, C, spatial...], with no output yet and the pads as the file has them.
Status window_init(const OpCall *call, const WindowAttrs *attrs, const int64_t *kernel,
                   Window *window);
// The same with the pads and the output resolved. What depends on a DYNAMIC extent is DYNAMIC.
Status window_resolve(const OpCall *call, const WindowAttrs *attrs, const int64_t *kernel,
                      Window *window);
// Takes the output's extents from an input that lists them.
Status window_read_output(const OpCall *call, int input, Window *window);
// [batch, channels, output...]
Shape window_output_shape(const Window *window, int64_t batch, int64_t channels);

// The distance that the dilated kernel covers.
int64_t window_span(const Window *window, int axis);
// The i in [0, count) for which start + i * step lies in [0, extent).
Span window_clip(int64_t start, int64_t step, int64_t count, int64_t extent);
// The taps of an output coordinate that fall inside the input.
Span window_taps(const Window *window, int axis, int64_t output);

static inline int64_t window_volume(const int64_t *extents) {
    return extents[0] * extents[1] * extents[2];
}
