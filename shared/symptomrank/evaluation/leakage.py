"""The provenance of a run that `rank` wrote by itself."""

from collections.abc import Sequence
from pathlib import Path

from symptomrank.formats.provenance import Lineage, write_lineage
from symptomrank.records import Pairs, Ranking


def write_provenance(run_file: Path, rankings: Sequence[Ranking], trained_on: Pairs) -> None:
    write_lineage(run_file, Lineage.of(rankings)._replace(trained_on=trained_on))
