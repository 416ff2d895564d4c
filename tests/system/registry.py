"""A stand-in for a schema registry, which both weir and Confluent's client talk to.

It has the routes of Confluent's REST API that they use. It checks a schema's syntax with the
language's own tools, and does not check one version against another.
"""

import base64
import json
import re
import ssl
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import fastavro
import jsonschema  # type: ignore[import-untyped]

import protos

Answer = tuple[int, Any]  # A status, and a document or the bytes of a body.
HANG_UP: Answer = (0, b"")


class RefusalError(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.answer = (int(str(code)[:3]), {"error_code": code, "message": message})


@dataclass(frozen=True)
class Schema:
    type: str
    text: str
    references: list[dict[str, Any]]
    rule_set: Any
    descriptor: bytes = field(compare=False)  # For Protobuf.


@dataclass
class Version:
    schema_id: int
    is_deleted: bool = False


class Registry:
    """Holds a loopback port from the start, and refuses connections until `start`."""

    def __init__(self, tls: ssl.SSLContext | None = None, user_info: str | None = None) -> None:
        self.frozen_subjects: set[str] = set()  # They find any new version incompatible.
        self.requests: list[str] = []
        self._outage: Answer | None = None
        self._user_info = user_info
        self._schemas: list[Schema] = []
        self._subjects: dict[str, list[Version]] = {}
        self._lock = threading.Lock()
        self._server = _Server(self, tls)
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.02])
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def start(self) -> None:
        self._server.server_activate()
        self._thread.start()

    def close(self) -> None:
        if self._thread.is_alive():
            self._server.shutdown()
        self._server.server_close()

    def set_outage(self, answer: Answer | None) -> None:
        """Gives every request this answer from now on, and forgets the requests so far."""
        with self._lock:
            self._outage = answer
            self.requests = []

    def add(self, subject: str, document: dict[str, Any]) -> int:
        """As a POST of the document does. Returns the schema's id."""
        schema = self._parse(document)
        if schema not in self._schemas:
            self._schemas.append(schema)
        version = Version(self._schemas.index(schema) + 1)
        versions = self._subjects.setdefault(subject, [])
        if version not in versions:
            if subject in self.frozen_subjects:
                raise RefusalError(409, "the schema is incompatible with an earlier one")
            versions.append(version)
        return version.schema_id

    def subjects(self) -> set[str]:
        return {subject for subject in self._subjects if self._live_numbers(subject)}

    def answer(self, method: str, target: str, authorization: str | None, body: bytes) -> Answer:
        url = urlsplit(target)
        with self._lock:
            self.requests.append(f"{method} {url.path}")
            if self._outage:
                return self._outage
            try:
                self._authenticate(authorization)
                return 200, self._route(f"{method} {url.path}", parse_qs(url.query), body)
            except RefusalError as refusal:
                return refusal.answer

    def _authenticate(self, authorization: str | None) -> None:
        if self._user_info and authorization != f"Basic {_base64(self._user_info.encode())}":
            raise RefusalError(401, "Unauthorized")

    def _route(self, request: str, query: dict[str, list[str]], body: bytes) -> Any:
        serialized = query.get("format") == ["serialized"]
        if found := re.fullmatch(r"GET /schemas/ids/(\d+)", request):
            return self._describe_schema(int(found[1]), serialized)
        if not (found := re.fullmatch(r"(\w+) /subjects/([^/]+)(.*)", request)):
            raise RefusalError(404, "Not Found")
        subject = unquote(found[2])
        match [found[1], *found[3].split("/")[1:]]:
            case ["POST", "versions"]:
                return {"id": self.add(subject, json.loads(body))}
            case ["POST"]:
                return self._look_up(subject, self._parse(json.loads(body)))
            case ["GET", "versions", version]:
                number = self._find(subject, version, query.get("deleted") == ["true"])
                return self._describe_version(subject, number, serialized)
            case ["DELETE"]:
                return self._delete(subject)
        raise RefusalError(404, "Not Found")

    def _live_numbers(self, subject: str) -> list[int]:
        versions = self._subjects.get(subject, [])
        return [number for number, version in enumerate(versions, 1) if not version.is_deleted]

    def _find(self, subject: str, version: str, with_deleted: bool = False) -> int:
        numbers = self._live_numbers(subject)
        if with_deleted:
            numbers = list(range(1, len(self._subjects.get(subject, [])) + 1))
        if not numbers:
            raise RefusalError(40401, "no such subject")
        if version != "latest" and int(version) not in numbers:
            raise RefusalError(40402, "no such version")
        return numbers[-1] if version == "latest" else int(version)

    def _schema_at(self, subject: str, number: int) -> Schema:
        return self._schemas[self._subjects[subject][number - 1].schema_id - 1]

    def _look_up(self, subject: str, schema: Schema) -> dict[str, Any]:
        for number in self._live_numbers(subject):
            if self._schema_at(subject, number) == schema:
                return self._describe_version(subject, number, serialized=False)
        raise RefusalError(40403, "no such schema")

    def _delete(self, subject: str) -> list[int]:
        self._find(subject, "latest")
        numbers = self._live_numbers(subject)
        for version in self._subjects[subject]:
            version.is_deleted = True
        return numbers

    def _describe_schema(self, schema_id: int, serialized: bool) -> dict[str, Any]:
        if not 1 <= schema_id <= len(self._schemas):
            raise RefusalError(40403, "no such schema")
        schema = self._schemas[schema_id - 1]
        document: dict[str, Any] = {"schema": schema.text}
        if serialized and schema.type == "PROTOBUF":
            document["schema"] = _base64(schema.descriptor)
        if schema.type != "AVRO":
            document["schemaType"] = schema.type
        if schema.references:
            document["references"] = schema.references
        if schema.rule_set:
            document["ruleSet"] = schema.rule_set
        return document

    def _describe_version(self, subject: str, number: int, serialized: bool) -> dict[str, Any]:
        schema_id = self._subjects[subject][number - 1].schema_id
        place = {"subject": subject, "version": number, "id": schema_id}
        return place | self._describe_schema(schema_id, serialized)

    def _parse(self, document: dict[str, Any]) -> Schema:
        kind, text = document.get("schemaType", "AVRO"), document["schema"]
        references = document.get("references") or []
        imports = {r["name"]: self._schema_at(r["subject"], r["version"]) for r in references}
        try:
            descriptor = _check_syntax(kind, text, imports)
            return Schema(kind, text, references, document.get("ruleSet"), descriptor)
        except Exception as error:  # Each tool has exceptions of its own.
            raise RefusalError(42201, f"invalid schema: {error}") from error


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _check_syntax(kind: str, text: str, imports: dict[str, Schema]) -> bytes:
    """Returns a Protobuf schema's descriptor. Confluent's client sends that, in base64."""
    if kind == "PROTOBUF":
        if re.fullmatch(r"[\w+/]+=*", text):
            return base64.b64decode(text)
        descriptors = {path: schema.descriptor for path, schema in imports.items()}
        return protos.compile_file("schema.proto", text, descriptors)
    if kind == "JSON":
        jsonschema.Draft7Validator.check_schema(json.loads(text))
    else:
        named: dict[str, Any] = {}
        for part in [*(schema.text for schema in imports.values()), text]:
            fastavro.parse_schema(json.loads(part), named)
    return b""


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, registry: Registry, tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.registry = registry
        self.server_bind()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def _serve(self) -> None:
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        authorization = self.headers.get("Authorization")
        answer = self.server.registry.answer(self.command, self.path, authorization, request)
        if answer == HANG_UP:
            return
        status, reply = answer
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = _serve
