import pytest

from symptomrank.errors import InputError

LONG = "I lie awake all night. " * 60


@pytest.mark.parametrize("text", ["😴😴", "😭 !!!", "\u200b\ufe0f", "[UNK]"])
def test_a_search_with_no_word_that_the_model_knows_is_refused(workspace, text):
    with pytest.raises(InputError, match="can't read any word"):
        workspace.search(text)


def test_a_cut_search_says_so_and_a_whole_one_does_not(workspace, cli):
    assert workspace.search("😴 insomnia") and workspace.search_warning("😴 insomnia") is None
    with pytest.warns(UserWarning, match="first 256 word pieces"):
        assert workspace.search(LONG)
    run = cli("search", LONG, data=workspace.settings.data)
    assert (run.returncode, run.stderr.count("The search was cut")) == (0, 1)
