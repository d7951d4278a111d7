// Reads components, and reduces each type to what it computes once training is over.
#include "ir_reader/kaldi/nnet.h"

#include "core/integer.h"

#include <math.h>
#include <string.h>

enum { MOST_FIELDS = 48 };

// A token such as <Dim>, with the value that follows it.
typedef struct {
    KaldiToken token;
    KaldiNumber number; // 1 for a flag that has no value
    KaldiMatrix matrix;
} Field;

// The first failure is kept, so that a component's fields can be read without a check on each.
typedef struct {
    Field items[MOST_FIELDS];
    int count;
    Arena *arena;
    Status status;
    Error *error;
} Fields;

static void check(Fields *fields, bool holds, const char *token, const char *problem) {
    if (!holds && fields->status == OVR_OK)
        fields->status = INVALID(fields->error, "its %s %s", token, problem);
}

static const Field *find(const Fields *fields, const char *token) {
    for (int i = 0; i < fields->count; i++)
        if (strcmp(fields->items[i].token.text, token) == 0)
            return &fields->items[i];
    return NULL;
}

static const Field *need(Fields *fields, const char *token) {
    static const Field MISSING;
    const Field *field = find(fields, token);
    check(fields, field, token, "is missing");
    return field ? field : &MISSING;
}

static double real_or(const Fields *fields, const char *token, double fallback) {
    const Field *field = find(fields, token);
    return field ? field->number.as_real : fallback;
}

static bool is_whole(double value, double least, double most) {
    return value >= least && value <= most && value == floor(value);
}

static int64_t dim(Fields *fields, const char *token) {
    const double value = need(fields, token)->number.as_integer;
    check(fields, is_whole(value, 1, NNET_MOST_DIM), token, "is out of range");
    return fields->status == OVR_OK ? (int64_t)value : 1;
}

static KaldiMatrix matrix(Fields *fields, const char *token) {
    const KaldiMatrix found = need(fields, token)->matrix;
    check(fields, found.rows > 0, token, "is empty");
    check(fields, max_i64(found.rows, found.columns) <= NNET_MOST_DIM, token, "is too large");
    return found;
}

// Its length must divide `width`, unless that is 0.
static KaldiMatrix vector(Fields *fields, const char *token, int64_t width) {
    const KaldiMatrix found = matrix(fields, token);
    check(fields, found.rows == 1 && width % found.columns == 0, token, "has the wrong size");
    return found;
}

static KaldiMatrix integers(Fields *fields, const char *token, int64_t least, int64_t most) {
    const KaldiMatrix found = vector(fields, token, 0);
    for (int64_t i = 0; i < found.columns; i++)
        check(fields, is_whole(found.data[i], (double)least, (double)most), token,
              "is out of range");
    return found;
}

static KaldiMatrix scalar(Fields *fields, double value) {
    float *data = arena_copy(fields->arena, &(float){(float)value}, 1, sizeof(float));
    if (!data)
        fields->status = NO_MEMORY(fields->error);
    return (KaldiMatrix){1, 1, data};
}

static void set_dim(Component *component, int64_t width) {
    component->input_dim = component->output_dim = width;
}

static void read_weights(Fields *fields, const char *token, Component *component) {
    component->weights = matrix(fields, token);
    component->input_dim = component->weights.columns;
    component->output_dim = component->weights.rows;
}

static void read_linear(Fields *fields, Component *component) {
    read_weights(fields, "<Params>", component);
}

static void read_affine(Fields *fields, Component *component) {
    read_weights(fields, "<LinearParams>", component);
    const KaldiMatrix bias = component->offsets = need(fields, "<BiasParams>")->matrix;
    check(fields, bias.rows == 0 || (bias.rows == 1 && bias.columns == component->output_dim),
          "<BiasParams>", "has the wrong size");
}

static void read_tdnn(Fields *fields, Component *component) {
    read_affine(fields, component);
    component->time_offsets =
        integers(fields, "<TimeOffsets>", -NNET_MOST_CONTEXT, NNET_MOST_CONTEXT);
}

static void read_same_dim(Fields *fields, Component *component) {
    set_dim(component, dim(fields, "<Dim>"));
}

static void read_truncation(Fields *fields, Component *component) {
    read_same_dim(fields, component);
    component->scales = scalar(fields, real_or(fields, "<Scale>", 1));
}

static void read_dropout(Fields *fields, Component *component) {
    read_same_dim(fields, component);
    component->scales = scalar(fields, 1 - real_or(fields, "<DropoutProportion>", 0));
}

