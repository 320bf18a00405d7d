import pytest

from symptomrank import Qrel, Sentence, Workspace
from symptomrank.encoders import MULTILINGUAL
from symptomrank.errors import InputError
from symptomrank_indexer import index
from tests.files import held

DIARY = """author,text
ana,Llevo semanas sin poder dormir por las noches.
bea,La Sra. García trajo pizza. Me gusta mucho el queso.
carlos,El tren sale mañana a las ocho.
dora,Me despierto a las tres y ya no pego ojo.
"""


@pytest.fixture
def diary(tmp_path):
    (tmp_path / "diary.csv").write_text(DIARY, encoding="utf-8")
    return tmp_path / "diary.csv"


def test_spanish_is_stopped_until_its_language_is_named_and_english_examples_then_rank_it(
    cli, diary, tmp_path
):
    stopped = cli("index", diary)
    assert stopped.returncode and "--language es" in stopped.stderr
    assert cli("index", diary, "--language", "es").returncode == 0
    with Workspace(data=tmp_path / "data", questionnaire="phq-9") as workspace:
        ranking = workspace.rank("sleep")
        assert {hit.sentence.writer for hit in ranking.hits[:2]} == {"ana", "dora"}
        assert "La Sra. García trajo pizza." in held(workspace).values()
        encoder, (head, *_) = ranking.provenance["encoder"], workspace.questionnaire.symptoms
        assert (encoder["model"], encoder["language"]) == (MULTILINGUAL, "es")
        assert workspace.parts.fits.heads([head], workspace.parts.snapshot())[0].prior == 0
        assert "multilingual" in workspace.parts.larger.model
        with pytest.raises(InputError, match="English"):
            index(workspace, diary, preprocess=True)


def test_learn_may_come_first_and_the_folder_remembers_its_language(diary, tmp_path):
    with Workspace(data=tmp_path / "data", questionnaire="gad-7", language="es-MX") as workspace:
        workspace.learn([Qrel(1, "eva_0_0", True)], [Sentence("eva_0_0", "Estoy muy nerviosa.")])
    with Workspace(data=tmp_path / "data") as workspace:
        assert index(workspace, diary).added == 5
        assert workspace.parts.embedding.spec.model == MULTILINGUAL


def test_english_can_be_insisted_on_and_its_vectors_are_never_mixed_with_others(diary, tmp_path):
    with Workspace(data=tmp_path / "data", language="en") as workspace:
        assert index(workspace, diary).added
    with (
        Workspace(data=tmp_path / "data", language="es") as workspace,
        pytest.raises(InputError, match="mixed"),
    ):
        index(workspace, diary)


def test_spanish_is_stopped_after_an_english_corpus_too_but_not_as_one_more_of_its_files(
    empty, diary, tmp_path
):
    (english := tmp_path / "ann.txt").write_text("I can't sleep.")
    index(empty, english)
    with pytest.raises(InputError, match=r"--language es.*--data"):
        index(empty, diary)
    assert index(empty, [english, diary]).files == 1


def test_a_language_is_named_by_its_code(tmp_path):
    with pytest.raises(InputError, match="such as es"):
        Workspace(data=tmp_path, language="Spanish")
