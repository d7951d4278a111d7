"""Models in ONNX's text syntax.

They go through OpenVINO's ONNX front end without its optimiser, which would fuse the very patterns
that they spell out.
"""

from collections.abc import Iterator

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import openvino as ov
from source import Source, Step

# Inputs named w_* become random weights. A symbolic dimension such as `n2` is run at that size.
GRAPHS = {
    "hard-activations": """
    (float[2,16] x) => (float[2,16] by_relu, float[2,16] by_max, float[2,16] by_clip,
                        float[2,16] by_op, float[2,16] near_miss)
    <float zero = {0}, float three = {3}, float six = {6}, float sixth = {0.16666667},
     float tiny = {0.00001}> {
        shifted = Add(x, three)
        a1 = Relu(shifted)  a2 = Min(a1, six)  by_relu = Mul(a2, sixth)
        b1 = Max(shifted, zero)  b2 = Min(b1, six)  b3 = Mul(x, b2)  by_max = Div(b3, six)
        c1 = Clip(shifted, zero, six)  c2 = Div(c1, six)  by_clip = Mul(c2, x)
        by_op = HardSigmoid<alpha = 0.16666667, beta = 0.5>(x)
        d1 = Clip(shifted, tiny, six)  near_miss = Div(d1, six)
    }""",
    "smooth-activations": """
    (float[2,16] x) => (float[2,16] swish, float[2,16] quick_gelu, float[2,16] mish,
                        float[2,16] leaky, float[2,16] thresholded)
    <float beta = {1.702}, float slope = {0.1}> {
        a1 = Sigmoid(x)  swish = Mul(x, a1)
        b1 = Mul(x, beta)  b2 = Sigmoid(b1)  quick_gelu = Mul(b2, x)
        c1 = Softplus(x)  c2 = Tanh(c1)  mish = Mul(x, c2)
        d1 = Mul(slope, x)  leaky = Max(d1, x)
        thresholded = ThresholdedRelu<alpha = 0.75>(x)
    }""",
    "gelu": """
    (float[2,16] x) => (float[2,16] half_first, float[2,16] half_inside, float[2,16] half_last,
                        float[2,16] by_tanh)
    <float half = {0.5}, float one = {1}, float three = {3}, float root2 = {1.41421356},
     float cubic = {0.044715}, float gain = {0.79788456}> {
        e1 = Div(x, root2)  e2 = Erf(e1)  gate = Add(e2, one)
        halved = Mul(x, half)  half_first = Mul(halved, gate)
        a = Mul(half, gate)  half_inside = Mul(x, a)
        b = Mul(x, gate)  half_last = Mul(b, half)
        t1 = Pow(x, three)  t2 = Mul(t1, cubic)  t3 = Add(x, t2)  t4 = Mul(gain, t3)
        t5 = Tanh(t4)  t6 = Add(one, t5)  by_tanh = Mul(halved, t6)
    }""",
    "norms": """
    (float[n2,t3,8] x, float[n2,6,h3,w4] image, float[8] w_gamma, float[8] w_beta,
     float[6,1,1] w_scale, float[6,1,1] w_shift)
    => (float[n2,t3,8] spelled, float[n2,t3,8] by_op, float[n2,t3,8] rms, float[n2,6,h3,w4] group)
    <float two = {2}, float epsilon = {0.001}, int64[1] last = {-1}, int64[3] groups = {0,2,-1},
     float[2] ones = {1,1}, float[2] zeros = {0,0}> {
        mean = ReduceMean(x, last)  centred = Sub(x, mean)
        a1 = Pow(centred, two)  a2 = ReduceMean(a1, last)  a3 = Add(a2, epsilon)  a4 = Sqrt(a3)
        a5 = Div(centred, a4)  a6 = Mul(a5, w_gamma)  spelled = Add(a6, w_beta)
        by_op = LayerNormalization<epsilon = 0.01>(x, w_beta, w_gamma)
        b1 = Mul(x, x)  b2 = ReduceMean(b1, last)  b3 = Add(b2, epsilon)  b4 = Sqrt(b3)
        b5 = Reciprocal(b4)  b6 = Mul(x, b5)  rms = Mul(w_gamma, b6)
        c1 = Reshape(image, groups)  c2 = InstanceNormalization(c1, ones, zeros)
        dims = Shape(image)  c3 = Reshape(c2, dims)  c4 = Mul(c3, w_scale)  group = Add(c4, w_shift)
    }""",
    "convolutions": """
    (float[1,4,6,6] x, float[4,2,3,3] w_grouped, float[4] w_bias, float[4] w_gamma, float[4] w_beta,
     float[4] w_mean, float[2,4,3,3] w_dense)
    => (float[1,4,3,3] padded, float[1,2,6,6] reflected)
    <int64[8] uneven = {0,0,0,0,0,0,1,1}, int64[8] even = {0,0,1,1,0,0,1,1},
     float[4] variance = {0.5,1,2,4}> {
        a1 = Pad(x, uneven)
        a2 = Conv<group = 2, strides = [2,2]>(a1, w_grouped, w_bias)
        a3 = BatchNormalization(a2, w_gamma, w_beta, w_mean, variance)
        padded = Relu(a3)
        b1 = Pad<mode = "reflect">(x, even)  reflected = Conv(b1, w_dense)
    }""",
    "deconvolutions": """
    (float[1,4,3,3] x, float[4,1,3,3] w)
    => (float[1,1,6,6] padded, float[1,2,6,6] same, float[1,1,5,5] sized) {
        padded = ConvTranspose<strides = [2,2], pads = [1,1,1,1], output_padding = [1,1]>(x, w)
        same = ConvTranspose<group = 2, strides = [2,2], auto_pad = "SAME_UPPER">(x, w)
        sized = ConvTranspose<strides = [2,2], output_shape = [5,5]>(x, w)
    }""",
    "attention": """
    (float[n1,2,t3,4] q, float[n1,2,s5,4] k, float[n1,2,s5,4] v, float[n1,1,1,s5] mask)
    => (float[n1,2,t3,4] y) <float root = {2}> {
        keys = Transpose<perm = [0,1,3,2]>(k)  a1 = MatMul(q, keys)  a2 = Div(a1, root)
        a3 = Add(a2, mask)  a4 = Softmax<axis = -1>(a3)  y = MatMul(a4, v)
    }""",
    "quantize": """
    (float[2,3,4] x) => (uint8[2,3,4] bytes, float[2,3,4] per_tensor, float[2,3,4] per_axis)
    <float scale = {0.03125}, uint8 zero = {100}, float[3] scales = {0.0625,0.015625,0.25},
     int8[3] zeros = {-4,0,10}> {
        bytes = QuantizeLinear(x, scale, zero)  per_tensor = DequantizeLinear(bytes, scale, zero)
        q = QuantizeLinear<axis = 1>(x, scales, zeros)
        per_axis = DequantizeLinear<axis = 1>(q, scales, zeros)
    }""",
    # Narrow types are written as their bits. The file stores `first` and `same` once.
    "constants": """
    (float[2,3] x) => (float[2,3] y, int64[2,3] labels)
    <uint8[3] bytes = {1,128,255}, bfloat16[3] brain = {16256,49184,15872},
     float16[3] half = {15360,47104,13312}, int4[3] nibbles = {120,15},
     float[3] first = {0.5,-2,3}, float[3] same = {0.5,-2,3},
     int64[3] offsets = {1,-2,100000}> {
        a = Cast<to = 1>(bytes)  b = Cast<to = 1>(brain)  c = Cast<to = 1>(half)
        d = Cast<to = 1>(nibbles)
        y1 = Div(x, a)  y2 = Max(y1, b)  y3 = Mul(y2, c)  y4 = Add(y3, d)  y5 = Mul(y4, first)
        y = Sub(same, y5)
        whole = Cast<to = 7>(x)  labels = Add(whole, offsets)
    }""",
    "dynamic-resize": """
    (float[1,1,h6,w9] x) => (float[1,1,a,b] linear, float[1,1,c,d] nearest, float[1,1,a,b] sized)
    <float[4] thirds = {1,1,1.3333334,1.3333334}, float[4] uneven = {1,1,2,0.5},
     float[4] inexact = {1,1,1.33333,1.33333}, float nudge = {0.0001}> {
        dims = Shape(x)  s1 = Cast<to = 1>(dims)  s2 = Mul(s1, inexact)  s3 = Add(s2, nudge)
        s4 = Floor(s3)  sizes = Cast<to = 7>(s4)  sized = Resize<mode = "cubic">(x, "", "", sizes)
        linear = Resize<mode = "linear">(x, "", thirds)
        nearest = Resize<nearest_mode = "floor", coordinate_transformation_mode = "asymmetric">(
            x, "", uneven)
    }""",
}


def random_array(port: onnx.ValueInfoProto, rng: np.random.Generator, limit: float) -> np.ndarray:
    dims = [dim.dim_value or int(dim.dim_param[1:]) for dim in port.type.tensor_type.shape.dim]
    return rng.uniform(-limit, limit, dims).astype(np.float32)


def convert(name: str, text: str) -> Source:
    rng = np.random.default_rng(0)
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> graph {text}')
    graph = model.graph
    for tensor in graph.initializer:  # as raw bytes, the way exporters write them
        tensor.CopyFrom(
            onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), tensor.name)
        )
    for port in [port for port in graph.input if port.name.split("_")[0] == "w"]:
        weights = random_array(port, rng, 0.5)
        graph.initializer.append(onnx.numpy_helper.from_array(weights, port.name))
        graph.input.remove(port)
    inputs = {port.name: random_array(port, rng, 4) for port in graph.input}

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    outputs = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)
    converted = ov.Core().read_model(model.SerializeToString())
    return Source(f"onnx-{name}", converted, [Step(list(inputs.values()), outputs)])


def sources() -> Iterator[Source]:
    return (convert(name, text) for name, text in GRAPHS.items())
