"""config1 to config5 against a plain NumPy statement of the paper, and one list from every way in."""

import re
from collections import Counter

import httpx
import ir_measures
import numpy as np
import pytest
from typer.testing import CliRunner

from symptomrank import Workspace
from symptomrank.encoders.sentence_transformer import load_model
from symptomrank.formats.corpus import read_sentences
from symptomrank.formats.rankings import format_rankings
from symptomrank.methods import METHODS
from symptomrank.questionnaires import load_questionnaire
from symptomrank_cli.main import app
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index
from tests.serving import serving
from tests.standins.openai import KEY, OpenAIStandIn, embedding

sentence_transformers = pytest.importorskip("sentence_transformers")
transformers = pytest.importorskip("transformers")

SLEEP, SADNESS = 16, 1
RELEVANT = ["w01_0_1", "w04_0_2", "w09_1_0", "w12_1_0"]
FLOAT16 = 1e-3
"""Bounds what storing a unit vector in half precision does to a cosine."""


@pytest.fixture(scope="module")
def corpus():
    """Over 1000 texts by id, some of them equal."""
    texts = {each.id: each.text for each in read_sentences(SAMPLE / "sample.trec")}
    more = [text for each in load_questionnaire("adhd").symptoms for text in each.examples + each.near_misses]
    more += [text for each in load_questionnaire("bdi-ii").symptoms for text in each.near_misses]
    return texts | {f"x_{number}_0": text for number, text in enumerate(more + more[:20])}


@pytest.fixture(scope="module")
def small_models(tmp_path_factory):
    """The first layer of real models, for speed. The encoder pools by CLS, as bge does."""
    from sentence_transformers.sentence_transformer.modules import Pooling

    folder, one_layer = tmp_path_factory.mktemp("models"), {"num_hidden_layers": 1}
    encoder = load_model("sentence-transformers/all-MiniLM-L6-v2", config_kwargs=one_layer)
    sentence_transformers.SentenceTransformer(modules=[encoder[0], Pooling(384, "cls")]).save(
        str(folder / "encoder"), create_model_card=False
    )
    cross = load_model("cross-encoder/ms-marco-MiniLM-L6-v2", "CrossEncoder", config_kwargs=one_layer)
    cross.save(str(folder / "cross"), create_model_card=False)
    return folder


@pytest.fixture(scope="module")
def environment(small_models):
    with OpenAIStandIn() as openai, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", openai.url)
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setenv("SYMPTOMRANK_LLM_MODEL", "judge")
        patch.setenv("SYMPTOMRANK_HOSTED_METHODS", "config4,llm")
        patch.setenv("SYMPTOMRANK_CROSS_ENCODER_MODEL", str(small_models / "cross"))
        for name in ("RERANK", "TUNE", "ENSEMBLE"):
            patch.setenv(f"SYMPTOMRANK_{name}_MODEL", str(small_models / "encoder"))
        yield


def prepared(folder, texts, **settings):
    documents = (f"<DOC><DOCNO>{id}</DOCNO><TEXT>{text}</TEXT></DOC>\n" for id, text in texts.items())
    (folder / "corpus.trec").write_text("".join(documents), encoding="utf-8")
    qrels = [f"{SLEEP} 0 {id} 1\n" for id in RELEVANT] + [f"{SLEEP} 0 w04_0_1 0\n"]
    (folder / "qrels.txt").write_text("".join(qrels))
    workspace = Workspace(data=folder / "data", **settings)
    index(workspace, folder / "corpus.trec", preprocess=True)
    workspace.learn(folder / "qrels.txt")
    return workspace


@pytest.fixture(scope="module")
def paper(environment, corpus, tmp_path_factory):
    with prepared(tmp_path_factory.mktemp("paper"), corpus) as workspace:
        yield workspace


def preprocessed(text):
    if not {"i", "me", "my", "myself", "we", "us", "our", "ourselves"} & set(
        re.findall(r"\w+", text.lower())
    ):
        return None
    return " ".join("".join(c for c in text.lower() if c.isalnum() or c.isspace()).split())


def cosines(these, those):
    these, those = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (these, those))
    return these @ those.T


def bm25(texts, query, k1=1.5, b=0.75):
    bags = [Counter(re.findall(r"\w+", text.lower())) for text in texts]
    lengths = np.array([bag.total() for bag in bags])
    counts = np.array([[bag[word] for bag in bags] for word in re.findall(r"\w+", query.lower())])
    idf = np.log((len(texts) + 1) / np.count_nonzero(counts, axis=1).clip(1))
    return idf @ (counts * (k1 + 1) / (counts + k1 * (1 - b + b * lengths / lengths.mean())))


