"""The life of one data folder, undisturbed: what each step must end in, whatever interrupts it."""

import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpora import spliced
from symptomrank import Workspace
from symptomrank.formats.corpus import read_sentences
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import forget, index, optimize
from tests.files import held, trec

STEPS = ("index", "update", "learn", "forget", "optimize")
WRITER = "leaving"
MARKER = random.Random(0).randbytes(10).hex()


class State(NamedTuple):
    sentences: dict[str, str]
    rankings: dict[tuple[str, int], list[tuple[str, float]]]

    @classmethod
    def of(cls, workspace: Workspace) -> "State":
        return cls(held(workspace), rankings(workspace, "config1") | rankings(workspace, "learned"))


def rankings(workspace: Workspace, method: str) -> dict[tuple[str, int], list[tuple[str, float]]]:
    made = workspace.rank_all(method, exact=True, symptoms=[1, 16])
    assert all(ranking.complete for ranking in made)
    return {(method, each.symptom.id): [(h.sentence.id, h.score) for h in each.hits] for each in made}


class Step(NamedTuple):
    arguments: list[Any]
    start: Path | None
    """A data folder as it is before the step."""
    before: State | None
    after: State
    seconds: float


def perform(workspace: Workspace, arguments: list[Any]) -> None:
    """What the command does, without the cost of starting it."""
    verbs: dict[str, Callable[..., Any]] = {
        "index": index,
        "learn": Workspace.learn,
        "forget": forget,
        "optimize": optimize,
    }
    result = verbs[arguments[0]](workspace, *arguments[1:])
    assert not getattr(result, "errors", None)


def copy_folder(source: Path, target: Path) -> Path:
    subprocess.run(["cp", "-R", source, target], check=True)  # it keeps Qdrant's files sparse
    return target


def run_course(home: Path, size: int) -> dict[str, Step]:
    """Leaves the corpus in its second version, which a first `index` and an `update` must agree on."""
    corpus, qrels, data = home / "corpus", home / "qrels.txt", home / "data"
    first, second = _versions(size)
    judged = random.Random(0).sample(sorted(second["s_0"] | second["s_1"]), 60) + sorted(second[WRITER])
    qrels.write_text("".join(f"{(1, 16)[n % 2]} 0 {id} {int(n % 3 > 0)}\n" for n, id in enumerate(judged)))
    steps: dict[str, Step] = {}

    def take(name: str, arguments: list[Any], before: State | None) -> State:
        start = copy_folder(data, home / f"before-{name}") if data.exists() else None
        with Workspace(data=data) as workspace:
            started = time.monotonic()
            perform(workspace, arguments)
            seconds = time.monotonic() - started
            steps[name] = Step(arguments, start, before, State.of(workspace), seconds)
        return steps[name].after

    for name, texts in first.items():
        trec(corpus / f"{name}.trec", texts)
    state = take("index", ["index", corpus], None)
    for name, texts in second.items():
        if texts != first.get(name):
            trec(corpus / f"{name}.trec", texts)
    state = take("update", ["index", corpus], state)
    assert state.sentences == {id: text for texts in second.values() for id, text in texts.items()}
    steps["index"] = steps["index"]._replace(after=state)
    state = take("learn", ["learn", qrels], state)
    state = take("forget", ["forget", WRITER], state)
    take("optimize", ["optimize"], state)
    return steps


def _versions(size: int) -> tuple[dict[str, dict[str, str]], dict[str, dict[str, str]]]:
    """By file. Texts repeat, so that the time goes to storing and not to embedding."""
    rng = random.Random(0)
    texts = list(spliced([sentence.text for sentence in read_sentences(SAMPLE / "sample.trec")], size // 10))

    def sentences(writer: int, numbers: range) -> dict[str, str]:
        return {f"w{writer}_0_{number}": rng.choice(texts) for number in numbers}

    share = size // 4
    first = {f"s_{writer}": sentences(writer, range(share)) for writer in range(4)}
    first[WRITER] = {f"{WRITER}_0_{n}": f"I can't sleep, {n} nights now {MARKER}" for n in range(6)}
    rewritten, added = sentences(0, range(share // 2, share + share // 2)), sentences(4, range(share))
    return first, first | {"s_0": rewritten, "s_4": added}
