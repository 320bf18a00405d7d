"""Search the whole corpus with one vector for each symptom."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from symptomrank.pipeline.context import Context
from symptomrank.pipeline.request import Request
from symptomrank.pipeline.stages import Stage
from symptomrank.records import Vectors

if TYPE_CHECKING:
    from symptomrank.corpus.reader import CorpusReader
    from symptomrank.pipeline.candidates import Candidates
    from symptomrank.store.protocol import Collection


@dataclass(frozen=True, repr=False)
class Centroid(Stage):
    preprocessed: bool = False

    def run(self, request: Request, context: Context) -> Iterator["Candidates"]:
        centroids = context.fits.centroids(request.symptoms, context.snapshot, self.preprocessed)
        vectors = [each.vector for each in centroids]
        return retrieve(
            context.corpus, vectors, request, "preprocessed" if self.preprocessed else "sentences"
        )

    def lacks(self, context: Context) -> str | None:
        if self.preprocessed and not context.snapshot.preprocessed:
            return "Run `symptomrank index --preprocess` first."
        return None

    def provenance(self, context: Context) -> dict[str, Any]:
        return {"first_stage": "preprocessed-centroid" if self.preprocessed else "centroid"}

    def __repr__(self) -> str:
        return f"centroid({'preprocessed=True' * self.preprocessed})"


def centroid(preprocessed: bool = False) -> Stage:
    """The cosine to the mean of the symptom's examples."""
    return Centroid(preprocessed)


def retrieve(
    corpus: "CorpusReader",
    vectors: Sequence[Vectors],
    request: Request,
    collection: "Collection" = "sentences",
) -> Iterator["Candidates"]:
    from symptomrank.corpus.nearest import nearest
    from symptomrank.pipeline.candidates import AT_ONCE, Candidates
    from symptomrank.store.protocol import Query

    queries = [Query(vector, request.depth, filter=request.filter) for vector in vectors]
    # Deep lists come one at a time, since each can be as long as the corpus.
    for batch in [queries] if request.depth <= AT_ONCE else [[query] for query in queries]:
        for matches in nearest(corpus.store, batch, request.exact, collection):
            yield Candidates.first(matches, corpus)[: request.depth]
