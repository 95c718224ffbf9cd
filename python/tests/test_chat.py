"""The agent for OpenAI-compatible servers, against a scripted one on loopback."""

import contextlib
import json
import re
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import CHECKOUT, patience

import patience_rl
from patience_rl.chat import ChatAgent, ChatError

pytestmark = pytest.mark.extras
KEY = "sk-kept-secret"
NASTY = "\x1b[2J\x1b]0;title\x07</script><img src=x onerror=alert(1)>=cmd|"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(request | {"key": self.headers["Authorization"]})
            status, content = self.server.script(len(self.server.requests), request["messages"][0]["content"])
        body = {"choices": [{"message": {"content": content}}]} if status == 200 else {"error": content}
        self.send_response(status)
        for header in {"Content-Type": "application/json", "Retry-After-Ms": "1", "Location": content}.items():
            if header[0] != "Location" or status == 307:
                self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def scripted(script):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests, server.lock = script, [], threading.Lock()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def last_move(_, prompt):
    assert prompt.startswith("You are playing") and prompt.count("\n\n") == 1
    return 200, f"Final answer: {prompt.rpartition(' ')[2]}"


@pytest.fixture(autouse=True)
def with_a_key(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    monkeypatch.chdir(tmp_path)


def test_the_manuals_run_outlasts_faults_and_resumes(tmp_path):
    def failing(count, prompt):
        faults = {2: (500, "busy"), 5: (429, "slow down")}
        return faults.get(count, last_move(count, prompt)) if count < 150 else (401, f"{KEY} is void {NASTY}")

    def rambling(count, prompt):
        return 200, {1: "", 9: None, 17: NASTY * 200_000}.get(count, last_move(count, prompt)[1])

    def run(*more):
        shown = re.search(r"^patience (eval .*)", (CHECKOUT / "docs/text.md").read_text(), re.MULTILINE)[1]
        agent = f"{shlex.quote(sys.executable)} -m patience_rl.chat --batch-size 4"
        words = [re.sub(r"http\S+", server.url, w).replace("patience-chat", agent) for w in shlex.split(shown)]
        return subprocess.run(
            [patience_rl.program(), *words, "--episodes=8", *more], capture_output=True, text=True, check=False
        )

    with scripted(failing) as server:
        failed = run()
        assert failed.returncode == 1 and "401" in failed.stderr and "KEY is void" in failed.stderr
        server.script, server.requests = rambling, []
        resumed, asked_to_resume = run("--resume", "--trace", "trace"), len(server.requests)
        assert resumed.returncode == 0, resumed.stderr
        assert run("--resume").returncode == 0 and len(server.requests) == asked_to_resume
        assert {(r["model"], r["max_tokens"], r["key"]) for r in server.requests} == {("mine", 2000, f"Bearer {KEY}")}

        server.script, server.requests = last_move, []
        agent = ChatAgent("mine", server.url)
        patience_rl.evaluate(agent, "klondike-draw3", [], text=True, episodes=8, trace="unbroken")

    mine, unbroken = (
        [json.loads(line) for line in (tmp_path / n).read_text().splitlines()] for n in ("trace", "unbroken")
    )
    assert [game["actions"] for game in mine[8:]] == [game["actions"] for game in unbroken]
    assert 0 < asked_to_resume < len(server.requests)
    assert re.search(r"BAD REPLIES.*\nmine +3 +0\n", resumed.stdout)
    patience("report chat --out chat.html")
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".parquet"]
    for output in [*written, (failed.stderr + resumed.stderr + resumed.stdout).encode()]:
        assert len(output) < 2_000_000 and not re.search(rb"\x1b|kept-secret|127\.0\.0\.1", output)
    assert not any(b"onerror" in output for output in written)


def test_only_the_given_address_is_contacted(monkeypatch):
    with scripted(last_move) as other, scripted(lambda *_: (307, other.url + "/chat/completions")) as given:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "")
        with pytest.raises(ChatError, match="307"):
            ChatAgent("mine", given.url)(["text"])
        assert (len(given.requests), other.requests) == (1, [])


def test_another_model_or_setting_does_not_resume():
    with scripted(last_move) as server:
        options = {"game": "klondike-draw3", "agents": [], "text": True, "episodes": 1, "out": "saved"}
        patience_rl.evaluate(ChatAgent("mine", server.url), **options)
        for agent in (ChatAgent("other", server.url), ChatAgent("mine", server.url, temperature=0)):
            with pytest.raises(ValueError, match="python"):
                patience_rl.evaluate(agent, **options, resume=True)
