"""The page's HTTP routes, and who may use each."""

import time
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import cast

from aiohttp import web
from aiohttp.typedefs import Handler

from daemon.common.systemd import NOTICE, log
from daemon.protocol.commands import ShowCode, Submit
from daemon.room.web import messages
from daemon.room.web.codes import PairingCodes
from daemon.room.web.connections import Connection
from daemon.room.web.messages import RefusedError
from daemon.room.web.page_socket import LatestView, PageSocket
from daemon.room.web.pairings import PairingsFile, hash_of
from daemon.room.web.teaching import WordTeacher
from daemon.settings import PageSettings
from models.clinic.folder import ClinicFolder

STATIC = Path(__file__).parent / "static"
KINDS = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
FILES = {f"/{each.name}": each for each in STATIC.glob("*") if each.suffix in KINDS}
FILES["/"] = STATIC / "index.html"
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Server": "telecaption",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; connect-src 'self'"
)
COOKIE_LIFE_S = 400 * 24 * 3600  # the most that browsers allow; each use renews it
MOST_PAGES = 8
CLOSING_S = 2.0


class Site:
    def __init__(self, settings: PageSettings, latest: LatestView, submit: Submit) -> None:
        self._latest, self._submit = latest, submit
        self._origin_by_host = {origin.partition("//")[2]: origin for origin in settings.origins}
        self._is_secure = settings.certificate is not None
        self._cookie = f"{'__Host-' if self._is_secure else ''}telecaption-{settings.port}"
        # Safari before 15.4 does not count a socket as 'self'.
        self._policy = " ".join(
            [POLICY, *(each.replace("http", "ws", 1) for each in settings.origins if "[" not in each)]
        )
        self._pairings = PairingsFile(settings.state)
        self._pairings.read()  # so that a damaged file is this device's fault, named in `status`
        self.codes = PairingCodes(self._pairings, self._show_code)
        clinic = ClinicFolder(settings.clinic_dir) if settings.clinic_dir else ClinicFolder.default()
        self._teacher = WordTeacher(clinic)
        self._pages = 0

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard], client_max_size=messages.LARGEST_BYTES)
        app.on_response_prepare.append(self._add_headers)
        gets = {"/paired": self._paired, "/live": self._live}
        posts = {"/code": self._code, "/pair": self._pair, "/unpair": self._unpair}
        app.add_routes(web.get(path, self._file) for path in FILES)
        app.add_routes(web.get(path, handler) for path, handler in gets.items())
        app.add_routes(web.post(path, handler) for path, handler in posts.items())
        return app

    def _show_code(self, request: ShowCode) -> None:
        if request.code:  # an expired code stays concealed, since views lag
            self._latest.conceal(request.code)
        self._submit(request)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._check_source(request)
            response = await handler(request)
        except RefusedError as refusal:
            response = web.json_response({"error": str(refusal)}, status=refusal.status)
        except web.HTTPException as error:
            response = web.json_response({"error": messages.MALFORMED}, status=error.status)
        except (ConnectionError, web.RequestPayloadError):
            response = web.json_response({"error": messages.MALFORMED}, status=HTTPStatus.BAD_REQUEST)
        except Exception as error:  # noqa: BLE001 - its message could hold speech, so only its kind is kept
            log.error(f"The doctor's page failed with {type(error).__name__}")
            failed = {"error": "The box could not do that. Tell the technician."}
            response = web.json_response(failed, status=HTTPStatus.INTERNAL_SERVER_ERROR)
        response.force_close()  # so that the limits on connections limit requests too
        return response

    def _check_source(self, request: web.Request) -> None:
        """Checks Host against DNS rebinding, and Origin against cross-site requests."""
        origin = self._origin_by_host.get(request.headers.get("Host", "").lower())
        if origin is None:
            raise RefusedError("Open the page at the address that the technician gave.", HTTPStatus.FORBIDDEN)
        only_reads = request.method in ("GET", "HEAD") and request.path != "/live"
        if request.headers.get("Origin", origin if only_reads else None) != origin:
            raise RefusedError("Only the box's own page may ask that.", HTTPStatus.FORBIDDEN)

    async def _add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers.update({**HEADERS, "Content-Security-Policy": self._policy})

    async def _file(self, request: web.Request) -> web.Response:
        file = FILES[request.path]
        return web.Response(body=file.read_bytes(), content_type=KINDS[file.suffix], charset="utf-8")

    async def _paired(self, request: web.Request) -> web.Response:
        """Also says whether there is room for a page, since a browser is not told why a socket is refused."""
        response = self._with_cookie(self._token_of(request), COOKIE_LIFE_S)
        response.headers["X-Pages-Free"] = str(MOST_PAGES - self._pages)
        return response

    async def _code(self, _: web.Request) -> web.Response:
        self.codes.show(now := time.monotonic())
        headers = {"X-Code-Seconds": f"{self.codes.expires_at - now:.1f}"}
        return web.Response(status=HTTPStatus.NO_CONTENT, headers=headers)

    async def _pair(self, request: web.Request) -> web.Response:
        asked = messages.parsed(messages.PairMessage, await request.read())
        token = self.codes.redeem(
            asked.code, messages.one_line(asked.name, messages.LONGEST_NAME) or "Browser", time.monotonic()
        )
        log.log(NOTICE, "A browser was paired with the doctor's page")
        return self._with_cookie(token, COOKIE_LIFE_S)

    async def _unpair(self, request: web.Request) -> web.Response:
        if self._pairings.admits(token := request.cookies.get(self._cookie, "")):
            with self._pairings.changing() as pairings:
                pairings.names.pop(hash_of(token), None)
        return self._with_cookie("", 0)

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        is_paired = partial(self._pairings.admits, self._token_of(request))
        if self._pages >= MOST_PAGES:
            raise RefusedError("Too many pages are open. Close one.", HTTPStatus.SERVICE_UNAVAILABLE)
        socket = web.WebSocketResponse(autoping=False, compress=False, max_msg_size=messages.LARGEST_BYTES)
        connection = cast(Connection, request.protocol)
        self._pages += 1
        try:
            await socket.prepare(request)
            connection.end_within(None)
            code = await PageSocket(socket, self._latest, self._teacher, self._submit, is_paired).run()
        finally:
            self._pages -= 1
            connection.end_within(CLOSING_S)
        await socket.close(code=code)
        return socket

    def _token_of(self, request: web.Request) -> str:
        if not self._pairings.admits(token := request.cookies.get(self._cookie, "")):
            raise RefusedError("This browser is not paired with the room.", HTTPStatus.UNAUTHORIZED)
        return token

    def _with_cookie(self, token: str, life_s: int) -> web.Response:
        response = web.Response(status=HTTPStatus.NO_CONTENT)
        response.set_cookie(
            self._cookie, token, max_age=life_s, httponly=True, samesite="Strict", secure=self._is_secure
        )
        return response
