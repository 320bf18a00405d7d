"""A sample's sentences that are still in the index, and the estimate that verdicts on them give."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

import numpy as np

from symptomrank.errors import InputError
from symptomrank.filters import NO_WRITERS, Filter, fields_of, listed
from symptomrank.judging.agreement import is_majority
from symptomrank.judging.counting.design import Counts
from symptomrank.judging.counting.estimator import Estimator, Label, Mask
from symptomrank.judging.counting.figures import LEAST_WRITERS, Estimate, Figures
from symptomrank.ledger.samples import Sample
from symptomrank.ledger.verdicts import Verdict
from symptomrank.phrases import counted
from symptomrank.records import Sentence

_PERIODS = {"year": len("2021"), "month": len("2021-01")}
_GROUPS_SHOWN = 200
_FEW_VERDICTS = 100
_NO_VALUE, _THE_REST = "(none)", "(all others)"


def require_writers(writers: int) -> None:
    if writers < LEAST_WRITERS:
        raise InputError(
            f"These sentences are by under {LEAST_WRITERS} writers, so there is no figure for them: {NO_WRITERS} "
            "Use a wider filter. If the corpus has more writers, index it with --column writer=NAME."
        )


class Frame:
    def __init__(self, sample: Sample, strata: Mapping[str, int], sentences: Sequence[Sentence]) -> None:
        """The sentences are in the order of judging. Their text is not kept."""
        self._sample = sample
        self._sentences = [each._replace(text="", pre="", post="") for each in sentences]
        self._strata = np.array([strata[each.id] for each in sentences], np.int64)
        # Each sentence that has left, as a forgotten writer's have, stood for its share of its stratum.
        left = np.bincount(self._strata, minlength=len(sample.sizes)) / sample.kept
        self._sizes = np.rint(left * sample.sizes).astype(np.int64)

    @staticmethod
    def check_field(by: str | None) -> None:
        if by and by.strip().casefold() == "writer":
            raise InputError(f"A count can't be by writer: {NO_WRITERS}")

    def judged(self, verdicts: Sequence[Verdict]) -> int:
        """Up to the first sentence that nobody has judged. Any after that were not reached at random."""
        ids = {verdict.id for verdict in verdicts}
        return sum(1 for _ in takewhile(lambda each: each.id in ids, self._sentences))

    def total(self, verdicts: Sequence[Verdict]) -> Figures | None:
        everything = np.ones(len(self._sentences), bool)
        if not self.judged(verdicts) or self._writers(everything) < LEAST_WRITERS:
            return None
        return self._estimator(verdicts).totals(everything).figures()

    def estimate(self, verdicts: Sequence[Verdict], filter: Filter, by: str | None) -> Estimate:
        for field, _ in filter.where:
            self._require_field(field)
        inside = np.array([filter.admits(each) for each in self._sentences] if filter else self._strata >= 0)
        if not inside.any():
            raise InputError("No sentence of the sample passes this filter, so there is nothing to count.")
        require_writers(self._writers(inside))
        estimator, top = self._estimator(verdicts), (len(self._sizes) + 1) // 2
        totals = estimator.totals(inside)
        total, narrowing = totals.figures(), estimator.narrowing(inside)
        names, groups, withheld = self._groups(by, inside) if by else ([], None, 0)
        by_group = () if groups is None else estimator.by_group(groups)
        return Estimate(
            symptom=self._sample.symptom,
            filter=str(filter),
            total=total,
            top=totals.figures(slice(top)),
            tail=totals.figures(slice(top, None)),
            top_ranks=sum(self._sample.sizes[:top]),
            model_free=estimator.model_free(inside),
            width_after_100_more=None if narrowing is None else round(narrowing * total.relevant.width),
            by=by or None,
            groups={name: each.figures() for name, each in zip(names, by_group, strict=True)},
            withheld_groups=withheld,
            sample=self._sample,
            warnings=list(self._warnings(total, verdicts)),
        )

    def _estimator(self, verdicts: Sequence[Verdict]) -> Estimator:
        votes, judged = _votes(verdicts), self.judged(verdicts)
        labels = np.full(len(self._sentences), Label.UNJUDGED, np.int64)
        labels[:judged] = [_label(votes[each.id]) for each in self._sentences[:judged]]
        return Estimator(self._sizes, self._strata, labels)

    def _groups(self, by: str, inside: Mask) -> tuple[list[str], Counts, int]:
        """Their names, each sentence's group, and how many groups are too small for a row of their own."""
        if by in _PERIODS:
            values = [each.date[: _PERIODS[by]] for each in self._sentences]
            if not any(values):
                raise InputError(
                    f"The sentences have no dates to count by {by}. Index with --column date=NAME."
                )
        else:
            self._require_field(by, *_PERIODS)
            values = [fields_of(each).get(by, "") for each in self._sentences]
        writers = defaultdict(set)
        for place in np.flatnonzero(inside):
            writers[values[place]].add(self._sentences[place].writer)
        sizes = {value: len(each - {""}) for value, each in writers.items()}
        largest = Counter({value: size for value, size in sizes.items() if size >= LEAST_WRITERS})
        shown = sorted(
            (value for value, _ in largest.most_common(_GROUPS_SHOWN)), key=lambda each: (not each, each)
        )
        numbers = {value: number for number, value in enumerate(shown)}
        groups = np.where(inside, [numbers.get(value, len(shown)) for value in values], -1)
        names, rest = [value or _NO_VALUE for value in shown], groups == len(shown)
        if self._writers(rest) >= LEAST_WRITERS:
            names.append(_THE_REST)
        else:
            groups[rest] = -1
        return names, groups, len(writers) - len(shown)

    def _require_field(self, field: str, *others: str) -> None:
        if not any(field in fields_of(each) for each in self._sentences):
            fields = {name for each in self._sentences for name in fields_of(each)}
            raise InputError(
                f"The sentences have no field named {field}. There is: {listed({*fields, *others}, field)}. "
                "To keep a column, index with --keep NAME."
            )

    def _writers(self, chosen: Mask) -> int:
        return len({self._sentences[place].writer for place in np.flatnonzero(chosen)} - {""})

    def _warnings(self, total: Figures, verdicts: Sequence[Verdict]) -> Iterator[str]:
        if total.judged < min(_FEW_VERDICTS, total.sentences):
            yield f"With {counted(total.judged, 'verdict')}, this is a rough guess. Judge {_FEW_VERDICTS} or more."
        elif not total.found and total.judged < total.sentences:
            yield "No judged sentence is relevant, so only the upper end of the interval means much."
        votes = _votes(verdicts)
        judged = [votes[each.id] for each in self._sentences[: self.judged(verdicts)]]
        if total.present and (unsaid := sum(_label(own) == Label.RELEVANT for own in judged)):
            yield (
                f"For {counted(unsaid, 'relevant sentence')}, the verdicts don't settle present or denied. "
                "Those are taken to divide as the others do."
            )
        if ties := sum(2 * sum(each.relevant for each in own) == len(own) for own in judged):
            yield f"The assessors are evenly split on {counted(ties, 'sentence')}. A tie counts as not relevant."


def _votes(verdicts: Sequence[Verdict]) -> dict[str, list[Verdict]]:
    votes = defaultdict(list)
    for verdict in verdicts:
        votes[verdict.id].append(verdict)
    return votes


def _label(votes: Sequence[Verdict]) -> Label:
    if not is_majority([each.relevant for each in votes]):
        return Label.NOT_RELEVANT
    lead = sum((each.stance == "present") - (each.stance == "denied") for each in votes)
    return Label.PRESENT if lead > 0 else Label.DENIED if lead < 0 else Label.RELEVANT
