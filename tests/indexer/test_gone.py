"""Text that its file no longer has is not served, and is not kept."""

import shutil
import zipfile

import httpx
import pytest

from symptomrank import Workspace
from symptomrank.errors import NotFoundError, UnavailableError
from symptomrank_indexer import forget, index, remove
from tests.files import held, trec
from tests.indexer.test_forgetting import MARKERS, files_with
from tests.serving import serving

SECRET, KEPT, OTHER = f"I live at {MARKERS[0]}.", "I can't sleep.", "The bus was late."


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    return tmp_path / "corpus"


def write(path, *texts):
    if path.suffix == ".trec":
        return trec(path, {f"ann_0_{number}": text for number, text in enumerate(texts)})
    path.parent.mkdir(exist_ok=True)
    path.write_text("writer,text\n" + "".join(f"ann,{text}\n" for text in texts))
    return path


def texts(workspace):
    return set(held(workspace).values())


def assert_redacted(workspace, *left):
    assert texts(workspace) == {hit.sentence.text for hit in workspace.rank(16, "config1").hits} == set(left)
    assert files_with(workspace.settings.data, MARKERS) == []
    assert workspace.status().complete and not workspace.status().gone_files


@pytest.mark.parametrize("link", ["to a file", "to a folder", "in place of the file"])
def test_a_link_to_a_redacted_copy_replaces_the_original(empty, corpus, tmp_path, link):
    original, redacted = write(tmp_path / "v1/a.csv", SECRET, KEPT), write(tmp_path / "v2/a.csv", OTHER)
    name = corpus / ("current" if link == "to a folder" else "a.csv")
    if link == "in place of the file":
        shutil.copy(original, name)
    else:
        name.symlink_to(original.parent if link == "to a folder" else original)
    index(empty, corpus)
    assert files_with(empty.settings.data, MARKERS)
    name.unlink()
    name.symlink_to(redacted.parent if link == "to a folder" else redacted)
    index(empty, corpus)
    assert_redacted(empty, OTHER)


def test_a_file_with_a_name_of_its_own_outlives_a_link_to_it(empty, corpus):
    (corpus / "0-latest.csv").symlink_to(write(corpus / "may.csv", KEPT))
    index(empty, corpus)
    (corpus / "0-latest.csv").unlink()
    (corpus / "0-latest.csv").symlink_to(write(corpus / "june.csv", OTHER))
    index(empty, corpus)
    assert texts(empty) == {KEPT, OTHER}


@pytest.mark.parametrize(("suffix", "step"), [(".csv", 1), (".csv", -1), (".trec", 1)])
def test_a_file_that_is_renamed_and_edited_replaces_its_old_self(empty, corpus, suffix, step):
    index(empty, write(corpus / f"a{suffix}", *[SECRET, KEPT][::step]))
    (corpus / f"a{suffix}").unlink()
    write(corpus / f"b{suffix}", *[OTHER, KEPT][::step])
    assert not index(empty, corpus).errors
    assert_redacted(empty, KEPT, OTHER)


def test_an_export_of_a_later_period_replaces_nothing_and_the_gone_one_is_named(empty, corpus, cli):
    index(empty, write(corpus / "may.csv", SECRET, KEPT))
    (corpus / "may.csv").unlink()
    write(corpus / "june.csv", KEPT, OTHER)
    for said in (
        cli("index", corpus, data=empty.settings.data).stderr,
        cli("status", data=empty.settings.data).stdout,
    ):
        assert "1 file, whose" in said and "symptomrank remove" in said and "may.csv" in said
    assert texts(empty) == {SECRET, KEPT, OTHER}
    assert "Removed 1 sentence of 1 file" in cli("remove", "--gone", data=empty.settings.data).stderr
    assert_redacted(empty, KEPT, OTHER)


def test_a_zip_can_be_emptied(empty, corpus, tmp_path):
    with zipfile.ZipFile(corpus / "a.zip", "w") as archive:
        archive.write(write(tmp_path / "a.csv", SECRET), "a.csv")
    index(empty, [corpus, write(tmp_path / "b.csv", KEPT)])
    zipfile.ZipFile(corpus / "a.zip", "w").close()
    assert not index(empty, corpus).errors
    assert_redacted(empty, KEPT)


