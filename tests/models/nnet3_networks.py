"""Networks for Kaldi's nnet3-init, laid out as its recipes lay them out, and files for them."""

import re
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

FEATURES = 40
IVECTOR = "ReplaceIndex(ivector, t, 0)"


class Config:
    """The lines of an nnet3 config. Each method returns the name of the node that it ends with."""

    def __init__(self, ivector_dim: int = 0) -> None:
        self.ivector_dim = ivector_dim
        self.lines = [f"input-node name=input dim={FEATURES}"]
        if ivector_dim:
            self.lines.append(f"input-node name=ivector dim={ivector_dim}")

    def node(self, name: str, kind: str, source: str, settings: str) -> str:
        self.lines.append(f"component name={name} type={kind}Component {settings}")
        self.lines.append(f"component-node name={name} component={name} input={source}")
        return name

    def columns(self, name: str, source: str, first: int, dim: int) -> str:
        self.lines.append(
            f"dim-range-node name={name} input-node={source} dim-offset={first} dim={dim}"
        )
        return name

    def affine(self, name: str, source: str, dim_in: int, dim: int) -> str:
        settings = f"input-dim={dim_in} output-dim={dim} bias-stddev=0.3"
        return self.node(name, "NaturalGradientAffine", source, settings)

    def relu_norm(self, name: str, source: str, dim: int) -> str:
        relu = self.node(f"{name}.relu", "RectifiedLinear", source, f"dim={dim}")
        return self.node(f"{name}.batchnorm", "BatchNorm", relu, f"dim={dim}")

    def tdnn(self, name: str, source: str, dim_in: int, dim: int) -> str:
        return self.relu_norm(name, self.affine(f"{name}.affine", source, dim_in, dim), dim)

    def tdnnf(self, name: str, source: str, dim: int, neck: int, stride: int) -> str:
        past, future = (f"-{stride},0", f"0,{stride}") if stride else ("0", "0")
        down = f"input-dim={dim} output-dim={neck} use-bias=false time-offsets={past}"
        up = f"input-dim={neck} output-dim={dim} bias-stddev=0.3 time-offsets={future}"
        last = self.node(f"{name}.linear", "Tdnn", source, down)
        last = self.relu_norm(name, self.node(f"{name}.affine", "Tdnn", last, up), dim)
        dropout = f"dim={dim} dropout-proportion=0.2 continuous=true"
        last = self.node(f"{name}.dropout", "GeneralDropout", last, dropout)
        bypass = f"Sum(Scale(0.75, {source}), {last})"
        return self.node(f"{name}.noop", "NoOp", bypass, f"dim={dim}")

    def fast_lstmp(
        self, name: str, source: str, dim_in: int, cells: int, kept: int, mask: str = ""
    ) -> str:
        """The output is twice as wide as the part of it that is `kept` for the recurrence."""
        old_r, old_c = (f"IfDefined(Offset({name}.{part}_trunc, -3))" for part in "rc")
        gates = self.affine(f"{name}.W_all", f"Append({source}, {old_r})", dim_in + kept, 4 * cells)
        joined = f"Append({gates}, {old_c}, {mask})" if mask else f"Append({gates}, {old_c})"
        settings = f"cell-dim={cells} param-stddev=0.3 use-dropout={str(bool(mask)).lower()}"
        both = self.node(f"{name}.nonlin", "LstmNonlinearity", joined, settings)
        c = self.columns(f"{name}.c", both, 0, cells)
        m = self.columns(f"{name}.m", both, cells, cells)
        output = self.affine(f"{name}.rp", m, cells, 2 * kept)
        r = self.columns(f"{name}.r", output, 0, kept)
        settings = f"dim={cells + kept} scale=0.85"
        held = self.node(f"{name}.cr_trunc", "BackpropTruncation", f"Append({c}, {r})", settings)
        self.columns(f"{name}.c_trunc", held, 0, cells)
        self.columns(f"{name}.r_trunc", held, cells, kept)
        return output

    def plain_lstm(self, name: str, source: str, dim_in: int, cells: int) -> str:
        """An LSTM of small components, as recipes built it before LstmNonlinearity existed."""
        joined = f"Append({source}, IfDefined(Offset({name}.r, -1)))"
        old_c, dim = f"IfDefined(Offset({name}.c, -1))", f"dim={cells}"

        def gate(letter: str, cell: str) -> str:
            drive = self.affine(f"{name}.W_{letter}", joined, dim_in + cells, cells)
            kind, settings = "NaturalGradientPerElementScale", f"{dim} param-stddev=0.5"
            peephole = self.node(f"{name}.w_{letter}", kind, cell, settings)
            return self.node(f"{name}.{letter}", "Sigmoid", f"Sum({drive}, {peephole})", dim)

        def product(label: str, a: str, b: str) -> str:
            settings = f"input-dim={2 * cells} output-dim={cells}"
            return self.node(f"{name}.{label}", "ElementwiseProduct", f"Append({a}, {b})", settings)

        drive = self.affine(f"{name}.W_g", joined, dim_in + cells, cells)
        added = product("c2", gate("i", old_c), self.node(f"{name}.g", "Tanh", drive, dim))
        kept = product("c1", gate("f", old_c), old_c)
        c = self.node(f"{name}.c", "BackpropTruncation", f"Sum({kept}, {added})", dim)
        m = product("m", gate("o", c), self.node(f"{name}.h", "Tanh", c, dim))
        return self.node(f"{name}.r", "ClipGradient", m, dim)

    def finish(self, source: str, dim_in: int, dim: int) -> "Config":
        """Ends with the nodes `logits` and `log-softmax`."""
        logits = self.affine("logits", source, dim_in, dim)
        self.node("log-softmax", "LogSoftmax", logits, f"dim={dim}")
        self.lines.append("output-node name=output input=log-softmax")
        return self


