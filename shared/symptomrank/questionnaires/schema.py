"""What a questionnaire file may hold, and on which line it goes wrong."""

import json
import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from symptomrank.errors import InputError
from symptomrank.formats.cleaning import tidy
from symptomrank.limits import QUERY_CHARACTERS
from symptomrank.records import Symptom

Text = Annotated[str, Field(min_length=1, max_length=QUERY_CHARACTERS)]

_NESTING = 10
# Any other escape is matched too, so that an escaped backslash starts nothing.
_ESCAPE = re.compile(rb"(\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2})|\\.", re.IGNORECASE)
_CAUSES = {
    "extra_forbidden": "unknown key",
    "missing": "missing",
    "model_type": "expected keys with values",
    "string_type": "expected text; put it in quotes if it holds a colon",
    "tuple_type": "expected a list",
}


def slugify(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


class Item(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: int = Field(ge=0, lt=2**31)
    name: Text
    slug: str = ""
    description: Text | None = None
    examples: tuple[Text, ...] = ()
    near_misses: tuple[Text, ...] = ()

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not self.examples and not self.description:
            raise ValueError("no examples and no description; give at least one of them")
        if set(self.examples) & set(self.near_misses):
            raise ValueError("one sentence is both an example and a near miss")
        self.slug = slugify(self.slug or self.name)
        if not self.slug or self.slug.isdigit():  # it would pass for an id
            self.slug = f"item-{self.id}"
        return self

    def symptom(self) -> Symptom:
        """Ranking needs an example, so the description stands in where there is none."""
        description = self.description or self.name
        examples = self.examples or (description,)
        return Symptom(self.id, self.slug, self.name, description, examples, self.near_misses)


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    title: str = ""
    items: list[Item] = Field(min_length=1)


class _Loader(yaml.CBaseLoader):
    """Reads every scalar as text, so `no` and `3:30` stay as written, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if repeat := _first_repeat([key.value for key, _ in node.value]):
            key = node.value[repeat[1]][0]
            raise yaml.MarkedYAMLError(
                problem=f"the key {key.value} is repeated", problem_mark=key.start_mark
            )
        absent = {key.value for key, value in node.value if _is_null(value)}
        return {key: value for key, value in mapping.items() if key not in absent}

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        return tidy(node.value)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "null", "~")


def parse_questionnaire(data: bytes, file: Path) -> Form:
    if file.suffix.lower() == ".json":  # JSON is YAML, but for the pairs of escapes in which it writes emoji
        data = _ESCAPE.sub(
            lambda found: json.loads(b'"%s"' % found[1]).encode() if found[1] else found[0], data
        )
    try:
        _check_shape(data, file)
        form = Form.model_validate(yaml.load(data, _Loader))
    except yaml.MarkedYAMLError as error:
        line = _line(error.problem_mark)
        unseen = any(odd in b"".join(data.splitlines()[:line][-2:]) for odd in (b"\t", "\xa0".encode()))
        hint = " Use plain spaces, not tabs or no-break spaces." if unseen else ""
        raise InputError.at(file, line, f"not valid YAML: {error.problem}.{hint}") from None
    except yaml.reader.ReaderError as error:
        raise InputError.at(file, data.count(b"\n", 0, error.position) + 1, "not UTF-8 text.") from None
    except ValidationError as error:
        # A misspelt key is both unknown and missing, and only the first says where.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        cause = _CAUSES.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        raise _error_at(data, file, problem["loc"], cause) from None
    for field in ("id", "slug"):
        if repeat := _first_repeat([getattr(item, field) for item in form.items]):
            raise _error_at(data, file, ("items", repeat[1], field), f"repeats that of item {repeat[0] + 1}")
    return form


def _check_shape(data: bytes, file: Path) -> None:
    """Before loading: deep nesting overflows libyaml's stack, and aliases make a small file huge."""
    depth = 0
    for event in yaml.parse(data, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        line = _line(event.start_mark)
        if depth > _NESTING:
            raise InputError.at(file, line, "nested too deeply for a questionnaire.")
        if isinstance(event, yaml.AliasEvent):
            raise InputError.at(file, line, "an alias; put text that starts with * in quotes.")


def _line(mark: Any) -> int:
    return mark.line + 1 if mark else 1


def _first_repeat(values: Sequence[Hashable]) -> tuple[int, int] | None:
    seen: dict[Hashable, int] = {}
    for place, value in enumerate(values):
        if seen.setdefault(value, place) != place:
            return seen[value], place
    return None


def _error_at(data: bytes, file: Path, path: Sequence[int | str], cause: str) -> InputError:
    """Follows a path of keys and places through the document, as far as it goes."""
    node = yaml.compose(data, _Loader)
    for step in path:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == step), node)
        elif isinstance(node, yaml.SequenceNode):
            node = node.value[int(step)]
    steps = [f"item {step + 1}" if isinstance(step, int) else step for step in path]
    where = ", ".join(steps[1:] if len(steps) > 1 else steps) or "the questionnaire"
    return InputError.at(file, _line(node and node.start_mark), f"{where}: {cause}.")
