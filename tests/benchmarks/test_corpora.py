import pytest

from benchmarks.corpora import long_texts, spliced, write_trec
from symptomrank.formats.corpus import find_files, read_sentences

COMMENTS = [f"head {number} &amp; <tail> {number}" for number in range(40)]


def test_spliced_sentences_are_distinct_seeded_and_hold_what_was_planted():
    texts = list(spliced(COMMENTS, 1000, seed=1, plant=["I cry a lot.", "I sleep fine."]))
    assert len(set(texts)) == len(texts) == 1000
    assert {"I cry a lot.", "I sleep fine."} < set(texts)
    assert texts == list(spliced(COMMENTS, 1000, seed=1, plant=["I cry a lot.", "I sleep fine."]))
    assert texts != list(spliced(COMMENTS, 1000, seed=2, plant=["I cry a lot.", "I sleep fine."]))


@pytest.mark.parametrize(("per_file", "files"), [(None, 1), (1, 25), (10, 3)])
def test_a_written_corpus_reads_back_with_its_neighbours(tmp_path, per_file, files):
    texts = list(long_texts(COMMENTS, 25))
    write_trec(texts, tmp_path, per_file)
    listing = find_files([tmp_path])
    by_text = {sentence.text: sentence for file in listing.files for sentence in read_sentences(file)}
    assert len(listing.files) == files
    assert set(by_text) == set(texts)
    assert len({sentence.id for sentence in by_text.values()}) == 25
    assert (by_text[texts[1]].pre, by_text[texts[1]].post) == (texts[0], texts[2])
