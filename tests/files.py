"""Small corpus files, and what an index holds."""

from html import escape

from symptomrank.corpus.payloads import sentence_of


def trec(path, texts, **context):
    """Write `{id: text}`, or pairs, as a TREC file."""
    around = "".join(f"<{name.upper()}>{value}</{name.upper()}>" for name, value in context.items())
    pairs = texts.items() if isinstance(texts, dict) else texts
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(
            f"<DOC>\n<DOCNO>{id}</DOCNO>{around}\n<TEXT>{escape(text)}</TEXT>\n</DOC>\n" for id, text in pairs
        )
    )
    return path


def held(workspace):
    """`{id: text}` of all that is in Qdrant, once the ledger is found to agree with it."""
    folder = workspace.parts
    points = [point for (point,) in folder.db.rows("SELECT DISTINCT point FROM occurrences")]
    sentences = [sentence_of(point.payload) for point in folder.store.retrieve("sentences", points)]
    assert len(points) == len(sentences) == folder.store.count("sentences") == workspace.status().sentences
    return {sentence.id: sentence.text for sentence in sentences}


def ids(ranking):
    return [hit.sentence.id for hit in ranking.hits]
