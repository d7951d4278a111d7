#!/usr/bin/env python3
"""Makes Kaldi networks with nnet3-init, and checks ovconvert and ovrun against nnet3-compute."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from nnet3_networks import FEATURES, NETWORKS, read_ark, with_statistics, write_ark

Utterances = dict[str, np.ndarray]

LENGTHS = [300, 1, 7, 611, 128]
LARGEST_ERROR = 1e-4
# Of a one-state HMM for each phone, so that a .mdl file has a transition model.
TOPOLOGY = """<Topology> <TopologyEntry> <ForPhones> 1 2 </ForPhones>
<State> 0 <PdfClass> 0 <Transition> 0 0.5 <Transition> 1 0.5 </State> <State> 1 </State>
</TopologyEntry> </Topology>"""


@dataclass
class Workshop:
    """A folder for one network's files, and the programs that work in it."""

    folder: Path
    options: argparse.Namespace

    def run(self, program: str, *arguments: str) -> None:
        home = self.options.bin if program.startswith("ov") else self.options.kaldi
        command = [str(home.resolve() / program) if home else program, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")

    def has_ivectors(self) -> bool:
        return (self.folder / "ivectors.ark").exists()

    def make(self, name: str) -> None:
        """Writes model.raw, the same without its softmax as logits.raw, and their inputs."""
        random, config = np.random.default_rng(self.options.seed), NETWORKS[name]()
        (self.folder / "config").write_text("\n".join(config.lines) + "\n")
        self.run(
            "nnet3-init", f"--srand={self.options.seed}", "--binary=false", "config", "text.raw"
        )
        text = with_statistics((self.folder / "text.raw").read_text(), random)
        (self.folder / "text.raw").write_text(text)
        self.run("nnet3-copy", "text.raw", "model.raw")
        (self.folder / "edit").write_text("output-node name=output input=logits\n")
        self.run("nnet3-copy", "--nnet-config=edit", "model.raw", "logits.raw")
        features = {f"u{i}": random.normal(size=(n, FEATURES)) for i, n in enumerate(LENGTHS)}
        write_ark(self.folder / "feats.ark", features)
        if config.ivector_dim:
            ivectors = {key: random.normal(size=config.ivector_dim) for key in features}
            write_ark(self.folder / "ivectors.ark", ivectors)

    def kaldi_scores(self, model: str, features: str, output: str) -> Utterances:
        # Kaldi starts a recurrence anew in each chunk, so one chunk must hold an utterance.
        options = [f"--frames-per-chunk={2 * max(LENGTHS)}", "--use-gpu=no"]
        options += ["--ivectors=ark:ivectors.ark"] if self.has_ivectors() else []
        self.run("nnet3-compute", *options, model, f"ark:{features}", f"ark:{output}")
        return read_ark(self.folder / output)

    def our_scores(self, model: str, features: str, *more: str) -> Utterances:
        xml = str(Path(model).with_suffix(".xml"))
        self.run("ovconvert", model, xml)
        options = ["--input", features, "--output", "ours.ark", "--device", self.options.device]
        options += ["--input", "ivector=ivectors.ark"] if self.has_ivectors() else []
        options += [f"--config={setting}" for setting in self.options.config]
        self.run("ovrun", xml, *options, *more)
        return read_ark(self.folder / "ours.ark")

    def openvino_scores(self, frames_per_run: int) -> Utterances:
        import openvino

        xml = self.folder / "model.xml"
        left, right = (
            int(element.attrib["value"]) for element in ElementTree.parse(xml).findall("*/speech/*")
        )
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
        request = openvino.compile_model(xml, "CPU", settings).create_infer_request()
        scores = {}
        for key, features in read_ark(self.folder / "feats.ark").items():
            inputs = [np.pad(features, ((left, right), (0, 0)), "edge")]
            if self.has_ivectors():
                ivector = read_ark(self.folder / "ivectors.ark")[key]
                inputs.append(np.tile(ivector, (len(inputs[0]), 1)))
            request.reset_state()
            parts = [
                request.infer([rows[at : at + frames_per_run] for rows in inputs])[0]
                for at in range(0, len(inputs[0]), frames_per_run)
            ]
            scores[key] = np.concatenate(parts)[left + right :]
        return scores

    def comparisons(self) -> Iterator[tuple[str, Utterances, Utterances]]:
        logits = self.kaldi_scores("logits.raw", "feats.ark", "logits.ark")
        yield "before softmax", self.our_scores("logits.raw", "feats.ark"), logits
        if self.options.rms:
            return
        scores = self.kaldi_scores("model.raw", "feats.ark", "scores.ark")
        yield "binary .raw", self.our_scores("model.raw", "feats.ark"), scores
        yield "text .raw", self.our_scores("text.raw", "feats.ark"), scores
        yield "frame by frame", self.our_scores("model.raw", "feats.ark", "--frames=1"), scores
        if self.options.openvino:
            yield "OpenVINO", self.openvino_scores(50), scores
        (self.folder / "topology").write_text(TOPOLOGY)
        self.run("gmm-init-mono", "topology", str(FEATURES), "mono.mdl", "tree")
        for form, binary in (("binary", "true"), ("text", "false")):
            self.run("nnet3-am-init", f"--binary={binary}", "mono.mdl", "model.raw", "final.mdl")
            yield f"{form} .mdl", self.our_scores("final.mdl", "feats.ark"), scores
        for form, method in (("CM", 2), ("CM2", 3), ("CM3", 5)):
            packing = ["--compress=true", f"--compression-method={method}"]
            self.run("copy-feats", *packing, "ark:feats.ark", "ark:packed.ark")
            expected = self.kaldi_scores("model.raw", "packed.ark", "packed-scores.ark")
            yield f"{form} features", self.our_scores("model.raw", "packed.ark"), expected


def judge(label: str, ours: Utterances, expected: Utterances, rms_limit: float | None) -> bool:
    if [(k, v.shape) for k, v in ours.items()] != [(k, v.shape) for k, v in expected.items()]:
        print(f"{label:32} the keys or shapes differ  FAIL")
        return False
    reference = np.concatenate(list(expected.values())).astype(np.float64)
    errors = np.concatenate(list(ours.values())) - reference
    largest, rms = np.abs(errors).max(), 100 * np.sqrt(np.mean(errors**2)) / reference.std()
    passed = bool(rms <= rms_limit if rms_limit else largest <= LARGEST_ERROR)
    verdict = "ok" if passed else "FAIL"
    print(f"{label:32} max {largest:.1e}  RMS {rms:.2g}% of {reference.std():.2f}  {verdict}")
    return passed


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kaldi", type=Path, help="the folder of Kaldi's programs; default: PATH")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[2] / "build/bin")
    parser.add_argument("--only", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--keep", type=Path, help="leave each network's files in this folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", default="CPU")
    parser.add_argument("--config", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--rms",
        type=float,
        metavar="PERCENT",
        help="check only the scores before softmax, by RMS error over their standard deviation",
    )
    parser.add_argument("--openvino", action="store_true", help="run the IR in OpenVINO too")
    return parser.parse_args()


def main() -> int:
    options, passed = parse_options(), True
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            workshop = Workshop((options.keep or Path(scratch)) / name, options)
            workshop.folder.mkdir(parents=True, exist_ok=True)
            workshop.make(name)
            for label, ours, expected in workshop.comparisons():
                passed &= judge(f"{name}, {label}", ours, expected, options.rms)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
