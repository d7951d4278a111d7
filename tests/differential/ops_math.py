"""Generators for the elementwise, reduction, normalisation, sorting and random ops."""

import math
from statistics import NormalDist

import numpy as np
from case import ANY_TYPE, FLOATS, INDEX_TYPES, INTEGERS, NUMBERS, Case, Outputs, generator
from ir import DTYPES, Value

SIGNED = (*FLOATS, "i8", "i32", "i64")
DOMAINS = {"Log": (1, 9), "Sqrt": (0, 9), "Acosh": (1, 9), "Asin": (-1, 1), "Acos": (-1, 1)}


def long_shape(g: Case, min_rank: int = 0, max_rank: int = 4) -> list[int]:
    """Sometimes with one axis that is longer than any vector or chunk."""
    shape = g.shape(min_rank, max_rank)
    if shape and g.chance(0.3):
        shape[g.integer(0, len(shape) - 1)] = g.integer(15, 300)
    return shape


def with_ties(g: Case, shape: list[int], type_name: str) -> np.ndarray:
    low = 0 if DTYPES[type_name].kind in "ub" else -3
    return g.array(shape, "i32", low, 3).astype(DTYPES[type_name])


def axes_of(g: Case, rank: int, least: int = 1) -> list[int]:
    return [g.either_end(axis, rank) for axis in g.sample(rank, g.integer(least, rank))]


def broadcasting(g: Case, count: int) -> tuple[list[list[int]], dict[str, object]]:
    """Shapes and attributes. In pdpd mode, the first shape is the output's."""
    shape = long_shape(g)
    mode = g.choice(("numpy", "numpy", "numpy", "none", "pdpd"))
    attributes: dict[str, object] = {"auto_broadcast": mode}
    if mode == "none":
        return [shape] * count, attributes
    if mode == "numpy":
        return [g.choice((shape, g.broadcastable(shape))) for _ in range(count)], attributes
    axis = g.integer(0, len(shape))
    attributes["auto_broadcast.auto_broadcast_axis"] = g.choice((axis, -1))
    return [shape] + [shape[axis:]] * (count - 1), attributes


@generator("Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Exp Log Sqrt Erf", 1)
@generator("Asinh Acosh", 4)
def function(g: Case) -> Outputs:
    type_name = g.choice((*FLOATS, "i32"))
    return g.op(g.tensor(long_shape(g), type_name, *DOMAINS.get(g.name, (-6, 6))))


@generator("Atanh", 4)
def inverse_tanh(g: Case) -> Outputs:
    return g.op(g.tensor(long_shape(g), g.choice(FLOATS), -0.999, 0.999))


@generator("ErfInv", 17)
def inverse_erf(g: Case) -> Outputs:
    x = g.array(long_shape(g), g.choice(FLOATS), -0.999, 0.999)
    if np.any(abs(x) > 0.9):  # OpenVINO's approximation is coarse in the tails
        quantile = np.vectorize(NormalDist(0, math.sqrt(0.5)).inv_cdf)
        g.expected = [np.asarray(quantile((x.astype(float) + 1) / 2), x.dtype)]
    return g.op(g.parameter(x))


@generator("Abs Negative Sign Floor Ceiling Relu", 1)
def exact_function(g: Case) -> Outputs:
    return g.op(g.tensor(long_shape(g), g.choice(SIGNED if g.name == "Negative" else NUMBERS)))


@generator("Round", 5)
def round_(g: Case) -> Outputs:
    quarters = g.array(long_shape(g), "i32", -20, 20) / 4
    mode = g.choice(("half_to_even", "half_away_from_zero"))
    return g.op(g.parameter(quarters, g.choice(SIGNED)), mode=mode)


@generator("IsFinite IsInf IsNaN", 10)
def classify(g: Case) -> Outputs:
    values = g.rng.choice([0, -1.5, np.inf, -np.inf, np.nan], long_shape(g))
    signs = {"detect_negative": g.chance(), "detect_positive": g.chance()}
    return g.op(g.parameter(values, g.choice(FLOATS)), **(signs if g.name == "IsInf" else {}))


@generator("LogicalNot", 1)
@generator("BitwiseNot", 13)
def invert(g: Case) -> Outputs:
    types = ("boolean", "i8", "u8", "i16", "u16", "i32", "i64") if g.version == 13 else ("boolean",)
    return g.op(g.tensor(long_shape(g), g.choice(types)))


