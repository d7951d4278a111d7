"""PyTorch modules, which go through openvino.convert_model as a user's would."""

import math
from collections.abc import Iterator

import openvino as ov
import torch
from openvino._offline_transformations import apply_make_stateful_transformation
from source import Source, Step
from torch import Tensor, nn
from torch.nn import functional


class Convolutions(nn.Module):
    """Dense, grouped, depthwise and transposed, and two ops with an output that nothing uses."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.ZeroPad2d((0, 1, 0, 1)), nn.Conv2d(3, 8, 3, 2), nn.BatchNorm2d(8), nn.ReLU6()
        )
        self.block = nn.Sequential(
            nn.Conv2d(8, 8, 3, padding=1, groups=8),
            nn.Hardswish(),
            nn.Conv2d(8, 8, 1, groups=2),
            nn.LeakyReLU(0.1),
        )
        self.head = nn.Sequential(
            nn.MaxPool2d(2),
            nn.ConvTranspose2d(8, 4, 3, 2, padding=1, output_padding=1, groups=2),
            nn.GroupNorm(2, 4),
            nn.SiLU(),
        )

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        features = self.stem(image)
        maps = self.head(features + self.block(features))
        return maps, maps.flatten(1).topk(3).values


class ComputedWeights(nn.Module):
    """Grouped convolutions whose weights are no constants."""

    def forward(self, image: Tensor, kernels: Tensor) -> tuple[Tensor, Tensor]:
        weights = kernels.tanh()
        return (
            functional.conv2d(image, weights, groups=2),
            functional.conv_transpose2d(image, weights, stride=2, groups=2),
        )


class Transformer(nn.Module):
    """One block, with its attention, RMS norm and GELU spelled out as model libraries do."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(8)
        self.query, self.key, self.value, self.dense = (nn.Linear(8, 8) for _ in range(4))
        self.gain = nn.Parameter(torch.ones(8))

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        normal = self.norm(tokens)
        q, k, v = (
            linear(normal).view(1, -1, 2, 4).transpose(1, 2)
            for linear in (self.query, self.key, self.value)
        )
        weights = (q * 0.5 @ k.transpose(-1, -2) + mask).softmax(-1)
        x = tokens + (weights @ v).transpose(1, 2).reshape(1, -1, 8)
        x = self.dense(self.gain * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)))
        return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


class Resize(nn.Module):
    """To a scale, and to the size of another tensor."""

    def forward(self, small: Tensor, large: Tensor) -> tuple[Tensor, Tensor]:
        return (
            functional.interpolate(small, scale_factor=1.5),
            large + functional.interpolate(small, large.shape[2:], mode="bilinear"),
        )


class Recurrent(nn.Module):
    """An LSTM that takes a few frames at a time."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(3, 4, batch_first=True)

    def forward(self, frames: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, ...]:
        outputs, state = self.lstm(frames, (hidden, cell))
        return outputs, *state


class Streaming(nn.Module):
    """A causal convolution that remembers the end of the last chunk."""

    def __init__(self) -> None:
        super().__init__()
        self.filter = nn.Conv1d(2, 3, 3)

    def forward(self, chunk: Tensor, history: Tensor) -> tuple[Tensor, Tensor]:
        signal = torch.cat([history, chunk], 2)
        return self.filter(signal), signal[:, :, -2:]


def randomize(module: nn.Module) -> nn.Module:
    """Also moves the norms away from their neutral starting values, and seeds what follows."""
    torch.manual_seed(0)
    for name, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            tensor.uniform_(*((0.5, 2) if name.endswith("running_var") else (-0.5, 0.5)))
    return module.eval().requires_grad_(False)


def run(module: nn.Module, inputs: list[Tensor]) -> list[Tensor]:
    outputs = module(*inputs)
    return list(outputs) if isinstance(outputs, tuple) else [outputs]


def step(inputs: list[Tensor], outputs: list[Tensor]) -> Step:
    return Step([x.numpy() for x in inputs], [y.numpy() for y in outputs])


def convert(module: nn.Module, inputs: list[Tensor], shapes: tuple[list[int], ...]) -> ov.Model:
    dynamic = [
        {axis: torch.export.Dim.AUTO for axis, dim in enumerate(shape) if dim < 0}
        for shape in shapes
    ]
    program = torch.export.export(module, tuple(inputs), dynamic_shapes=dynamic)
    return ov.convert_model(program, input=[[max(dim, -1) for dim in shape] for shape in shapes])


def stateless(name: str, module: nn.Module, *shapes: list[int]) -> Source:
    """A negative dimension is dynamic in the model, and is run at that size."""
    randomize(module)
    inputs = [torch.randn([abs(dim) for dim in shape]) for shape in shapes]
    model = convert(module, inputs, shapes)
    return Source(f"torch-{name}", model, [step(inputs, run(module, inputs))])


def stateful(name: str, module: nn.Module, *shapes: list[int]) -> Source:
    """Every input and output after the first is state, which starts as zeros."""
    randomize(module)
    first, *state = (torch.zeros(shape) for shape in shapes)
    model = convert(module, [first, *state], shapes)
    pairs = {}
    for index in range(1, len(shapes)):
        model.output(index).set_names({f"next_{index}"})
        pairs[model.input(index).any_name] = f"next_{index}"
    apply_make_stateful_transformation(model, pairs)
    steps = []
    for _ in range(3):
        data = torch.randn(shapes[0])
        output, *state = run(module, [data, *state])
        steps.append(step([data], [output]))
    return Source(f"torch-{name}", model, steps)


def sources() -> Iterator[Source]:
    yield stateless("convolutions", Convolutions(), [1, 3, 8, 8])
    yield stateless("computed-weights", ComputedWeights(), [1, 4, 4, 4], [4, 2, 2, 2])
    yield stateless("transformer", Transformer(), [1, -5, 8], [1, 1, -5, -5])
    yield stateless("dynamic-resize", Resize(), [1, 2, -4, -6], [1, 2, -7, -9])
    yield stateful("lstm-state", Recurrent(), [1, 2, 3], [1, 1, 4], [1, 1, 4])
    yield stateful("streaming-state", Streaming(), [1, 2, 4], [1, 2, 2])
