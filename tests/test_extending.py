"""A new file format and a new re-ranker each take one file and one line."""

import shutil
from pathlib import Path

import symptomrank

FORMAT = """
from symptomrank.formats.writings import sentences_of

def read(source, origin):
    for _, line in source.lines():
        yield from sentences_of(origin, *line.split(": ", 1))
"""

RERANKER = """
import numpy as np

from symptomrank.pipeline.reranker import Reranker

class Shortest(Reranker):
    def score(self, symptom, sentences, snapshot): return np.array([-len(each.text) for each in sentences])
"""


def add_line(path, after, line):
    text = path.read_text()
    assert text.count(after) == 1
    path.write_text(text.replace(after, f"{after}\n    {line}"))


def test_one_file_and_one_line_add_a_format_and_a_method(cli, tmp_path):
    library = shutil.copytree(Path(symptomrank.__file__).parent, tmp_path / "copy" / "symptomrank")
    (library / "formats/chat.py").write_text(FORMAT)
    add_line(library / "formats/corpus.py", '".trec": "trec",', '".chat": "chat",')
    (library / "methods/rerankers/shortest.py").write_text(RERANKER)
    add_line(
        library / "methods/__init__.py",
        "METHODS = (",
        'Method("short", centroid() >> by("shortest.Shortest"), ""),',
    )

    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/a.chat").write_text("w1: I can't sleep at night.\nw2: Hello.\n")
    env = {"PYTHONPATH": str(library.parent)}
    assert cli("index", tmp_path / "corpus", env=env).returncode == 0
    run = cli("rank", "--method", "short", "--symptom", 16, env=env).stdout
    assert [line.split()[2][:2] for line in run.splitlines()] == ["w2", "w1"]
