from dataclasses import replace

import pytest

from symptomrank.errors import InputError
from symptomrank.methods.rerankers.cross_encoder import CrossEncoderReranker
from symptomrank.methods.rerankers.embedding import EmbeddingReranker
from tests.rerankers.candidates import SLEEP, UNTRAINED, sentences

pytest.importorskip("sentence_transformers")

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CANDIDATES = sentences("The bus fare went up.", "I sleep badly these days.")


def test_the_cross_encoder_reads_the_description(make):
    reranker = make(CrossEncoderReranker)
    assert reranker.score(SLEEP, CANDIDATES, UNTRAINED).argmax() == 1
    assert (
        reranker.score(
            replace(SLEEP, description="The price of a bus ticket."), CANDIDATES, UNTRAINED
        ).argmax()
        == 0
    )


def test_a_model_that_is_no_cross_encoder_is_refused(make):
    with pytest.raises(InputError, match="SYMPTOMRANK_CROSS_ENCODER_MODEL"):
        make(CrossEncoderReranker, cross_encoder_model=MINILM).score(SLEEP, CANDIDATES, UNTRAINED)


def test_known_sentences_need_no_model(make, tmp_path):
    from huggingface_hub import snapshot_download

    make(EmbeddingReranker, rerank_model=MINILM).score(
        SLEEP, CANDIDATES[:1], UNTRAINED
    )  # downloads it if need be
    link = tmp_path / "model"
    link.symlink_to(snapshot_download(MINILM, local_files_only=True, allow_patterns="config.json"))
    first = make(EmbeddingReranker, rerank_model=str(link)).score(SLEEP, CANDIDATES, UNTRAINED)
    link.unlink()
    again = make(EmbeddingReranker, rerank_model=str(link)).score(SLEEP, CANDIDATES, UNTRAINED)
    assert first.argmax() == 1 and again.tolist() == first.tolist()