@generator("Sigmoid", 1)
@generator("Gelu", 2)
@generator("HSwish Mish SoftPlus Swish", 4)
@generator("HSigmoid", 5)
@generator("SoftSign", 9)
def activation(g: Case) -> Outputs:
    return g.op(g.tensor(long_shape(g), g.choice(FLOATS), -12, 12))


@generator("Gelu", 7)
def gelu(g: Case) -> Outputs:
    x = g.tensor(long_shape(g), g.choice(FLOATS), -6, 6)
    return g.op(x, approximation_mode=g.choice(("ERF", "TANH")))


@generator("Elu", 1)
def elu(g: Case) -> Outputs:
    return g.op(g.tensor(long_shape(g), g.choice(FLOATS)), alpha=g.real(-2, 2))


@generator("Clamp", 1)
def clamp(g: Case) -> Outputs:
    low = g.real(-3, 1)
    return g.op(g.tensor(long_shape(g), g.choice(NUMBERS)), min=low, max=low + g.real(3, 5))


@generator("Selu HardSigmoid", 1)
@generator("Swish", 4)
def activation_with_coefficients(g: Case) -> Outputs:
    shape, count = [1] if g.name == "Selu" else [], 1 if g.name == "Swish" else 2
    coefficients = [g.setting(g.array(shape, "f32", 0.1, 2)) for _ in range(count)]
    return g.op(g.tensor(long_shape(g)), *coefficients)


@generator("PRelu", 1)
def prelu(g: Case) -> Outputs:
    shape, type_name = long_shape(g, 2), g.choice(FLOATS)
    slope = g.choice(([1], [shape[1]], [shape[-1]], g.broadcastable(shape)))
    return g.op(g.tensor(shape, type_name), g.operand(g.array(slope, type_name), static=True))


@generator("Add Subtract Multiply Maximum Minimum SquaredDifference", 1)
def arithmetic(g: Case) -> Outputs:
    (a, b), attributes = broadcasting(g, 2)
    # Nothing overflows, since OpenVINO's plugin would saturate.
    types = {"Subtract": SIGNED, "SquaredDifference": (*FLOATS, *INDEX_TYPES)}
    type_name = g.choice(types.get(g.name, NUMBERS))
    second = g.operand(g.array(b, type_name, 0, 2))
    return g.op(g.tensor(a, type_name), second, **attributes)


@generator("Divide Mod FloorMod", 1)
def division(g: Case) -> Outputs:
    (a, b), attributes = broadcasting(g, 2)
    type_name = g.choice(NUMBERS)
    divisor = g.array(b, type_name, 1, 4)
    if type_name[0] != "u":
        divisor = np.where(g.array(b, "boolean"), divisor, -divisor)
    dividend = g.array(a, type_name, high=9)
    if g.name == "Divide":
        attributes["m_pythondiv"] = floors = g.chance()
        if type_name in ("i8", "u8"):  # OpenVINO can round these to nearest
            quotient = (np.floor if floors else np.trunc)(dividend / divisor)
            g.expected = [np.asarray(quotient, dividend.dtype)]
    return g.op(g.parameter(dividend), g.operand(divisor, type_name), **attributes)


@generator("Power", 1)
def power(g: Case) -> Outputs:
    (a, b), attributes = broadcasting(g, 2)
    type_name = g.choice((*FLOATS, *INDEX_TYPES))
    return g.op(g.tensor(a, type_name), g.operand(g.array(b, "i32", 0, 4), type_name), **attributes)


@generator("Equal NotEqual Less LessEqual Greater GreaterEqual", 1)
def comparison(g: Case) -> Outputs:
    (a, b), attributes = broadcasting(g, 2)
    type_name = g.choice(NUMBERS)
    first, second = with_ties(g, a, type_name), with_ties(g, b, type_name)
    if attributes["auto_broadcast"] == "pdpd" and g.name.startswith("Greater"):
        # OpenVINO gets these two wrong.
        g.expected = [np.asarray(first > second if g.name == "Greater" else first >= second)]
    return g.op(g.parameter(first), g.operand(second), **attributes)


