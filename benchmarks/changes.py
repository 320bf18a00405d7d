"""Times what changes a data folder, as a library call and as a command: index, learn, forget and optimize.

python -m benchmarks.changes DATA [--fine-tune] [--optimize]

DATA is an indexed folder. It keeps the practice judgments and two forgotten writers, so use a copy.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from uuid import uuid4

from benchmarks import corpora
from benchmarks.processes import COMMAND, measure
from symptomrank import Workspace
from symptomrank_indexer import forget, index
from tests.files import trec

ADDED = 1000


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--fine-tune", action="store_true")
    parser.add_argument("--optimize", action="store_true")
    parser.add_argument("--practice", type=Path, default=corpora.PRACTICE)
    args = parser.parse_args()
    qrels, train = args.practice / "train-qrels.csv", args.practice / "train"
    comments = corpora.comments(args.practice, "test")

    def row(name: str, call: Callable[[], object] | None, *arguments: object) -> None:
        cost, library = measure([*COMMAND, *arguments, "--data", args.data], {}), ""
        if call:
            started = perf_counter()
            call()
            library = f"{perf_counter() - started:,.2f}"
            workspace.close()  # or the next command would find the store running
        print(f"| {name} | {library} | {cost.seconds:,.2f} |", flush=True)

    with TemporaryDirectory() as scratch, Workspace(data=args.data) as workspace:
        writers = [f"benchmark{uuid4().hex[:8]}" for _ in range(2)]
        files = []
        for writer in writers:
            texts = corpora.spliced(comments, ADDED, seed=hash(writer))
            files.append(
                trec(Path(scratch, f"{writer}.trec"), {f"{writer}_0_{n}": t for n, t in enumerate(texts)})
            )
        print(
            f"{workspace.status().sentences:,} sentences; seconds\n\n| Feature | Library | Command |\n|---|---|---|"
        )
        row(f"`index`, {ADDED:,} more", lambda: index(workspace, files[1]), "index", files[0])
        row("`index`, nothing new", lambda: index(workspace, files[1]), "index", files[0])
        row("`forget`", lambda: forget(workspace, writers[1]), "forget", writers[0])
        row("`learn`, the first time", None, "learn", qrels, train)
        row("`learn`, the same again", lambda: workspace.learn(qrels, train), "learn", qrels, train)
        if args.fine_tune:
            row("`learn --fine-tune`", None, "learn", "--fine-tune")
        if args.optimize:
            row("`optimize`", None, "optimize")


if __name__ == "__main__":
    main()
