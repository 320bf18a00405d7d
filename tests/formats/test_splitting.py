import pytest
from hypothesis import given
from hypothesis import strategies as st

from symptomrank.formats.splitting import split
from tests.formats.seeded import seeded

LONG_LINE = "Since the spring I have had no wish at all to leave the"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("i cant sleep. why? dunno", ["i cant sleep.", "why?", "dunno"]),
        ("I am sad :( So sad. Tea helps :) Really.", ["I am sad :( So sad.", "Tea helps :) Really."]),
        ("no sleep\nno appetite", ["no sleep", "no appetite"]),
        (f"{LONG_LINE}\nhouse. I stay in.", [f"{LONG_LINE} house.", "I stay in."]),
        (f"{LONG_LINE}\n\nhouse", [LONG_LINE, "house"]),
        ("眠れない。つらい。", ["眠れない。", "つらい。"]),
        (" \n\x00 ", []),
    ],
)
def test_text_is_cut_as_people_type_it(text, sentences):
    assert split(text) == sentences


def test_a_long_paragraph_is_cut_at_its_sentences_alone():
    sentences = [f"I saw Dr. Lee on day {day} again." for day in range(1000)]
    sentences[500] = "And " * 10_000 + "so on."
    assert split(" ".join(sentences)) == sentences


@seeded
@given(st.lists(st.sampled_from([*"aI.?!…。\"'“”():é😞 \n", ". ", "Dr. ", "2.5"])), st.sampled_from([1, 300]))
def test_no_character_is_lost_or_repeated(pieces, times):
    text = "".join(pieces) * times
    assert "".join("".join(split(text)).split()) == "".join(text.split())
