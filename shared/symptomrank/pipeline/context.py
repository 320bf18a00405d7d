"""What a stage works on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Progress, silent

if TYPE_CHECKING:
    from symptomrank.corpus.reader import CorpusReader
    from symptomrank.learning.larger import LargerEncoders
    from symptomrank.pipeline.fits import Fits


@dataclass(frozen=True, slots=True, eq=False)
class Context:
    snapshot: Snapshot
    corpus: "CorpusReader"
    fits: "Fits"
    larger: "LargerEncoders"
    reranker: Callable[[str], Reranker]
    """Gives the one instance of a class, by its full name."""
    progress: Progress = silent
