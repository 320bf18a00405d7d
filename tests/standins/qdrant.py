"""A Qdrant server's stand-in: HTTP over qdrant-client's local mode, in memory, on loopback.

Each request is checked against Qdrant's own schema, where `../shared/qdrant/openapi.json` is at hand.

    python -m tests.standins.qdrant PORT [API_KEY]
"""

import json
import re
import sys
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from jsonschema import Draft7Validator
from pydantic_core import to_json
from qdrant_client import QdrantClient, models

SCHEMA = Path(__file__).parents[3] / "shared" / "qdrant" / "openapi.json"
REQUEST_BYTES = 32 * 2**20
COLLECTION = "/collections/{collection_name}"


class Request(NamedTuple):
    method: str
    route: str
    collection: str
    query: dict[str, str]
    body: Any


class RefusalError(Exception):
    """Its arguments are a status and a message."""


class Qdrant(ThreadingHTTPServer):
    """Set `down` to hang up on every request. `faults` decides the next requests' fates, one each:

    a status to answer with, "drop" (hang up), "lose" (apply it, then hang up), "slow" (apply it, and
    say that the wait timed out), or None (serve it). `states` are the next statuses of a collection.
    Clear `awake` to answer nothing, as a paused server does. `nodes` are the states of a cluster's replicas.

    As on a real server, `logs` keeps every payload until its collection is deleted, and a count is only
    an estimate while a collection is not green.
    """

    def __init__(self, port: int = 0, api_key: str | None = None) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.api_key = api_key
        self.local = QdrantClient(":memory:")
        self.down = False
        self.faults: deque[int | str | None] = deque()
        self.states: deque[str] = deque()
        self.requests: list[Request] = []
        self.invalid: list[str] = []
        self.links: dict[str, int] = {}
        self.indexed = 0
        self.nodes = ["Active"]
        self.logs: dict[str, list[Any]] = {}
        self.awake = Event()
        self.awake.set()
        self._indexes: dict[str, dict[str, models.PayloadIndexInfo]] = {}
        self._spread: dict[str, tuple[int, int]] = {}
        self._turn = Lock()

    def answer(self, request: Request) -> Any:
        method, route, name, _, _ = request
        with self._turn, warnings.catch_warnings(action="ignore"):
            if problem := _violation(request):
                self.invalid.append(f"{method} {route}: {problem}")
                raise RefusalError(400, problem)
            self.requests.append(request)
            if not name:
                return self._apply_to_server(request)
            aliases = {each.alias_name: each.collection_name for each in self.local.get_aliases().aliases}
            exists = self.local.collection_exists(name)
            if route.endswith("/exists"):
                return {"exists": exists}
            if (method, route) == ("DELETE", COLLECTION):  # An alias is not followed.
                return self.logs.pop(name, None) is not None and self.local.delete_collection(name)
            if exists == ((method, route) == ("PUT", COLLECTION)):
                status = 400 if name in aliases else 409
                raise RefusalError(*((status, "already exists") if exists else (404, "doesn't exist")))
            return self._apply(request._replace(collection=aliases.get(name, name)))

    def _apply_to_server(self, request: Request) -> Any:
        match request.route:
            case "/collections":
                return self.local.get_collections()
            case "/aliases":
                return self.local.get_aliases()
            case "/collections/aliases":
                changes = models.ChangeAliasesOperation(**request.body).actions
                try:
                    return self.local.update_collection_aliases(changes)
                except ValueError as error:
                    raise RefusalError(409, str(error)) from None
            case "/cluster":
                raft = {"term": 1, "commit": 1, "pending_operations": 0, "is_voter": True}
                return {
                    "status": "enabled" if self.nodes[1:] else "disabled",
                    "peer_id": 0,
                    "peers": {str(id): {"uri": self.url} for id in range(len(self.nodes))},
                    "raft_info": raft,
                    "consensus_thread_status": {"consensus_thread_status": "stopped"},
                    "message_send_failures": {},
                }
        return "ready"

    def _apply(self, request: Request) -> Any:
        local, (method, route, name, _, body) = self.local, request
        match method, route.removeprefix(COLLECTION):
            case "PUT", "":
                self.links[name], self._indexes[name] = body.get("hnsw_config", {}).get("m", 16), {}
                self._spread[name] = body.get("shard_number", 1), body.get("replication_factor", 1)
                self.logs[name] = []
                fields = {field: value for field, value in models.CreateCollection(**body) if field in body}
                return local.create_collection(name, vectors_config=fields.pop("vectors"), **fields)
            case "PATCH", "":
                self.links[name] = body.get("hnsw_config", {}).get("m", self.links[name])
                return True
            case "GET", "":
                return self._describe(name)
            case "GET", "/cluster":
                replicas = [
                    {"shard_id": 0, "peer_id": id, "state": each} for id, each in enumerate(self.nodes)
                ]
                empty = {"local_shards": [], "shard_transfers": []}
                return {"peer_id": 0, "shard_count": 1, "remote_shards": replicas, **empty}
            case "PUT", "/index":
                schema = body["field_schema"]
                kind, params = (schema, None) if isinstance(schema, str) else (schema["type"], schema)
                index = models.PayloadIndexInfo(data_type=kind, params=params, points=0)
                self._indexes[name][body["field_name"]] = index
                return models.UpdateResult(operation_id=0, status="completed")
            case "DELETE", "/index/{field_name}":
                self._indexes[name].pop(body, None)
                return models.UpdateResult(operation_id=0, status="completed")
            case "PUT", "/points":
                return self._upsert(name, models.Batch(**body["batch"]))
            case "POST", "/points/delete":
                return local.delete(
                    name, body["points"] if "points" in body else models.Filter(**body["filter"])
                )
            case "POST", "/points":
                return local.retrieve(name, body["ids"], body["with_payload"], body["with_vector"])
            case "POST", "/points/scroll":
                only = models.Filter(**body["filter"]) if body.get("filter") else None
                points, following = local.scroll(
                    name,
                    only,
                    limit=body["limit"],
                    offset=body.get("offset"),
                    with_vectors=body["with_vector"],
                )
                return models.ScrollResult(points=points, next_page_offset=following)
            case "POST", "/facet":
                if body["key"] not in self._indexes[name]:
                    raise RefusalError(400, "No appropriate index for faceting")
                return local.facet(name, body["key"], limit=body["limit"])
            case "POST", "/points/count":
                return local.count(name, models.CountRequest(**body).filter)
            case "POST", "/points/query/batch":
                return local.query_batch_points(name, models.QueryRequestBatch(**body).searches)
        raise RefusalError(501, "The stand-in lacks this route.")

    def _describe(self, name: str) -> models.CollectionInfo:
        """Local mode forgets the graph's settings, the shards and the payload indexes."""
        info = self.local.get_collection(name)
        info.config.hnsw_config.m = self.links[name]
        info.config.params.shard_number, info.config.params.replication_factor = self._spread[name]
        info.payload_schema = self._indexes[name]
        info.indexed_vectors_count = self.indexed
        info.status = models.CollectionStatus(self.states.popleft() if self.states else "green")
        info.points_count += info.status != "green"
        return info

    def _upsert(self, name: str, batch: models.Batch) -> models.UpdateResult:
        if not batch.ids:
            raise RefusalError(400, "Empty update request")
        datatype = self.local.get_collection(name).config.params.vectors.datatype
        batch.vectors = np.array(batch.vectors, datatype.value).tolist()
        self.logs[name] += batch.payloads or []
        return self.local.upsert(name, batch)


