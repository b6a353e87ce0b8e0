#!/usr/bin/env python3
"""Serve Kakudai with the HTTP headers that let its threads run. Standard library only."""

from __future__ import annotations

import argparse
import contextlib
import errno
import json
import os
import socket
import socketserver
import sys
from dataclasses import dataclass
from email.utils import formatdate
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote

PROJECT = Path(__file__).resolve().parent
MODELS_PREFIX = "/models/"
MODEL_SUFFIXES = {".param", ".bin", ".onnx"}

# Not `mimetypes`: it asks the Windows registry, which may call a script plain text.
MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".json": "application/json",
    ".map": "application/json",
    ".webmanifest": "application/manifest+json",
    ".wasm": "application/wasm",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".ico": "image/x-icon",
}


def read_headers(coep: str | None, isolated: bool) -> dict[str, str]:
    """Read headers/_headers, whose one rule covers every path."""
    lines = (PROJECT / "headers" / "_headers").read_text(encoding="utf-8").splitlines()
    headers = dict(line.strip().split(": ", 1) for line in lines if line.startswith(" "))
    if coep:
        headers["Cross-Origin-Embedder-Policy"] = coep
    return {
        name: value for name, value in headers.items() if isolated or not name.startswith("Cross-Origin-")
    }


def models_folder() -> Path:
    """Find the folder of models, by the same rule as web/lib/node/models-folder.ts."""
    if chosen := os.environ.get("KAKUDAI_MODELS"):
        return Path(chosen)
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(cache) / "kakudai" / "models"


def find_inside(root: Path, url_path: str) -> Path | None:
    """Find what a decoded URL path names under `root`, unless it is absent, hidden or leads outside."""
    parts = [part for part in url_path.split("/") if part]
    if any(part.startswith(".") or "\\" in part or ":" in part for part in parts):
        return None
    try:
        found = root.joinpath(*parts).resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        return None
    return found if found.is_relative_to(root) else None


@dataclass(frozen=True)
class Site:
    root: Path
    models: Path
    headers: dict[str, str]

    def find(self, url_path: str) -> Path | None:
        """Find a file or folder. The models folder comes before the models that were copied into the site."""
        if url_path.startswith(MODELS_PREFIX):
            model = find_inside(self.models, url_path.removeprefix(MODELS_PREFIX))
            if model:
                return model
        return find_inside(self.root, url_path)

    def model_index(self) -> bytes:
        """List the model files that are served, so that the page knows what to offer."""
        paths = {
            file.relative_to(folder).as_posix()
            for folder in (self.models, self.root / "models")
            for file in folder.rglob("*")
            if file.suffix in MODEL_SUFFIXES
        }
        files = sorted(path for path in paths if self.find(MODELS_PREFIX + path))
        return json.dumps({"version": 1, "files": files}).encode()


class Server(socketserver.ThreadingTCPServer):
    # On Windows this option would let two servers share a port.
    allow_reuse_address = os.name != "nt"
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, host: str, port: int, site: Site) -> None:
        self.site = site
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), Handler)


class Handler(BaseHTTPRequestHandler):
    # The page tells by this that its models come from the models folder.
    server_version = "kakudai-serve"
    server: Server
    protocol_version = "HTTP/1.1"
    # Otherwise the answer to a malformed request would be HTTP/0.9, which has no headers.
    default_request_version = "HTTP/1.0"
    disable_nagle_algorithm = True
    timeout = 60

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the browser's own tools show requests better."""

    def end_headers(self) -> None:
        for name, value in self.server.site.headers.items():
            self.send_header(name, value)
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def do_GET(self) -> None:
        site = self.server.site
        encoded, mark, query = self.path.partition("?")
        path = unquote(encoded)
        if path == MODELS_PREFIX + "index.json":
            self.send_json(site.model_index())
            return
        found = site.find(path + "index.html" if path.endswith("/") else path)
        if found and found.is_file():
            self.send_file(found)
        elif found and found.is_dir():
            self.redirect(f"/{quote(path.strip('/'))}/{mark}{query}")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_HEAD(self) -> None:
        self.do_GET()

    def redirect(self, location: str) -> None:
        self.send_response(HTTPStatus.MOVED_PERMANENTLY)
        self.send_header("Location", location)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def send_json(self, body: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", MEDIA_TYPES[".json"])
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def send_file(self, path: Path) -> None:
        try:
            file = path.open("rb")
        except OSError:
            self.send_error(HTTPStatus.FORBIDDEN)
            return
        with file:
            self.send_content(file, MEDIA_TYPES.get(path.suffix.lower(), "application/octet-stream"))

    def send_content(self, file: BinaryIO, media_type: str) -> None:
        status = os.fstat(file.fileno())
        etag = f'"{status.st_mtime_ns:x}-{status.st_size:x}"'
        modified = formatdate(status.st_mtime, usegmt=True)
        unchanged = self.client_has(etag, modified)
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", etag)
        self.send_header("Last-Modified", modified)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(status.st_size))
        self.end_headers()
        if self.command == "GET" and not unchanged:
            self.connection.sendfile(file)

    def client_has(self, etag: str, modified: str) -> bool:
        """Answer a conditional request. Dates must be equal, as an older build can replace a newer one."""
        if tags := self.headers.get("If-None-Match"):
            return any(tag.strip().removeprefix("W/") in (etag, "*") for tag in tags.split(","))
        return self.headers.get("If-Modified-Since") == modified


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=Path, default=PROJECT / "dist", help="default: dist/"
    )
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    parser.add_argument("--coep", choices=["require-corp", "credentialless"], help="the embedder policy")
    parser.add_argument(
        "--no-isolation", action="store_true", help="act like a host that cannot set these headers"
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    host, port = arguments.host, arguments.port
    if not arguments.folder.is_dir():
        sys.exit(f"There is no folder {arguments.folder}. Build the site with `npm run build`.")
    headers = read_headers(arguments.coep, isolated=not arguments.no_isolation)
    site = Site(arguments.folder.resolve(), models_folder().resolve(), headers)
    try:
        server = Server(host, port, site)
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            sys.exit(f"Port {port} is already in use. Stop what uses it, or choose another with --port.")
        sys.exit(f"Cannot listen on {host}, port {port}: {error}")
    with server, contextlib.suppress(KeyboardInterrupt):
        shown_host = f"[{host}]" if ":" in host else host
        print(f"Serving Kakudai at http://{shown_host}:{server.server_address[1]}/", flush=True)
        print(f"Models are in {site.models}. Press Ctrl-C to stop.", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
