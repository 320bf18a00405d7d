"""The sample's sentences as a table of posts, with writers, dates and groups."""

import csv
import subprocess
from functools import cache

from symptomrank import Workspace
from symptomrank.formats.corpus import read_sentences
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index

GROUPS = ("insomnia", "diaries", "café")
"""Each has 12 writers. A fourth, `pair`, has two."""


def study_copy(tmp_path_factory, tmp_path):
    subprocess.run(
        ["cp", "-R", _indexed(tmp_path_factory.getbasetemp() / "study"), tmp_path / "study"], check=True
    )
    return Workspace(data=tmp_path / "study")


@cache
def _indexed(folder):
    folder.mkdir()
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["author", "date", "subreddit", "text"])
        for number, sentence in enumerate(read_sentences(SAMPLE / "sample.trec")):
            writer = number % 38
            group = GROUPS[writer % 3] if writer < 36 else "pair"
            rows.writerow([f"p{writer}", f"2021-0{1 + number // 38 % 4}-15", group, sentence.text])
    with Workspace(data=folder / "data") as workspace:
        index(workspace, folder / "posts.csv")
    return folder / "data"
