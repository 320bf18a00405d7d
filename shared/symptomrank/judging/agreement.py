"""What several assessors' verdicts add up to: qrels, and how far they agree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Literal

from symptomrank.ledger.verdicts import Verdict
from symptomrank.records import Qrel

Rule = Literal["majority", "unanimity"]
Votes = dict[str, bool]


@dataclass(frozen=True, slots=True)
class Agreement:
    """One symptom's verdicts. A measure is None where it is undefined."""

    symptom: int
    assessors: int
    train: int
    evaluate: int
    shared: int
    """The sentences that two or more assessors judged. The measures are of these."""
    unanimous: float | None
    kappa: float | None
    """Cohen's, as the mean over pairs of assessors."""
    alpha: float | None
    """Krippendorff's, which allows each sentence its own assessors."""


def resolve(verdicts: Iterable[Verdict], rule: Rule) -> list[Qrel]:
    """A tie is not a majority. Unanimity is among those who judged the sentence."""
    decide = {"majority": lambda labels: 2 * sum(labels) > len(labels), "unanimity": all}[rule]
    return [Qrel(*key, decide(votes.values())) for key, votes in sorted(_votes(verdicts).items())]


def measure(symptom: int, verdicts: Sequence[Verdict]) -> Agreement:
    shared = [votes for votes in _votes(verdicts).values() if len(votes) > 1]
    train = sum(verdict.purpose == "train" for verdict in verdicts)
    return Agreement(
        symptom=symptom,
        assessors=len({verdict.assessor for verdict in verdicts}),
        train=train,
        evaluate=len(verdicts) - train,
        shared=len(shared),
        unanimous=fmean(len(set(votes.values())) == 1 for votes in shared) if shared else None,
        kappa=_kappa(shared),
        alpha=_alpha(shared),
    )


def _votes(verdicts: Iterable[Verdict]) -> dict[tuple[int, str], Votes]:
    votes: dict[tuple[int, str], Votes] = defaultdict(dict)
    for verdict in verdicts:
        votes[verdict.symptom, verdict.id][verdict.assessor] = verdict.relevant
    return votes


def _kappa(shared: Sequence[Votes]) -> float | None:
    by_pair = defaultdict(list)
    for votes in shared:
        for one, other in combinations(sorted(votes), 2):
            by_pair[one, other].append((votes[one], votes[other]))
    kappas = []
    for labels in by_pair.values():
        p, q = (fmean(column) for column in zip(*labels, strict=True))
        if by_chance := p * (1 - q) + q * (1 - p):
            kappas.append(1 - fmean(a != b for a, b in labels) / by_chance)
    return fmean(kappas) if kappas else None


def _alpha(shared: Sequence[Votes]) -> float | None:
    counts = [(sum(votes.values()), len(votes)) for votes in shared]
    relevant, total = sum(yes for yes, _ in counts), sum(size for _, size in counts)
    if relevant in (0, total):
        return None
    observed = sum(yes * (size - yes) / (size - 1) for yes, size in counts)
    return 1 - observed * (total - 1) / (relevant * (total - relevant))
