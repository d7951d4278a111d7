"""Continues a text: python examples/generate_text.py FOLDER "The capital of France is"

Needs: pip install . "tokenizers<1"

FOLDER is what `optimum-cli export openvino` wrote; see docs/language-models.md.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import ovrun
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

MOST_TOKENS = 128


def greedy_tokens(model: ovrun.CompiledModel, prompt: list[int]) -> Iterator[int]:
    request = model.create_infer_request()  # it remembers the tokens that it has seen
    seen, fresh = 0, prompt
    while True:
        length = seen + len(fresh)
        inputs = {
            "input_ids": np.array([fresh]),
            "position_ids": np.arange(seen, length)[None],
            "attention_mask": np.ones((1, length), np.int64),
            "beam_idx": np.zeros(1, np.int32),
        }
        logits = request.infer({port.any_name: inputs[port.any_name] for port in model.inputs})[0]
        seen, fresh = length, [int(logits[0, -1].argmax())]
        yield fresh[0]


def main(folder: Path, prompt: str) -> None:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    model = ovrun.compile_model(folder / "openvino_model.xml")
    ends = json.loads((folder / "config.json").read_text()).get("eos_token_id")
    tokens = tokenizer.encode(prompt).ids
    stream = DecodeStream(tokens, skip_special_tokens=True)
    print(prompt, end="")
    for _, token in zip(range(MOST_TOKENS), greedy_tokens(model, tokens), strict=False):
        if np.isin(token, ends):
            break
        print(stream.step(tokenizer, token) or "", end="", flush=True)
    print()


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2]:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
