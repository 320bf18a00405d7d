"""Calls to a Qdrant server: timeouts, retries, and errors that quote no text and no key."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import NamedTuple, Self, TypeVar
from urllib.parse import urlsplit

from qdrant_client import QdrantClient
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse
from qdrant_client.models import UpdateResult, UpdateStatus
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, stop_after_delay, wait_exponential

from symptomrank.errors import InputError, UnavailableError

T = TypeVar("T")

TIMEOUT_SECONDS = 120
_PING_TIMEOUT_SECONDS = 3
_SECONDS_BETWEEN_PINGS = 2.0
# A writer outlasts a restart of the server. A reader has someone waiting.
_WRITE_PATIENCE_SECONDS = 15.0
_READ_PATIENCE_SECONDS = 0.2


class _PassingError(UnavailableError):
    """One that is worth a retry."""


class Remote(NamedTuple):
    name: str
    client: QdrantClient
    impatient_client: QdrantClient

    @classmethod
    def at(cls, url: str, api_key: str | None) -> Self:
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise InputError("SYMPTOMRANK_QDRANT_API_KEY may hold only printable ASCII characters.")
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
                raise ValueError
            clients = [
                QdrantClient(
                    url=url,
                    headers={"api-key": api_key} if api_key else None,
                    timeout=seconds,
                    check_compatibility=False,
                    # An HTTP_PROXY that was meant for the web would be handed the sentences in the clear.
                    trust_env=parts.scheme == "https",
                )
                for seconds in (TIMEOUT_SECONDS, _PING_TIMEOUT_SECONDS)
            ]
        except ValueError:
            raise InputError(
                "SYMPTOMRANK_QDRANT_URL must look like http://localhost:6333. "
                "A key goes in SYMPTOMRANK_QDRANT_API_KEY."
            ) from None
        return cls(f"Qdrant at {parts.scheme}://{parts.netloc}{'' if parts.port else ':6333'}", *clients)

    def read(self, call: Callable[[QdrantClient], T]) -> T:
        """A large scan may take minutes, so it is waited for, but only while the server answers pings."""
        answer: Future[T] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._retried(call, _READ_PATIENCE_SECONDS))
            except Exception as error:
                answer.set_exception(error)

        Thread(target=ask, daemon=True).start()
        while not wait([answer], _SECONDS_BETWEEN_PINGS).done:
            Retrying(stop=stop_after_attempt(2), reraise=True)(self.probe, QdrantClient.info)
        return answer.result()

    def write(self, call: Callable[[QdrantClient], T]) -> T:
        """The call must be safe to repeat: one whose answer was lost may have been applied."""
        return self._retried(call, _WRITE_PATIENCE_SECONDS)

    def probe(self, call: Callable[[QdrantClient], T]) -> T:
        return self._once(call, self.impatient_client)

    def close(self) -> None:
        self.client.close()
        self.impatient_client.close()

    def _retried(self, call: Callable[[QdrantClient], T], seconds: float) -> T:
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingError),
            wait=wait_exponential(0.1, max=2),
            stop=stop_after_delay(seconds),
            reraise=True,
        )
        return retrying(lambda: self._once(call, self.client))

    def _once(self, call: Callable[[QdrantClient], T], client: QdrantClient) -> T:
        # The server's own message is left out, since it can quote the request.
        try:
            result = call(client)
        except ResponseHandlingException as error:
            raise _PassingError(
                f"{self.name} gave no usable answer ({type(error.source).__name__}). "
                "Check that it runs, and that SYMPTOMRANK_QDRANT_URL is right."
            ) from None
        except QdrantException:
            raise self._refusal(429) from None
        except UnexpectedResponse as error:
            raise self._refusal(error.status_code or 500) from None
        if isinstance(result, UpdateResult) and result.status != UpdateStatus.COMPLETED:
            raise _PassingError(f"{self.name} did not confirm a write in time. Run this again.")
        return result

    def _refusal(self, status: int) -> UnavailableError:
        if status in (401, 403):
            return UnavailableError(f"{self.name} refused access. Check SYMPTOMRANK_QDRANT_API_KEY.")
        if status == 404:
            # Passing, since a collection has no name for a moment in its first rewrite.
            return _PassingError(f"{self.name} lacks our collections. Check the address, or restore them.")
        kind = _PassingError if status in (408, 409, 429) or status >= 500 else UnavailableError
        return kind(f"{self.name} answered with status {status}. Its log says why.")