def spliced(source: str, *offsets: int) -> str:
    return ", ".join(f"Offset({source}, {offset})" for offset in offsets)


def tdnnf() -> Config:
    """The size and layout of Vosk's small models."""
    net = Config(ivector_dim=40)
    last = net.node("idct", "FixedAffine", "input", f"input-dim={FEATURES} output-dim={FEATURES}")
    last = net.node("batchnorm0", "BatchNorm", last, f"dim={FEATURES}")
    last = net.node("spec-augment", "SpecAugmentTimeMask", last, f"dim={FEATURES}")
    last = net.tdnn("tdnn1", f"Append({spliced(last, -1, 0, 1)}, {IVECTOR})", 160, 512)
    for index, stride in enumerate([1, 1, 1, 0, 3, 3, 3, 3, 3, 3, 3], start=2):
        last = net.tdnnf(f"tdnnf{index}", last, 512, 96, stride)
    last = net.node("prefinal-l", "Linear", last, "input-dim=512 output-dim=192")
    last = net.tdnn("prefinal", last, 192, 512)
    last = net.node("prefinal.linear", "Linear", last, "input-dim=512 output-dim=192")
    last = net.node("prefinal.batchnorm2", "BatchNorm", last, "dim=192")
    return net.finish(last, 192, 2208)


def lstm() -> Config:
    net = Config(ivector_dim=40)
    last = net.tdnn("tdnn1", f"Append({spliced('input', -2, -1, 0, 1, 2)}, {IVECTOR})", 240, 512)
    last = net.fast_lstmp("lstm1", last, 512, 512, 128)
    last = net.tdnn("tdnn2", f"Append({spliced(last, -3, 0, 3)})", 768, 512)
    last = net.fast_lstmp("lstm2", last, 512, 512, 128)
    return net.finish(f"Offset({last}, 5)", 256, 2208)


