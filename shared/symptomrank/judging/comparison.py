"""Systems side by side: their scores, by the code behind `evaluate`, and the hits on which they differ."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache

from symptomrank.evaluation import Report, evaluate
from symptomrank.formats.runs import Run
from symptomrank.records import Qrel, Sentence

_Lists = tuple[tuple[int, tuple[tuple[str, float], ...]], ...]
_Content = tuple[str, _Lists, frozenset[tuple[int, str]], bool]


@dataclass(frozen=True, slots=True)
class Disagreement:
    """A sentence that is in the top of one system, and not of the other."""

    system: str
    rank: int
    other_rank: int | None
    id: str
    sentence: Sentence | None
    """None if an uploaded run names an id that is not indexed."""
    relevant: bool | None
    taught: bool = False
    """Whether it was judged for training, and so is in no evaluation pool."""


def report(qrels: Sequence[Qrel], runs: Sequence[Run], taught: Mapping[int, Set[str]]) -> Report:
    """Taught sentences are left out. As not relevant, they would count against the method that learned from them."""
    contents, left_out, notes = [], set(), []
    for run in runs:
        lists = tuple(
            (symptom, tuple(hit for hit in scores.items() if hit[0] not in taught.get(symptom, ())))
            for symptom, scores in run.scores.items()
        )
        left_out |= {
            (symptom, id) for symptom, ids in taught.items() for id in ids & run.scores[symptom].keys()
        }
        contents.append((run.name, lists, frozenset(run.trained_on), run.complete))
    # One upload of the wrong symptoms must not take the other systems' scores with it.
    if scorable := [each for each in contents if any(hits for _, hits in each[1])]:
        notes = [
            f"{each[0]} is left out: it ranks none of the judged symptoms."
            for each in contents
            if each not in scorable
        ]
    if left_out:
        notes.append(
            f"Sentences judged for training ({len(left_out):,}) were left out of every list. "
            "That includes copies of their texts."
        )
    scored = _evaluated(tuple(qrels), tuple(scorable or contents))
    return replace(scored, warnings=scored.warnings + notes)


def only_in_top(one: Sequence[str], other: Sequence[str], depth: int) -> list[tuple[int, int | None, str]]:
    """The rank, the other's rank and the id of each hit that only `one` has within the depth."""
    ranks = {id: rank for rank, id in enumerate(other, 1)}
    top = enumerate(one[:depth], 1)
    return [(rank, ranks.get(id), id) for rank, id in top if ranks.get(id, depth + 1) > depth]


@lru_cache(maxsize=4)  # A table and its plots ask in turn. The key is the content, so it can't go stale.
def _evaluated(qrels: tuple[Qrel, ...], contents: tuple[_Content, ...]) -> Report:
    runs = [
        Run(name, {symptom: dict(hits) for symptom, hits in lists if hits}, {}, trained_on, complete)
        for name, lists, trained_on, complete in contents
    ]
    return evaluate(qrels, runs)
