"""The `serve` command."""

from __future__ import annotations

import ipaddress
import logging
import signal
import socket
import sys
from dataclasses import dataclass

from pagelift.config.settings import Settings
from pagelift.config.values import parse_size
from pagelift.inputs.older import libreoffice
from pagelift.records.errors import ConfigError, UnavailableError
from pagelift.runtime.pool import local_pool
from pagelift.serve.service import ServerLimits, Service
from pagelift.system.extras import install_command
from pagelift_cli import display
from pagelift_cli.signals import ending_signals

log = logging.getLogger("pagelift")


@dataclass(frozen=True)
class ServeOptions:
    host: str
    port: int
    token: str | None
    max_upload: str
    max_pages: int
    max_queue: int
    office: bool
    workers: int | None
    page_timeout: float


def run_server(settings: Settings, options: ServeOptions) -> None:
    try:
        import python_multipart  # noqa: F401
        import uvicorn

        from pagelift.serve.app import create_app
    except ImportError as error:
        raise UnavailableError(f"serve needs its extra; run: {install_command('serve')}") from error
    try:
        limits = ServerLimits(parse_size(options.max_upload), options.max_pages, options.max_queue)
    except ValueError as error:
        raise ConfigError(f"--max-upload: {error}") from error
    if options.office and (cause := libreoffice.obstacle()):
        raise UnavailableError(f"--office: {cause}")
    # Uvicorn lets running requests finish, and then passes the signal on to this.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    for other in set(ending_signals()) - {signal.SIGTERM}:
        signal.signal(other, lambda *_: signal.raise_signal(signal.SIGTERM))
    verbose = display.is_verbose()
    with (
        _bound(options) as listener,
        local_pool(settings, options.workers, options.page_timeout or None, verbose, options.office) as pool,
    ):
        with display.progress():
            app = create_app(Service(settings, pool, limits), options.token)
        listener.listen()
        host, port = listener.getsockname()[:2]
        if not (options.token or ipaddress.ip_address(host).is_loopback):
            log.warning("anyone who can reach %s can use this server; set --token", host)
        display.say(f"Ready on http://{f'[{host}]' if ':' in host else host}:{port} (API docs at /docs)")
        config = uvicorn.Config(app, log_level="info" if verbose else "error", lifespan="off", ws="none")
        uvicorn.Server(config).run([listener])


def _bound(options: ServeOptions) -> socket.socket:
    """Bound before the models load, so that a port in use is reported at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in options.host else socket.AF_INET)
    if sys.platform != "win32":  # there it would let two servers share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((options.host, options.port))
    except OSError as error:
        listener.close()
        raise ConfigError(f"can't listen on {options.host}, port {options.port}: {error.strerror}") from error
    return listener
