"""The agent for OpenAI-compatible servers, against a scripted one on loopback."""

import contextlib
import json
import re
import shlex
import shutil
import ssl
import subprocess
import sys
import threading
import time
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
            self.server.requests.append(request | {"key": self.headers["Authorization"], "headers": str(self.headers)})
            status, content = self.server.script(len(self.server.requests), request["messages"][0]["content"])
        body = {"choices": [{"message": {"content": content}}]} if status == 200 else {"error": content}
        body = content if isinstance(content, dict) else body
        self.send_response(status)
        for header in {"Content-Type": "application/json", "Retry-After-Ms": "1", "Location": content}.items():
            if header[0] != "Location" or status == 307:
                self.send_header(*header)
        self.end_headers()
        with contextlib.suppress(OSError):
            for _ in range(body.get("keep_alive_lines", 0)):
                self.wfile.write(b"\n")
                time.sleep(0.05)
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def scripted(script, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests, server.lock = script, [], threading.Lock()
        if tls is not None:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def last_move(_, prompt):
    assert prompt.startswith("You are playing") and prompt.count("\n\n") == 1
    return 200, f"Final answer: {prompt.rpartition(' ')[2]}"


@pytest.fixture(autouse=True)
def with_a_key(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.chdir(tmp_path)


def test_the_manuals_run_outlasts_faults_and_resumes(tmp_path):
    def failing(count, prompt):
        faults = {2: (500, "busy"), 5: (429, "slow down")}
        return faults.get(count, last_move(count, prompt)) if count < 150 else (401, f"{KEY} is void {NASTY}")

    def rambling(count, prompt):
        return 200, {1: "", 9: None, 17: NASTY * 200_000}.get(count, last_move(count, prompt)[1])

    def run(*more):
        shown = re.search(r"^patience (eval .*)", (CHECKOUT / "docs/text.md").read_text(), re.MULTILINE)[1]
        agent = f"{shlex.quote(sys.executable)} -m patience_rl.chat --batch-size 4 --key-variable OPENAI_API_KEY"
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
        sent = {(r["model"], r["max_completion_tokens"], r["key"]) for r in server.requests}
        assert sent == {("mine", 2000, f"Bearer {KEY}")}

        server.script, server.requests = last_move, []
        agent = ChatAgent("mine", server.url)
        patience_rl.evaluate(agent, "klondike", [], text=True, episodes=8, trace="unbroken")

    mine, unbroken = (
        [json.loads(line) for line in (tmp_path / n).read_text().splitlines()] for n in ("trace", "unbroken")
    )
    assert [game["actions"] for game in mine[8:]] == [game["actions"] for game in unbroken]
    assert 0 < asked_to_resume < len(server.requests)
    assert re.search(r"BAD REPLIES.*TOKEN LIMIT\nmine +3 +0 +0\n", resumed.stdout)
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


def choice(content, finish_reason="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


def test_a_key_goes_only_to_the_address_that_it_is_for(monkeypatch):
    for name, value in {"ORG_ID": "org-secret", "PROJECT_ID": "proj-secret", "CUSTOM_HEADERS": "X-A: secret"}.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    monkeypatch.setenv("OTHER_KEY", "another")
    with scripted(lambda count, _: (401, "who?") if count == 1 else (200, "draw")) as server:
        with pytest.raises(ChatError, match=r"no key was sent.*--key-variable"):
            ChatAgent("mine", server.url)(["text"])
        ChatAgent("mine", server.url, key_variable="OTHER_KEY")(["text"])
        assert not any("secret" in request["headers"] for request in server.requests)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/")
        ChatAgent("mine", server.url)(["text"])
        assert [request["key"] for request in server.requests] == [None, "Bearer another", f"Bearer {KEY}"]
        assert "org-secret" in server.requests[-1]["headers"]
        with pytest.raises(ValueError, match="'UNSET_KEY' is not set"):
            ChatAgent("mine", server.url, key_variable="UNSET_KEY")


@pytest.mark.parametrize(
    "failure", [{"error": {"code": 429}}, choice("", "error"), choice("[dr", "abort"), {"choices": []}], ids=str
)
def test_a_failure_inside_a_200_is_tried_again_and_is_never_a_reply(failure):
    with scripted(lambda count, _: (200, failure if count != 3 else "draw")) as server:
        assert ChatAgent("mine", server.url, retries=2)(["text"]) == ["draw"]
        with pytest.raises(ChatError):
            ChatAgent("mine", server.url, retries=1)(["text"])
        assert len(server.requests) == 5


def test_a_reply_that_was_cut_off_is_bad_and_counted_apart():
    def cut_off(count, prompt):
        return 200, {1: choice(last_move(count, prompt)[1], "length"), 2: choice(None, "length")}.get(count, "?")

    with scripted(cut_off) as server:
        result = patience_rl.evaluate(ChatAgent("mine", server.url), "klondike-draw3", [], text=True, episodes=1)
        assert "cut off at its token limit" in server.requests[1]["messages"][0]["content"]
        server.requests.clear()
        totals = patience_rl.export(ChatAgent("mine", server.url), "klondike-draw3", "data", text=True, episodes=1)
    for counts in (result["agents"][0], totals):
        assert (counts["bad_replies"], counts["cut_off_replies"]) == (3, 2)


def test_content_may_be_a_list_of_parts():
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "[no]"}]}, {"type": "text", "text": "[draw]"}]
    with scripted(lambda *_: (200, choice(parts))) as server:
        assert ChatAgent("mine", server.url)(["text"]) == ["[draw]"]


def test_keep_alive_lines_do_not_put_off_the_timeout():
    with scripted(lambda count, _: (200, choice(str(count)) | {"keep_alive_lines": 200 * (count < 3)})) as server:
        with pytest.raises(ChatError, match=r"timed out"):
            ChatAgent("mine", server.url, timeout=0.5, retries=0)(["text"])
        assert int(ChatAgent("mine", server.url, timeout=1)(["text"])[0]) > 2


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_private_authority_is_trusted_once_it_is_named(monkeypatch):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out ca -subj /CN=test"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("ca", "key")
    with scripted(lambda *_: (200, "draw"), tls) as server:
        with pytest.raises(ChatError, match="CERTIFICATE_VERIFY_FAILED"):
            ChatAgent("mine", server.url, retries=0)(["text"])
        monkeypatch.setenv("SSL_CERT_FILE", "ca")
        assert ChatAgent("mine", server.url)(["text"]) == ["draw"]