static void read_dropout_mask(Fields *fields, Component *component) {
    const bool has_unit_mean = real_or(fields, "<Continuous>", 0) != 0;
    component->output_dim = dim(fields, "<OutputDim>");
    component->scales =
        scalar(fields, has_unit_mean ? 1 : 1 - real_or(fields, "<DropoutProportion>", 0));
}

static void read_scales(Fields *fields, Component *component) {
    component->scales = vector(fields, find(fields, "<Params>") ? "<Params>" : "<Scales>", 0);
    set_dim(component, component->scales.columns);
}

static void read_offsets(Fields *fields, Component *component) {
    const int64_t width = find(fields, "<Dim>") ? dim(fields, "<Dim>") : 0;
    component->offsets = vector(fields, find(fields, "<Bias>") ? "<Bias>" : "<Offsets>", width);
    set_dim(component, width ? width : component->offsets.columns);
}

static void read_scale_and_offset(Fields *fields, Component *component) {
    static const float LEAST_SCALE = 1e-4F; // Kaldi keeps this component invertible
    read_offsets(fields, component);
    const KaldiMatrix scales = component->scales = vector(fields, "<Scales>", component->input_dim);
    for (int64_t i = 0; i < scales.columns; i++)
        if (fabsf(scales.data[i]) < LEAST_SCALE)
            scales.data[i] = scales.data[i] < 0 ? -LEAST_SCALE : LEAST_SCALE;
}

// The statistics turn into the scales and offsets, in place.
static void read_batch_norm(Fields *fields, Component *component) {
    read_same_dim(fields, component);
    const double epsilon = need(fields, "<Epsilon>")->number.as_real;
    const double rms = need(fields, "<TargetRms>")->number.as_real;
    check(fields, need(fields, "<Count>")->number.as_real > 0, "<Count>",
          "is 0: the batch norm has seen no data, so it has no statistics");
    const KaldiMatrix means = vector(fields, "<StatsMean>", component->input_dim);
    const KaldiMatrix variances = vector(fields, "<StatsVar>", component->input_dim);
    check(fields, variances.columns == means.columns, "<StatsVar>", "has the wrong size");
    for (int64_t i = 0; fields->status == OVR_OK && i < means.columns; i++) {
        const double scale = rms / sqrt(fmax(variances.data[i], 0) + epsilon);
        variances.data[i] = (float)scale;
        means.data[i] = (float)(-scale * means.data[i]);
    }
    component->scales = variances;
    component->offsets = means;
}

static void read_normalize(Fields *fields, Component *component) {
    const int64_t width = dim(fields, find(fields, "<Dim>") ? "<Dim>" : "<InputDim>");
    component->block_dim = find(fields, "<BlockDim>") ? dim(fields, "<BlockDim>") : width;
    check(fields, width % component->block_dim == 0, "<BlockDim>", "does not divide its input");
    component->target_rms = real_or(fields, "<TargetRms>", 1);
    component->adds_log_stddev = real_or(fields, "<AddLogStddev>", 0) != 0;
    set_dim(component, width);
    component->output_dim += component->adds_log_stddev ? width / component->block_dim : 0;
}

static void read_product(Fields *fields, Component *component) {
    enum { MOST_FACTORS = 16 };
    const int64_t in = component->input_dim = dim(fields, "<InputDim>");
    const int64_t out = component->output_dim = dim(fields, "<OutputDim>");
    check(fields, in % out == 0 && in / out <= MOST_FACTORS, "<InputDim>",
          "is not a small multiple of its <OutputDim>");
}

static void read_permute(Fields *fields, Component *component) {
    set_dim(component, vector(fields, "<ColumnMap>", 0).columns);
    component->weights = integers(fields, "<ColumnMap>", 0, component->input_dim - 1);
}

// With dropout, three more columns scale the gates.
static void read_lstm(Fields *fields, Component *component) {
    component->weights = matrix(fields, "<Params>");
    check(fields, component->weights.rows == 3, "<Params>", "must have 3 rows");
    const int64_t cells = component->weights.columns;
    component->input_dim = 5 * cells + (real_or(fields, "<UseDropout>", 0) != 0 ? 3 : 0);
    component->output_dim = 2 * cells;
}

typedef struct {
    const char *token;
    ComponentKind kind;
    void (*read)(Fields *fields, Component *component);
    const char *activation;
} ComponentType;

