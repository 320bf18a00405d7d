"""A run file has no room for where it came from, so that goes in `RUN.provenance.json`, which holds no text."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from symptomrank.errors import InputError
from symptomrank.formats.destination import is_stream, replacing
from symptomrank.records import Pairs, Ranking


class Lineage(NamedTuple):
    """What is known of a run, beside its scores."""

    provenance: Mapping[str, Any]
    trained_on: Pairs = frozenset()
    complete: bool = True

    @classmethod
    def of(cls, rankings: Sequence[Ranking]) -> "Lineage":
        """What the rankings' provenances share stands once, and the rest by symptom."""
        first = rankings[0].provenance if rankings else {}
        shared = {
            key: value
            for key, value in first.items()
            if all(r.provenance.get(key) == value for r in rankings)
        }
        own = {
            str(ranking.symptom.id): rest
            for ranking in rankings
            if (rest := {key: value for key, value in ranking.provenance.items() if key not in shared})
        }
        return cls(
            shared | ({"by_symptom": own} if own else {}),
            frozenset().union(*(ranking.trained_on for ranking in rankings)),
            all(ranking.complete for ranking in rankings),
        )


def save_with_lineage(path: Path, chunks: Iterable[str], lineage: Callable[[], Lineage]) -> None:
    """The lineage is asked for once the chunks are written, since it may come from making them."""
    with replacing(path) as file:
        file.writelines(map(str.encode, chunks))
        if not is_stream(path):
            with replacing(_beside(path.resolve())) as beside:
                beside.write(_document(lineage()).encode())


def read_lineage(run_file: Path) -> Lineage:
    """Blank for a run with no provenance, such as another team's."""
    file = next(filter(Path.exists, map(_beside, (run_file.resolve(), run_file))), None)
    if not file:
        return Lineage({})
    try:
        document = dict(json.loads(file.read_bytes()))
        ids, complete = document.pop("trained_on"), document.pop("complete", True)
        pairs = frozenset((int(symptom), id) for symptom in ids for id in ids[symptom])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            f"{file} can't be read as a run's provenance. Write the run again, or delete that file."
        ) from None
    return Lineage(document, pairs, bool(complete))


def _document(lineage: Lineage) -> str:
    ids: dict[int, list[str]] = {}
    for symptom, id in sorted(lineage.trained_on):
        ids.setdefault(int(symptom), []).append(id)
    document = {**lineage.provenance, "complete": lineage.complete, "trained_on": ids}
    return json.dumps(document, indent=1, default=str) + "\n"


def _beside(run_file: Path) -> Path:
    return run_file.with_name(f"{run_file.name}.provenance.json")
