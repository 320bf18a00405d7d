"""What several assessors' verdicts add up to: qrels, and how far they agree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Literal, get_args

from symptomrank.errors import InputError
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
    count: int
    shared: int
    """The sentences that two or more assessors judged. The measures are of these."""
    unanimous: float | None
    kappa: float | None
    """Cohen's, as the mean over pairs of assessors."""
    alpha: float | None
    """Krippendorff's, which allows each sentence its own assessors."""


def is_majority(labels: Collection[bool]) -> bool:
    """A tie is not."""
    return 2 * sum(labels) > len(labels)


def resolve(verdicts: Iterable[Verdict], rule: Rule) -> list[Qrel]:
    """Unanimity is among those who judged the sentence."""
    if rule not in get_args(Rule):
        raise InputError("The rule is majority or unanimity.")
    decide = is_majority if rule == "majority" else all
    return [Qrel(*key, decide(votes.values())) for key, votes in sorted(_votes(verdicts).items())]


def measure(symptom: int, verdicts: Sequence[Verdict]) -> Agreement:
    apart = ([each for each in verdicts if (each.purpose == "count") == counts] for counts in (False, True))
    shared = [votes for part in apart for votes in _votes(part).values() if len(votes) > 1]
    purposes = Counter(verdict.purpose for verdict in verdicts)
    return Agreement(
        symptom=symptom,
        assessors=len({verdict.assessor for verdict in verdicts}),
        train=purposes["train"],
        evaluate=purposes["evaluate"],
        count=purposes["count"],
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
    # It is undefined for a pair who gave every sentence the same label.
    defined = [labels for labels in by_pair.values() if set(labels) not in ({(True, True)}, {(False, False)})]
    if not defined:
        return None
    from sklearn.metrics import cohen_kappa_score

    return fmean(cohen_kappa_score(*zip(*labels, strict=True)) for labels in defined)


def _alpha(shared: Sequence[Votes]) -> float | None:
    counts = [(sum(votes.values()), len(votes)) for votes in shared]
    relevant, total = sum(yes for yes, _ in counts), sum(size for _, size in counts)
    if relevant in (0, total):
        return None
    observed = sum(yes * (size - yes) / (size - 1) for yes, size in counts)
    return 1 - observed * (total - 1) / (relevant * (total - relevant))
