#include "tests/support/shape_models.h"

#include "tests/support/literals.h"

Model *resize_model(const char *length, const char *type, const char *scale, const char *formula) {
    return model_from_text(
        "x = Parameter f32[%s]; shape = ShapeOf(x); width = Convert(shape) destination_type=%s;"
        "scale = Const %s[1] %s; epsilon = Const %s[1] 1e-5; %s; whole = Floor(size);"
        "target = Convert(whole) destination_type=i64;"
        "resize = Interpolate-11(x, target) mode=nearest shape_calculation_mode=sizes;"
        "Result(resize)",
        length, type, type, scale, type, formula);
}
