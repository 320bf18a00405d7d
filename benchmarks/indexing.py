"""Time whole processes, from the same files to a searchable embedded Qdrant: ours against its peers.

python -m benchmarks.indexing --chart docs/indexing.svg
python -m benchmarks.indexing --model intfloat/e5-small-v2 --corpora distinct --peers sentence-transformers

The peers' pins conflict with ours, so the first run installs them into a venv of their own, and quantizes the
int8 peer on practice `train`. Nothing that is timed was seen in any calibration.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from platformdirs import user_cache_path

from benchmarks import corpora
from benchmarks.peers.encoders import PEERS
from benchmarks.processes import COMMAND, Cost, measure
from symptomrank.encoders import MINILM, choose_encoder, load_encoder
from symptomrank.formats.corpus import find_files, read_sentences
from symptomrank.records import Vectors

OURS, REFERENCE = "symptomrank", "sentence-transformers"
SIZES = {"practice": None, "distinct": 60_000, "small": 1000, "long": 2000}
COSINE_SAMPLE_CHARACTERS = 50_000


class Result(NamedTuple):
    corpus: str
    sentences: int
    system: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    mean_cosine: float
    worst_cosine: float


class Ours:
    def __init__(self, model: str, precision: str | None) -> None:
        self.spec = choose_encoder(model, precision)

    def index(self, corpus: Path, out: Path) -> tuple[Cost, int]:
        env = {"SYMPTOMRANK_DATA": str(out), "SYMPTOMRANK_PRECISION": self.spec.precision}
        cost = measure([*COMMAND, "index", corpus, "--model", self.spec.model], env)
        return cost, json.loads(measure([*COMMAND, "status", "--json"], env).output)["sentences"]

    def embed(self, texts: list[str]) -> Vectors:
        return load_encoder(self.spec).encode(texts)


class Peer:
    def __init__(self, name: str, model: str, home: Path, practice: Path) -> None:
        folder = home / "models" / name / Path(model).name
        self._program, self._model = [home / "bin/python", "-m", "benchmarks.peers"], [name, model, folder]
        if not (ready := folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)  # Half a conversion can't be finished.
            folder.mkdir(parents=True)
            texts = folder / "calibration.json"
            texts.write_text(json.dumps(random.Random(0).sample(corpora.split_texts(practice, "train"), 300)))
            subprocess.run([*self._program, "prepare", *self._model, texts], check=True, stdout=sys.stderr)
            ready.touch()

    def index(self, corpus: Path, out: Path) -> tuple[Cost, int]:
        cost = self._run("index", corpus, out)
        return cost, int(cost.output.split()[-1])

    def embed(self, texts: list[str]) -> Vectors:
        with TemporaryDirectory() as folder:
            given, vectors = Path(folder, "texts.json"), Path(folder, "vectors.npy")
            given.write_text(json.dumps(texts))
            self._run("embed", given, vectors)
            return np.load(vectors)

    def _run(self, verb: str, *arguments: Path) -> Cost:
        # Offline, or a peer would be timed while it asks the hub for news.
        return measure([*self._program, verb, *self._model, *arguments], {"HF_HUB_OFFLINE": "1"})


def install_peers(home: Path) -> None:
    if (home / "models").exists():
        return
    print(f"Installing the peers in {home}", file=sys.stderr)
    if not (home / "bin/pip").exists():
        venv.create(home, with_pip=True)
    requirements = Path(__file__).parent / "peers/requirements.txt"
    subprocess.run([home / "bin/pip", "install", "-q", "-r", requirements], check=True)
    # optimum-intel brings it for images. It slows the peers' start, or fails beside torch for CPU.
    subprocess.run([home / "bin/pip", "uninstall", "-qy", "torchvision"], check=True)


def make_corpus(name: str, args: argparse.Namespace, folder: Path) -> Path:
    if (size := SIZES[name]) is None:
        return args.practice / "test"
    make = corpora.long_texts if name == "long" else corpora.spliced
    texts = make(corpora.comments(args.practice, "test"), args.sentences or size)
    corpora.write_trec(texts, folder, args.per_file)
    return folder


def compare(name: str, corpus: Path, systems: dict[str, Ours | Peer], reference: Peer) -> Iterator[Result]:
    texts = [s.text for file in find_files([corpus]).files for s in read_sentences(file) if s.text]
    share = min(1, COSINE_SAMPLE_CHARACTERS / sum(map(len, texts)))
    sample = random.Random(0).sample(texts, round(share * len(texts)))
    expected = reference.embed(sample)
    for system, contender in systems.items():
        # First, so that the timed run finds its model prepared and its files in memory.
        cosines = ((expected if contender is reference else contender.embed(sample)) * expected).sum(axis=1)
        with TemporaryDirectory() as folder:
            cost, stored = contender.index(corpus, Path(folder, "index"))
        if stored != len(texts):
            raise SystemExit(f"{system} stored {stored} of {len(texts)} sentences.")
        print(f"{name}, {system}: {cost.seconds:.1f} s", file=sys.stderr)
        yield Result(name, stored, system, *cost[:3], float(cosines.mean()), float(cosines.min()))


def print_table(results: Sequence[Result]) -> None:
    ours = {result.corpus: result.seconds for result in results if result.system == OURS}
    print(
        "| Corpus | System | Seconds | CPU seconds | A second | Our speed-up | Peak MB | Cosine, mean | Worst |"
    )
    print("|---" * 9 + "|")
    for r in results:
        print(
            f"| {r.corpus}, {r.sentences:,} | {r.system} | {r.seconds:.1f} | {r.cpu_seconds:.1f} "
            f"| {r.sentences / r.seconds:,.0f} | {r.seconds / ours[r.corpus]:.2f}x | {r.peak_bytes / 1e6:,.0f} "
            f"| {r.mean_cosine:.4f} | {r.worst_cosine:.4f} |"
        )


def draw(results: Sequence[Result], path: Path) -> None:
    names = list(dict.fromkeys(result.corpus for result in results))
    figure = Figure((7.5, 0.5 + 1.5 * len(names)), layout="constrained")
    for name, axes in zip(names, figure.subplots(len(names), squeeze=False)[:, 0], strict=True):
        rows = sorted((r for r in results if r.corpus == name), key=lambda r: -r.seconds)
        colours = ["#2563eb" if r.system == OURS else "#9ca3af" for r in rows]
        bars = axes.barh([r.system for r in rows], [r.sentences / r.seconds for r in rows], color=colours)
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set_title(f"{name}: {rows[0].sentences:,} texts", loc="left", fontsize=10)
        axes.set(xticks=[], xmargin=0.1, frame_on=False)
        axes.tick_params(length=0)
    figure.suptitle("Texts indexed a second, whole process")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--corpora", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="default: all that run the model")
    parser.add_argument("--model", default=MINILM)
    parser.add_argument("--sentences", type=int, help="the size of each corpus but `practice`")
    parser.add_argument("--per-file", type=int, help="sentences in a file (default: one file)")
    parser.add_argument("--precision", choices=["fp32", "bf16", "int8"], help="ours (default: the fastest)")
    parser.add_argument("--practice", type=Path, default=corpora.PRACTICE)
    parser.add_argument("--venv", type=Path, default=user_cache_path("symptomrank") / "peers")
    parser.add_argument("--chart", type=Path, help="an SVG or PNG file to draw")
    args = parser.parse_args()
    if args.peers is None:
        args.peers = [name for name in PEERS if name != "fastembed" or args.model == MINILM]

    for name in [name for name in os.environ if name.startswith("SYMPTOMRANK_")]:
        del os.environ[name]  # Above all QDRANT_URL: this must not write to anyone's server.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # No timed run should compile torch's source.
    install_peers(args.venv)
    ours, peers = (
        Ours(args.model, args.precision),
        {name: Peer(name, args.model, args.venv, args.practice) for name in {REFERENCE, *args.peers}},
    )
    systems = {OURS: ours, **{name: peers[name] for name in args.peers}}
    print(f"{ours.spec}, on {os.cpu_count()} cores\n")
    results: list[Result] = []
    for name in args.corpora:
        with TemporaryDirectory() as folder:
            results += compare(name, make_corpus(name, args, Path(folder)), systems, peers[REFERENCE])
    print_table(results)
    if args.chart:
        draw(results, args.chart)


if __name__ == "__main__":
    main()