def descriptors() -> Config:
    net = Config(ivector_dim=10)
    speaker = net.affine("speaker", IVECTOR, 10, 40)
    copy = net.node("copy", "NoOp", "input", f"dim={FEATURES}")
    delta = f"Sum(Offset(Scale(-1, {copy}), -1), Offset(input, 1))"
    held = "Offset(Round(Offset(input, 1), 3), -2)"
    mixed = f"Sum(Sum(input, Const(0.5, 40)), Scale(2, {speaker}))"
    first = net.tdnn("a", f"Append({delta}, {held}, {mixed}, Const(-1.5, 3))", 123, 24)
    optional = f"IfDefined(Offset({first}, -4)), IfDefined(Sum({first}, Offset({first}, -7)))"
    later = f"Offset(Append({first}, Round({first}, 2)), 2)"
    return net.finish(f"Append({optional}, {later})", 96, 30)


def components() -> Config:
    net = Config()
    last = net.affine("a", f"Append({spliced('input', -2, 0, 1)})", 120, 24)
    order = ",".join(str(7 * column % 24) for column in range(24))
    for index, (kind, settings) in enumerate(
        [
            ("Normalize", "input-dim=24 target-rms=0.5"),
            ("Permute", f"column-map={order}"),
            ("PerElementScale", "dim=24 param-stddev=0.3"),
            ("PerElementOffset", "dim=24 block-dim=8 param-stddev=0.3"),
            ("BatchNorm", "dim=24 block-dim=6 target-rms=2"),
            ("ScaleAndOffset", "dim=24 block-dim=12"),
            ("Dropout", "dim=24 dropout-proportion=0.25"),
            ("FixedScale", "dim=24"),
            ("FixedBias", "dim=24"),
            ("Softmax", "dim=24"),
            ("Normalize", "input-dim=24 block-dim=12 add-log-stddev=true target-rms=2"),
            ("Affine", "input-dim=26 output-dim=24"),
        ]
    ):
        last = net.node(f"b{index}", kind, last, settings)
    last = net.plain_lstm("plain", last, 24, 16)
    mask = net.node("mask", "DropoutMask", "mask", "output-dim=3 dropout-proportion=0.1")
    last = net.fast_lstmp("fast", f"Offset({last}, 2)", 16, 16, 8, mask)
    return net.finish(last, 16, 30)


NETWORKS: dict[str, Callable[[], Config]] = {
    network.__name__: network for network in (tdnnf, lstm, descriptors, components)
}


def with_statistics(model: str, random: np.random.Generator) -> str:
    """Gives a text model's batch norms statistics, which nnet3-init leaves empty."""

    def vector(low: float, high: float, size: str) -> str:
        return "[ " + " ".join(f"{x:.5f}" for x in random.uniform(low, high, int(size))) + " ]"

    return re.sub(
        r"(<BatchNormComponent> <Dim> \d+ <BlockDim> (\d+) .*?<Count>).*?(</BatchNormComponent>)",
        lambda found: (
            f"{found[1]} 1000 <StatsMean> {vector(0.1, 0.7, found[2])} "
            f"<StatsVar> {vector(1.0, 3.0, found[2])} {found[3]}"
        ),
        model,
        flags=re.DOTALL,
    )


def write_ark(path: Path, utterances: dict[str, np.ndarray]) -> None:
    with path.open("wb") as file:
        for key, values in utterances.items():
            file.write(key.encode() + (b" \0BFM " if values.ndim == 2 else b" \0BFV "))
            file.write(b"".join(struct.pack("<bi", 4, size) for size in values.shape))
            file.write(values.astype("<f4").tobytes())


def read_ark(path: Path) -> dict[str, np.ndarray]:
    """Reads binary float matrices and vectors."""
    data, at, utterances = path.read_bytes(), 0, {}
    while at < len(data):
        end = data.index(b" ", at)
        rank = {b"\0BFV ": 1, b"\0BFM ": 2}[data[end + 1 : end + 6]]
        shape = struct.unpack_from("<" + "xi" * rank, data, end + 6)
        values = np.frombuffer(data, "<f4", int(np.prod(shape)), end + 6 + 5 * rank)
        utterances[data[at:end].decode()] = values.reshape(shape)
        at = end + 6 + 5 * rank + values.nbytes
    return utterances
