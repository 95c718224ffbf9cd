"""An HTTP client for the openai library, which retries what fails. This one tells it of two failures that it misses."""

import importlib
import time
from contextlib import closing
from typing import Any

import openai

# httpx or httpx2, by the release.
_httpx: Any = importlib.import_module(openai.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0])

_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
_SERVERS_FAILURES = ("error", "abort", "content_filter", "insufficient_system_resource", "network_error")


class Client(openai.DefaultHttpxClient):
    """Uses no proxy, and follows no redirect.

    Args:
        seconds: bounds a whole try. The library bounds only each silence, which a server's keep-alive lines end.
        headers: if given, these take the place of all that the library adds from OPENAI_ variables.
    """

    def __init__(self, seconds: float, headers: dict[str, str] | None) -> None:
        super().__init__(follow_redirects=False, trust_env=False, verify=_httpx.create_ssl_context())
        self._seconds, self._own_headers = seconds, headers

    def send(self, request: Any, **options: Any) -> Any:
        if self._own_headers is not None:
            plain = {name: value for name, value in request.headers.items() if name in _PLAIN_HEADERS}
            request.headers = _httpx.Headers(plain | self._own_headers)
        deadline, chunks = time.monotonic() + self._seconds, []
        with closing(super().send(request, **{**options, "stream": True})) as sent:
            for chunk in sent.iter_raw():
                if time.monotonic() > deadline:
                    raise _httpx.ReadTimeout(f"it took more than the timeout of {self._seconds:g} s", request=request)
                chunks.append(chunk)
        response = _httpx.Response(sent.status_code, headers=sent.headers, content=b"".join(chunks), request=request)
        if response.is_success and not _is_completion(response):
            response.status_code = 502
        return response


def _is_completion(response: Any) -> bool:
    """A gateway that has already sent its status puts a later failure in the body."""
    try:
        body = response.json()
        choice = body["choices"][0]
        has_failed = body.get("error") or choice.get("error") or choice.get("finish_reason") in _SERVERS_FAILURES
        return isinstance(choice["message"], dict) and not has_failed
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
