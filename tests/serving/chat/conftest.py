"""A stand-in for an LLM, on loopback. It behaves as the user's last message tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

WEATHER = {"name": "get_weather", "arguments": '{"place": "杭州"}'}
ERRORS = {
    "<limited>": (429, {"error": {"message": "slow down", "type": "rate_limit_error"}}),
    "<unknown key>": (401, {"error": {"message": "the key sk-operator is wrong"}}),
    "<other form>": (400, {"object": "error", "message": "the prompt is too long"}),
    "<gateway>": (502, "<html>Bad Gateway</html>"),
    "<redirect>": (307, ""),
    "<no completion>": (200, "<html>Sign in</html>"),
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)
        self.reply(200, {"object": "list", "data": [{"id": "large"}]})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.paths.append(self.path)
        self.server.requests.append((self.headers, raw, self.client_address))
        body = json.loads(raw)
        text = str(body["messages"][-1]["content"])
        if text in ERRORS:
            self.reply(*ERRORS[text])
        elif text == "<silent>":
            self.hold()
        elif body.get("stream"):
            self.stream(text)
        else:
            calls = [{"id": "call_1", "type": "function", "function": WEATHER}]
            said = {"tool_calls": calls} if "天气" in text else {"content": "你好呀"}
            choice = {"index": 0, "message": {"role": "assistant"} | said, "finish_reason": "stop"}
            self.reply(200, {"choices": [choice]}, is_cut=text == "<cut>")

    def reply(self, status, body, is_cut=False):
        raw = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header(
            "Content-Type", "text/html" if isinstance(body, str) else "application/json"
        )
        self.send_header("Content-Length", len(raw))
        self.send_header("Location", "/elsewhere")
        self.send_header("Set-Cookie", "user=1")
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(raw[:20] if is_cut else raw)
        self.close_connection = is_cut

    def stream(self, text):
        def send(delta, reason=None):
            choice = {"index": 0, "delta": delta, "finish_reason": reason}
            chunk = {"object": "chat.completion.chunk", "choices": [choice]}
            self.wfile.write(f"data: {json.dumps(chunk)}\r\n\r\n".encode())

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream; charset=utf-8")
        self.send_header("Connection", "close")
        self.end_headers()
        if "天气" in text:
            first = {"index": 0, "id": "call_1", "type": "function"}
            send({"tool_calls": [first | {"function": WEATHER | {"arguments": '{"place"'}}]})
            send({"tool_calls": [{"index": 0, "function": {"arguments": ': "杭州"}'}}]})
        else:
            send({"role": "assistant", "content": "你好"})
            if text == "<cut>":
                return self.wfile.write(b'data: {"choi')
            if text == "<stalled>":
                return self.hold(b": still thinking\n\n")
            send({"content": "呀"})
        send({}, "stop")
        return self.wfile.write(b"data: [DONE]\n\n")

    def hold(self, comment=b""):
        """Until the other side closes the connection."""
        self.server.held.add(self)
        self.close_connection = True
        self.connection.settimeout(0.2)
        with suppress(OSError):
            while True:
                with suppress(TimeoutError):
                    if not self.connection.recv(1):
                        break
                self.wfile.write(comment)
        self.server.held.remove(self)


@pytest.fixture(scope="module")
def llm():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.paths, server.held = [], [], set()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def tool():
    def function(name, **parameters):
        schema = {"type": "object", **parameters}
        return {"type": "function", "function": {"name": name, "parameters": schema}}

    return function
