import json
import os
import subprocess
import sys
from copy import deepcopy

from fastapi import FastAPI

from symptomrank_api.workbench import PAGES

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"
# Made-up names end at a 404, so the fuzzer gets real ones too. Methods that load torch are left out.
METHODS = ["learned", "config1", "config2", "config4", "config5", "llm"]
REAL = {
    "id": ["w01_0_1"],
    "symptom": ["16"],
    "like": ["w01_0_1"],
    "assessor": ["ann"],
    "qrels": ["truth"],
    **dict.fromkeys(["method", "first", "second", "system"], METHODS),
}


def page_paths():
    """The page's routes, which the published document leaves out."""
    app = FastAPI()
    for route in (route for pages in PAGES for route in pages.routes):
        app.add_api_route(route.path, route.endpoint, methods=route.methods)
    answers = {
        "responses": {"default": {"description": "HTML", "content": {"text/html": {}, "text/csv": {}}}}
    }
    document = app.openapi()
    paths = {
        path: {verb: each | answers for verb, each in verbs.items()}
        for path, verbs in document["paths"].items()
    }
    return paths, document["components"]["schemas"]


def offer_real_names(name, schema):
    if name in REAL:
        schema = schema.get("items", schema)
        schema.pop("anyOf", None)
        schema.pop("enum", None)
        schema["anyOf"] = [
            *({"const": each} for each in REAL[name]),
            {"enum": REAL[name]},
            {"type": "string"},
        ]


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(client_of, workspace, tmp_path):
    """SYMPTOMRANK_TEST_FUZZ_SECONDS=600 makes it a long run, with every phase and a new seed."""
    client = client_of(workspace)
    workspace.judging.uploads.add("qrels", "truth", b"16 0 w01_0_1 1\n16 0 w02_3_2 0\n")
    workspace.judging.judge("bob", 16, "w01_0_1", True, "evaluate")
    document, (paths, schemas) = client.get("/openapi.json").json(), page_paths()
    document["paths"] |= paths
    document["components"]["schemas"] |= schemas
    for operation in (each for verbs in document["paths"].values() for each in verbs.values()):
        for parameter in operation.get("parameters", ()):
            is_symptom = (parameter["in"], parameter["name"]) == ("path", "id")
            offer_real_names("symptom" if is_symptom else parameter["name"], parameter["schema"])
    verdict = deepcopy(document["components"]["schemas"]["VerdictDocument"])
    for name, schema in verdict["properties"].items():
        offer_real_names(name, schema)
    document["paths"]["/verdicts"]["post"]["requestBody"]["content"]["application/json"]["schema"] = verdict
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    seconds = os.environ.get("SYMPTOMRANK_TEST_FUZZ_SECONDS")
    length = ["--max-time", seconds] if seconds else ["--phases=fuzzing", "--max-examples=8", "--seed=0"]
    command = [
        "run",
        "openapi.json",
        f"--url={client.base_url}",
        f"--checks={CHECKS}",
        "--suppress-health-check=all",
    ]
    run = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", *command, *length],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    print(run.stdout, run.stderr)
    assert run.returncode == 0
    assert 'route="/compare/disagreements"' in client.get("/metrics").text
