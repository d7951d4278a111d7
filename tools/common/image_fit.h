// Between pictures and tensors.
#pragma once

#include "core/tensor.h"
#include "tools/common/printing.h"
#include "tools/common/recipe.h"

// Which axes of a tensor are which. Any others count pictures.
typedef struct ImageAxes {
    int channel; // -1 if there is none
    int row, column;
    char letters[MAX_RANK + 1]; // such as "NCHW"
} ImageAxes;

// Goes by `layout` ("NHWC" or "[N,C,H,W]") where that names H and W, and otherwise by where the
// shape has 1 or 3 channels.
Status image_axes_find(const Shape *shape, const char *layout, ImageAxes *axes, Error *error);

// Where a picture ended up in a model's input.
typedef struct Framing {
    int width, height, channels; // of the input
    ImageAxes axes;
    Rectangle picture;
} Framing;

// The `least_side` of a draft that leaves the filter two pixels for each that it makes. Where the
// input's size follows the picture's, no draft will do, and this is MAX_IMAGE_SIDE.
int image_least_side(const ovr_port *port, const Recipe *recipe);
// Makes the port's tensor. A fixed batch gets that many copies of the picture.
Status image_fit(const Image *image, const ovr_port *port, const Recipe *recipe, Arena *arena,
                 Tensor *tensor, Framing *framing, Error *error);
// One line that says what image_fit did, and on whose word.
Line recipe_describe(const Recipe *recipe, const Image *image, const Framing *framing);