def cls_vectors(folder, texts):
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(texts, padding=True, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(folder).requires_grad_(False)
    return model(**inputs).last_hidden_state[:, 0].numpy()


def ids(hits):
    return [hit.sentence.id for hit in hits]


@pytest.mark.parametrize(("method", "form"), [("config1", str), ("config2", preprocessed)])
def test_the_first_stage_is_the_cosine_to_the_centroid(paper, corpus, method, form):
    encode = paper.parts.embedding.encoder.encode
    texts = {id: form(text) for id, text in corpus.items() if form(text)}
    vectors = encode(list(texts.values()))
    judged, unjudged = [corpus[id] for id in RELEVANT], paper.questionnaire.find(SADNESS).examples
    for symptom, examples in ((SLEEP, judged), (SADNESS, unjudged)):
        centroid = encode([form(text) for text in examples if form(text)]).mean(axis=0, keepdims=True)
        expected = dict(zip(texts, cosines(vectors, centroid)[:, 0], strict=True))
        hits = paper.rank(symptom, method).hits
        found = [expected[id] for id in ids(hits)]
        assert found == pytest.approx(sorted(expected.values(), reverse=True)[:1000], abs=FLOAT16)
        assert found == pytest.approx([hit.score for hit in hits], abs=FLOAT16)


@pytest.mark.parametrize("method", ["config3", "config4", "config5"])
def test_the_top_100_stay_and_the_rest_go_by_their_mean_similarity(paper, corpus, small_models, method):
    first, hits = paper.rank(SLEEP, "config1").hits, paper.rank(SLEEP, method).hits
    assert ids(hits[:100]) == ids(first[:100])
    assert len(hits) == 1000 and sorted(ids(hits)) == sorted(ids(first)) and ids(hits) != ids(first)

    tail, examples = [hit.sentence.text for hit in hits[100:]], [corpus[id] for id in RELEVANT]
    if method == "config3":
        similarities = cosines(*(cls_vectors(small_models / "encoder", texts) for texts in (tail, examples)))
    elif method == "config4":
        similarities = cosines(*(np.array([embedding(text) for text in texts]) for texts in (tail, examples)))
    else:
        similarities = np.array([bm25(tail, example) for example in examples]).T
    assert np.diff(similarities.mean(axis=1)).max() < 1e-6


@pytest.mark.parametrize("method", [f"config{number}" for number in range(1, 6)])
def test_the_order_survives_a_run_file_and_ir_measures(paper, tmp_path, method):
    ranking = paper.rank(SLEEP, method)
    (tmp_path / "run").write_text(format_rankings([ranking], "trec"))
    run = list(ir_measures.read_trec_run(str(tmp_path / "run")))
    assert [line.doc_id for line in run] == ids(ranking.hits)
    assert (np.diff(np.float32([line.score for line in run])) < 0).all()
    # With every other hit relevant, AP falls or rises if any two neighbours change places.
    qrels = {str(SLEEP): dict.fromkeys(ids(ranking.hits[::2]), 1)}
    expected = np.mean([found / (2 * found - 1) for found in range(1, len(ranking.hits[::2]) + 1)])
    assert ir_measures.AP.calc_aggregate(qrels, run) == pytest.approx(expected, abs=1e-12)


@pytest.fixture(scope="module")
def server(environment, corpus, tmp_path_factory):
    """A small corpus and a questionnaire of one item, fine-tuned, behind a real server."""
    few = dict(list(corpus.items())[:110]) | {id: corpus[id] for id in RELEVANT}
    folder = tmp_path_factory.mktemp("both")
    item = f"{{id: {SLEEP}, name: Sleep, description: I sleep badly, near_misses: [Cats sleep a lot]}}"
    (folder / "sleep.yaml").write_text(f"items: [{item}]")
    with prepared(folder, few, questionnaire=str(folder / "sleep.yaml")) as workspace:
        workspace.fine_tune()
        with serving(workspace) as url:
            yield workspace, url


@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_the_command_and_rest_give_one_list(server, method):
    workspace, url = server
    reply = httpx.get(f"{url}/symptoms/{SLEEP}/ranking?method={method}&format=trec", timeout=600)
    with workspace.parts.db.write() as connection:  # or the command would only read what the server left
        connection.execute("DELETE FROM rankings")
    command = ["rank", "--method", method, "--symptom", str(SLEEP)]
    env = {
        "SYMPTOMRANK_DATA": str(workspace.settings.data),
        "SYMPTOMRANK_QUESTIONNAIRE": workspace.settings.questionnaire,
    }
    done = CliRunner().invoke(app, command, env=env, catch_exceptions=False)
    assert reply.status_code == 200 and reply.text.count("\n") > 50
    assert done.stdout == reply.text
