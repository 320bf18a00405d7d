"""Embedding on a Ray cluster. Workers are sent texts and send back vectors, so they need no shared disk."""

import os
import socket
from concurrent.futures import Future
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from symptomrank.encoders import load_encoder
from symptomrank.encoders.protocol import EncoderSpec
from symptomrank.errors import InputError, NotReadyError, SymptomRankError, UnavailableError
from symptomrank.records import Vectors

_CONNECT_SECONDS = 10
_RETRIES = 10

_encoder = cache(load_encoder)


class RayEmbedder:
    """Joins the cluster whose head is at `address`. It never starts one."""

    def __init__(self, address: str, spec: EncoderSpec, model_folder: Path | None) -> None:
        ray = self._ray = _join(address)
        resource = "GPU" if spec.precision == "fp16" and "GPU" in ray.cluster_resources() else "CPU"
        sizes = [size for node in ray.nodes() if node["Alive"] and (size := node["Resources"].get(resource))]
        if not sizes:
            self.close()
            raise UnavailableError(f"The Ray cluster has no {resource}, which {spec} needs. Add a node.")
        # A task takes a GPU or a whole node, since an encoder uses all the cores that it finds.
        share = 1 if resource == "GPU" else min(sizes)
        # Left to itself, Ray ends a GPU worker after each task, and the model would load again.
        options = {f"num_{resource.lower()}s": share, "max_retries": _RETRIES, "max_calls": 0}
        self._task = ray.remote(**options)(_embed)
        self._model = spec, model_folder
        self.width = 2 * int(sum(size // share for size in sizes))

    def prepare(self) -> None:
        """Each worker loads the model with its first task."""

    def submit(self, texts: list[str]) -> Future[Vectors]:
        vectors: Future[Vectors] = Future()
        vectors.set_running_or_notify_cancel()

        def finish(task: Future[Any]) -> None:
            if error := task.exception():
                vectors.set_exception(_explained(error))
            else:
                vectors.set_result(task.result())

        self._task.remote(*self._model, texts).future().add_done_callback(finish)
        return vectors

    def close(self) -> None:
        self._ray.shutdown()


def _join(address: str) -> Any:
    if find_spec("ray") is None:
        raise NotReadyError("--ray needs Ray. In symptomrank's source folder, run: pip install '.[ray]'")
    _check_reachable(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise UnavailableError(
            f"The Ray cluster at {address} can't be joined: {error} "
            "Run this on one of its nodes, with the same versions of Python and Ray."
        ) from error
    return ray


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for many minutes."""
    try:
        url = urlsplit(f"//{address}")
        host, port = url.hostname, url.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(f"--ray takes the HOST:PORT that `ray start --head` prints, not {address!r}.")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise UnavailableError(
            f"No Ray cluster answers at {address}: {error}. Start it, then retry."
        ) from error


def _embed(spec: EncoderSpec, model_folder: Path | None, texts: list[str]) -> Vectors:
    return _encoder(spec, model_folder).encode(texts)


def _explained(error: BaseException) -> SymptomRankError:
    cause = getattr(error, "cause", error)
    # Only our own messages are sure to quote no sentence.
    reason = str(cause) if isinstance(cause, SymptomRankError) else f"{type(cause).__name__}."
    failure = UnavailableError(
        f"A Ray worker could not embed: {reason} Check that every node has this version of symptomrank "
        "and can load the model, then index again: what is stored is kept."
    )
    failure.__cause__ = error
    return failure
