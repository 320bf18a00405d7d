import pytest
from hypothesis import given
from hypothesis import strategies as st

from symptomrank.language.splitting import split
from tests.formats.seeded import seeded


@pytest.mark.parametrize(
    "sentences",
    [
        ["i cant sleep.", "why?", "dunno"],
        ["I am sad :( So sad.", "Tea helps :) Really."],
        ["nobody rang me.", "i said no.", "i feel ill.", "that's ok.", "so am i.", "it's my mum's.", "bye"],
        ["It is no. 5 on the list.", "I saw Dr. Lee on Jan. 5 about 2.5 mg.", "See a.example.org today."],
        ["I walked ‘cause it was dry.", "It was shut.", "I went to my parents’ house."],
        ["I was goin' home.", "I love the '90s.", "I kept walkin' on."],
        ["I am 5'4\" tall.", 'She said "Go. Now." to me.', 'My desk is 30" wide.'],
        ["I´m sad.", "I`m low.", "I´m ok.", "I`m fine."],
        ["He said 'Don't. Stop.' and left.", "I stayed."],
        ["I just... can't do it...", "I'm done..", "my head hurts…", "Nothing helps."],
        ["It hurts me.", "2 weeks now.", "“It goes on.", "And on."],
        ["so bad!!!", "why?!", "no idea"],
        ["*sigh.*", "I am **done.**", "Really."],
        ["眠れない。", "つらい。"],
    ],
)
def test_text_is_cut_as_people_type_it(sentences):
    assert list(split(" ".join(sentences))) == sentences


def test_another_language_has_its_own_abbreviations():
    sentences = ["Ich sehe z.B. Dr. Lang am 3. Mai.", "Ich schlafe kaum."]
    assert list(split(" ".join(sentences), "de")) == sentences


def test_a_long_paragraph_is_cut_at_its_sentences_alone():
    sentences = [f"I saw Dr. Lee on day {day} again." for day in range(1000)]
    sentences[500] = "And " * 10_000 + "so on."
    assert list(split(" ".join(sentences))) == sentences


def test_a_sentence_that_does_not_fit_is_cut_at_its_pauses():
    pieces = list(
        split("I sat by the fence for an hour, " * 40 + "and slept. Fine.", fits=lambda t: len(t) < 999)
    )
    assert [piece[-5:] for piece in pieces[:-2]] == ["hour,"] * (len(pieces) - 2)
    assert len(pieces) > 4
    assert pieces[-1] == "Fine."


@seeded
@given(
    st.lists(st.sampled_from([*"aI.?!…。\"'“”‘’*():é😞 ", ". ", "Dr. ", " me. ", ".. i", "2.5"])),
    st.sampled_from([1, 300]),
    st.sampled_from([3, 50, 10**6]),
)
def test_every_sentence_fits_and_no_character_is_lost_or_repeated(pieces, times, most):
    text = " ".join(("".join(pieces) * times).split())
    sentences = list(split(text, fits=lambda sentence: len(sentence) <= most))
    assert all(0 < len(sentence) <= most for sentence in sentences)
    assert "".join(sentences).replace(" ", "") == text.replace(" ", "")
