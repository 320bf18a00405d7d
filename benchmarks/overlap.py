"""How the time of `index` grows with the number of files that share their sentences, as daily exports do.

python -m benchmarks.overlap
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from symptomrank import Workspace
from symptomrank_indexer import index


def seconds(files: int, rows: int) -> float:
    text = "writer,text\n" + "".join(f"w{n % 20},I slept for {n} minutes last night.\n" for n in range(rows))
    with TemporaryDirectory() as home, Workspace(data=Path(home, "data")) as workspace:
        Path(home, "corpus").mkdir()
        for day in range(files + 1):
            Path(home, "corpus", f"{day}.csv").write_text(text)
        index(workspace, Path(home, "corpus", "0.csv"))  # so that starting and embedding hide nothing
        started = perf_counter()
        index(workspace, Path(home, "corpus"))
        return perf_counter() - started


if __name__ == "__main__":
    print("| Rows in each file | Files | Seconds | Ten times the files | Ratio |\n|---|---|---|---|---|")
    for files, rows in (30, 200), (500, 1):
        few, many = (min(seconds(each, rows) for _ in range(3)) for each in (files, 10 * files))
        print(f"| {rows} | {files} | {few:.2f} | {many:.2f} | {many / few:.1f} |")
