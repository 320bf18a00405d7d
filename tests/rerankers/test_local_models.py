from dataclasses import replace

import pytest

from symptomrank.errors import InputError
from symptomrank.rerankers.cross_encoder import CrossEncoderReranker
from symptomrank.rerankers.embedding import EmbeddingReranker
from tests.rerankers.candidates import SLEEP, hits

pytest.importorskip("sentence_transformers")

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CANDIDATES = hits("The bus fare went up.", "I sleep badly these days.")


def test_the_cross_encoder_reads_the_description(folder):
    reranker = CrossEncoderReranker(folder())
    assert reranker.score(SLEEP, CANDIDATES).argmax() == 1
    assert reranker.score(replace(SLEEP, description="The price of a bus ticket."), CANDIDATES).argmax() == 0


def test_a_model_that_is_no_cross_encoder_is_refused(folder):
    with pytest.raises(InputError, match="SYMPTOMRANK_CROSS_ENCODER_MODEL"):
        CrossEncoderReranker(folder(cross_encoder_model=MINILM)).score(SLEEP, CANDIDATES)


def test_known_sentences_need_no_model(folder, tmp_path):
    from huggingface_hub import snapshot_download

    EmbeddingReranker(folder(rerank_model=MINILM)).score(SLEEP, CANDIDATES[:1])  # downloads it if need be
    link = tmp_path / "model"
    link.symlink_to(snapshot_download(MINILM, local_files_only=True, allow_patterns="config.json"))
    first = EmbeddingReranker(folder(rerank_model=str(link))).score(SLEEP, CANDIDATES)
    link.unlink()
    again = EmbeddingReranker(folder(rerank_model=str(link))).score(SLEEP, CANDIDATES)
    assert first.argmax() == 1 and again.tolist() == first.tolist()
