import re

import pytest

from symptomrank.limits import REQUEST_BYTES

KEY = "correct horse battery"
RANKING = "/symptoms/16/ranking"
BROWSER = {"Accept": "text/html"}


@pytest.fixture
def keyed(client_of):
    return client_of(api_key=KEY)


def test_only_the_right_bearer_key_gets_in(keyed):
    for wrong in (
        b"",
        b"Bearer",
        b"Bearer correct",
        b"Bearer correct horse battery!",
        b"Basic correct horse battery",
        b"Bearer \xff",
    ):
        answer = keyed.get(RANKING, headers={b"Authorization": wrong})
        assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        assert answer.json()["status"] == 401
    assert (
        keyed.get(RANKING, headers={"Authorization": f"bearer {KEY}", "Host": "lab.example"}).status_code
        == 200
    )


def test_every_route_but_the_probes_needs_the_key(keyed):
    paths = keyed.get("/openapi.json", headers={"Authorization": f"Bearer {KEY}"}).json()["paths"]
    requests = [(method, re.sub(r"{\w+}", "1", path)) for path in paths for method in paths[path]]
    requests += [
        ("get", path) for path in ("/", "/docs", "/openapi.json", "/healthz/x", "/login%2F..%2Fstatus")
    ]
    let_in = {path for method, path in requests if keyed.request(method, path).status_code != 401}
    assert let_in == {"/healthz", "/readyz"}


def test_a_browser_logs_in_and_goes_back_where_it_was(keyed):
    form = keyed.get(f"{RANKING}?limit=1", headers=BROWSER)
    assert form.status_code == 401
    assert f'value="{RANKING}?limit=1"' in form.text
    assert keyed.post("/login", data={"key": "wrong"}).status_code == 401
    assert not keyed.cookies
    answer = keyed.post("/login", data={"key": KEY, "then": f"{RANKING}?limit=1"})
    cookie = answer.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "horse" not in cookie
    assert len(keyed.get(answer.headers["location"]).json()["results"]) == 1


def test_a_cookie_is_good_only_unchanged_and_for_its_own_server(keyed, client_of):
    ((name, token),) = keyed.post("/login", data={"key": KEY}).cookies.items()
    assert keyed.get(RANKING, headers={"Cookie": f"{name}={token[:-1]}"}).status_code == 401
    assert client_of(api_key=KEY).get(RANKING, headers={"Cookie": f"{name}={token}"}).status_code == 401


def test_login_neither_leaves_the_server_nor_writes_markup(keyed):
    for then in (
        "//elsewhere.example",
        "/\\elsewhere.example",
        "https://elsewhere.example",
        "/\t/elsewhere.example",
    ):
        location = keyed.post("/login", data={"key": KEY, "then": then}).headers["location"]
        assert re.match(r"/[\w%]", location)
    assert "<script>" not in keyed.post("/login", data={"then": '"><script>'}).text


def test_a_link_from_another_site_needs_no_second_sign_in(keyed):
    keyed.post("/login", data={"key": KEY})
    assert keyed.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).is_success


def test_signing_out_ends_that_browsers_session_and_no_other(keyed):
    sessions = []
    for _ in range(2):
        ((name, token),) = keyed.post("/login", data={"key": KEY}).cookies.items()
        sessions.append({"Cookie": f"{name}={token}"})
        keyed.cookies.clear()
    assert 'action="/logout"' in keyed.get("/", headers=sessions[0]).text
    assert keyed.post("/logout", headers=sessions[0]).headers["location"] == "/login"
    assert [keyed.get(RANKING, headers=each).status_code for each in sessions] == [401, 200]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "127.0.0.1:8000", "[::1]:8000"])
def test_a_keyless_server_answers_to_loopback_names(api, host):
    assert api.get(RANKING, headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:8000"},
        {"Host": "rebound.example", "Origin": "http://rebound.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"X-Forwarded-For": "203.0.113.7"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_other_sites_can_neither_read_nor_write(api, headers):
    verdict = {"assessor": "intruder", "symptom": 16, "id": "ann_1_0", "relevant": False}
    assert api.get(RANKING, headers=headers).status_code == 403
    assert api.post("/verdicts", json=verdict, headers=headers).status_code == 403
    assert api.get("/status").json()["verdicts"] == 0


def test_a_link_from_another_site_works_but_its_form_does_not(api):
    navigation = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert api.get(RANKING, headers=navigation).status_code == 200
    assert api.post("/refit", headers=navigation).status_code == 403


def test_a_logged_in_browser_is_not_lent_to_other_sites(keyed):
    keyed.post("/login", data={"key": KEY})
    assert keyed.post("/refit", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403


@pytest.mark.parametrize("states_length", [True, False])
def test_an_oversized_body_is_refused(api, states_length):
    body = b" " * (REQUEST_BYTES + 1)
    answer = api.post(
        "/verdicts",
        content=body if states_length else iter([body]),
        headers={"Content-Type": "application/json"},
    )
    assert (answer.status_code, answer.json()["status"]) == (413, 413)


def test_answers_and_refusals_are_not_stored_framed_or_shared(api):
    for answer in (api.get(RANKING), api.get(RANKING, headers={"Origin": "null"})):
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["x-content-type-options"] == "nosniff"
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        assert "access-control-allow-origin" not in answer.headers
