// Random numbers. With a seed, every evaluation gives the same ones; without, fresh ones.
#include "ops/random.h"

#include "ops/fibers.h"
#include "ops/support.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

// Seeds take all 64 bits, so they are written with or without a sign.
static uint64_t read_seed(AttributeReader *reader, const char *name) {
    const char *text = attr_text(reader, name, "0");
    char *end;
    errno = 0;
    const uint64_t seed = strtoull(text, &end, 10);
    attr_check(reader, end != text && !*end && !errno, "attribute %s is not a 64-bit integer",
               name);
    return seed;
}

static void parse_seeds(AttributeReader *reader, RandomAttrs *attrs) {
    attrs->seeds[0] = read_seed(reader, "global_seed");
    attrs->seeds[1] = read_seed(reader, "op_seed");
}

static Status start_generator(const OpCall *call, RandomWords *random) {
    const RandomAttrs *attrs = call->attrs;
    uint64_t seeds[2] = {attrs->seeds[0], attrs->seeds[1]};
    if (!seeds[0] && !seeds[1] && getentropy(seeds, sizeof seeds) != 0)
        return IO_FAILURE(call->error, "cannot get a random seed: %s", strerror(errno));
    if (attrs->like_pytorch)
        random_seed_twister(random, (uint32_t)seeds[0]);
    else
        random_seed_philox(random, seeds[0], seeds[1]);
    return OVR_OK;
}

static uint64_t draw_two_words(RandomWords *random, bool high_first) {
    const uint64_t first = random_word(random);
    const uint64_t second = random_word(random);
    return high_first ? first << 32 | second : second << 32 | first;
}

static int mantissa_bits(ElementType type) {
    switch (type) {
    case OVR_BF16: return 7;
    case OVR_F16: return 10;
    case OVR_F32: return 23;
    default: return 52;
    }
}

// TensorFlow fills the stored bits of a mantissa, and PyTorch the hidden bit too.
static int64_t fraction_scale(const RandomWords *random, ElementType type) {
    return INT64_C(1) << (mantissa_bits(type) + random->is_twister);
}

// In [0, 1).
static double draw_fraction(RandomWords *random, ElementType type) {
    const int64_t scale = fraction_scale(random, type);
    const uint64_t bits = type == OVR_F64 ? draw_two_words(random, true) : random_word(random);
    return (double)(bits & (scale - 1)) / (double)scale;
}

// ---- RandomUniform ----

static void parse_uniform(AttributeReader *reader, void *attrs) {
    static const ElementType TYPES[] = {OVR_F32, OVR_F16, OVR_BF16, OVR_F64, OVR_I32, OVR_I64};
    RandomAttrs *uniform = attrs;
    uniform->output_type = TYPES[attr_enum(reader, attr_required(reader, "output_type"),
                                           "f32|f16|bf16|f64|i32|i64", 0)];
    uniform->like_pytorch = attr_enum(reader, "alignment", "tensorflow|pytorch", 0);
    parse_seeds(reader, uniform);
}

static Status types_uniform(OpCall *call) {
    const RandomAttrs *attrs = call->attrs;
    call->out[0].type = attrs->output_type;
    TRY(op_require_integers(call, INPUT(0)));
    return type_is_float(attrs->output_type) ? op_require_floats(call, INPUT(1) | INPUT(2))
                                             : op_require_integers(call, INPUT(1) | INPUT(2));
}

static Status infer_uniform(OpCall *call) {
    TRY(op_require_rank(call, 0, 1, 1));
    TRY(op_require_scalar(call, 1));
    TRY(op_require_scalar(call, 2));
    return op_read_shape(call, 0, &call->out[0].shape);
}

// As fill_floats, for the commonest type, in which plain arithmetic rounds as it should.
static void fill_singles(float *out, int64_t count, RandomWords *random, float low, float range) {
    const int64_t scale = fraction_scale(random, OVR_F32);
    const float step = 1 / (float)scale;
    for (int64_t i = 0; i < count; i++)
        out[i] = (float)(random_word(random) & (scale - 1)) * step * range + low;
}

// Each step rounds as it does in the framework, whatever type the output is held in.
static void fill_floats(Tensor *out, RandomWords *random, ElementType type, double low,
                        double high) {
    const ElementType product_type = random->is_twister && type != OVR_F64 ? OVR_F32 : type;
    const double range = round_to_type(type, high - low);
    const int64_t count = tensor_count(out);
    if (type == OVR_F32 && out->type == OVR_F32 && (float)low == low) {
        fill_singles(out->data, count, random, (float)low, (float)range);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const double offset = round_to_type(product_type, draw_fraction(random, type) * range);
        tensor_set_float(out, i, round_to_type(type, round_to_type(product_type, offset + low)));
    }
}

static void fill_integers(Tensor *out, RandomWords *random, int64_t low, int64_t high) {
    const bool two_words = out->type == OVR_I64 && (!random->is_twister || high > UINT32_MAX);
    const uint64_t range = (uint64_t)high - (uint64_t)low;
    const int64_t count = tensor_count(out);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits =
            two_words ? draw_two_words(random, random->is_twister) : random_word(random);
        tensor_set_int(out, i, (int64_t)(bits % range + (uint64_t)low));
    }
}

Status random_uniform_start(const OpCall *call, RandomWords *random) {
    const bool is_float = type_is_float(((const RandomAttrs *)call->attrs)->output_type);
    const Number low = number_get(&call->in[1], 0), high = number_get(&call->in[2], 0);
    REQUIRE(is_float ? low.real <= high.real : low.integer < high.integer, call->error,
            "minval must be below maxval");
    return start_generator(call, random);
}

