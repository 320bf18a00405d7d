import pytest


@pytest.fixture
def embedded(empty, monkeypatch):
    """Every text that reaches the encoder."""
    texts, encoder = [], empty.parts.embedding.encoder
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda batch: texts.extend(batch) or encode(batch))
    return texts
