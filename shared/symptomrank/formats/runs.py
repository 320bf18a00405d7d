"""TREC run files, ours and other teams'."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from symptomrank.errors import InputError, NotReadyError
from symptomrank.formats.destination import check_destination, require_complete
from symptomrank.formats.export_columns import COMPLETE_FIELD, RANKING_FIELDS, SCORE_FIELDS
from symptomrank.formats.provenance import Lineage, read_lineage, save_with_lineage
from symptomrank.formats.run_lines import as_tag, run_line
from symptomrank.formats.source import Source, from_bytes, opened
from symptomrank.formats.spreadsheet import csv_chunks, unguarded
from symptomrank.formats.topic_rows import topic_rows
from symptomrank.phrases import printable
from symptomrank.records import Pairs, Ranking

if TYPE_CHECKING:
    import pandas

_NAMES = {
    "score": ["score"],
    "name": ["run", "run_name", "run_id", "tag", "system", "method"],
    "complete": [COMPLETE_FIELD],
}
_FORMS = ("symptom Q0 id rank score name",)


@dataclass(frozen=True, slots=True)
class Run:
    name: str
    scores: dict[int, dict[str, float]] = field(repr=False)
    """By symptom, then by sentence id. As in trec_eval, a file's rank column counts for nothing."""
    provenance: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    trained_on: Pairs = field(default=frozenset(), compare=False, repr=False)
    complete: bool = True
    """False if it was ranked from an unfinished index."""

    @classmethod
    def of(cls, name: str, rankings: Iterable[Ranking]) -> "Run":
        rankings = list(rankings)
        scores = {r.symptom.id: {hit.sentence.id: hit.score for hit in r.hits} for r in rankings}
        return cls(name, scores, *Lineage.of(rankings))

    @property
    def questionnaire(self) -> str | None:
        """Its name, if the provenance has it."""
        match self.provenance:
            case {"questionnaire": {"name": str(name)}}:
                return name
        return None

    def ranked(self, symptom: int) -> list[tuple[str, float]]:
        """Ids and scores, best first. As in trec_eval, ties go by id, descending."""
        scores = self.scores.get(symptom, {})
        if not all(map(math.isfinite, scores.values())):
            raise InputError(f"{self.name} has a score for symptom {symptom} that is not a finite number.")
        return sorted(scores.items(), key=lambda hit: (hit[1], hit[0]), reverse=True)

    def save(self, path: str | Path, allow_incomplete: bool = False) -> None:
        """A TREC run, or a table if the name ends in `.csv`, with its provenance in a file beside it."""
        path = Path(path)
        if path.suffix.lower() in (".json", ".parquet"):
            raise InputError(f"Can't write a run as {path}. End its name in .run, .txt or .csv.")
        check_destination(path)
        if path.suffix.lower() == ".csv":
            mark = {} if self.complete else {COMPLETE_FIELD: False}
            rows = ((s, self.name, rank, id, score, *mark.values()) for s, id, rank, score in self._rows())
            chunks = csv_chunks((*RANKING_FIELDS, *SCORE_FIELDS, *mark), rows)
        else:
            require_complete(
                self.complete or allow_incomplete, flag="--allow-incomplete (allow_incomplete=True in Python)"
            )
            tag = as_tag(printable(self.name))
            chunks = (run_line(*row, tag) for row in self._rows())
        save_with_lineage(path, chunks, lambda: Lineage(self.provenance, self.trained_on, self.complete))

    def to_pandas(self) -> "pandas.DataFrame":
        """With PyTerrier's columns: `qid` and `docno` as text, `score`, and `rank` from 0."""
        try:
            import pandas
        except ImportError:
            raise NotReadyError("to_pandas needs pandas. Run: pip install pandas") from None
        rows = [(str(symptom), id, score, rank - 1) for symptom, id, rank, score in self._rows()]
        return pandas.DataFrame(rows, columns=["qid", "docno", "score", "rank"])

    def _rows(self) -> Iterator[tuple[int, str, int, float]]:
        for symptom in sorted(self.scores):
            for rank, (id, score) in enumerate(self.ranked(symptom), 1):
                if id.split() != [id]:
                    raise InputError(f"{self.name} has an id for symptom {symptom} that is not one word.")
                yield symptom, id, rank, float(score)


def read_run(path: str | Path) -> Run:
    """With the provenance file beside it, if there is one."""
    with opened(Path(path)) as file:
        run = _parse(Source(str(path), file.read))
    provenance, trained_on, complete = read_lineage(Path(path))
    return replace(run, provenance=provenance, trained_on=trained_on, complete=complete and run.complete)


def parse_run(data: bytes, name: str) -> Run:
    return _parse(from_bytes(data, name))


def _parse(source: Source) -> Run:
    scores: dict[int, dict[str, float]] = {}
    name, complete = "", True
    for number, symptom, id, row in topic_rows(source, "score", _NAMES, _FORMS, open_ended=True):
        try:
            score = float(row["score"])
        except ValueError:
            score = math.nan
        if not math.isfinite(score):
            raise source.error(number, "the score is not a finite number with a dot for its decimals.")
        ranked = scores.setdefault(symptom, {})
        if id in ranked:
            raise source.error(number, f"{id} is ranked twice for symptom {symptom}. Keep one of the two.")
        ranked[id] = score
        name = name or unguarded(row.get("name", "").strip())
        # A spreadsheet writes "False" back in its user's language.
        if "complete" in row and row["complete"].strip().lower() not in ("", "true", "1"):
            complete = False
    if not scores:
        raise InputError(f"{source.name} ranks no sentences.")
    return Run(printable(name or PurePath(source.name).stem), scores, complete=complete)