@generator("LogicalAnd LogicalOr LogicalXor Xor", 1)
@generator("BitwiseAnd BitwiseOr BitwiseXor", 13)
def logic(g: Case) -> Outputs:
    (a, b), attributes = broadcasting(g, 2)
    type_name = g.choice((*INTEGERS, "boolean")) if g.version == 13 else "boolean"
    return g.op(g.tensor(a, type_name), g.operand(g.array(b, type_name)), **attributes)


@generator("BitwiseLeftShift BitwiseRightShift", 15)
def shift(g: Case) -> Outputs:
    (a, b), attributes = broadcasting(g, 2)
    type_name = g.choice(INTEGERS)
    return g.op(g.tensor(a, type_name), g.operand(g.array(b, type_name, 0, 7)), **attributes)


@generator("Select", 1)
def select(g: Case) -> Outputs:
    (then, otherwise, condition), attributes = broadcasting(g, 3)
    type_name = g.choice(ANY_TYPE)
    branches = [g.operand(g.array(shape, type_name)) for shape in (then, otherwise)]
    return g.op(g.tensor(condition, "boolean"), *branches, **attributes)


@generator("Convert ConvertLike", 1)
def convert(g: Case) -> Outputs:
    source, target = g.choice(tuple(DTYPES)), g.choice(tuple(DTYPES))
    x = g.tensor(
        long_shape(g), source, *((0, 100) if target[0] == "u" and source[0] != "b" else ())
    )
    if g.name == "ConvertLike":
        return g.op(x, g.const(g.array(g.shape(0), target)))
    return g.op(x, destination_type=target)


@generator("Convert", 1)
def convert_through_narrow_float(g: Case) -> Outputs:
    narrow = g.choice(("bf16", "f8e4m3", "f8e5m2", "f4e2m1", "nf4"))
    x = g.array(long_shape(g, 1), "f32", *g.choice(((-1, 1), (-6, 6), (-0.02, 0.02))))
    if narrow == "bf16":  # OpenVINO does not round this to nearest
        fraction, exponent = np.frexp(x)
        g.expected = [np.ldexp(np.rint(fraction * 256), exponent - 8)]
    else:  # and rounds these through f16
        x = x.astype(np.float16)
    return g.op(g.op(g.parameter(x, "f32"), destination_type=narrow), destination_type="f32")


@generator("Convert", 1)
def convert_packed_constant(g: Case) -> Outputs:
    packed = g.choice(("u1", "u2", "u3", "u4", "u6", "i4", "nf4", "f4e2m1", "f8e4m3", "f8e5m2"))
    weights = g.raw_const(packed, [2, 24], g.rng.bytes(48))
    return g.layer("Multiply-1", g.tensor([1]), g.op(weights, destination_type="f32"))


@generator("ConvertPromoteTypes", 14)
def promote(g: Case) -> Outputs:
    inputs = [g.tensor(g.shape(0, 1), g.choice(tuple(DTYPES)), 0, 1) for _ in range(2)]
    return g.ops(
        2,
        *inputs,
        promote_unsafe=g.chance(0.7),
        pytorch_scalar_promotion=g.chance(),
        u64_integer_promotion_target=g.choice(("f32", "i64")),
    )


@generator("FakeQuantize", 1)
def fake_quantize(g: Case) -> Outputs:
    shape = long_shape(g, 2)
    per_channel = [1, shape[1]] + [1] * (len(shape) - 2)
    inner, outer = (g.choice(([], [1], per_channel, g.broadcastable(shape))) for _ in range(2))
    limits = [g.array(dims, "f32", *span) for dims in (inner, outer) for span in ((-2, 0), (1, 2))]
    levels = g.choice((2, 3, 16, 255, 256))
    return g.op(g.tensor(shape, "f32", -3, 3), *map(g.setting, limits), levels=levels)


@generator("FakeConvert", 13)
def fake_convert(g: Case) -> Outputs:
    shape = long_shape(g, 1)
    ranges = g.broadcastable(shape)
    # What f16 holds exactly, since OpenVINO rounds through it.
    x = g.parameter(g.array(shape, "i32", -500, 500), "f32")
    scale = g.operand(2.0 ** g.array(ranges, "i32", 0, 1), "f32")
    offset = g.operand(g.array(ranges, "i32"), "f32") if g.chance() else None
    return g.op(x, scale, offset, destination_type=g.choice(("f8e4m3", "f8e5m2")))


