"""Finding, preparing and keeping the model. Each start is a new process, with a hub that gives nothing."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from safetensors.numpy import save_file

from symptomrank.encoders import MINILM, choose_encoder, load_encoder
from symptomrank.encoders.default_model import checked_weights, default_model, model_file
from symptomrank.encoders.hub import TOKENIZER, WEIGHTS
from symptomrank.encoders.sentence_transformer import load_model
from symptomrank.encoders.word_pieces import WordPieces
from symptomrank.errors import InputError, UnavailableError

ENCODE = """
import sys, pathlib
from symptomrank.encoders import choose_encoder, load_encoder
encoder = load_encoder(choose_encoder(None, "int8"), *map(pathlib.Path, sys.argv[1:]))
print(encoder.encode(["I lie awake."]).tolist())
assert not {"openvino_telemetry", "torch"} & set(sys.modules)
"""


@pytest.fixture(scope="module")
def answer():
    return f"{load_encoder(choose_encoder(None, 'int8')).encode(['I lie awake.']).tolist()}\n"


@pytest.fixture
def hub():
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_error(403)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.asked = []
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(hub, tmp_path):
    def run(*arguments, code=ENCODE, **env):
        usual = {
            "HOME": tmp_path,
            "XDG_CACHE_HOME": tmp_path / "cache",
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HF_HUB_OFFLINE": 0,
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        }
        env = os.environ | {name: str(value) for name, value in (usual | env).items()}
        return subprocess.run(
            [sys.executable, "-c", code, *arguments], env=env, capture_output=True, text=True
        )

    return run


def test_the_model_is_prepared_once_by_racing_processes_and_again_if_damaged(start, hub, answer, tmp_path):
    with ThreadPoolExecutor() as threads:
        racing = list(threads.map(lambda _: start(), range(2)))
    (kept,) = tmp_path.rglob("all-MiniLM-*")
    written = kept.stat().st_mtime_ns
    reusing = start()
    assert kept.stat().st_mtime_ns == written

    kept.write_bytes(kept.read_bytes()[: -(2**22)] + bytes(2**22))
    for run in (*racing, reusing, start()):
        assert (run.returncode, run.stdout, run.stderr) == (0, answer, "")
    assert hub.asked == []


def test_a_model_folder_needs_no_network_and_no_writable_cache(start, hub, answer, tmp_path):
    for name in (TOKENIZER, WEIGHTS):
        (tmp_path / name).symlink_to(model_file(name, None))
    no_folder = tmp_path / TOKENIZER
    run = start(tmp_path, HOME=no_folder, XDG_CACHE_HOME=no_folder, HF_HUB_CACHE=no_folder)
    assert (run.returncode, run.stdout, hub.asked) == (0, answer, [])


@pytest.mark.parametrize("offline", [0, 1])
def test_with_no_model_to_be_had_the_error_says_what_to_set(start, tmp_path, offline):
    error = start(HF_HUB_CACHE=tmp_path / "nothing", HF_HUB_OFFLINE=offline).stderr.splitlines()[-1]
    assert "UnavailableError" in error
    assert "SYMPTOMRANK_MODEL_FOLDER" in error


@pytest.mark.usefixtures("reference")
def test_another_model_is_asked_for_only_if_not_cached_and_a_refusal_is_no_outage(start, hub):
    code = """
from symptomrank.encoders import MINILM
from symptomrank.encoders.sentence_transformer import load_model
load_model(MINILM)
load_model("someone/gated")
"""
    assert "NotReadyError: someone/gated" in start(code=code).stderr.splitlines()[-1]
    assert hub.asked
    assert all("someone/gated" in path for path in hub.asked)


@pytest.mark.parametrize("lacking", ["modules.json", "1_Pooling", "tokenizer.json"])
@pytest.mark.usefixtures("reference")
def test_a_partly_cached_model_that_cannot_be_completed_is_refused(lacking, tmp_path, monkeypatch):
    whole = model_file(WEIGHTS, None).parent
    partial = tmp_path / whole.relative_to(HF_HUB_CACHE)
    partial.mkdir(parents=True)
    for path in whole.iterdir():
        if path.name != lacking:
            (partial / path.name).symlink_to(path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UnavailableError, match="only partly"):
        load_model(MINILM)


@pytest.mark.parametrize(
    ("name", "read"),
    [(TOKENIZER, lambda folder: WordPieces(default_model(folder))), (WEIGHTS, checked_weights)],
)
def test_a_missing_or_damaged_file_is_named(tmp_path, name, read):
    with pytest.raises(InputError, match=f"has no {name}"):
        read(tmp_path)
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read(tmp_path)


def test_other_weights_of_the_same_shape_are_refused(tmp_path):
    weights = checked_weights(None)
    weights["encoder.layer.3.output.dense.bias"] += np.float32(0.01)
    save_file(weights, tmp_path / WEIGHTS)
    with pytest.raises(InputError, match="another model's"):
        checked_weights(tmp_path)
