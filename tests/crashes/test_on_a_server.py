"""The course again, on the real server that SYMPTOMRANK_TEST_QDRANT_URL names, with each step killed many times."""

import os
import random
import signal
import subprocess

import pytest

from symptomrank import Workspace
from tests.crashes.course import State, run_course
from tests.crashes.trials import started
from tests.store.servers import drop_collections, real_server


@pytest.fixture
def served(tmp_path):
    url, key = real_server()
    with Workspace(data=tmp_path / "data", qdrant_url=url, qdrant_api_key=key) as workspace:
        workspace.ping()
        yield workspace
    drop_collections(url, key)


def test_steps_that_are_killed_later_and_later_end_as_unbroken_ones(served, tmp_path_factory):
    course, rng = run_course(tmp_path_factory.mktemp("course"), size=3000), random.Random(0)
    url, key = real_server()
    env = {"SYMPTOMRANK_QDRANT_URL": url, "SYMPTOMRANK_QDRANT_API_KEY": key or ""}
    for name in ("index", "learn", "forget", "optimize"):
        step, seconds, kills = course[name], 0.3, 0
        while True:
            with started(step.arguments, served.settings.data, **env) as process:
                try:
                    _, messages = process.communicate(timeout=seconds)
                    break
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, rng.choice([signal.SIGKILL, signal.SIGINT]))
                    process.communicate(timeout=60)
            seconds, kills = seconds * rng.uniform(1.05, 1.25), kills + 1
        print(f"{name}: {kills} kills")
        assert kills and process.returncode == 0, messages
        state = State.of(served)
        assert state.sentences == step.after.sentences
        for ranking, hits in step.after.rankings.items():
            # The two engines add in their own orders, so near ties may swap.
            assert [score for _, score in state.rankings[ranking]] == pytest.approx(
                [score for _, score in hits], abs=0.02
            )
