import pytest

from symptomrank.language.detection import other_language
from symptomrank.questionnaires import load_questionnaire

SPANISH = [
    "Llevo semanas sin poder dormir por las noches.",
    "El tren sale mañana a las ocho.",
    "Mi hermana se compró una bicicleta nueva.",
    "Estoy muy cansada y no tengo ganas de nada.",
]
ENGLISH = list(load_questionnaire("bdi-ii").find(1).examples)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (SPANISH, "es"),
        (SPANISH + ENGLISH[:1], "es"),
        (
            [
                "最近总是觉得很累，什么都不想做。",
                "我晚上睡不着觉，白天没有精神。",
                "明天我们一起去超市买东西吧。",
            ],
            "zh",
        ),
        (SPANISH + ENGLISH, None),
        (SPANISH[:1], None),
        (
            ["lol", "ok", "no appetite", "im so tired", "insomnia again", "nausea, fatigue, migraine"] * 30,
            None,
        ),
        ([f"marker zq{number}kd x7f{number} item" for number in range(200)], None),
        (["😀😀", "", "https://ejemplo.es/no-puedo-dormir-por-las-noches"] * 9, None),
    ],
    ids=["spanish", "mostly", "chinese", "a few", "too little", "terse", "codes", "no words"],
)
def test_another_language_is_named_only_when_that_is_sure(texts, expected):
    assert other_language(texts) == expected
