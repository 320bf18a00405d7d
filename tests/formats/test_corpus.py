import gzip
import io
import os
import zipfile

import pytest

from symptomrank.errors import InputError, TooLargeError
from symptomrank.formats.corpus import find_files, read_sentences


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_folder_is_searched_in_depth_and_what_is_skipped_is_counted(tmp_path):
    taken = ["a.TREC", "b/c.jsonl.gz", "b/d.zip"]
    for name in [*taken, ".e.trec", ".git/f.txt", "g.pdf", "h.tar.gz"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "pipe.txt")
    assert find_files([tmp_path, tmp_path / "a.TREC"]) == ([tmp_path / name for name in taken], 5)


def test_links_are_followed_once(tmp_path):
    for folder in ("corpus", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere/a.trec").touch()
    (tmp_path / "corpus/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "corpus/loop").symlink_to(tmp_path / "corpus")
    assert find_files([tmp_path / "corpus"]).files == [tmp_path / "corpus/more/a.trec"]


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(InputError, match="nowhere does not exist"):
        find_files([tmp_path / "nowhere"])


def test_a_broken_link_is_listed_and_reported(tmp_path):
    (tmp_path / "a.trec").symlink_to(tmp_path / "gone")
    [file] = find_files([tmp_path]).files
    with pytest.raises(InputError, match=r"a\.trec can't be read: No such file"):
        list(read_sentences(file))


def test_archives_give_what_their_files_give(read, cases):
    trec, jsonl = (cases / "dirty.trec").read_bytes(), (cases / "writings.jsonl").read_bytes()
    assert read("a.trec.GZ", gzip.compress(trec)) == read("a.trec", trec)
    members = {
        "x/a.trec": trec,
        "__MACOSX/x/._a.trec": b"\0\5",
        "notes.pdf": b"",
        "b.jsonl.gz": gzip.compress(jsonl),
    }
    assert read("a.zip", zipped(members)) == read("a.trec", trec) + read("b.jsonl", jsonl)


def test_a_bad_member_is_named_after_the_others_are_read(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"bad.trec": "<DOC>", "good.txt": "I cry."}))
    sentences = read_sentences(tmp_path / "a.zip")
    assert next(sentences).text == "I cry."
    with pytest.raises(InputError, match=r"a\.zip/bad\.trec, line 1: .* 1 of 2"):
        next(sentences)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF", "no known suffix"),
        ("a.docx", b"PK\xff\xff", "no known suffix"),
        ("a.txt.gz", gzip.compress(b"I cry.")[:-5], "cut short"),
        ("a.txt.gz", b"I cry.", "not the archive that its suffix says"),
        ("a.zip", zipped({"a.txt": "I cry."})[:-30], "cut short"),
        ("a.zip", zipped({"a.txt": "I cry."}, zipfile.ZIP_STORED).replace(b"cry", b"fly"), "damaged"),
        ("a.zip", zipped({"a.pdf": ""}), "holds no file of a known format"),
        ("a.zip", zipped({"b.zip": zipped({"a.txt": "I cry."})}), "unpack"),
        ("a.zip", zipped({"a.txt": "I cry."}, zipfile.ZIP_BZIP2), "not packed with Deflate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.zip"])
def test_an_archive_is_refused_once_it_expands_past_the_limit(read, name):
    blank = (b" " * 9999 + b"\n") * 100
    content = zipped({f"{n}.jsonl": blank for n in range(8)}) if name == "a.zip" else gzip.compress(blank * 8)
    with pytest.raises(TooLargeError, match="limit of 200 times its size"):
        read(name, content)


def test_reading_streams_and_tells_its_place_on_the_disk(tmp_path):
    file, places = tmp_path / "a.trec", []
    file.write_text(f"<DOC><DOCNO>u_0_0</DOCNO><TEXT>{'a' * 1000}</TEXT></DOC>\n" * 2000)
    sentences = read_sentences(file, on_bytes=places.append)
    next(sentences)
    assert 0 < places[-1] < file.stat().st_size / 4
    assert sum(1 for _ in sentences) == 1999
    assert places[-1] == file.stat().st_size


@pytest.mark.parametrize(
    "name", ["qrels-2023.csv", "qrels-2024.csv", "qrels-2025.csv", "qrels-spreadsheet.csv"]
)
def test_judgments_in_a_corpus_are_named_as_such(cases, name):
    with pytest.raises(InputError, match="these are judgments"):
        list(read_sentences(cases / name))


@pytest.mark.parametrize("suffix", [".txt", ".csv"])
@pytest.mark.parametrize(
    "content",
    [
        "query,doc_id,relevant\n1,a_0_0,True\n",
        "\n\n1\t0\ta_0_0\t1\n",
        "1 Q0 a_0_0 0001 2.5 mine\n",
        "1 0 a_0_0 1\n1 0 a_0_1\n",
        "1 Q0 a_0_0 1 2.5 mine\n1 Q0 a_0_0 2 2.0 mine\n",
    ],
)
def test_judgments_and_runs_are_refused_under_either_suffix(tmp_path, suffix, content):
    (file := tmp_path / f"stray{suffix}").write_text(content)
    with pytest.raises(InputError, match="judgments or a run"):
        list(read_sentences(file))


@pytest.mark.parametrize(
    "content", ["2 apples 3\n", "Dear diary\nI slept badly.\nWoke at\n4 5.30 6\nand again later.\n"]
)
def test_a_text_with_numbers_is_no_stray(tmp_path, content):
    (file := tmp_path / "diary.txt").write_text(content)
    assert " ".join(each.text for each in read_sentences(file)).split() == content.split()
