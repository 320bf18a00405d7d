"""An OpenAI-compatible address: what is sent there, what is tried again, and how it fails."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import HttpUrl, SecretStr, ValidationError

from symptomrank.errors import InputError, NotReadyError, UnavailableError

if TYPE_CHECKING:
    from openai import OpenAI

ATTEMPTS = 3
_RETRIES_OF_A_STATUS = 5
_TIMEOUT_SECONDS = 120
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|::1|host\.docker\.internal")
_PLAIN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"}

T = TypeVar("T")


class UnreadableReplyError(Exception):
    """A reply that came with a good status, and is of no use. Says what is wrong, and never quotes it."""


class NoAnswerError(UnavailableError):
    """Every reply to one request was unreadable. Another request may still get an answer."""


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: SecretStr | None
    is_openai: bool = False

    @classmethod
    def openai(cls, url: str | None, key: SecretStr | None) -> "Endpoint":
        return cls(url or "https://api.openai.com/v1", key, True)

    @property
    def address(self) -> str:
        """For messages and provenance: without a password or a query."""
        return re.sub(r"[^/]*@|[?#].*", "", self.url).rstrip("/")

    def ask(self, request: Callable[["OpenAI", int], T]) -> T:
        """`request` is given the client and the number of unreadable replies so far."""
        import openai

        client = self._client
        failure: type[UnavailableError]
        for attempt in range(ATTEMPTS):
            try:
                return request(client, attempt)
            except UnreadableReplyError as error:
                failure, fault = NoAnswerError, str(error)
            # The client checks no reply against its schema, so a malformed one fails where it is read.
            except (AttributeError, LookupError, TypeError, ValueError):
                failure, fault = UnavailableError, "was not in the form of OpenAI's API"
            # A server's own words may quote the sentence or the key, so only its status is passed on.
            except openai.APIStatusError as error:
                raise self._refusal(error.status_code) from None
            except openai.APIConnectionError:
                raise UnavailableError(
                    f"{self.address} doesn't answer. Check the address and the network, and run it again."
                ) from None
        raise failure(
            f"The reply from {self.address} {fault}, {ATTEMPTS} times over. Check the address and the model. "
            "The good replies so far are kept."
        )

    def _refusal(self, status: int) -> Exception:
        answer = f"{self.address} answered {status}"
        if status in (408, 409, 429) or status >= 500:
            return UnavailableError(
                f"{answer}: it is busy or down, or the quota is spent. Run it again later. "
                "The replies so far are kept."
            )
        key = "OPENAI_API_KEY" if self.is_openai else "SYMPTOMRANK_LLM_API_KEY"
        return NotReadyError(
            f"{answer}. Check {key if status in (401, 403) else 'the address and the model'}."
        )

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        key = self.key.get_secret_value().strip() if self.key else ""
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The key for {self.address} has a character that no key has. Copy it again.")

        def own_headers_only(request: Any) -> None:
            """The client adds an account's headers from OPENAI_* variables, whatever the address."""
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
            if key:
                request.headers["authorization"] = f"Bearer {key}"

        # Text goes to this address alone: not after a redirect, nor through a proxy to a local server.
        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not _THIS_MACHINE.fullmatch(self._host()),
            event_hooks={"request": [] if self.is_openai else [own_headers_only]},
        )
        return openai.OpenAI(
            base_url=self.url,
            api_key=key or "none",
            http_client=transport,
            timeout=openai.Timeout(_TIMEOUT_SECONDS, connect=5),
            max_retries=_RETRIES_OF_A_STATUS,
        )

    def _host(self) -> str:
        try:
            return str(HttpUrl(self.url).host).strip("[]")
        except ValidationError:
            name = "OPENAI_BASE_URL" if self.is_openai else "SYMPTOMRANK_LLM_URL"
            raise InputError(f"{name} must be an address such as http://localhost:11434/v1.") from None