static const ComponentType TYPES[] = {
    {"<AffineComponent>", COMPONENT_AFFINE, read_affine},
    {"<NaturalGradientAffineComponent>", COMPONENT_AFFINE, read_affine},
    {"<FixedAffineComponent>", COMPONENT_AFFINE, read_affine},
    {"<LinearComponent>", COMPONENT_AFFINE, read_linear},
    {"<TdnnComponent>", COMPONENT_AFFINE, read_tdnn},
    {"<BatchNormComponent>", COMPONENT_SCALE_SHIFT, read_batch_norm},
    {"<FixedScaleComponent>", COMPONENT_SCALE_SHIFT, read_scales},
    {"<PerElementScaleComponent>", COMPONENT_SCALE_SHIFT, read_scales},
    {"<NaturalGradientPerElementScaleComponent>", COMPONENT_SCALE_SHIFT, read_scales},
    {"<FixedBiasComponent>", COMPONENT_SCALE_SHIFT, read_offsets},
    {"<PerElementOffsetComponent>", COMPONENT_SCALE_SHIFT, read_offsets},
    {"<ScaleAndOffsetComponent>", COMPONENT_SCALE_SHIFT, read_scale_and_offset},
    {"<BackpropTruncationComponent>", COMPONENT_SCALE_SHIFT, read_truncation},
    {"<DropoutComponent>", COMPONENT_SCALE_SHIFT, read_dropout},
    {"<NoOpComponent>", COMPONENT_SCALE_SHIFT, read_same_dim},
    {"<ClipGradientComponent>", COMPONENT_SCALE_SHIFT, read_same_dim},
    {"<GeneralDropoutComponent>", COMPONENT_SCALE_SHIFT, read_same_dim},
    {"<SpecAugmentTimeMaskComponent>", COMPONENT_SCALE_SHIFT, read_same_dim},
    {"<DropoutMaskComponent>", COMPONENT_CONSTANT, read_dropout_mask},
    {"<RectifiedLinearComponent>", COMPONENT_ACTIVATION, read_same_dim, "Relu-1"},
    {"<SigmoidComponent>", COMPONENT_ACTIVATION, read_same_dim, "Sigmoid-1"},
    {"<TanhComponent>", COMPONENT_ACTIVATION, read_same_dim, "Tanh-1"},
    {"<SoftmaxComponent>", COMPONENT_ACTIVATION, read_same_dim, "Softmax-8 axis=1"},
    {"<LogSoftmaxComponent>", COMPONENT_ACTIVATION, read_same_dim, "LogSoftmax-5 axis=1"},
    {"<NormalizeComponent>", COMPONENT_NORMALIZE, read_normalize},
    {"<ElementwiseProductComponent>", COMPONENT_PRODUCT, read_product},
    {"<PermuteComponent>", COMPONENT_PERMUTE, read_permute},
    {"<LstmNonlinearityComponent>", COMPONENT_LSTM, read_lstm},
};

// Values show their own form, so the many fields that only training needs can be passed over
// without being known. The exception is a binary vector of integers.
static Status read_values(KaldiStream *stream, Field *field) {
    const char *token = field->token.text;
    field->number = (KaldiNumber){1, 1};
    if (strcmp(token, "<TimeOffsets>") == 0 || strcmp(token, "<ColumnMap>") == 0)
        return kaldi_read_integers(stream, &field->matrix);
    if (kaldi_at_matrix(stream))
        return kaldi_read_matrix(stream, &field->matrix);
    while (kaldi_peek(stream) != '<')
        TRY(kaldi_read_number(stream, &field->number));
    return OVR_OK;
}

static Status read_fields(KaldiStream *stream, const char *opening, Fields *fields) {
    for (; fields->count < MOST_FIELDS; fields->count++) {
        Field *field = &fields->items[fields->count];
        TRY(kaldi_read_token(stream, &field->token));
        const char *token = field->token.text;
        if (strncmp(token, "</", 2) == 0 && strcmp(token + 2, opening + 1) == 0)
            return OVR_OK;
        REQUIRE(token[0] == '<' && token[1] != '/', stream->error,
                "expected a field of %s, but found \"%s\"", opening, token);
        const Status status = read_values(stream, field);
        if (status != OVR_OK) {
            error_prefix(stream->error, "%s", token);
            return status;
        }
    }
    return INVALID(stream->error, "its %s is not closed", opening);
}

Status component_read(KaldiStream *stream, Component *component) {
    KaldiToken opening;
    TRY(kaldi_read_token(stream, &opening));
    for (const ComponentType *type = TYPES; type < TYPES + COUNT_OF(TYPES); type++) {
        if (strcmp(type->token, opening.text) != 0)
            continue;
        Fields fields = {.arena = stream->arena, .error = stream->error};
        TRY(read_fields(stream, type->token, &fields));
        component->kind = type->kind;
        component->activation = type->activation;
        type->read(&fields, component);
        return fields.status;
    }
    return UNSUPPORTED(stream->error, "its type, %s, is not supported", opening.text);
}
