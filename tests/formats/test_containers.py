"""The same rows give the same sentences, whatever holds them."""

import bz2
import gzip
import io
import json
import lzma

import openpyxl
import pandas
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from symptomrank.errors import CutShortError, InputError, TooLargeError
from symptomrank.filters import Filter
from symptomrank.formats import source
from symptomrank.formats.corpus import find_files, read_sentences
from symptomrank.formats.reading import Options
from tests.formats.seeded import seeded
from tests.formats.test_corpus import zipped

ROWS = [
    {
        "id": 1,
        "author": "wren",
        "subreddit": "sleep",
        "created_utc": 1600000000,
        "score": 3,
        "body": "I can’t.\nNo.",
    },
    {
        "id": 2,
        "author": None,
        "subreddit": "tea",
        "created_utc": 1700000000,
        "score": None,
        "body": "I brew [it].",
    },
]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
FRAME = pandas.DataFrame(ROWS)
DATED = FRAME.assign(created_utc=pandas.to_datetime(FRAME.created_utc, unit="s").astype("datetime64[ns]"))


def long_window(data):
    """As Reddit's dumps are packed: in a stream, with a window of 2 GB."""
    parameters = zstandard.ZstdCompressionParameters.from_level(1, window_log=31)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return packer.compress(data) + packer.flush()


def saved(save, **options):
    save(file := io.BytesIO(), **options)
    return file.getvalue()


