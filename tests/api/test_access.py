"""Who may read through a server for which no key is set."""

import os
import re
import socket
import subprocess
import sys

import httpx
import pytest

from symptomrank.errors import InputError
from symptomrank_api.callers import account_of
from tests.serving import announced_url, running

RANKING = "/symptoms/16/ranking"
NOBODY = 65534
# The interpreter may lie where no other account can run it, so it changes account once it is loaded.
_AS_NOBODY = f"""
import encodings.idna, http.client, os, sys
os.setuid({NOBODY})
connection = http.client.HTTPConnection(sys.argv[1])
connection.request("GET", sys.argv[2], headers=dict(zip(sys.argv[3::2], sys.argv[4::2])))
print(connection.getresponse().status)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux says who is calling")


def status_for_another_account(client, *header):
    if os.geteuid():
        pytest.skip("only root can call as another account")
    address = client.base_url.netloc.decode()
    return int(subprocess.check_output([sys.executable, "-c", _AS_NOBODY, address, RANKING, *header]))


@on_linux
def test_the_owner_gets_in_and_another_account_needs_the_key(api, small_folder):
    assert api.get(RANKING).status_code == 200
    assert status_for_another_account(api) == 401
    key = (small_folder / "api.key").read_text().strip()
    assert status_for_another_account(api, "Authorization", f"Bearer {key}") == 200


@on_linux
def test_another_account_cant_pass_for_the_owners_connection(api):
    with socket.create_connection(("127.0.0.1", api.base_url.port)) as owners:
        forwarded = "{}:{}".format(*owners.getsockname())
        assert status_for_another_account(api, "X-Forwarded-For", forwarded) == 403


def test_public_text_is_open_to_every_account(client_of):
    assert status_for_another_account(client_of(access="public")) == 200


@on_linux
def test_only_an_open_connection_has_an_account():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_server(("127.0.0.1", 0)) as other:
        with socket.create_connection(server.getsockname()) as client:
            ends = client.getsockname(), server.getsockname()
            assert account_of(*ends) == os.geteuid()
        assert account_of(*ends) is None
        assert account_of(other.getsockname(), server.getsockname()) is None


def test_behind_a_forwarded_port_the_printed_link_signs_in_and_its_key_lasts(client_of, tmp_path):
    data, log = tmp_path / "data", tmp_path / "log"
    env = {"SYMPTOMRANK_DATA": str(data), "SYMPTOMRANK_PUBLISHED_ON_LOOPBACK": "1"}
    with (
        running(["serve", "--port", "0"], env, log) as server,
        httpx.Client(base_url=announced_url(server, log), trust_env=False) as client,
    ):
        assert client.get("/status").status_code == 401
        assert client.get("/login?key=guess").status_code == 401
        link, key = re.search(r"Sign in: (\S+=(\S+))", log.read_text()).groups()
        assert client.get(link).headers["location"] == "/"
        assert client.get("/status").status_code == 200
    assert log.read_text().count(key) == 1
    assert [path.stat().st_mode & 0o077 for path in (data, data / "api.key")] == [0, 0]
    again = client_of(data=data, published_on_loopback=True)
    assert again.get("/status", headers={"Authorization": f"Bearer {key}"}).status_code == 200


@pytest.mark.parametrize("key", [" " * 16, "fifteen letters"])
def test_a_short_key_is_refused(client_of, key):
    with pytest.raises(InputError, match="fewer than 16"):
        client_of(api_key=key)
