"""The real server, on a socket."""

import json
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection

import numpy as np
import pandas as pd
import psutil
import requests

from recommender.web import limits
from tests.waiting import eventually
from tests.web.conftest import MARKUP, serving

QUICK = {"algorithms": ["sklearn.logistic_regression", "sklearn.naive_bayes"]}
STREAM = {"Accept": "application/x-ndjson"}


def start_long_probe(server):
    table = pd.DataFrame(np.random.default_rng(0).integers(9, size=(50_000, 20))).add_prefix("x")
    form = {"target": "x0", "budget": "4min", "algorithms": ["sklearn.gradient_boosting", "sklearn.rbf_svm"]}
    files = {"file": ("long.csv", table.to_csv(index=False))}
    return requests.post(f"{server.url}/recommend", form, files=files, headers=STREAM, stream=True)


def test_it_listens_on_loopback_alone(server):
    listening = [
        c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]


def test_an_upload_is_probed_and_deleted(server, csv):
    files = {"file": ("../mine.csv", csv)}
    answer = requests.post(f"{server.url}/recommend", QUICK | {"target": MARKUP}, files=files).json()
    assert (answer["problem"]["rows"], answer["problem"]["features"]) == (600, 4)
    assert list(answer["problem"]["dropped"]) == [f"{MARKUP}!"]
    first = answer["ranking"][0]
    assert first["metrics"]["quality"]["source"] == "measured"
    assert "'mine.csv'" in first["code"]
    assert str(server.scratch) not in json.dumps(answer)
    assert eventually(lambda: not list(server.scratch.iterdir()))


def test_a_wrong_target_gets_the_nearest_names(server, csv):
    response = requests.post(f"{server.url}/recommend", {"target": "x00"}, files={"file": ("a.csv", csv)})
    assert (response.status_code, response.json()["field"]) == (422, "target")
    assert "x0" in response.json()["cause"].replace("x00", "")


def test_probes_hold_up_nothing_are_limited_and_end_with_their_clients(server):
    with ExitStack() as probes:
        for _ in range(limits.AT_ONCE["probes"]):
            assert probes.enter_context(start_long_probe(server)).status_code == 200
        refused = start_long_probe(server)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
        assert requests.post(f"{server.url}/recommend", json={"rows": 99, "features": 3}).json()["ranking"]
    assert eventually(lambda: not psutil.Process(server.process.pid).children())
    assert eventually(lambda: not list(server.scratch.iterdir()))


def test_a_killed_server_leaves_no_upload(tmp_path):
    with serving(tmp_path) as server, start_long_probe(server) as probe:
        lines = probe.iter_lines(chunk_size=1)
        assert next(line for line in lines if b"Probing" in line)
        server.process.kill()
        assert eventually(lambda: not list(tmp_path.iterdir()))


def test_an_upload_past_the_limit_is_refused_unread(server):
    connection = HTTPConnection(server.url.removeprefix("http://"))
    connection.request("POST", "/recommend", headers={"Content-Length": str(2 * limits.MAX_UPLOAD_BYTES)})
    response = connection.getresponse()
    assert (response.status, json.load(response)["field"]) == (413, "body")
    connection.close()


def test_the_terminal_and_http_hold_the_same_conversation(server):
    turns = ["I have 230k samples", "40 features", "how long will an SVC take?", "and with half the rows?"]
    command = [sys.executable, "-m", "recommender", "chat", "--json"]
    printed = subprocess.check_output(command, input="\n".join(turns), text=True).splitlines()
    for count, line in enumerate(printed, 1):
        messages = [{"role": "user", "content": turn} for turn in turns[:count]]
        assert requests.post(f"{server.url}/chat", json={"messages": messages}).json() == json.loads(line)
    assert json.loads(printed[3])["problem"] == {"rows": 115_000, "features": 40}


def test_the_report_is_served(server):
    response = requests.get(f"{server.url}/report")
    assert response.status_code == 200
    assert "the shipped corpus" in response.text


def test_schemathesis_finds_no_fault(server, tmp_path):
    options = (
        "--seed 1 --max-examples 25 --phases examples,fuzzing "
        "--generation-database none --exclude-path /report"
    )
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{server.url}/openapi.json",
        "--checks",
        checks,
    ]
    run = subprocess.run([*command, *options.split()], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 7" in run.stdout
