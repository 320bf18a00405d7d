import socket
from pathlib import Path

import httpx
import pytest

from symptomrank.errors import InputError
from symptomrank.settings import Settings
from symptomrank_api.server import listen
from symptomrank_cli.serving import SAMPLE
from tests.serving import announced_url, running


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1"])
def test_no_address_but_loopback_is_served_without_a_key(host):
    with pytest.raises(InputError, match="SYMPTOMRANK_API_KEY"):
        listen(Settings(), host, 0)


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        listen(Settings(), "localhost", taken.getsockname()[1])


@pytest.mark.usefixtures("small_folder")  # The model is cached by now.
def test_a_default_run_works_beside_serve_and_neither_connects_outside_nor_logs_text(cli, tmp_path):
    places, log = tmp_path / "places", tmp_path / "log"
    env = {
        "SYMPTOMRANK_DATA": str(tmp_path / "data"),
        "PYTHONPATH": str(Path(__file__).with_name("watch")),
        "WATCH_LOG": str(places),
        "CI": "",  # Libraries hold back their telemetry where this is set.
    }
    with (
        running(["serve", "--port", "0"], env, log) as server,
        httpx.Client(base_url=announced_url(server, log), timeout=120, trust_env=False) as client,
    ):
        assert client.get("/symptoms/16/ranking").status_code == 409
        assert cli("index", SAMPLE, env=env).returncode == 0
        first = client.get("/symptoms/16/ranking").json()["results"][0]["text"]
        assert client.get("/search", params={"q": first}).json()["results"][0]["text"] == first
        assert (
            cli("rank", "--symptom", 16, env=env).stdout
            == client.get("/symptoms/16/ranking?format=trec").text
        )
    assert server.returncode == 0
    assert set(places.read_text().split()) == {"unix", "127.0.0.1"}
    assert "GET /search 200" in log.read_text()
    assert max(first.split(), key=len) not in log.read_text()
    assert "Traceback" not in log.read_text()