static Status evaluate_uniform(OpCall *call) {
    const RandomAttrs *attrs = call->attrs;
    const Number low = number_get(&call->in[1], 0), high = number_get(&call->in[2], 0);
    RandomWords random;
    TRY(random_uniform_start(call, &random));
    if (type_is_float(attrs->output_type))
        fill_floats(&call->out[0], &random, attrs->output_type, low.real, high.real);
    else
        fill_integers(&call->out[0], &random, low.integer, high.integer);
    return OVR_OK;
}

// ---- Multinomial ----

static void parse_multinomial(AttributeReader *reader, void *attrs) {
    RandomAttrs *sampler = attrs;
    sampler->output_type = attr_index_type(reader, attr_required(reader, "convert_type"), OVR_I64);
    sampler->with_replacement = attr_bool(reader, attr_required(reader, "with_replacement"), true);
    sampler->log_probs = attr_bool(reader, attr_required(reader, "log_probs"), false);
    parse_seeds(reader, sampler);
}

static Status types_multinomial(OpCall *call) {
    call->out[0].type = ((const RandomAttrs *)call->attrs)->output_type;
    TRY(op_require_floats(call, INPUT(0)));
    return op_require_integers(call, INPUT(1));
}

static Status infer_multinomial(OpCall *call) {
    const RandomAttrs *attrs = call->attrs;
    TRY(op_require_rank(call, 0, 2, 2));
    TRY(op_require_scalar(call, 1));
    Shape samples;
    TRY(op_read_shape(call, 1, &samples));
    const int64_t count = samples.rank == 1 ? samples.dims[0] : DYNAMIC;
    const int64_t classes = call->in[0].shape.dims[1];
    REQUIRE(classes == DYNAMIC || count <= classes || (attrs->with_replacement && classes > 0),
            call->error, "cannot draw %" PRId64 " samples from %" PRId64 " classes", count,
            classes);
    call->out[0].shape = SHAPE(call->in[0].shape.dims[0], count);
    return OVR_OK;
}

// The weights are the leaves of a binary tree of sums, from `leaves` on, so that drawing a class
// and taking one out both cost log(classes).
typedef struct {
    double *sums;
    int64_t leaves;
} WeightTree;

static Status plant_weights(const OpCall *call, const Fibers *row, WeightTree *tree) {
    const RandomAttrs *attrs = call->attrs;
    double largest = -INFINITY;
    for (int64_t i = 0; i < row->length; i++)
        largest = fmax(largest, row->items[i].real);
    for (int64_t i = 0; i < row->length; i++) {
        const double given = row->items[i].real;
        const double weight = attrs->log_probs ? exp(given - largest) : given;
        REQUIRE(weight >= 0 && isfinite(weight), call->error, "%g is not a valid probability",
                given);
        tree->sums[tree->leaves + i] = weight;
    }
    for (int64_t node = tree->leaves - 1; node > 0; node--)
        tree->sums[node] = tree->sums[2 * node] + tree->sums[2 * node + 1];
    return OVR_OK;
}

// The first class whose cumulative weight reaches this fraction of the total, and that has any.
static int64_t pick_class(const WeightTree *tree, double fraction) {
    double target = fraction * tree->sums[1];
    int64_t node = 1;
    while (node < tree->leaves) {
        node *= 2;
        if (tree->sums[node + 1] > 0 && (target > tree->sums[node] || tree->sums[node] == 0))
            target -= tree->sums[node++];
    }
    return node - tree->leaves;
}

static void remove_class(WeightTree *tree, int64_t chosen) {
    tree->sums[tree->leaves + chosen] = 0;
    for (int64_t node = (tree->leaves + chosen) / 2; node > 0; node /= 2)
        tree->sums[node] = tree->sums[2 * node] + tree->sums[2 * node + 1];
}

static Status evaluate_multinomial(OpCall *call) {
    const RandomAttrs *attrs = call->attrs;
    const int64_t samples = call->out[0].shape.dims[1];
    RandomWords random;
    Fibers rows;
    TRY(start_generator(call, &random));
    TRY(fibers_open(&rows, call, &call->in[0].shape, 1U << 1));
    WeightTree tree = {.leaves = 1};
    while (tree.leaves < rows.length)
        tree.leaves *= 2;
    tree.sums = OP_SCRATCH(call, double, 2 * tree.leaves);
    REQUIRE_MEMORY(tree.sums, call->error);
    for (int64_t row = 0; row < rows.count; row++) {
        fibers_read(&rows, &call->in[0], row);
        TRY(plant_weights(call, &rows, &tree));
        for (int64_t i = 0; i < samples; i++) {
            REQUIRE(tree.sums[1] > 0, call->error,
                    "row %" PRId64 " has too few classes with a probability above zero", row);
            const int64_t chosen = pick_class(&tree, draw_fraction(&random, OVR_F64));
            tensor_set_int(&call->out[0], row * samples + i, chosen);
            if (!attrs->with_replacement)
                remove_class(&tree, chosen);
        }
    }
    return OVR_OK;
}

const Op random_ops[] = {
    {.name = "RandomUniform",
     .versions = OPSET(8),
     .min_inputs = 3,
     .flags = OP_VOLATILE,
     .shape_inputs = INPUT(0),
     .attrs_size = sizeof(RandomAttrs),
     .parse = parse_uniform,
     .types = types_uniform,
     .infer = infer_uniform,
     .evaluate = evaluate_uniform},
    {.name = "Multinomial",
     .versions = OPSET(13),
     .min_inputs = 2,
     .flags = OP_VOLATILE,
     .shape_inputs = INPUT(1),
     .attrs_size = sizeof(RandomAttrs),
     .parse = parse_multinomial,
     .types = types_multinomial,
     .infer = infer_multinomial,
     .evaluate = evaluate_multinomial},
    {0},
};
