"""Keep other web sites out of the UI. It has no login, so any page that the owner opens could otherwise use it."""

import os
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

HOSTS_VARIABLE = "CORPUS_AUDIT_UI_HOSTS"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def proxy_hosts() -> list[str]:
    """Return the names under which a proxy serves the UI, each with its port if the browser's address has one."""
    written = os.environ.get(HOSTS_VARIABLE, "").replace(",", " ").lower().split()
    return [name.rpartition("://")[2].rstrip("/") for name in written]


class OwnPagesOnly:
    """ASGI middleware that refuses a foreign Host, a foreign Origin, and GraphQL that is sent by GET.

    `host` is the name that the server listens on, and `proxies` are those of `proxy_hosts`.
    """

    def __init__(self, app: ASGIApp, host: str, proxies: Collection[str]) -> None:
        self._app, self._proxies = app, proxies
        self._names = {*_LOOPBACK, host.lower(), *map(_name_of, proxies)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        if not refusal:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(refusal, status_code=403)(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> str | None:
        headers, scope = request.headers, request.scope
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        setting = f"If the UI is behind a proxy, give its name in {HOSTS_VARIABLE}."
        if _name_of(host) not in {*self._names, scope["server"][0]}:
            return f"The UI does not answer under this host name. {setting}"
        if origin and origin.partition("://")[2] not in (host, *self._proxies):
            return f"The UI does not answer the pages of another site. {setting}"
        # An image or a frame in another site's page is asked for with no Origin. A link to the UI may be followed.
        if headers.get("sec-fetch-site") in ("cross-site", "same-site") and headers.get("sec-fetch-dest") != "document":
            return "The UI cannot be embedded in another site."
        if scope.get("method") == "GET" and "query" in request.query_params and "graphql" in scope["path"]:
            return "Send GraphQL by POST."
        return None


def _name_of(host: str) -> str | None:
    """Return a Host header without its port."""
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
