"""A language model behind an OpenAI-compatible server, as a policy for texts. It needs the extra ``openai``."""

import argparse
import hashlib
import json
import os
import sys
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

from patience_rl._policy import TEXT_BATCH_SIZE
from patience_rl.serving import serve


class ChatError(RuntimeError):
    """The server gave no reply, even after the client's retries."""


class ChatAgent:
    """Asks the model about all its texts at once, each as one message with the rules before it.

    Args:
        url: the server's address, such as "http://127.0.0.1:8080/v1". No other is contacted, not even a proxy.
        key_variable: the environment variable that holds the key, if the server needs one.
        version: names the weights, which are otherwise known by ``url`` and ``model``.
        timeout: the seconds that one try may take.
        **request: more fields of each request, such as ``temperature=0`` or ``max_tokens=2000``.
    """

    def __init__(
        self,
        model: str,
        url: str,
        *,
        key_variable: str = "OPENAI_API_KEY",
        version: str | None = None,
        timeout: float = 600,
        retries: int = 5,
        **request: object,
    ) -> None:
        try:
            import openai
        except ImportError:
            raise ImportError("a ChatAgent needs the package openai; install the extra patience-rl[openai]") from None
        if not url.startswith(("http://", "https://")):
            raise ValueError("url must begin with http:// or https://, as in http://127.0.0.1:8080/v1")
        settings = json.dumps([version or url.rstrip("/"), model, request], sort_keys=True)
        self.version = hashlib.sha256(settings.encode()).hexdigest()
        self._model, self._request, self._rules = model, request, ""
        self._key = os.environ.get(key_variable, "").strip() or "no-key-was-given"
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError(f"{key_variable} holds a character that no key has; set it again")
        direct = openai.DefaultHttpxClient(follow_redirects=False, trust_env=False)
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key, timeout=timeout, max_retries=retries, http_client=direct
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
            if not getattr(completion, "choices", None):
                raise ValueError(f"it sent no chat completion, but {completion}")
            return completion.choices[0].message.content or ""
        except Exception as error:
            cause = f"{error} {getattr(error, 'body', None) or error.__cause__ or ''}".strip()
        # What a server says may quote the key, or be anything at all.
        raise ChatError(f"the model's server gave no reply: {cause.replace(self._key, 'KEY')[:500]!a}")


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
    add("--key-variable", help="the environment variable that holds the key (default: OPENAI_API_KEY)")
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
