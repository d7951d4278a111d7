#include "devices/gna/network.h"

#include "core/integer.h"

int gna_most_primitives(GnaGeneration generation) {
    return generation == GNA_2_0 ? GNA_MOST_PRIMITIVES_2_0 : GNA_MOST_PRIMITIVES_3_0;
}

int gna_chunk_length(GnaGeneration generation, int batch) {
    // The input buffer is dealt out to the batch in whole lines.
    const int buffer = generation == GNA_2_0 ? 12288 : 16384;
    const int line = generation == GNA_2_0 ? 96 : 64;
    return buffer / batch / line * line;
}

int gna_position_count(const GnaPrimitive *convolution) {
    return (convolution->inputs - convolution->taps) / convolution->stride + 1;
}

int gna_pooled_count(const GnaPrimitive *convolution) {
    const int positions = gna_position_count(convolution);
    if (convolution->pooling == GNA_NO_POOLING)
        return positions;
    return (positions - 1) / convolution->pool_stride + 1;
}

static size_t moved_bytes(const GnaPrimitive *p, int copy_stride) {
    const size_t stride = p->kind == GNA_COPY ? copy_stride : p->columns;
    return ((p->rows - 1) * stride + p->columns) * sizeof(int16_t);
}

size_t gna_output_bytes(const GnaPrimitive *p) {
    if (!gna_has_weights(p))
        return moved_bytes(p, p->output_stride);
    const size_t columns = p->kind == GNA_CONVOLUTION ? gna_pooled_count(p) : p->batch;
    return p->outputs * columns * (p->segment_count ? sizeof(int16_t) : sizeof(int32_t));
}

static Status check_multiple(const char *what, int value, int multiple, int most, Error *error) {
    if (value < multiple || value > most)
        return UNSUPPORTED(error, "%s is %d, but GNA takes %d to %d", what, value, multiple, most);
    if (value % multiple)
        return UNSUPPORTED(error, "%s is %d, but GNA takes multiples of %d", what, value, multiple);
    return OVR_OK;
}

static Status check_count(const char *what, int value, int most, Error *error) {
    return check_multiple(what, value, 1, most, error);
}

static Status check_length(const char *what, int value, int most, Error *error) {
    return check_multiple(what, value, GNA_LENGTH_MULTIPLE, (int)min_i64(most, GNA_MOST_LENGTH),
                          error);
}

static Status check_convolution(const GnaPrimitive *p, Error *error) {
    TRY(check_count("a convolution's batch", p->batch, 1, error));
    TRY(check_multiple("the filter count", p->outputs, GNA_FILTER_MULTIPLE, GNA_MOST_FILTERS,
                       error));
    TRY(check_length("the tap count", p->taps, (int)min_i64(GNA_MOST_TAPS, p->inputs), error));
    TRY(check_count("the stride", p->stride, p->taps, error));
    if (p->has_int8_weights)
        return UNSUPPORTED(error, "GNA convolves only with int16 weights");
    if (p->pooling == GNA_NO_POOLING)
        return OVR_OK;
    if (!p->segment_count)
        return UNSUPPORTED(error, "GNA pools only before an activation");
    TRY(check_count("the pooling window", p->pool_window, GNA_MOST_POOL_WINDOW, error));
    return check_count("the pooling stride", p->pool_stride, p->pool_window, error);
}

static Status check_weighted(const GnaPrimitive *p, Error *error) {
    TRY(check_length("the input count", p->inputs, GNA_MOST_LENGTH, error));
    if (p->segment_count &&
        (p->segment_count < GNA_FEWEST_SEGMENTS || p->segment_count > GNA_MOST_SEGMENTS))
        return UNSUPPORTED(error, "the segment count is %d, but GNA takes %d to %d",
                           p->segment_count, GNA_FEWEST_SEGMENTS, GNA_MOST_SEGMENTS);
    if (p->kind == GNA_CONVOLUTION)
        return check_convolution(p, error);
    REQUIRE(p->kind != GNA_DIAGONAL || p->outputs == p->inputs, error,
            "a diagonal has %d inputs but %d outputs", p->inputs, p->outputs);
    TRY(check_count("the batch", p->batch, GNA_MOST_BATCH, error));
    return check_count("the output count", p->outputs, GNA_MOST_OUTPUTS, error);
}

static Status check_copy(const GnaPrimitive *p, Error *error) {
    TRY(check_count("the row count", p->rows, GNA_MOST_BATCH, error));
    TRY(check_length("the input stride", p->input_stride, GNA_MOST_LENGTH, error));
    TRY(check_length("the output stride", p->output_stride, GNA_MOST_LENGTH, error));
    return check_length("the column count", p->columns,
                        (int)min_i64(p->input_stride, p->output_stride), error);
}

static Status check_transposition(const GnaPrimitive *p, Error *error) {
    TRY(check_count("the shorter side", (int)min_i64(p->rows, p->columns), GNA_MOST_BATCH, error));
    return check_length("the longer side", (int)max_i64(p->rows, p->columns), GNA_MOST_LENGTH,
                        error);
}

