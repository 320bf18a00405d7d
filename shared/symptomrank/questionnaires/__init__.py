"""Questionnaires are data files. Each `.yaml` in this folder is known by its stem."""

from dataclasses import dataclass
from pathlib import Path

from symptomrank.errors import InputError, NotFoundError, TooLargeError
from symptomrank.limits import QUESTIONNAIRE_BYTES
from symptomrank.paths import expanded
from symptomrank.records import Symptom
from symptomrank.text import digest_of

__all__ = ["Questionnaire", "load_questionnaire", "questionnaire_name"]

_BUNDLED = {path.stem: path for path in Path(__file__).parent.glob("*.yaml")}


@dataclass(frozen=True, slots=True)
class Questionnaire:
    name: str
    """Judgments and fits are kept under it."""
    title: str
    symptoms: tuple[Symptom, ...]
    digest: str
    """Changes with any item, but not with the file's layout."""

    def find(self, id_or_slug: int | str) -> Symptom:
        for symptom in self.symptoms:
            if str(id_or_slug).lower() in (str(symptom.id), symptom.slug):
                return symptom
        known = ", ".join(f"{symptom.id} {symptom.slug}" for symptom in self.symptoms)
        raise NotFoundError(f"No such symptom in {self.name}. Use an id or a slug: {known}.")


def questionnaire_name(name_or_path: str) -> str:
    """A bundled questionnaire is not read for it."""
    return name_or_path if name_or_path in _BUNDLED else load_questionnaire(name_or_path).name


def load_questionnaire(name_or_path: str) -> Questionnaire:
    """A bundled questionnaire by its name, or a YAML or JSON file by its path."""
    from symptomrank.questionnaires.schema import parse_questionnaire, slugify

    path = _BUNDLED.get(name_or_path.lower()) or expanded(name_or_path)
    try:
        with path.open("rb") as file:
            data = file.read(QUESTIONNAIRE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Can't read the questionnaire {path}: {error.strerror}. "
            f"Give a YAML or JSON file, or one of: {', '.join(sorted(_BUNDLED))}."
        ) from None
    if len(data) > QUESTIONNAIRE_BYTES:
        raise TooLargeError(f"{path} is over {QUESTIONNAIRE_BYTES >> 20} MiB, the limit for a questionnaire.")
    form = parse_questionnaire(data, path)
    name = form.name or path.stem
    symptoms = tuple(item.symptom() for item in form.items)
    digest = digest_of([(s.id, s.slug, s.name, s.description, s.examples, s.near_misses) for s in symptoms])
    return Questionnaire(slugify(name) or digest, form.title or name, symptoms, digest)
