"""An OpenAI-compatible server on loopback, with injectable faults."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def create_completion(text, finish="stop", refusal=None, usage=None):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text, "refusal": refusal},
    }
    usage = {"prompt_tokens": 10, "completion_tokens": 10} if usage is None else usage
    return 200, {"choices": [choice], "usage": usage}, {}


def create_failure(status, kind="server_error", message="it broke", **headers):
    return status, {"error": {"type": kind, "code": kind, "message": message}}, {"retry-after-ms": "1", **headers}


class FakeEndpoint(ThreadingHTTPServer):
    """`respond(prompt, earlier_count)` gets the last message and the number of earlier requests with that message.

    It returns (status, JSON value or bytes, headers), as `create_completion` and `create_failure` do.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.request_headers = [], []
        self.respond = lambda prompt, _: create_completion(f"Not so: {prompt[::-1]}")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def list_prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def handle_error(self, *_):
        """Clients that time out or are killed close their connection."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = body["messages"][-1]["content"]
        earlier_count = self.server.list_prompts().count(prompt)
        self.server.requests.append({**body, "_key": self.headers["authorization"], "_time": time.monotonic()})
        self.server.request_headers.append(self.headers.items())
        status, payload, headers = self.server.respond(prompt, earlier_count)
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload if isinstance(payload, bytes) else json.dumps(payload).encode())

    def log_message(self, *_):
        pass
