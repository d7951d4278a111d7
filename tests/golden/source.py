"""What a golden case is made from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import openvino as ov


@dataclass
class Step:
    """One inference, with the outputs that the source framework gave."""

    inputs: Sequence[np.ndarray]
    outputs: Sequence[np.ndarray]


@dataclass
class Source:
    """A converted model. It has several steps only if it keeps state between them."""

    name: str
    model: ov.Model
    steps: Sequence[Step]
