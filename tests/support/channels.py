"""A real SMTP server and a webhook receiver, on loopback."""

import asyncio
import email
import email.policy
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from support.ui import free_port

SECRET = "s3cr3t-t0ken"
VENDOR_MAIL = {"url": "${VENDOR_MAIL}", "audience": "vendor"}
OWNER_HOOK = {"url": "${HOOK}", "audience": "owner"}
VENDOR_HOOK = {"url": "${HOOK}", "audience": "vendor"}


class Mail:
    def __init__(self):
        self.port, self.messages, self._controller = free_port(), [], None
        self.url = f"mailto://127.0.0.1:{self.port}?from=audit@example.com&to=vendor@example.com"
        self.hangs = self.is_hanging = False
        self.refusals, self.asked_for, self.delay = {}, [], 0
        self.start()

    def start(self):
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="localhost")
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
        self._controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.asked_for.append(address)
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if self.hangs:
            self.is_hanging = True
            while self.hangs:
                await asyncio.sleep(0.1)
            return "451 Try again"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        await asyncio.sleep(self.delay)
        return "250 OK"

    def subjects(self, to=None):
        return [message["Subject"] for message in self.messages if not to or to in message["To"]]

    def body(self, index):
        return self.messages[index].get_body(["plain"]).get_content().replace("\r\n", "\n")

    def attachments(self, index):
        return {part.get_filename(): part.get_content() for part in self.messages[index].iter_attachments()}


class Webhook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Receiver)
        self.url, self.posts, self.largest = f"json://127.0.0.1:{self.server_port}/{SECRET}", [], 10**9
        self.status, self.delay, self.requests = 200, 0, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def titles(self):
        return [post["title"] for post in self.posts]


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers))
        status = self.server.status if len(content) <= self.server.largest else 413
        if status == 200:
            self.server.posts.append(json.loads(content))
        time.sleep(self.server.delay)
        with suppress(OSError):  # The sender has stopped waiting.
            self.send_response(status)
            self.end_headers()

    def log_message(self, *_):
        pass