FILES = {
    "a.zst": lambda: long_window(LINES[:50]) + long_window(LINES[50:]),
    "a.bz2": lambda: bz2.compress(LINES),
    "a.ndjson.xz": lambda: lzma.compress(LINES),
    "a.csv.gz": lambda: gzip.compress(FRAME.to_csv().encode()),
    "a.json": lambda: json.dumps(FRAME.to_dict("records"), indent=2).encode("utf-16"),
    "a.JSON": lambda: LINES,
    "a.json.gz": lambda: gzip.compress("\n".join(json.dumps(row, indent=1) for row in ROWS).encode()),
    "a.parquet": lambda: saved(DATED.to_parquet),
    "a.xlsx": lambda: saved(DATED.to_excel, startrow=2),
    "a.zip": lambda: zipped({"a.parquet": saved(FRAME.to_parquet), "index.json": '{"version": 1}'}),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_what_json_lines_give(noted, name):
    content = FILES[name]()
    for options in ({"keep": ("score",)}, {"filters": (Filter.of({"subreddit": "tea"}, 2023),)}):
        expected, _ = noted("a.jsonl", LINES, **options)
        assert noted(name, content, **options)[0] == expected
    assert [each[1:3] + each[5:] for each in expected] == [
        ("I brew [it].", "a", "2", "2023-11-14T22:13:20Z", "tea", ())
    ]
    assert noted(name, b"")[0] == []


@pytest.mark.parametrize("name", [name for name in FILES if name != "a.JSON"])
def test_a_file_that_is_cut_short_is_never_taken_for_whole(noted, name):
    with pytest.raises(CutShortError, match="cut short"):
        noted(name, FILES[name]()[:-12])


@pytest.mark.parametrize("name", ["a.zst", "a.bz2", "a.xz", "a.parquet"])
def test_a_file_is_refused_once_it_expands_past_the_limit(noted, name):
    if name == "a.parquet":
        content = saved(pandas.DataFrame({"text": [" " * 9999] * 2000}).to_parquet)
    else:
        pack = {"a.zst": zstandard.compress, "a.bz2": bz2.compress, "a.xz": lzma.compress}[name]
        content = pack(b'{"text": "a"}\n' + (b" " * 9999 + b"\n") * 450)
    with pytest.raises(TooLargeError, match="limit of 200 times"):
        noted(name, content)


def test_a_folder_gives_its_dumps_and_not_the_files_that_tools_keep_beside_them(tmp_path):
    files = {
        "RC_2020-01.zst": "",
        "a.json": "[]",
        "b.json": '{"text": "a"}',
        "index.json": '{"n": 1}',
        "~$a.xlsx": "",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert find_files([tmp_path]) == ([tmp_path / name for name in list(files)[:3]], 2)


def test_every_visible_sheet_with_a_text_column_is_read(noted):
    book = openpyxl.Workbook()
    book.active.append(["variable", "meaning"])
    for name in ("a", "b", "hidden"):
        sheet = book.create_sheet(name)
        for row in (
            ["Wave 1"],
            ["ResponseId", "text"],
            ["Response ID", "How are you?"],
            [name, "I cry._x000D_"],
        ):
            sheet.append(row)
    sheet.sheet_state = "hidden"
    sentences, _ = noted("a.xlsx", saved(book.save), {"writer": "ResponseId"})
    assert [(each.writer, each.text) for each in sentences] == [("a", "I cry."), ("b", "I cry.")]


def test_nested_keys_are_columns(noted):
    row = {"full_text": "I cry.", "user": {"id": 7, "screen_name": "ann"}, "meta": {"subreddit": "x"}}
    for name, content in [
        ("a.jsonl", json.dumps(row)),
        ("a.parquet", saved(pandas.DataFrame([row]).to_parquet)),
    ]:
        [sentence], _ = noted(name, content, {"writer": "user.screen_name"})
        assert (sentence.writer, sentence.group) == ("ann", "x")


@seeded
@given(st.lists(st.text('I a.,[]{}"\\\né😞'), max_size=4), st.sampled_from([None, 1]), st.integers(4, 40))
def test_an_array_reads_the_same_wherever_its_chunks_end(read, texts, indent, chunk):
    rows = [{"text": text, "n": [1.5e10, None, True]} for text in texts]
    expected = read("a.jsonl", "\n".join(map(json.dumps, rows)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "CHUNK_BYTES", chunk)
        assert read("a.json", json.dumps(rows, indent=indent)) == expected


@seeded
@given(
    st.lists(
        st.fixed_dictionaries(
            {"body": st.just("I cry.")},
            optional={
                "subreddit": st.sampled_from(["a", " a", "é", "b", 1, 1.0, True, None, ["a"]]),
                "created_utc": st.sampled_from([1600000000, "1700000000", 1.7e9, None, "x", "2023-01-01"]),
            },
        )
    ),
    st.lists(
        st.builds(
            Filter.of,
            st.sampled_from([None, {"group": ["a", "é"]}, {"group": [1, True]}]),
            st.sampled_from([None, 2022]),
        ),
        min_size=1,
        max_size=2,
    ),
)
def test_a_filter_takes_the_rows_that_it_admits(tmp_path_factory, rows, filters):
    rows = [{"body": "First.", "subreddit": "b", "created_utc": 1}, *rows]
    path = tmp_path_factory.getbasetemp() / "filtered.jsonl"
    path.write_text("".join(json.dumps(row | {"id": n}) + "\n" for n, row in enumerate(rows)))
    expected = [each for each in read_sentences(path) if any(f.admits(each) for f in filters)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "CHUNK_BYTES", 200)  # The first chunk is never sifted.
        assert list(read_sentences(path, options=Options(filters=tuple(filters)))) == expected


@pytest.mark.parametrize("name", ["a.JSON", "a.csv.gz"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"filters": (Filter.of({"subredit": "tea"}),)},
            "no column subredit to filter by.*id, author, subreddit",
        ),
        ({"filters": (Filter.of({"Author": "wren"}),)}, "names the writer"),
        ({"filters": (Filter.of({"body": "x"}),)}, "holds the text"),
        ({"keep": ("author",)}, "names the writer"),
    ],
)
def test_a_field_that_cannot_be_used_is_refused(noted, name, options, message):
    with pytest.raises(InputError, match=message):
        noted(name, FILES[name](), **options)
