"""Clients that show what is on the wire, and do only what a test tells them."""

import json
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import h2.config
import h2.connection
import h2.events
import h2.settings

from weir import TIMEOUT_S, Server


def connect(server: Server, protocol: str = "http/1.1") -> socket.socket:
    """With TLS if the server has it."""
    plain = socket.create_connection(("127.0.0.1", server.port), timeout=TIMEOUT_S)
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not server.tls:
        return plain
    secure = server.tls_context(protocol).wrap_socket(plain, server_hostname="127.0.0.1")
    assert secure.selected_alpn_protocol() == protocol
    return secure


def read_to_end(client: socket.socket) -> bytes:
    """What arrives before the server closes or resets the connection."""
    received = b""
    try:
        while block := client.recv(65536):
            received += block
    except ConnectionResetError:
        pass
    return received


@dataclass
class Stream:
    id: int
    headers: dict[str, str] = field(default_factory=dict)
    frames: list[bytes] = field(default_factory=list)  # Those DATA frames that are not empty.
    ended: bool = False
    reset_code: int | None = None
    reads: bool = True  # Whether it gives the server room for more.

    @property
    def status(self) -> int:
        return int(self.headers[":status"])

    @property
    def body(self) -> bytes:
        return b"".join(self.frames)

    def items(self) -> list[Any]:
        return [json.loads(frame) for frame in self.frames]


class Http2:
    """One HTTP/2 connection: by prior knowledge, or with TLS by ALPN."""

    def __init__(self, server: Server, window: int = 65535) -> None:
        self.socket = connect(server, "h2")
        self.state = h2.connection.H2Connection(h2.config.H2Configuration(header_encoding="utf-8"))
        self._scheme = "https" if server.tls else "http"
        self._streams: dict[int, Stream] = {}
        self._is_greeted = False
        self.state.initiate_connection()
        self.state.update_settings({h2.settings.SettingCodes.INITIAL_WINDOW_SIZE: window})
        self.state.increment_flow_control_window(1 << 30)
        self.until(lambda: self._is_greeted)

    def __enter__(self) -> "Http2":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def open(self, method: str, path: str, headers: dict[str, str] | None = None) -> Stream:
        stream = Stream(self.state.get_next_available_stream_id())
        self._streams[stream.id] = stream
        head = {":method": method, ":path": path, ":scheme": self._scheme, ":authority": "weir"}
        self.state.send_headers(stream.id, list((head | (headers or {})).items()))
        self.flush()
        return stream

    def send(self, stream: Stream, data: bytes, end: bool = False) -> None:
        while data:
            self.until(lambda: self.state.local_flow_control_window(stream.id) > 0)
            room = min(self.state.local_flow_control_window(stream.id), 16384)
            self.state.send_data(stream.id, data[:room])
            data = data[room:]
        if end:
            self.state.end_stream(stream.id)
        self.flush()

    def post(self, path: str, body: Any, accept: str | None = None) -> Stream:
        stream = self.open("POST", path, {"accept": accept} if accept else None)
        self.send(stream, json.dumps(body).encode(), end=True)
        return stream

    def get(self, path: str, headers: dict[str, str] | None = None) -> Stream:
        stream = self.open("GET", path, headers)
        self.send(stream, b"", end=True)
        return self.finish(stream)

    def cancel(self, stream: Stream) -> None:
        self.state.reset_stream(stream.id)
        self.flush()

    def resume(self, stream: Stream) -> None:
        """For a stream that has read nothing so far."""
        stream.reads = True
        self.state.increment_flow_control_window(len(stream.body), stream.id)

    def finish(self, stream: Stream) -> Stream:
        self.until(lambda: stream.ended or stream.reset_code is not None)
        return stream

    def flush(self) -> None:
        self.socket.sendall(self.state.data_to_send())

    def until(self, condition: Callable[[], object]) -> None:
        self.flush()
        while not condition():
            block = self.socket.recv(65536)
            assert block, "the server closed the connection"
            for event in self.state.receive_data(block):
                self._note(event)
            self.flush()

    def _note(self, event: h2.events.Event) -> None:
        if isinstance(event, h2.events.RemoteSettingsChanged):
            self._is_greeted = True
        elif isinstance(event, h2.events.ResponseReceived):
            self._streams[event.stream_id].headers = {str(k): str(v) for k, v in event.headers}
        elif isinstance(event, h2.events.DataReceived) and event.data:
            stream = self._streams[event.stream_id]
            stream.frames.append(event.data)
            if stream.reads:
                self.state.acknowledge_received_data(len(event.data), stream.id)
        elif isinstance(event, h2.events.StreamEnded):
            self._streams[event.stream_id].ended = True
        elif isinstance(event, h2.events.StreamReset):
            self._streams[event.stream_id].reset_code = event.error_code