@generator("ReduceSum ReduceProd ReduceMean ReduceMin ReduceMax", 1)
@generator("ReduceLogicalAnd ReduceLogicalOr", 1)
@generator("ReduceL1 ReduceL2", 4)
def reduce(g: Case) -> Outputs:
    shape = g.shape(1, 3, 3) if g.name == "ReduceProd" else long_shape(g, 1, 5)
    if "Logical" in g.name:
        x = g.parameter(g.rng.random(shape) < g.choice((0.1, 0.9)))
    else:
        x = g.tensor(shape, g.choice(("f32", "f32", *INDEX_TYPES)), -2, 2)
    g.atol = 1e-6 * math.prod(shape) + 1e-5
    axes = g.setting(axes_of(g, len(shape), 0), g.choice(INDEX_TYPES))
    return g.op(x, axes, keep_dims=g.chance())


@generator("CumSum", 3)
def cumulative_sum(g: Case) -> Outputs:
    shape = long_shape(g, 1)
    axis = g.setting(axes_of(g, len(shape))[0], g.choice(INDEX_TYPES)) if g.chance(0.8) else None
    g.atol = 1e-4
    x = g.tensor(shape, g.choice(("f32", *INDEX_TYPES)))
    return g.op(x, axis, exclusive=g.chance(), reverse=g.chance())


@generator("Softmax", 1, 8)
@generator("LogSoftmax", 5)
def softmax(g: Case) -> Outputs:
    shape = long_shape(g, 1, 5)
    axis = axes_of(g, len(shape))[0]
    x = g.tensor(shape, g.choice(FLOATS), -20, 20)
    return g.op(x, axis=axis % len(shape) if g.version == 1 else axis)


def per_channel(g: Case, shape: list[int], *bounds: float) -> Value:
    return g.setting(g.array([shape[1]], "f32", *bounds))


@generator("BatchNormInference", 1, 5)
def batch_norm(g: Case) -> Outputs:
    shape = long_shape(g, 2, 5)
    x, (gamma, beta, mean) = g.tensor(shape), (per_channel(g, shape) for _ in range(3))
    inputs = (gamma, beta, x) if g.version == 1 else (x, gamma, beta)
    return g.op(*inputs, mean, per_channel(g, shape, 0.1, 2), epsilon=g.real(1e-5, 0.5))


@generator("MVN", 2, 6)
def mean_variance(g: Case) -> Outputs:
    shape = long_shape(g, 3, 5)
    x, common = g.tensor(shape), {"eps": g.real(0.01, 0.5), "normalize_variance": g.chance(0.8)}
    if g.version == 2:
        return g.op(x, across_channels=g.chance(), reduction_axes=[], **common)
    axes = g.const(g.choice(([-1], axes_of(g, len(shape)))), g.choice(INDEX_TYPES))
    return g.op(x, axes, eps_mode=g.choice(("INSIDE_SQRT", "OUTSIDE_SQRT")), **common)


@generator("GroupNormalization", 12)
def group_norm(g: Case) -> Outputs:
    groups, shape = g.integer(1, 4), long_shape(g, 2, 5)
    shape[1] *= groups
    inputs = g.tensor(shape), per_channel(g, shape), per_channel(g, shape)
    return g.op(*inputs, num_groups=groups, epsilon=g.real(0.01, 0.5))


@generator("NormalizeL2", 1)
def normalize_l2(g: Case) -> Outputs:
    shape = long_shape(g, 2)
    axes = g.const(g.choice(([1], axes_of(g, len(shape), 0))), "i64")
    return g.op(g.tensor(shape), axes, eps=g.real(0.01, 2), eps_mode=g.choice(("add", "max")))


@generator("GRN", 1)
def global_response_norm(g: Case) -> Outputs:
    return g.op(g.tensor(long_shape(g, 2)), bias=g.real(0.01, 2))


@generator("LRN", 1)
def local_response_norm(g: Case) -> Outputs:
    g.dynamic = False  # or OpenVINO can return an empty tensor
    x, axes = g.tensor(long_shape(g, 4)), g.choice(([1], [2, 3]))
    beta = g.choice((0.75, g.real(0.1, 2)))
    bias = g.integer(1, 3)  # OpenVINO drops the fraction
    return g.op(x, axes, alpha=g.real(0, 2), beta=beta, bias=bias, size=g.integer(1, 6))