class _Handler(BaseHTTPRequestHandler):
    server: Qdrant

    def _handle(self) -> None:
        server = self.server
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.awake.wait()
        fault = "drop" if server.down else server.faults.popleft() if server.faults else None
        if fault == "drop":
            return
        try:
            status, reply = 200, {"result": self._result(data, fault), "status": "ok", "time": 0.0}
        except RefusalError as refusal:
            status, reply = refusal.args[0], {"status": {"error": refusal.args[1]}, "time": 0.0}
        if self.path == "/":
            reply = {"title": "qdrant - vector search engine", "version": "1.18.3"}
        if fault != "lose":
            content = to_json(reply, exclude_none=True)
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

    def _result(self, data: bytes, fault: int | str | None) -> Any:
        if isinstance(fault, int):
            raise RefusalError(fault, f"Can't handle {data.decode()}")
        if self.server.api_key not in (None, self.headers.get("api-key")):
            raise RefusalError(401, "Invalid api-key")
        if len(data) > REQUEST_BYTES:
            raise RefusalError(400, "JSON payload is larger than allowed")
        url = urlsplit(self.path)
        found = re.fullmatch(r"/collections/(?!aliases$)([^/]+)(.*)", url.path)
        route, name = (COLLECTION + found[2], found[1]) if found else (url.path, "")
        query = dict(parse_qsl(url.query))
        body = json.loads(data or "null")
        if field := re.fullmatch(r"(.*/index/)(.+)", route):
            route, body = field[1] + "{field_name}", field[2]
        result = self.server.answer(Request(self.command, route, name, query, body))
        if isinstance(result, models.UpdateResult) and query.get("wait") != "true":
            result.status = models.UpdateStatus.ACKNOWLEDGED
        if fault == "slow":
            result.status = models.UpdateStatus.WAIT_TIMEOUT
        return result

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = _handle

    def log_message(self, *_: object) -> None:
        pass


def _violation(request: Request) -> str | None:
    if not SCHEMA.exists():
        return None
    operation = _schema()["paths"].get(request.route, {}).get(request.method.lower())
    if operation is None:
        return "no such route"
    if unknown := request.query.keys() - {each["name"] for each in operation.get("parameters", [])}:
        return f"unknown parameters {unknown}"
    if "requestBody" not in operation:
        return None
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    validator = Draft7Validator({"allOf": [schema], "components": _schema()["components"]})
    error = next(validator.iter_errors(_abridged(request.body)), None)
    return error and f"{error.json_path} breaks {error.validator}"


@cache
def _schema() -> dict[str, Any]:
    return json.loads(SCHEMA.read_text(encoding="utf-8"), object_hook=_as_json_schema)


def _as_json_schema(node: dict[str, Any]) -> dict[str, Any]:
    """OpenAPI's `nullable` is not JSON Schema, which would read a bare one as "anything"."""
    if node.get("nullable") is not True:
        return node
    if "type" in node:
        return node | {"type": [node["type"], "null"]}
    return {"type": "null"} if len(node) == 1 else node


def _abridged(value: Any) -> Any:
    """Checking each number of each vector would take most of a test's time."""
    if isinstance(value, dict):
        return {key: _abridged(each) for key, each in value.items()}
    if isinstance(value, list):
        return value[:1] if set(map(type, value)) == {float} else [_abridged(each) for each in value]
    return value


@contextmanager
def qdrant_server(api_key: str | None = None) -> Iterator[Qdrant]:
    with Qdrant(api_key=api_key) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.awake.set()
            server.shutdown()
    assert not server.invalid


if __name__ == "__main__":
    with Qdrant(int(sys.argv[1]), *sys.argv[2:]) as standin, suppress(KeyboardInterrupt):
        print(standin.url, flush=True)
        standin.serve_forever()
