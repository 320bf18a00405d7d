"""A misspelt parameter is refused, since a caller would take the default's answer for the one that they asked for."""

from fastapi import Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query

from symptomrank.errors import InputError


async def refuse_unknown(request: Request) -> None:
    """Pages are left alone: other sites add parameters to links."""
    route = request.scope["route"]
    if request.scope["query_string"] and route.include_in_schema:
        fields = get_flat_params(route.dependant)
        known = dict.fromkeys(field.alias for field in fields if isinstance(field.field_info, Query))
        if unknown := [name for name in request.query_params if name not in known]:
            takes = ", ".join(known) or "none"
            raise InputError(f"There is no parameter named {unknown[0][:40]!r}. This route takes {takes}.")
