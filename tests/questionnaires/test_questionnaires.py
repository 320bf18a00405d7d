import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank import Workspace
from symptomrank.errors import InputError, NotFoundError
from symptomrank.questionnaires import load_questionnaire, questionnaire_name

OWN = """\
name: Worry scale
items:
  - id: 1
    name: Money worries
    examples:
      - I can't pay the rent
      - no
    near_misses:
      - Rents rose
  - id: 7
    name: Baking
    description: My sourdough loaf splits in the oven.
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def load(content, name="own.yaml"):
        file = tmp_path_factory.getbasetemp() / name
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_questionnaire(str(file))

    return load


@pytest.mark.parametrize(("name", "count"), [("bdi-ii", 21), ("adhd", 18), ("phq-9", 9), ("gad-7", 7)])
def test_a_bundled_questionnaire_is_whole(name, count):
    questionnaire = load_questionnaire(name)
    assert questionnaire.name == questionnaire_name(name) == questionnaire_name(name.upper()) == name
    assert [symptom.id for symptom in questionnaire.symptoms] == list(range(1, count + 1))
    assert all(len(each.examples) >= 14 and len(each.near_misses) >= 8 for each in questionnaire.symptoms)


def test_a_symptom_is_found_by_id_or_slug(load):
    own = load(OWN)
    assert own.find(1) is own.find("1") is own.find("Money-Worries")
    assert (own.name, own.find(1).examples) == ("worry-scale", ("I can't pay the rent", "no"))
    with pytest.raises(NotFoundError, match="1 money-worries, 7 baking"):
        own.find(2)


@pytest.mark.parametrize(
    "content",
    [
        OWN.encode("utf-8-sig"),
        OWN.encode("utf-16"),
        OWN.replace("\n", "  \r\n\r\n"),
        json.dumps(yaml.load(OWN, yaml.BaseLoader), indent="\t"),
        OWN.replace("the rent", "the\xa0rent"),
        f"{OWN}    slug: null\n    near_misses:\n",
    ],
    ids=["bom", "utf-16", "crlf", "json", "no-break-space", "empty-keys"],
)
def test_the_way_a_file_is_saved_changes_nothing(load, content):
    assert load(content) == load(OWN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (OWN.replace("  - id: 7", "\t- id: 7"), "line 10: .*not tabs"),
        ("", "line 1: the questionnaire: expected keys"),
        (OWN.replace("id: 7", "id: 1"), "line 10: item 2, id: repeats that of item 1"),
        (OWN.replace("id: 7", "id: seven"), "line 10: item 2, id"),
        (OWN.replace("examples", "exmples"), "line 6: item 1, exmples: unknown key"),
        (OWN.replace("- no", "- my day: awful"), "line 7: .*put it in quotes"),
        (OWN.replace("near_misses", "examples"), "line 8: .*examples is repeated"),
        (OWN.replace("Rents rose", "no"), "line 3: .*both an example and a near miss"),
        (OWN.rpartition("    description")[0], "line 10: item 2: no examples and no description"),
        (OWN.replace("Baking", "Café").encode("cp1252"), "line 11: not UTF-8"),
        (OWN.replace("- no", "- &a no\n      - *a"), "line 8: .*alias"),
        ("- " * 100_000, "line 1: .*nested"),
    ],
    ids=lambda value: value if str(value).startswith("line") else "",
)
def test_a_fault_is_named_with_its_file_and_line(load, content, message):
    with pytest.raises(InputError, match=rf"own\.yaml, {message}"):
        load(content)


def test_a_huge_file_is_refused(load):
    with pytest.raises(InputError, match="over 16 MiB"):
        load(b" " * (2**24 + 1))


def test_a_missing_file_lists_the_bundled_names(tmp_path):
    with pytest.raises(InputError, match="adhd, bdi-ii"):
        load_questionnaire(str(tmp_path / "none.yaml"))


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.integers(0, len(OWN)), st.integers(0, 20), st.text("-:[]{}&*!?|>#'\"\n\t a1\0", max_size=6))
def test_a_damaged_file_is_read_or_refused_but_never_a_crash(load, start, length, damage):
    try:
        assert all(each.examples for each in load(OWN[:start] + damage + OWN[start + length :]).symptoms)
    except InputError as error:
        assert "own.yaml, line" in str(error)


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1), st.booleans())
def test_any_sentence_survives_json(load, text, escaped):
    document = {"items": [{"id": 1, "name": "A", "examples": [text]}]}
    assert load(json.dumps(document, ensure_ascii=escaped), "own.json").find(1).examples == (text,)


def test_another_questionnaire_ranks_the_same_index(workspace, tmp_path):
    (tmp_path / "own.yaml").write_text(OWN)
    before = workspace.rank(1)
    with Workspace(data=workspace.settings.data, questionnaire=str(tmp_path / "own.yaml")) as other:
        ranking = other.rank("baking", "config1")
        assert "sourdough" in ranking.hits[0].sentence.text
        assert ranking.provenance["corpus"] == before.provenance["corpus"]
        assert other.rank(1).hits != before.hits
    with Workspace(data=workspace.settings.data, questionnaire="adhd") as other:
        assert "jittery" in other.rank("restlessness").hits[0].sentence.text
    assert workspace.rank(1).hits == before.hits