def test_a_removed_file_stays_out_until_it_changes_or_is_named(empty, corpus):
    file, _ = write(corpus / "part/a.csv", SECRET, KEPT), write(corpus / "b.csv", KEPT)
    index(empty, corpus)
    empty.parts.embedding.embed(empty.sentences(held(empty)))
    with pytest.raises(NotFoundError, match="Nothing was removed"):
        remove(empty, [file, corpus / "par"])
    assert remove(empty, corpus / "part") == (1, 1)
    assert index(empty, corpus).removed_files == 1
    assert_redacted(empty, KEPT)
    assert empty.parts.db.rows("SELECT count(*) FROM embeddings WHERE writer = 'ann'") == [(1,)]
    assert index(empty, file).added == 1
    remove(empty, file)
    write(file, OTHER)
    index(empty, corpus)
    assert texts(empty) == {KEPT, OTHER}


def test_a_judged_sentence_that_is_removed_still_counts_and_is_not_shown(empty, corpus):
    index(empty, [write(corpus / "a.csv", SECRET), write(corpus / "b.csv", KEPT)])
    for id in held(empty):
        empty.judging.judge("first", 16, id, True)
    empty.refit(16)
    remove(empty, corpus / "a.csv")
    (examples,) = empty.nearest_examples(16, empty.sentences(held(empty)))
    assert ([text for text, _ in examples], empty.status().judgments) == ([KEPT], 2)


def test_a_server_lets_go_of_a_folder_that_was_deleted(empty, corpus):
    index(empty, [write(corpus / "a.csv", SECRET), trec(corpus / "b.trec", {"bob_0_0": KEPT})])
    with serving(empty) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        paths = "/symptoms/16/ranking?method=config1", "/search?q=address"
        assert all(MARKERS[0] in client.get(path).text for path in paths)
        shutil.rmtree(empty.settings.data)
        assert [client.get(path).status_code for path in paths] == [409, 409]
        with Workspace(empty.settings) as other:
            index(other, corpus)
            forget(other, "ann")
        for path in paths:
            assert [hit["text"] for hit in client.get(path).json()["results"]] == [KEPT]


def test_a_run_stops_when_its_folder_is_deleted(empty, corpus):
    with pytest.raises(UnavailableError, match="deleted or replaced"):
        index(empty, write(corpus / "a.csv", KEPT), progress=lambda *_: shutil.rmtree(empty.settings.data))


def restored(workspace, backup):
    workspace.close()
    shutil.copy(backup, workspace.settings.data / "ledger.sqlite")


@pytest.fixture
def backup(empty, corpus, tmp_path):
    index(empty, trec(corpus / "b.trec", {"bob_0_0": KEPT, "cy_0_0": OTHER}))
    empty.close()
    return shutil.copy(empty.settings.data / "ledger.sqlite", tmp_path / "backup")


def test_forget_reaches_text_that_a_restored_ledger_does_not_list(empty, corpus, backup):
    index(empty, write(corpus / "a.csv", SECRET))
    restored(empty, backup)
    with pytest.raises(UnavailableError, match="older than its store"):
        empty.search("address")
    assert forget(empty, "ann") == (1, 0)
    assert_redacted(empty, KEPT, OTHER)


def test_a_restored_ledger_is_noticed_when_the_counts_agree_and_brings_nobody_back(empty, corpus, backup):
    forget(empty, "cy")
    index(empty, trec(corpus / "b.trec", {"bob_0_0": SECRET, "cy_0_0": OTHER, "dee_0_0": SECRET}))
    restored(empty, backup)
    assert index(empty, ()).unlisted == 2
    assert (held(empty), empty.status().complete, files_with(empty.settings.data, MARKERS)) == ({}, False, [])
    index(empty, corpus)
    assert (set(held(empty)), empty.status().complete) == ({"bob_0_0", "dee_0_0"}, True)
