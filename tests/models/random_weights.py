"""Plausible random values for a model's constants and inputs, chosen by what each is used for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import count

import numpy as np
from ir_layers import DYNAMIC, Layer
from shape_constants import elements, is_shape_constant, recover

INT8_SPREAD = 74  # the standard deviation of uniform bytes


def convolution_gain(convolution: Layer) -> float:
    """Makes up for a rectifier, and keeps a chain of residual sums from growing."""
    biased, _ = convolution.first_use()
    after = biased.first_use()[0].type if biased.type == "Add" else biased.type
    return {"ReLU": 2**0.5, "PReLU": 2**0.5, "Clamp": 2**0.5, "Add": 0.5}.get(after, 1)


def weight_spread(consumer: Layer, index: int) -> float | None:
    """The standard deviation that keeps activations near 1, if this input holds weights."""
    dims = consumer.input_dims[index]
    match consumer.type, index:
        case "Convolution", 1:
            return convolution_gain(consumer) * math.prod(dims[1:]) ** -0.5
        case "GroupConvolution", 1:
            return convolution_gain(consumer) * math.prod(dims[2:]) ** -0.5
        case "ConvolutionBackpropData", 1:
            return dims[0] ** -0.5
        case "MatMul", 1:
            return dims[-1 if consumer.flag("transpose_b") else -2] ** -0.5
        case "LSTMCell" | "GRUCell" | "RNNCell", _ if len(dims) == 2:
            return dims[1] ** -0.5
        case "Gather", 0:
            return 1
    return None


def random_boxes(dims: Sequence[int], rng: np.random.Generator) -> np.ndarray:
    corners = rng.uniform(0, 0.6, (math.prod(dims) // 4, 2))
    return np.hstack([corners, corners + rng.uniform(0.05, 0.4, corners.shape)])


def random_factors(multiply: Layer, dims: Sequence[int], rng: np.random.Generator) -> np.ndarray:
    consumer, index = multiply.first_use("Convert", "Reshape")
    factor = 1.0
    if (spread := weight_spread(consumer, index)) is not None:
        factor = spread / INT8_SPREAD  # it dequantises weights
    elif (consumer.type, index) == ("ROIAlign", 1):  # it turns boxes into pixels
        factor = consumer.input_dims[0][3] / float(consumer.data["spatial_scale"])
    return factor * rng.uniform(0.8, 1.2, dims)


def random_floats(constant: Layer, rng: np.random.Generator) -> np.ndarray:
    consumer, index = constant.first_use("Convert", "Reshape")
    dims = constant.dims
    if (spread := weight_spread(consumer, index)) is not None:
        return rng.standard_normal(dims, np.float32) * spread
    match consumer.type, index:
        case "Multiply", _:
            return random_factors(consumer, dims, rng)
        case "Divide", _:
            return rng.uniform(4, 8, dims)
        case "Power", 1:
            return np.full(dims, 0.5)
        case "FakeQuantize", 1 | 3:
            return rng.uniform(-4, -3, dims)
        case "FakeQuantize", 2 | 4:
            return rng.uniform(3, 4, dims)
        case "DetectionOutput", 2:
            return random_boxes(dims, rng)
        case "Interpolate", _:
            ratios = np.divide(consumer.dims, consumer.input_dims[0])
            return ratios[-math.prod(dims) :] + 1e-5  # as converters do, against rounding down
        case "Subtract", 1:
            return rng.integers(-3, 3, dims)  # it may be a zero point
    return rng.standard_normal(dims, np.float32) * 0.1


def random_constant(constant: Layer, rng: np.random.Generator) -> np.ndarray:
    if constant.dtype.kind == "f":
        return random_floats(constant, rng)
    if constant.dtype.itemsize == 1:
        return rng.integers(0, 2 if constant.dtype.kind == "b" else 256, constant.dims, np.uint8)
    if constant.first_use()[0].type == "ROIAlign":
        return np.zeros(constant.dims)
    return np.arange(math.prod(constant.dims))  # such as positions


def random_bin(layers: Sequence[Layer], rng: np.random.Generator) -> bytearray:
    constants = [layer for layer in layers if layer.type == "Const"]
    ends = (int(layer.data["offset"]) + int(layer.data["size"]) for layer in constants)
    weights = bytearray(max(ends, default=0))
    recovered = recover(layers)
    # Constants that do not share bytes differ, as do those that a layer compares its input with.
    different = count()
    # Shapes come last, since they may share bytes with other constants.
    for constant in sorted(constants, key=is_shape_constant):
        if is_shape_constant(constant):
            for unknown in elements(constant):
                if unknown not in recovered:
                    compared = constant.first_use()[0].type == "Equal"
                    recovered[unknown] = next(different) if compared else 0
            values = np.array([recovered[unknown] for unknown in elements(constant)])
        else:
            values = random_constant(constant, rng)
        data, offset = (
            np.asarray(values).astype(constant.dtype).tobytes(),
            int(constant.data["offset"]),
        )
        weights[offset : offset + len(data)] = data
    return weights


def random_input(parameter: Layer, length: int, rng: np.random.Generator) -> np.ndarray:
    """Every dynamic dimension becomes `length`."""
    dims = [length if dim == DYNAMIC else dim for dim in parameter.dims]
    if parameter.data["element_type"] == "string":
        return rng.choice(["", "word", "two words", "naïve 猫"], dims)
    if parameter.dtype.kind == "f":
        return rng.standard_normal(dims, np.float32)
    consumer, index = parameter.first_use("Convert", "Unsqueeze")
    low, high = 0, 8
    if (consumer.type, index) == ("Gather", 1):
        high = consumer.input_dims[0][0]
    elif consumer.type == "Divide":
        low = 1
    elif consumer.type == "Subtract":  # a mask
        high = 2
    return rng.integers(low, high, dims).astype(parameter.dtype)
