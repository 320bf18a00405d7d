"""Index with a peer, as its user would: read the files, embed, and upsert into embedded Qdrant.

python -m benchmarks.peers prepare PEER MODEL FOLDER TEXTS.json
python -m benchmarks.peers index PEER MODEL FOLDER CORPUS OUT
python -m benchmarks.peers embed PEER MODEL FOLDER TEXTS.json OUT.npy
"""

import html
import json
import os
import re
import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import qdrant_edge as edge

from benchmarks.peers.encoders import PEERS, Encode, prepare

# As many as `symptomrank index` takes at a time. sentence-transformers sorts them by length.
CHUNK = 4096


def documents(corpus: Path) -> Iterator[dict[str, str]]:
    for path in sorted(corpus.glob("*.trec")):
        for document in path.read_text(encoding="utf-8").split("</DOC>"):
            fields = re.findall(r"<(DOCNO|PRE|TEXT|POST)>(.*?)</\1>", document, re.DOTALL)
            if fields:
                yield {tag: html.unescape(value).strip() for tag, value in fields}


def index(encode: Encode, corpus: Path, out: Path) -> None:
    """It keeps no ledger, indexes no payload, and flushes once: all of which favours the peer."""
    out.mkdir()
    vectors = edge.EdgeVectorParams(
        encode(["a"]).shape[1], edge.Distance.Dot, datatype=edge.VectorStorageDatatype.Float16
    )
    shard = edge.EdgeShard.create(str(out), edge.EdgeConfig(vectors, wal_enabled=False))
    stream, ids = documents(corpus), count()
    while chunk := list(islice(stream, CHUNK)):
        embedded = encode([document["TEXT"] for document in chunk]).tolist()
        points = list(map(edge.Point, islice(ids, len(chunk)), embedded, chunk))
        shard.update(edge.UpdateOperation.upsert_points(points))
    shard.flush()
    print(shard.count(edge.CountRequest(exact=True)))
    shard.close()


def main() -> None:
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", NNCF_CI="1", ORT_DISABLE_TELEMETRY="1")
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    match sys.argv[1:]:
        case ["prepare", peer, model, folder, texts]:
            prepare(peer, model, Path(folder), json.loads(Path(texts).read_bytes()))
        case ["index", peer, model, folder, corpus, out]:
            index(PEERS[peer](model, Path(folder)), Path(corpus), Path(out))
        case ["embed", peer, model, folder, texts, out]:
            np.save(out, PEERS[peer](model, Path(folder))(json.loads(Path(texts).read_bytes())))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