static Status check_sizes(const GnaPrimitive *primitive, Error *error) {
    if (gna_has_weights(primitive))
        return check_weighted(primitive, error);
    return primitive->kind == GNA_COPY ? check_copy(primitive, error)
                                       : check_transposition(primitive, error);
}

typedef struct Extent {
    const char *name;
    GnaOperand operand;
    size_t bytes;
    GnaRegion required; // GNA_NOWHERE for either
} Extent;

static Status check_extent(const GnaNetwork *network, Extent extent, Error *error) {
    const GnaOperand at = extent.operand;
    REQUIRE(at.region != GNA_NOWHERE, error, "the %s operand is absent", extent.name);
    REQUIRE(!extent.required || at.region == extent.required, error,
            "the %s operand is in the wrong region", extent.name);
    REQUIRE(at.offset % GNA_ALIGNMENT == 0, error, "the %s operand is not aligned to %d bytes",
            extent.name, GNA_ALIGNMENT);
    const size_t size = at.region == GNA_WORKING ? network->working_bytes : network->constant_bytes;
    REQUIRE(at.offset <= size && extent.bytes <= size - at.offset, error,
            "the %s operand ends outside its region", extent.name);
    return OVR_OK;
}

static Status check_read(const GnaNetwork *network, const GnaPrimitive *p, Extent read,
                         Error *error) {
    TRY(check_extent(network, read, error));
    REQUIRE(read.operand.region != GNA_WORKING ||
                read.operand.offset + read.bytes <= p->output.offset ||
                p->output.offset + gna_output_bytes(p) <= read.operand.offset,
            error, "the output overlaps the %s operand", read.name);
    return OVR_OK;
}

static Status check_segments(const GnaNetwork *network, const GnaPrimitive *p, Error *error) {
    const size_t bytes = p->segment_count * sizeof(GnaSegment);
    TRY(check_extent(network, (Extent){"segments", p->segments, bytes, GNA_CONSTANT}, error));
    const GnaSegment *segments =
        (const GnaSegment *)((const char *)network->constants + p->segments.offset);
    for (int i = 1; i < p->segment_count; i++)
        REQUIRE(gna_segment_start(segments[i - 1]) < gna_segment_start(segments[i]), error,
                "segment %d does not start after the one before", i);
    return OVR_OK;
}

static Status check_parameters(const GnaNetwork *network, const GnaPrimitive *p, Error *error) {
    const bool is_diagonal = p->kind == GNA_DIAGONAL, is_narrow = p->has_int8_weights;
    const GnaRegion fixed = is_diagonal ? GNA_NOWHERE : GNA_CONSTANT;
    const size_t row = gna_row_length(p);
    const Extent weights = {"weights", p->weights, p->outputs * row * (is_narrow ? 1 : 2), fixed};
    const Extent biases = {"biases", p->biases,
                           p->outputs * (is_narrow ? sizeof(GnaCompoundBias) : sizeof(int32_t)),
                           is_narrow ? fixed : GNA_NOWHERE};
    TRY(check_read(network, p, weights, error));
    TRY(check_read(network, p, biases, error));
    return p->segment_count ? check_segments(network, p, error) : OVR_OK;
}

static Status check_primitive(const GnaNetwork *network, const GnaPrimitive *p, Error *error) {
    TRY(check_sizes(p, error));
    if (p->kind == GNA_CONVOLUTION && network->generation != GNA_2_0)
        return UNSUPPORTED(error, "only GNA 2.0 has this convolution");
    const size_t input_bytes = gna_has_weights(p) ? sizeof(int16_t) * p->inputs * p->batch
                                                  : moved_bytes(p, p->input_stride);
    TRY(check_extent(network, (Extent){"output", p->output, gna_output_bytes(p), GNA_WORKING},
                     error));
    TRY(check_read(network, p, (Extent){"input", p->input, input_bytes, GNA_NOWHERE}, error));
    return gna_has_weights(p) ? check_parameters(network, p, error) : OVR_OK;
}

Status gna_network_check(const GnaNetwork *network, Error *error) {
    TRY(check_count("the primitive count", network->primitive_count,
                    gna_most_primitives(network->generation), error));
    if (network->constant_bytes > GNA_MOST_BYTES ||
        network->working_bytes > GNA_MOST_BYTES - network->constant_bytes)
        return UNSUPPORTED(error, "the network needs more than the %d MiB that GNA can address",
                           GNA_MOST_BYTES >> 20);
    for (int i = 0; i < network->primitive_count; i++) {
        const GnaPrimitive *primitive = &network->primitives[i];
        const Status status = check_primitive(network, primitive, error);
        if (status != OVR_OK) {
            error_prefix(error, "primitive %d \"%s\"", i, primitive->name ? primitive->name : "");
            return status;
        }
    }
    return OVR_OK;
}
