import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pytest
from starlette.exceptions import HTTPException

from symptomrank import Workspace
from symptomrank.errors import InputError
from symptomrank_api.gate import SLOW_AT_ONCE, SLOW_WAITING, Gate
from symptomrank_indexer import index
from tests.files import ids, trec
from tests.serving import announced_url, running
from tests.standins.openai import KEY, OpenAIStandIn


@pytest.fixture
def openai():
    with OpenAIStandIn() as server:
        yield server


@pytest.fixture
def hosted(openai):
    return {"openai_api_key": KEY, "openai_base_url": openai.url, "llm_model": "judge"}


@pytest.fixture
def held(openai):
    """The chat model sets the first event when it is asked, and answers once the second is set."""
    asked, released = Event(), Event()

    def answer(sentence):
        asked.set()
        released.wait(120)
        return "yes"

    openai.answer = answer
    yield asked, released
    released.set()


def test_a_key_in_the_environment_lets_no_caller_send_text(client_of, hosted, openai):
    client = client_of(**hosted)
    for method in ("llm", "config4", "LLM"):
        for path in (
            "/symptoms/1/ranking?method=",
            "/symptoms/1/passages?method=",
            "/symptoms/1/pool?assessor=ann&system=",
            "/symptoms/1/disagreements?first=learned&second=",
            "/explore/1?method=",
        ):
            answer = client.get(path + method)
            assert (answer.status_code, "SYMPTOMRANK_HOSTED_METHODS" in answer.text) == (403, True)
    assert [each["available"] for each in client.get("/methods").json() if each["hosted"]] == [False, False]
    assert openai.requests == []


def test_the_operator_turns_on_one_method_at_a_time(client_of, hosted, openai):
    client = client_of(**hosted, hosted_methods="llm")
    assert client.get("/symptoms/2/ranking?method=llm").json()["method"] == "llm"
    assert client.get("/symptoms/2/ranking?method=config4").status_code == 403
    assert {request.path for request in openai.requests} == {"/v1/chat/completions"}


def test_a_misspelt_hosted_method_stops_the_server(tmp_path):
    with pytest.raises(InputError, match="config4 and llm"):
        Gate(Workspace(data=tmp_path, hosted_methods="llm,config44"))


def test_a_slow_method_runs_once_for_a_crowd_and_blocks_nobody(client_of, hosted, openai, held):
    client, (asked, released) = client_of(**hosted, hosted_methods="llm"), held
    others = ("/healthz", "/readyz", "/symptoms/3/ranking", "/search?q=sleep", "/methods", "/")
    crowd = 50  # more than the server has threads
    with ThreadPoolExecutor(crowd) as pool:
        answers = [pool.submit(client.get, "/symptoms/3/ranking?method=llm") for _ in range(crowd)]
        assert asked.wait(120)
        statuses = [client.get(path).status_code for path in others]
        were_waiting = not any(answer.done() for answer in answers)
        released.set()
    assert (statuses, were_waiting) == ([200] * len(others), True)
    assert len({answer.result().raise_for_status().text for answer in answers}) == 1
    assert len(openai.requests) == 3


def test_past_the_bound_slow_work_is_refused_and_cached_rankings_are_not(small_folder):
    async def overload(gate):
        released, ranking = Event(), await gate.rank(4, "config5")
        waiting = [
            asyncio.create_task(gate.slow(released.wait, 120)) for _ in range(SLOW_AT_ONCE + SLOW_WAITING)
        ]
        try:
            with pytest.raises(HTTPException, match="429"):
                await gate.rank(5, "config5")
            assert await gate.rank(4, "config5") is ranking
        finally:
            released.set()
        await asyncio.gather(*waiting)
        assert (await gate.rank(5, "config5")).method == "config5"

    with Workspace(data=small_folder) as workspace:
        asyncio.run(overload(Gate(workspace)))


def test_a_caller_never_gets_a_ranking_that_began_before_an_earlier_write(hosted, held, tmp_path):
    asked, released = held

    async def overlap(gate):
        early = asyncio.create_task(gate.rank(16, "llm"))
        assert await asyncio.to_thread(asked.wait, 120)
        await asyncio.to_thread(index, workspace, trec(tmp_path / "b.trec", {"bob_1_0": "I sleep all day."}))
        late = asyncio.create_task(gate.rank(16, "llm"))
        await asyncio.sleep(0)
        released.set()
        return [set(ids(each)) for each in await asyncio.gather(early, late)]

    with Workspace(data=tmp_path / "data", hosted_methods="llm", **hosted) as workspace:
        index(workspace, trec(tmp_path / "a.trec", {"ann_1_0": "I lie awake."}))
        assert asyncio.run(overlap(Gate(workspace))) == [{"ann_1_0"}, {"ann_1_0", "bob_1_0"}]


def test_stopping_the_server_ends_a_slow_ranking_and_tells_its_caller(small_folder, openai, held, tmp_path):
    log, (asked, _) = tmp_path / "log", held
    openai.handle_error = lambda *_: None  # Its late answers find nobody.
    settings = {
        "DATA": str(small_folder),
        "HOSTED_METHODS": "llm",
        "LLM_MODEL": "judge",
        "LLM_URL": openai.url,
    }
    env = {f"SYMPTOMRANK_{name}": value for name, value in (settings | {"LLM_API_KEY": KEY}).items()}
    with ThreadPoolExecutor(1) as pool, running(["serve", "--port", "0"], env, log) as server:
        url = f"{announced_url(server, log)}/symptoms/6/ranking?method=llm"
        answer = pool.submit(httpx.get, url, timeout=120, trust_env=False)
        assert asked.wait(120)
    assert (answer.result().json()["status"], server.returncode, openai.requests) == (503, 130, [])
    assert "Traceback" not in log.read_text()
