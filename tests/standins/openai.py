"""OpenAI's embeddings and chat routes, over HTTP on a free loopback port, with the real limits."""

import base64
import json
import zlib
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

import numpy as np

KEY = "sk-stand-in"


def embedding(text):
    """A hashed bag of words, of unit length."""
    vector = np.full(96, 0.01, np.float32)
    for word in text.lower().split():
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector / np.linalg.norm(vector)


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict
    status: int


class OpenAIStandIn(ThreadingHTTPServer):
    """`faults` are played one to a request: a status, "short", "nan", "html", or None for a good reply."""

    request_queue_size = 64

    def __init__(self, key=KEY):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.key = key
        self.requests = []
        self.faults = deque()
        self.redirect_to = ""
        self.unknown_options = set()
        self.filters = lambda sentence: False
        self.answer = lambda sentence: "Yes." if "I " in sentence else "no"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def embedded(self):
        """Every text that was paid for."""
        return [text for each in self.requests if each.status == 200 for text in each.body["input"]]

    def reply(self, path, headers, body):
        fault = self.faults.popleft() if self.faults else None
        if self.key and headers.get("authorization") != f"Bearer {self.key}":
            return _error(401, f"Incorrect API key provided: {headers.get('authorization')}")
        if isinstance(fault, int):
            return _error(fault, f"Failed on {body}")
        if fault == "html":
            return 200, "<html>Welcome</html>"
        if path == "/v1/embeddings":
            return _embeddings(body, fault)
        if path == "/v1/chat/completions":
            return self._chat(body, fault)
        return _error(404, "No such route")

    def _chat(self, body, fault):
        if unknown := self.unknown_options & set(body):
            return _error(400, "Unsupported value", min(unknown))
        sentence = json.loads(body["messages"][-1]["content"])["sentence"]
        if self.filters(sentence):
            return _error(400, "The prompt was filtered", "prompt")
        content, reason = self.answer(sentence), "stop"
        if content in ("yes", "no") and "response_format" in body:
            (field,) = body["response_format"]["json_schema"]["schema"]["required"]
            content = json.dumps({field: content}, indent=2)
        if content and len(content) > (room := 4 * body.get("max_tokens", len(content))):
            content, reason = content[:room], "length"
        choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", "content": content}}
        return 200, {"object": "chat.completion", "choices": [] if fault == "short" else [choice]}


def _embeddings(body, fault):
    texts = body["input"]
    tokens = [len(text.encode()) for text in texts]  # the most that a byte-level tokenizer can make
    if body["model"] != "text-embedding-3-large":
        return _error(404, "No such model")
    if not 0 < len(texts) <= 2048 or sum(tokens) > 300_000 or not all(0 < each <= 8192 for each in tokens):
        return _error(400, "Past a limit", "input")
    vectors = [embedding(text) * np.float32("nan" if fault == "nan" else 1) for text in texts]
    packed = body.get("encoding_format") == "base64"
    rows = [
        {"index": index, "embedding": base64.b64encode(vector).decode() if packed else vector.tolist()}
        for index, vector in enumerate(vectors)
    ]
    return 200, {"object": "list", "data": rows[fault == "short" :][::-1]}  # no order is promised


def _error(status, message, param=None):
    return status, {"error": {"message": message, "param": param}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, reply = self.server.reply(self.path, headers, body)
        self.server.requests.append(Request(self.path, headers, body, status))
        is_page = isinstance(reply, str)
        data = (reply if is_page else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/html" if is_page else "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        if status == 307:
            self.send_header("location", self.server.redirect_to)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        """Silent."""
