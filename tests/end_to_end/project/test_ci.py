"""The GitHub Action and the GitLab template, step by step, with a mock of the comment API."""

import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import pytest
import yaml
from driver import PROGRAM, ROOT, TEST_PLUGINS, write
from manual import blocks
from repositories import SUITE, commit, git

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
BOT = {"type": "Bot", "login": "github-actions[bot]"}


class Comments(BaseHTTPRequestHandler):
    def answer(self):
        url, comments = urlparse(self.path), self.server.comments
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        status, reply = 200, sent
        if url.path == "/user" or self.headers["Authorization"] != "Bearer writes":
            status = 403
        elif self.command == "GET":
            page, size = (int(parse_qs(url.query)[key][0]) for key in ("page", "per_page"))
            reply = comments[(page - 1) * size : page * size]
        elif (self.command, url.path) == ("POST", "/repos/us/it/issues/7/comments"):
            comments.append({"id": len(comments), "user": BOT, **sent})
        else:
            comments[int(url.path.removeprefix("/repos/us/it/issues/comments/"))] |= sent
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def shell(script, folder, variables):
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    env = {
        **os.environ,
        "PATH": path,
        "HARNESS_PLUGIN_PATH": TEST_PLUGINS,
        "no_proxy": "*",
        **variables,
    }
    words = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True, check=False)


def run_action(api, event, ref, tmp_path_factory, **inputs):
    """In a shallow clone, as actions/checkout makes. Returns the last step and the summary."""
    runner = tmp_path_factory.mktemp("runner")
    git("clone", "--quiet", "--depth=1", "--branch", ref, Path.cwd().as_uri(), runner / "work")
    defaults = {name: one.get("default", "") for name, one in ACTION["inputs"].items()}
    inputs = {
        **defaults,
        "suite": "bench/suite.yaml",
        "token": "writes",
        "args": "--no-profile",
        **inputs,
    }
    variables = {
        "GITHUB_ACTION_PATH": ROOT,
        "GITHUB_API_URL": f"http://127.0.0.1:{api.server_port}",
        "GITHUB_EVENT_PATH": write(runner / "event.json", json.dumps(event)),
        "GITHUB_JOB": "gate",
        "GITHUB_REPOSITORY": "us/it",
        "RUNNER_TEMP": runner,
        **{f"GITHUB_{name}": runner / name for name in ("OUTPUT", "PATH", "STEP_SUMMARY")},
    }
    for step in ACTION["runs"]["steps"]:
        assert "${{" not in step["run"]
        own = {
            name: inputs[re.search(r"inputs\.(\S+)", text)[1]] for name, text in step["env"].items()
        }
        run = shell(step["run"], runner / "work", variables | own)
    return run, (runner / "STEP_SUMMARY").read_text()


def pull_request(base, files):
    """Main moves on, and gets slower, after the event's base. The branch `merge` is GitHub's."""
    git("switch", "--quiet", "--force-create", "feature", base)
    head = commit(files)
    git("switch", "--quiet", "--force-create", "merge", "main")
    git("merge", "--quiet", "--no-ff", "--no-edit", "--strategy-option=theirs", "feature")
    git("switch", "--quiet", "main")
    return {"pull_request": {"number": 7, "base": {"sha": base}, "head": {"sha": head}}}


def test_one_comment_follows_the_pull_request(repository, api, tmp_path_factory):
    commit({"cost": 2})
    person = {"type": "User", "login": "someone"}
    api.comments += [{"id": number, "user": person, "body": "Fine"} for number in range(120)]
    for files, status, words in (
        ({"cost": 3}, 1, "The gate fails"),
        ({"other": 1}, 0, "The gate passes"),
        (
            {"bench/suite.yaml": SUITE.replace("cat", "printenv INPUT_TOKEN || cut")},
            2,
            "couldn't run",
        ),
    ):
        run, summary = run_action(api, pull_request(repository, files), "merge", tmp_path_factory)
        assert run.returncode == status, run.stdout + run.stderr
        (ours,) = [one["body"] for one in api.comments if one["user"] == BOT]
        assert words in summary
        assert ours.endswith(summary)
        assert "writes" not in summary
        api.comments[0]["body"] = ours.splitlines()[0]  # someone pastes its marker
    assert "\n" not in api.comments[0]["body"]


def test_a_forks_head_is_gated_with_no_comment(repository, api, tmp_path_factory):
    event = pull_request(repository, {"other": 1})
    event["pull_request"]["base"]["sha"] = commit({"cost": 0.5})
    run, summary = run_action(api, event, "feature", tmp_path_factory, token="reads")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "::warning::No comment was written" in run.stdout
    assert "1 same" in summary


@pytest.mark.parametrize("base", ["", "stable", "origin/stable"])
def test_a_push(repository, api, tmp_path_factory, base):
    git("branch", "stable")
    commit({"cost": 2})
    event = {} if base else {"before": repository}
    run, summary = run_action(api, event, "main", tmp_path_factory, **{"base-ref": base})
    assert (run.returncode, api.comments) == (1, [])
    assert "+100%" in summary


def test_the_gitlab_template(repository):
    job = yaml.safe_load((ROOT / "packaging/ci/gitlab.yml").read_text())[".harness-gate"]
    commit({"cost": 2})
    own = {"HARNESS_SUITE": "bench/suite.yaml", "HARNESS_ARGS": "--no-profile --strict"}
    own["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = repository
    assert shell("\n".join(job["script"]), ".", job["variables"] | own).returncode == 1
    assert "<failure" in Path(job["artifacts"]["reports"]["junit"]).read_text()


def test_the_manuals_workflow_is_short_and_uses_inputs_that_exist():
    (text,) = [one for one in blocks("yml") if one.startswith("on: pull_request")]
    assert len(text.splitlines()) <= 10
    assert (
        yaml.safe_load(text)["jobs"]["gate"]["steps"][-1]["with"].keys() <= ACTION["inputs"].keys()
    )
