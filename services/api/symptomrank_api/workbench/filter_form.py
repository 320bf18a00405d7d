"""A filter as it was typed, which a view shows again even if it is wrong."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query

from symptomrank.filters import Filter
from symptomrank.workspace import Workspace
from symptomrank_api.dependencies import TheGate, TheWorkspace
from symptomrank_api.gate import Gate

_VALUES_OFFERED = 200


@dataclass(frozen=True, slots=True)
class FilterForm:
    where: list[str]
    since: str
    until: str
    fields: dict[str, list[str]]
    """What the corpus can be filtered by, with the commonest values."""
    has_dates: bool

    @classmethod
    async def of(
        cls, workspace: Workspace, gate: Gate, where: list[str], since: str, until: str
    ) -> "FilterForm":
        def offered() -> tuple[dict[str, list[str]], bool]:
            fields = {name: values[:_VALUES_OFFERED] for name, values in workspace.fields().items()}
            return fields, "date" in workspace.parts.fields.names()

        return cls(
            [each for each in where if each.strip()], since.strip(), until.strip(), *await gate.quick(offered)
        )

    @property
    def query(self) -> dict[str, Any]:
        return {"where": self.where, "since": self.since or None, "until": self.until or None}

    def parsed(self) -> Filter:
        return Filter.of(self.where, self.since, self.until)


async def _form(
    workspace: TheWorkspace,
    gate: TheGate,
    where: Annotated[list[str] | None, Query()] = None,
    since: str = "",
    until: str = "",
) -> FilterForm:
    return await FilterForm.of(workspace, gate, where or [], since, until)


TheFilterForm = Annotated[FilterForm, Depends(_form)]
