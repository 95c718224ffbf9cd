"""A language model behind an OpenAI-compatible server, as a policy for texts. It needs the extra ``openai``."""

import argparse
import hashlib
import json
import os
import sys
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import urlsplit

from patience_rl._policy import CUT_OFF, TEXT_BATCH_SIZE
from patience_rl.serving import serve


class ChatError(RuntimeError):
    """The server gave no reply, even after the client's retries."""


class ChatAgent:
    """Asks the model about all its texts at once, each as one message with the rules before it, and waits for all.

    Args:
        url: the server's address, such as "http://127.0.0.1:8080/v1". No other is contacted, not even a proxy.
        key_variable: the environment variable that holds the key, if the server needs one. Without it, only OpenAI's
            own address, or that of OPENAI_BASE_URL, gets OPENAI_API_KEY.
        version: names the weights, which are otherwise known by ``url`` and ``model``.
        timeout: the seconds that one try may take.
        **request: more fields of each request, such as ``temperature=0`` or ``max_completion_tokens=2000``.
    """

    def __init__(
        self,
        model: str,
        url: str,
        *,
        key_variable: str | None = None,
        version: str | None = None,
        timeout: float = 600,
        retries: int = 5,
        **request: object,
    ) -> None:
        try:
            import openai

            from patience_rl._chat_client import Client
        except ImportError:
            raise ImportError("a ChatAgent needs the package openai; install the extra patience-rl[openai]") from None
        if not url.startswith(("http://", "https://")):
            raise ValueError("url must begin with http:// or https://, as in http://127.0.0.1:8080/v1")
        settings = json.dumps([version or url.rstrip("/"), model, request], sort_keys=True)
        self.version = hashlib.sha256(settings.encode()).hexdigest()
        self._model, self._request, self._rules = model, request, ""
        is_openais = _origin(url) == _origin(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com")
        self._key = _read_key(key_variable or "OPENAI_API_KEY") if key_variable or is_openais else ""
        if key_variable is not None and not self._key:
            raise ValueError(f"the key's variable {key_variable!a:.24} is not set; give the name of one that is")
        own_headers = {"authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "no-key-was-given",
            timeout=timeout,
            max_retries=retries,
            http_client=Client(timeout, None if is_openais else own_headers),
        )

    def __call__(self, texts: Sequence[str]) -> list[str]:
        prompts = []
        for text in texts:
            rules, blank_line, turn = text.rpartition("\n\n")
            self._rules = rules + blank_line or self._rules
            prompts.append(self._rules + turn)
        # Unlike an executor, this pool does not wait for its requests after a Ctrl-C.
        with ThreadPool(len(prompts)) as pool:
            return pool.map(self._ask, prompts)

    def _ask(self, prompt: str) -> str:
        try:
            completion = self._client.chat.completions.create(
                model=self._model, messages=[{"role": "user", "content": prompt}], extra_body=self._request
            )
            choice = completion.choices[0]
            return CUT_OFF if choice.finish_reason in ("length", "model_length") else _text_of(choice.message.content)
        except Exception as error:
            cause = f"{error} {getattr(error, 'body', None) or error.__cause__ or ''}".strip()
            lacks_key = getattr(error, "status_code", None) in (401, 403) and not self._key
        # What a server says may quote the key, or be anything at all.
        said = cause.replace(self._key, "KEY") if self._key else cause
        mend = "; no key was sent, so name its variable with --key-variable" if lacks_key else ""
        raise ChatError(f"the model's server gave no reply: {said[:500]!a}{mend}")


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{variable} holds a character that no key has; set it again")
    return key


def _text_of(content: Any) -> str:
    """Of a list of parts, those of other types hold thinking."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def _request_field(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"want NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def main() -> None:
    """The program patience-chat."""
    parser = argparse.ArgumentParser(
        "patience-chat",
        description="A language model's agent, as in: patience eval --agent 'exec:patience-chat --url URL --model M'",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("--url", required=True, help="the address of an OpenAI-compatible server, such as http://127.0.0.1:8080/v1")
    add("--model", required=True, help="the model's name there")
    add("--set", type=_request_field, action="append", metavar="NAME=VALUE", help="a field of each request")
    add("--batch-size", type=int, help=f"how many games are played side by side (default: {TEXT_BATCH_SIZE})")
    add("--key-variable", help="the environment variable that holds the key; only OpenAI's address has a default")
    add("--version", help="a name for the weights, in place of the address")
    add("--timeout", type=float, help="the seconds that one try may take (default: 600)")
    add("--retries", type=int, help="how often a failed request is tried again (default: 5)")
    options = vars(parser.parse_args())
    request, batch_size = dict(options.pop("set", [])), options.pop("batch_size", None)
    try:
        serve(ChatAgent(**options, **request), text=True, batch_size=batch_size)
    except (ImportError, RuntimeError, TypeError, ValueError) as error:
        sys.exit(f"patience-chat: {error}")


if __name__ == "__main__":
    main()
