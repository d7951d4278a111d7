#!/usr/bin/env python3
"""Writes small npy, ark and nnet3 files into FOLDER/TARGET/, for the fuzzers to start from."""

import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path


def npy_files() -> Iterator[bytes]:
    dtypes = ["|b1", "|u1", "<i2", ">u4", "<i8", "<f2", ">f4", "<f8", "|S3", "<U2", ">U1"]
    for index, dtype in enumerate(dtypes):
        version = 1 + index % 3
        for shape, count in (("()", 1), ("(2L, 3L)", 6), ("(2, 0, 1)", 0), ("(2, 1, 2, 2)", 8)):
            header = f"{{'descr': '{dtype}', 'fortran_order': {count > 6}, 'shape': {shape}, }}\n"
            length = struct.pack("<H" if version == 1 else "<I", len(header))
            item = b"\0a\0\0" * int(dtype[2]) if "U" in dtype else b"\1" * int(dtype[2])
            yield b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + item * count


def sizes(*values: int) -> bytes:
    return b"".join(struct.pack("<bi", 4, value) for value in values)


def ark_files() -> Iterator[bytes]:
    compressed = struct.pack("<ffii", -1, 2, 3, 2)
    records = [
        b"text [\n 1 -2.5\n 3e2 inf ]\n",
        b"empty [ ]\n",
        b"a \0BFM " + sizes(1, 2) + struct.pack("<2f", 1, 2),
        b"b \0BDM " + sizes(2, 1) + struct.pack("<2d", 1, 2),
        b"c \0BFV " + sizes(2) + struct.pack("<2f", 1, 2),
        b"d \0BDV " + sizes(1) + struct.pack("<d", 1),
        b"e \0BCM " + compressed + struct.pack("<8H", *range(8)) + bytes(range(0, 255, 50)),
        b"f \0BCM2 " + compressed + bytes(range(12)),
        b"g \0BCM3 " + compressed + bytes(range(6)),
    ]
    yield from records
    yield b"".join(records)


# Each takes two columns.
COMPONENTS = {
    "Affine": "<LinearParams> [\n 1 2\n 3 4 ] <BiasParams> [ 1 2 ]",
    "Linear": "<Params> [\n 1 2\n 3 4 ]",
    "Tdnn": "<TimeOffsets> [ -2 0 ] <LinearParams> [\n 1 2 3 4\n 5 6 7 8 ] <BiasParams> [ ]",
    "BatchNorm": "<Dim> 2 <Epsilon> 0.1 <TargetRms> 1.0 <Count> 9.0 "
    "<StatsMean> [ 1 ] <StatsVar> [ 2 ]",
    "FixedScale": "<Scales> [ 1 2 ]",
    "FixedBias": "<Bias> [ 1 2 ]",
    "ScaleAndOffset": "<Dim> 2 <Scales> [ 0 ] <Offsets> [ 1 ]",
    "BackpropTruncation": "<Dim> 2 <Scale> 0.5",
    "Dropout": "<Dim> 2 <DropoutProportion> 0.5",
    "DropoutMask": "<OutputDim> 2 <DropoutProportion> 0.5 <Continuous>",
    "NoOp": "<Dim> 2",
    "RectifiedLinear": "<Dim> 2",
    "LogSoftmax": "<Dim> 2",
    "Normalize": "<InputDim> 2 <BlockDim> 1 <TargetRms> 2.0 <AddLogStddev> T",
    "ElementwiseProduct": "<InputDim> 2 <OutputDim> 1",
    "Permute": "<ColumnMap> [ 1 0 ]",
}
DESCRIPTORS = [
    "Sum(Offset(input, 2), Scale(0.5, Offset(input, -1, 0)))",
    "Append(Round(part, 3), ReplaceIndex(ivector, t, 0))",
    "Append(part, Const(1.5, 1))",
    "Sum(input, IfDefined(Offset(a, -2)))",
    "Append(Offset(part, 1), IfDefined(Offset(back, -1)))",
]


def nnet3_text(kind: str, fields: str, descriptor: str) -> str:
    return (
        "<Nnet3> \ninput-node name=input dim=2\ninput-node name=ivector dim=1\n"
        "dim-range-node name=part input-node=input dim-offset=1 dim=1\n"
        "dim-range-node name=back input-node=a dim-offset=0 dim=1\n"
        f"component-node name=a component=c input={descriptor}\n"
        "output-node name=output input=Append(a, input)\n\n"
        f"<NumComponents> 1 <ComponentName> c "
        f"<{kind}Component> {fields} </{kind}Component> </Nnet3> "
    )


def binary_value(token: str, text: str) -> bytes:
    if not text.startswith("["):
        return struct.pack("<bf", 4, float(text)) if "." in text else sizes(int(text))
    numbers, rows = [int(word) for word in text[1:-1].split()], text.count("\n")
    if token in ("<TimeOffsets>", "<ColumnMap>"):
        return sizes(len(numbers)) + struct.pack(f"<{len(numbers)}i", *numbers)
    shape = b"FM " + sizes(rows, len(numbers) // rows) if rows else b"FV " + sizes(len(numbers))
    return shape + struct.pack(f"<{len(numbers)}f", *numbers)


def nnet3_binary(text: str) -> bytes:
    def field(found: re.Match[bytes]) -> bytes:
        return found[1] + b" " + binary_value(found[1].decode(), found[2].decode())

    body = re.sub(rb"(<\w+>) (\[[^]]*]|[\d.]+) ", field, text.encode()).replace(b"> T ", b"> T")
    return b"\0B<TransitionModel> </TransitionModel> " + body


def nnet3_files() -> Iterator[bytes]:
    gates = "Append(input, Offset(input, 1), IfDefined(Offset(back, -1)), part, part, part)"
    texts = [nnet3_text("LstmNonlinearity", "<Params> [\n 1\n 2\n 3 ] <UseDropout> T", gates)]
    texts += [nnet3_text(kind, fields, "input") for kind, fields in COMPONENTS.items()]
    texts += [nnet3_text("Affine", COMPONENTS["Affine"], descriptor) for descriptor in DESCRIPTORS]
    for text in texts:
        yield text.encode()
        yield nnet3_binary(text)


def main(folder: Path) -> None:
    for target, files in (("npy", npy_files()), ("ark", ark_files()), ("nnet3", nnet3_files())):
        (folder / target).mkdir(parents=True, exist_ok=True)
        for index, contents in enumerate(files):
            (folder / target / f"seed-{index}").write_bytes(contents)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
