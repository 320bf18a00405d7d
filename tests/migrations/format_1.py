"""Run by the release that wrote format 1: fills a data folder, and prints what it holds.

The later releases run `contents` too, so it uses documented calls alone.
"""

import json
import sys
from pathlib import Path

from symptomrank import Workspace
from symptomrank_indexer import forget, index

ITEMS = [
    {
        "id": 1,
        "name": "Sleep",
        "examples": ["I can't sleep at night.", 'I say "goodnight" at café o\'clock.'],
    },
    {"id": 5, "name": "Appetite", "examples": ["I have no appetite."], "near_misses": ["Dogs eat a lot."]},
]
CORPUS = """docno,text
ann_0_0,I lie awake until four most nights.
ann_0_1,I haven't felt like eating all week.
bob_0_0,Bears sleep through the winter.
bob_0_1,I bought a new bicycle.
bob_0_2,Dinner is served at eight.
gone_0_0,I never sleep.
"""
JUDGED = (
    "docno,text\ncat_0_0,I keep waking up.\ncat_0_1,Babies sleep a lot.\ncat_0_2,I'm never hungry – ever.\n"
)


def opened(root):
    return Workspace(
        data=root / "data", questionnaire=str(root / "two.json"), ensemble_model="all-MiniLM-L6-v2"
    )


def contents(workspace):
    status, judging = workspace.status(), workspace.judging
    return {
        "status": [status.sentences, status.writers, status.files, status.judgments, status.forgotten],
        "rankings": {
            method: [[hit.sentence[:5] for hit in each.hits] for each in workspace.rank_all(method)]
            for method in ("config1", "config2", "config5", "tuned")
        },
        "scores": [round(hit.score, 4) for hit in workspace.rank(1, "config1").hits],
        "verdicts": [each[:5] for each in judging.verdicts()],
        "uploads": [(each.kind, each.name, each.symptoms, each.rows) for each in judging.uploads.all()],
        "comparison": judging.compare(["config1", "run:theirs"], "official").overall,
    }


def fill(root):
    (root / "two.json").write_text(json.dumps({"items": ITEMS}))
    for name in ("corpus.csv", "copy.csv"):
        (root / name).write_text(CORPUS, encoding="utf-8")
    (root / "judged.csv").write_text(JUDGED, encoding="utf-8")
    (root / "qrels.txt").write_text("1 0 cat_0_0 1\n1 0 cat_0_1 0\n5 0 cat_0_2 1\n")
    with opened(root) as workspace:
        index(workspace, [root / "corpus.csv", root / "copy.csv"], preprocess=True)
        forget(workspace, "gone")
        judging = workspace.judging
        judging.judge("first", 1, "ann_0_0", True)
        judging.judge("first", 5, "ann_0_1", True, "evaluate")
        judging.judge("second", 5, "ann_0_1", False, "evaluate")
        judging.uploads.add("run", "theirs", b"1 Q0 bob_0_0 1 2.5 theirs\n1 Q0 ann_0_0 2 1.5 theirs\n")
        judging.uploads.add("qrels", "official", b"1 0 ann_0_0 1\n1 0 bob_0_0 0\n")
        workspace.learn(root / "qrels.txt", root / "judged.csv", fine_tune=True)
        return contents(workspace)


if __name__ == "__main__":
    print(json.dumps(fill(Path(sys.argv[1]))))
