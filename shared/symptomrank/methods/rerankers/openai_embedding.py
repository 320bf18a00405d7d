"""config4: the mean cosine to the symptom's examples, under OpenAI's embeddings."""

from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from pydantic import SecretStr

from symptomrank.ledger.embeddings import ModelCache
from symptomrank.methods.rerankers.embedding import mean_cosine
from symptomrank.methods.rerankers.endpoint import Endpoint, UnreadableReplyError
from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Scores, Sentence, Symptom, Vectors

if TYPE_CHECKING:
    from openai import OpenAI

_MODEL = "text-embedding-3-large"
_REQUEST_INPUTS = 2048
# OpenAI's limits are in tokens. A token is at least one byte of UTF-8, so counting bytes is safe in any script.
_REQUEST_BYTES = 300_000
_INPUT_BYTES = 8191


class OpenAIReranker(Reranker):
    def __init__(
        self, cache: ModelCache, openai_base_url: str | None, openai_api_key: SecretStr | None
    ) -> None:
        self._cache = cache
        self._endpoint = Endpoint.openai(openai_base_url, openai_api_key)
        self._embedding = Lock()  # or two symptoms at once would both pay for the sentences that they share

    def lacks(self, snapshot: Snapshot) -> str | None:
        return None if self._endpoint.key else "Set OPENAI_API_KEY. This method sends sentences to OpenAI."

    def provenance(self, snapshot: Snapshot) -> dict[str, str | None]:
        return {"model": _MODEL, "address": self._endpoint.address}

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        both = [*sentences, *snapshot.training.examples(symptom)]
        # Each batch is one request, so whatever has been paid for is saved before the next can fail.
        longest = max(len(_clipped(sentence.text).encode()) for sentence in both)
        with self._embedding:
            vectors = self._cache.rows(
                f"{_MODEL} {self._endpoint.address}",
                both,
                lambda texts: self._endpoint.ask(lambda client, _: _embed(client, texts)),
                min(_REQUEST_INPUTS, _REQUEST_BYTES // longest),
            )
        return mean_cosine(vectors[: len(sentences)], vectors[len(sentences) :])


def _embed(client: "OpenAI", texts: list[str]) -> Vectors:
    reply = client.embeddings.create(model=_MODEL, input=[_clipped(text) for text in texts])
    rows = sorted(reply.data, key=lambda row: row.index)
    if [row.index for row in rows] != list(range(len(texts))):
        raise UnreadableReplyError("did not hold one embedding for each sentence")
    vectors = np.array([row.embedding for row in rows], np.float32)
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(norms).all() and norms.all()):
        raise UnreadableReplyError("held an embedding that is zero or not finite")
    unit: Vectors = vectors / norms
    return unit


def _clipped(text: str) -> str:
    return text.encode()[:_INPUT_BYTES].decode(errors="ignore")
