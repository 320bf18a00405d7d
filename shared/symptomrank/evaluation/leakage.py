"""A run file has no room for provenance, so that goes in `RUN.provenance.json`, which holds no text."""

import json
from collections.abc import Sequence, Set
from pathlib import Path

from symptomrank.errors import InputError
from symptomrank.records import Ranking

Pairs = Set[tuple[int, str]]
"""Judgments, each as its symptom and its sentence's id."""


def write_provenance(run_file: Path, rankings: Sequence[Ranking], trained_on: Pairs) -> None:
    """The rankings are those of one call, which share their provenance."""
    ids: dict[int, list[str]] = {}
    for symptom, id in sorted(trained_on):
        ids.setdefault(symptom, []).append(id)
    document = {
        **rankings[0].provenance,
        "complete": all(ranking.complete for ranking in rankings),
        "trained_on": ids,
    }
    file = _beside(run_file)
    try:
        file.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Can't write {file}: {error.strerror}.") from None


def read_trained_on(run_file: Path) -> set[tuple[int, str]]:
    """Empty for a run with no provenance, such as another team's."""
    file = _beside(run_file)
    if not file.exists():
        return set()
    try:
        ids = json.loads(file.read_bytes())["trained_on"]
        return {(int(symptom), id) for symptom in ids for id in ids[symptom]}
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(
            f"{file} can't be read as a run's provenance. Write the run again, or delete that file."
        ) from None


def _beside(run_file: Path) -> Path:
    return run_file.with_name(f"{run_file.name}.provenance.json")
