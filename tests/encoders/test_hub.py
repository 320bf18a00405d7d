import pytest

from symptomrank.encoders import MINILM, _described, model_revision
from symptomrank.encoders.hub import PINNED, WEIGHTS, hub_file


@pytest.fixture
def hold(tmp_path, monkeypatch):
    """Puts a model's weights into an empty cache, as the hub's latest revision."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))

    def put(name, revision):
        model = tmp_path / f"models--{name.replace('/', '--')}"
        for path in (model / "refs" / "main", model / "snapshots" / revision / WEIGHTS):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(revision)

    return put


def test_a_pinned_revision_is_the_same_before_its_download_after_it_and_when_the_hub_moves_on(hold):
    assert model_revision(MINILM) == model_revision("all-MiniLM-L6-v2") == PINNED[MINILM]
    for revision in (PINNED[MINILM], "b" * 40):
        hold(MINILM, revision)
        assert model_revision(MINILM) == hub_file(MINILM, WEIGHTS).read_text() == PINNED[MINILM]


def test_a_cache_with_only_another_revision_works_offline_and_is_named_truly(hold):
    hold(MINILM, "a" * 40)
    assert model_revision(MINILM) == hub_file(MINILM, WEIGHTS).read_text() == "a" * 40


def test_an_unpinned_model_has_the_cached_revision_and_a_folder_has_none(hold, tmp_path):
    assert model_revision("someone/model") is model_revision(str(tmp_path)) is None
    hold("someone/model", "c" * 40)
    assert model_revision("someone/model") == "c" * 40


def test_an_old_model_with_no_owner_is_left_to_sentence_transformers(hold):
    hold("bert-base-uncased", "d" * 40)
    assert _described("bert-base-uncased") is None