@generator("TopK", 1, 3, 11)
def top_k(g: Case) -> Outputs:
    shape, type_name = long_shape(g, 1), g.choice(("f32", "f32", *INDEX_TYPES))
    axis = axes_of(g, len(shape))[0]
    stable = g.chance() if g.version == 11 else None
    distinct = g.rng.permutation(math.prod(shape)).reshape(shape) - 9
    return g.ops(
        2,
        g.parameter(with_ties(g, shape, type_name) if stable else distinct, type_name),
        g.setting(g.integer(1, shape[axis]), g.choice(INDEX_TYPES)),
        axis=axis,
        mode=g.choice(("min", "max")),
        sort=g.choice(("value", "index")),
        index_element_type=g.choice(INDEX_TYPES),
        stable=stable,
    )


@generator("Unique", 10)
def unique(g: Case) -> Outputs:
    shape = g.shape(1, 3)
    return g.ops(
        4,
        g.parameter(with_ties(g, shape, g.choice((*FLOATS, *INDEX_TYPES))) // 2),
        axes_of(g, len(shape))[0] if g.chance() else None,
        sorted=g.chance(),
        index_element_type=g.choice(INDEX_TYPES),
        count_element_type=g.choice(INDEX_TYPES),
    )


@generator("NonZero", 3)
def non_zero(g: Case) -> Outputs:
    x = g.parameter(with_ties(g, long_shape(g), g.choice(ANY_TYPE)))
    return g.op(x, output_type=g.choice(INDEX_TYPES))


@generator("Bucketize", 3)
def bucketize(g: Case) -> Outputs:
    x = g.parameter(with_ties(g, long_shape(g, 1), g.choice(SIGNED)))
    buckets = g.operand(np.unique(with_ties(g, g.shape(1, 1), g.choice(SIGNED))))
    return g.op(x, buckets, output_type=g.choice(INDEX_TYPES), with_right_bound=g.chance())


@generator("SearchSorted", 15)
def search_sorted(g: Case) -> Outputs:
    rows, type_name = g.shape(0, 2), g.choice(NUMBERS)
    boundaries = np.sort(with_ties(g, [*rows, g.integer(1, 9)], type_name))
    values = with_ties(g, [*rows, g.integer(1, 9)] if rows else g.shape(), type_name)
    attributes = {"right_mode": g.chance(), "output_type": g.choice(INDEX_TYPES)}
    return g.op(g.operand(boundaries), g.parameter(values), **attributes)


@generator("RandomUniform", 8)
def random_uniform(g: Case) -> Outputs:
    type_name = g.choice(("f32", "f32", "f16", "f64", *INDEX_TYPES))
    g.rtol = g.atol = 0
    return g.op(
        g.setting(long_shape(g, 1), g.choice(INDEX_TYPES)),
        g.parameter(g.array([], type_name, -9, 0)),
        g.operand(g.array([], type_name, 1, 9)),
        output_type=type_name,
        global_seed=g.integer(1, 2**40),
        op_seed=g.integer(0, 2**40),
        alignment=g.choice(("tensorflow", "pytorch")),
    )


@generator("Multinomial", 13)
def multinomial(g: Case) -> Outputs:
    """The spec names no generator, so this draws as many samples as there are possible classes."""
    batch, classes = g.integer(1, 4), g.integer(1, 9)
    with_replacement, log_probs = g.chance(), g.chance()
    possible = 1 if with_replacement else g.integer(1, classes)
    weights = np.zeros((batch, classes))
    for row in weights:
        row[g.sample(classes, possible)] = g.array([possible], "f32", 0.5, 2)
    g.canonical = lambda outputs: [np.sort(outputs[0])]
    with np.errstate(divide="ignore"):
        probs = g.parameter(np.log(weights) if log_probs else weights, "f32")
    return g.op(
        probs,
        g.setting([g.integer(1, 5) if with_replacement else possible]),
        convert_type=g.choice(INDEX_TYPES),
        with_replacement=with_replacement,
        log_probs=log_probs,
        global_seed=g.integer(1, 999),
        op_seed=g.integer(1, 999),
    )
