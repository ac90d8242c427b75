"""A stand-in for an OpenAI-compatible server on loopback, whose replies a test chooses."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Truncated(str):
    """A reply that ends at the token limit."""


def response(request, said):
    if isinstance(said, int):
        return said, "application/json", json.dumps({"error": {"message": "the stand-in refuses"}})
    if isinstance(said, dict):
        return 400, "application/json", json.dumps({"error": said})
    streams, message = request.get("stream"), {"role": "assistant", "content": said}
    choice = {"index": 0, "delta" if streams else "message": message}
    choice["finish_reason"] = "length" if isinstance(said, Truncated) else "stop"
    body = {"id": "1", "created": 0, "model": request["model"], "choices": [choice]}
    body["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    if not streams:
        return 200, "application/json", json.dumps(body | {"object": "chat.completion"})
    chunk = json.dumps(body | {"object": "chat.completion.chunk"})
    return 200, "text/event-stream", f"data: {chunk}\n\ndata: [DONE]\n\n"


@contextmanager
def serving(reply):
    """Gives its address and its requests.

    `reply(request)` is text, the status of an error, or the `error` object of an HTTP 400.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request | {"key": self.headers["Authorization"]})
            status, kind, content = response(request, reply(request))
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
