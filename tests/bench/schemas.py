"""As much of a schema registry as the Avro workload needs. Engines ask it only as they start."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

DECIMAL = {"type": "bytes", "logicalType": "decimal", "precision": 23, "scale": 3}


def record(name: str, **types: object) -> str:
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    return json.dumps({"type": "record", "name": name, "fields": fields})


# Avro.java knows these by their ids, which count from 1.
FIRST_SCHEMAS = [
    record(
        "Bid",
        auction="long",
        bidder="long",
        price="long",
        channel="string",
        url="string",
        date_time="long",
        extra="string",
    ),
    record(
        "Converted", auction="long", bidder="long", price=DECIMAL, date_time="long", extra="string"
    ),
]


class Registry(HTTPServer):
    """Serves on loopback until the process ends."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.schemas = list(FIRST_SCHEMAS)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Registry

    def do_GET(self) -> None:
        match self.path.partition("?")[0].split("/")[1:]:
            case ["schemas", "ids", number]:
                self.reply(200, {"schema": self.server.schemas[int(number) - 1]})
            case ["subjects", subject, "versions", _] if subject.startswith("input-avro-bids"):
                version = {"subject": subject, "version": 1, "id": 1}
                self.reply(200, {**version, "schema": FIRST_SCHEMAS[0]})
            case _:
                self.reply(404, {"error_code": 40401, "message": "Subject not found"})

    def do_POST(self) -> None:
        schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["schema"]
        if schema not in self.server.schemas:
            self.server.schemas.append(schema)
        self.reply(200, {"id": self.server.schemas.index(schema) + 1})

    def reply(self, status: int, document: object) -> None:
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
