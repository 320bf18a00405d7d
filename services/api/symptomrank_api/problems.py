"""Every failure as one JSON shape. The one place where an error gets its status."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from symptomrank.errors import (
    ConflictError,
    InputError,
    NotFoundError,
    NotReadyError,
    SymptomRankError,
    TooLargeError,
    UnavailableError,
)

_STATUSES = {
    TooLargeError: 413,
    InputError: 422,
    NotFoundError: 404,
    ConflictError: 409,
    NotReadyError: 409,
    UnavailableError: 503,
}


class Problem(BaseModel):
    """The members of RFC 9457."""

    status: int
    title: str
    detail: str = Field(description="What is wrong, and what to do next.")


DOCUMENTED = {
    "description": "Any failure",
    "content": {"application/json": {"schema": Problem.model_json_schema()}},
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    body = Problem(
        status=status, title=HTTPStatus(status).phrase, detail=detail.encode(errors="replace").decode()
    )
    return JSONResponse(body.model_dump(), status, headers)


def explain(error: Exception) -> tuple[int, str]:
    """The status and the message for one of `EXPECTED`."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        return 422, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422), str(error)


EXPECTED = (SymptomRankError, HTTPException, RequestValidationError)


async def answer(request: Request, error: Exception) -> JSONResponse:
    return problem(*explain(error), getattr(error, "headers", None))
