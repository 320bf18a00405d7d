import pytest

from symptomrank.errors import NotReadyError
from symptomrank_indexer import index
from tests.files import ids, trec


def test_preprocess_fills_from_stored_text_and_is_remembered(empty, tmp_path):
    file = trec(tmp_path / "a.trec", {"a_0_0": "I'm awake all night!", "a_0_1": "He sleeps badly."})
    index(empty, file)
    with pytest.raises(NotReadyError, match="--preprocess"):
        empty.rank(16, "config2")
    file.unlink()
    index(empty, (), preprocess=True)
    assert ids(empty.rank(16, "config2")) == ["a_0_0"]

    index(empty, trec(file, {"a_0_0": "She is awake.", "a_0_1": "We sleep badly.", "a_0_2": "My bus."}))
    assert ids(empty.rank(16, "config2")) == ["a_0_1", "a_0_2"]
    index(empty, trec(file, {"a_0_2": "My bus."}))
    assert empty.parts.store.count("preprocessed") == 1
