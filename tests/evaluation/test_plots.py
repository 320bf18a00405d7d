from xml.etree import ElementTree

import pytest

from symptomrank import Run, evaluate
from symptomrank.errors import InputError
from symptomrank.evaluation.plots import plot_svg, save_plot
from symptomrank.records import Qrel

NAME = r"_<script>$\nothing$&"
REPORT = evaluate([Qrel(1, "a", True)], [Run(NAME, {1: {"a": 1.0}})])


@pytest.mark.parametrize(("kind", "label"), [("per-symptom", "1 Sadness"), ("precision-recall", "Recall")])
def test_names_stay_text_in_a_picture(kind, label):
    picture = ElementTree.fromstring(plot_svg(REPORT, kind, {1: "Sadness"}))
    assert {label, f"{NAME} (AP 1.000)"} <= set(picture.itertext())


def test_the_suffix_picks_the_format(tmp_path):
    save_plot(REPORT, tmp_path / "plot.PNG")
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf"):
        save_plot(REPORT, tmp_path / "plot.doc")


def test_a_long_name_is_wrapped_to_fit_the_legend():
    name = "a_long_name_" * 6
    picture = plot_svg(evaluate([Qrel(1, "a", True)], [Run(name, {1: {"a": 1.0}})]), "per-symptom")
    lines = [text.strip() for text in ElementTree.fromstring(picture).itertext()]
    assert name in "".join(lines) and max(len(line) for line in lines if "long" in line) <= 48
