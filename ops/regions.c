#include "ops/regions.h"

int regions_parse_samples(AttributeReader *reader, const char *name, int fallback, int least) {
    const int64_t count = attr_int_from(reader, name, fallback, least);
    attr_check(reader, count <= MOST_SAMPLES_PER_AXIS, "attribute %s must be at most %d", name,
               MOST_SAMPLES_PER_AXIS);
    return (int)count;
}

Status regions_require_features(const OpCall *call, int input) {
    TRY(op_require_rank(call, input, 4, 4));
    const Shape *shape = &call->in[input].shape;
    REQUIRE(shape->dims[2] != 0 && shape->dims[3] != 0, call->error,
            "input %d has no cells to pool: its shape is %s", input, shape_text(shape).text);
    return OVR_OK;
}

Status regions_read_images(const OpCall *call, int input, int64_t step, Region **regions) {
    const int64_t count = call->out[0].shape.dims[0], images = call->in[0].shape.dims[0];
    *regions = OP_SCRATCH(call, Region, count);
    REQUIRE_MEMORY(*regions, call->error);
    bool ended = false;
    for (int64_t i = 0; i < count; i++) {
        const int64_t image = tensor_get_int(&call->in[input], i * step);
        ended = ended || image == -1;
        REQUIRE(ended || (image >= 0 && image < images), call->error,
                "box %" PRId64 " is on image %" PRId64 ", but the batch has %" PRId64, i, image,
                images);
        (*regions)[i].image = ended ? -1 : image;
    }
    return OVR_OK;
}

Status regions_read(const OpCall *call, Region **regions) {
    TRY(regions_read_images(call, 1, 5, regions));
    for (int64_t i = 0; i < call->out[0].shape.dims[0]; i++)
        (*regions)[i].box = box_read(&call->in[1], 5 * i + 1, 1);
    return OVR_OK;
}

double regions_spread(double from, double to, int64_t index, int64_t count, int64_t extent) {
    const double share = count > 1 ? (double)index / (count - 1) : 0.5;
    return ((1 - share) * from + share * to) * (extent - 1);
}
