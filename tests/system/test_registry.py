"""weir and its schema registry: what it asks, what it registers, and how it bears an outage."""

import json
import ssl
import struct
from contextlib import ExitStack, closing

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

import weir
from confluent_client import ConfluentClient, unchanged
from registry import HANG_UP, Registry
from weir import wait_for

PREFIX = "ksql.schema.registry."
COPY = "CREATE STREAM copies AS SELECT * FROM readings;"


def reading_schema(version):
    """Each version has an id of its own, and all are written alike."""
    fields = [{"name": "level", "type": "int"}]
    return {"schema": json.dumps({"type": "record", "name": f"V{version}", "fields": fields})}


def reading(schema_id, level):
    return struct.pack(">BIB", 0, schema_id, 2 * level)


def declaration(server):
    topic = server.topic("readings")
    return (
        f"CREATE STREAM readings WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='AVRO', PARTITIONS=1);"
    )


def add_version(registry, server, version):
    return registry.add(f"{server.topic('readings')}-value", reading_schema(version))


def levels(server, source="copies"):
    return [record["value"]["LEVEL"] for record in server.read(server.topic(source))]


def has_dead_letters(server, query_id):
    return server.application_id(query_id) + "-dlt" in server.topics()


@pytest.fixture
def new_registry():
    """Makes registries that are not yet started."""
    with ExitStack() as cleanup:
        yield lambda **options: cleanup.enter_context(closing(Registry(**options)))


@pytest.fixture
def start_server(new_server):
    def start(url, settings=None, bootstrap=None):
        server = new_server(bootstrap)
        server.settings |= {PREFIX + name: value for name, value in (settings or {}).items()}
        server.settings[PREFIX + "url"] = url
        server.start()
        return server

    return start


@pytest.fixture
def on_kafka(start_server, registry, bootstrap):
    """A server with the stream READINGS, and a function that writes a value to it."""
    server = start_server(registry.url, bootstrap=bootstrap)
    add_version(registry, server, 1)
    server.execute(declaration(server))
    client = ConfluentClient(bootstrap, registry.url)
    topic = server.topic("readings")
    return server, lambda value: client.produce(topic, None, value, unchanged, unchanged)


# Outages


def test_a_query_waits_out_every_kind_of_outage_and_makes_no_dead_letter(on_kafka, registry, kcat):
    server, write = on_kafka
    query_id = server.start_query(COPY)
    outages = [
        HANG_UP,
        (503, b"<html>busy</html>"),
        (500, {"error_code": 50001, "message": "store error"}),
        (401, {"error_code": 401, "message": "Unauthorized"}),
        (429, b""),
        (409, b"<html>a gateway's own page</html>"),
        (404, b"<html>a proxy's own page</html>"),
        (200, b"<html>a login page</html>"),
    ]
    schema_id = add_version(registry, server, 2)
    request = f"GET /schemas/ids/{schema_id}"
    write(reading(1, 10))
    server.flush()
    registry.set_outage(HANG_UP)
    write(reading(schema_id, 20))
    write(reading(1, 30))
    for outage in outages:
        registry.set_outage(outage)
        wait_for(lambda: request in registry.requests, f"a request that meets {outage}")
    registry.set_outage(HANG_UP)
    wait_for(lambda: request in registry.requests, "a request after the last outage")
    wait_for(lambda: f"query {query_id} is waiting" in server.log(), "a warning")
    assert len(kcat.consume(server.topic("copies"))) == 1
    assert server.queries()[query_id]["state"] == "RUNNING"

    registry.set_outage(None)
    server.flush()
    assert levels(server) == [10, 20, 30]
    assert not has_dead_letters(server, query_id)
    assert f"cannot reach the schema registry at {registry.url}" in server.log()


def test_a_server_restarts_and_stops_while_the_registry_is_away(on_kafka, registry):
    server, write = on_kafka
    query_id = server.start_query(COPY)
    server.stop()
    registry.set_outage(HANG_UP)
    write(reading(1, 10))
    server.start()
    assert [field["name"] for field in fields_of(server, "copies")] == ["LEVEL"]
    wait_for(lambda: "GET /schemas/ids/1" in registry.requests, "the query to ask")
    server.stop()

    registry.set_outage(None)
    server.start()
    server.flush()
    assert levels(server) == [10]
    assert not has_dead_letters(server, query_id)


def fields_of(server, source):
    return server.execute(f"DESCRIBE {source};")["sourceDescription"]["fields"]


def test_only_what_the_registry_disowns_is_a_dead_letter(on_kafka, registry, kcat):
    server, write = on_kafka
    query_id = server.start_query(COPY)
    json_id = registry.add("other", {"schemaType": "JSON", "schema": "{}"})
    for value in [reading(1, 1), reading(99, 2), reading(json_id, 3), b'{"level": 4}']:
        write(value)
    for level in range(5, 9):
        write(reading(1, level))
    server.flush()
    assert registry.requests.count("GET /schemas/ids/1") == 1
    assert levels(server) == [1, 5, 6, 7, 8]
    letters = kcat.headers(server.application_id(query_id) + "-dlt")
    unknown, foreign, unframed = (letter["__streams.errors.message"] for letter in letters)
    assert "schema 99" in unknown
    assert "JSON_SR" in foreign
    assert "looks like plain JSON" in unframed


def test_a_statement_says_that_the_registry_is_away_and_changes_nothing(start_server, new_registry):
    registry = new_registry()
    server = start_server(registry.url)
    add_version(registry, server, 1)
    reply = server.post_sql(declaration(server))
    assert reply.status == 503
    assert f"cannot reach the schema registry at {registry.url}" in reply.json()["message"]
    assert server.topic("readings") not in server.topics()
    registry.start()
    server.execute(declaration(server))


def test_the_next_url_is_tried(start_server, new_registry, registry):
    refusing, failing = new_registry(), new_registry()
    failing.set_outage((500, b""))
    failing.start()
    server = start_server(f"{refusing.url}, {failing.url},{registry.url}/")
    add_version(registry, server, 1)
    server.execute(declaration(server))
    assert len(failing.requests) == 1


# Subjects


def test_subjects_follow_their_sources(start_server, registry):
    server = start_server(registry.url)
    topic = server.topic("readings")
    server.execute(
        "CREATE STREAM readings (id INT KEY, level INT)"
        f" WITH (KAFKA_TOPIC='{topic}', FORMAT='AVRO', PARTITIONS=1);"
        f"CREATE SOURCE STREAM theirs (level INT)"
        f" WITH (KAFKA_TOPIC='{server.topic('theirs')}', VALUE_FORMAT='AVRO', PARTITIONS=1);"
    )
    declared = {f"{topic}-key", f"{topic}-value"}
    assert "NOWHERE" in server.refusal(COPY + "CREATE STREAM bad AS SELECT * FROM nowhere;")
    assert registry.subjects() == declared

    server.execute(COPY)
    copies = server.topic("copies")
    assert registry.subjects() == declared | {f"{copies}-key", f"{copies}-value"}
    server.execute(f"ASSERT SCHEMA SUBJECT '{copies}-value' ID 2;")
    server.execute("DROP STREAM copies DELETE TOPIC; DROP STREAM readings;")
    assert registry.subjects() == declared
    server.execute(f"ASSERT NOT EXISTS SCHEMA SUBJECT '{copies}-value';")
    failed = server.post_sql("ASSERT SCHEMA ID 99 TIMEOUT 1 MILLISECONDS;")
    assert (failed.status, failed.json()["message"]) == (417, "schema 99 does not exist")


def test_a_schema_that_the_registry_refuses_refuses_the_statement(start_server, registry):
    server = start_server(registry.url)
    add_version(registry, server, 1)
    server.execute(declaration(server))
    registry.frozen_subjects.add(f"{server.topic('copies')}-value")
    assert "incompatible with an earlier one" in server.refusal(COPY)
    assert server.queries() == {}


def test_inserts_are_written_with_the_producers_schema(start_server, registry):
    server = start_server(registry.url)
    add_version(registry, server, 1)
    server.execute(declaration(server) + "INSERT INTO readings (level) VALUES (7);")
    server.append(server.topic("readings"), [{"value": {"LEVEL": 8}}])
    assert [r["value"] for r in server.read(server.topic("readings"))] == [
        {"level": 7},
        {"level": 8},
    ]
    assert not any(request.startswith("POST") for request in registry.requests)
    assert "level" in server.refusal("INSERT INTO readings (level) VALUES (NULL);").lower()


def test_built_in_schemas_last_and_still_read_once_there_is_a_url(server, registry):
    server.declare("STREAM readings (level INT)", "PROTOBUF", partitions=1)
    server.execute(COPY + "INSERT INTO readings (level) VALUES (7);")
    server.flush()
    server.stop()
    server.data_directory.joinpath("catalog.db").unlink()
    server.settings[PREFIX + "url"] = registry.url
    server.start()
    server.execute("INSERT INTO readings (level) VALUES (8);")
    server.flush()
    assert levels(server) == [7, 8]
    assert registry.subjects() == {f"{server.topic('readings')}-value"}


def test_keys_with_different_schemas_meet_in_joins_and_lookups(server):
    """A key is placed by its bytes, and these include its schema's id."""
    for definition in (
        "TABLE meters (m INT PRIMARY KEY, site INT)",
        "STREAM readings (r INT KEY, level INT)",
    ):
        topic = server.topic(definition.split()[1])
        server.execute(
            f"CREATE {definition} WITH (KAFKA_TOPIC='{topic}', FORMAT='PROTOBUF', PARTITIONS=6);"
        )
    keys = range(1, 25)
    meters = ({"key": {"m": k}, "value": {"site": -k}, "timestamp": 1} for k in keys)
    server.append(server.topic("meters"), meters)
    readings = ({"key": {"r": k}, "value": {"level": k}, "timestamp": 2} for k in keys)
    server.append(server.topic("readings"), readings)
    server.execute(
        "CREATE STREAM placed AS SELECT r, site FROM readings JOIN meters ON r = m;"
        "CREATE TABLE totals AS SELECT r, SUM(level) AS total FROM readings GROUP BY r;"
        "CREATE TABLE by_key AS SELECT r, site FROM totals JOIN meters ON r = m;"
        "CREATE TABLE by_value AS SELECT r, site FROM totals JOIN meters ON total = m;"
    )
    server.flush()
    for joined in "placed", "by_key", "by_value":
        assert server.pull_pairs(f"SELECT r, site FROM {joined};") == {k: -k for k in keys}
    listed = ", ".join(map(str, keys))
    totals = server.pull_pairs(f"SELECT * FROM totals WHERE r IN ({listed});")
    assert totals == {k: k for k in keys}
    sites = server.pull_pairs(f"SELECT * FROM meters WHERE m IN ({listed});")
    assert sites == {k: -k for k in keys}


# Authentication and TLS


def try_inference(server, registry):
    add_version(registry, server, 1)
    return server.post_sql(declaration(server))


@pytest.mark.parametrize("source", ["USER_INFO", "URL"])
def test_basic_authentication(start_server, new_registry, source):
    registry = new_registry(user_info="ana:s3cret:@")
    registry.start()

    def start(password, escaped_password):
        settings = {"basic.auth.credentials.source": source}
        if source == "URL":
            return start_server(registry.url.replace("//", f"//ana:{escaped_password}@"), settings)
        return start_server(registry.url, settings | {"basic.auth.user.info": f"ana:{password}"})

    right, wrong = start("s3cret:@", "s3cret%3A%40"), start("s3cret", "s3cret")
    try_inference(right, registry).ok()
    refusal = try_inference(wrong, registry)
    assert refusal.status == 503
    assert "answered 401" in refusal.text
    for server in right, wrong:
        shown = server.post_sql("SHOW PROPERTIES;").ok().text
        assert "s3cret" not in shown + server.log() + refusal.text


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    return authority


def tls_registry(new_registry, authority, name, wants_certificate=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    if wants_certificate:
        authority.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
    registry = new_registry(tls=context)
    registry.start()
    return registry


@pytest.mark.parametrize(
    ("name", "is_trusted", "identification", "complaint"),
    [
        ("127.0.0.1", True, "https", None),
        ("127.0.0.1", False, "https", "certificate problem"),
        ("another.test", True, "https", "subject name"),
        ("another.test", True, "", None),
        ("another.test", False, "", "certificate problem"),
    ],
)
def test_tls_checks_the_registrys_certificate(
    start_server, new_registry, authority, tmp_path, name, is_trusted, identification, complaint
):
    registry = tls_registry(new_registry, authority, name)
    settings = {"ssl.endpoint.identification.algorithm": identification}
    if is_trusted:
        settings["ssl.truststore.location"] = tmp_path / "authority.pem"
    reply = try_inference(start_server(registry.url, settings), registry)
    assert reply.status == (503 if complaint else 200), reply.text
    if complaint:
        assert complaint in reply.text
        assert registry.requests == []


@pytest.mark.parametrize("kind", ["PEM", "PKCS12"])
def test_tls_shows_a_client_certificate(start_server, new_registry, authority, tmp_path, kind):
    registry = tls_registry(new_registry, authority, "127.0.0.1", wants_certificate=True)
    settings = {"ssl.truststore.location": tmp_path / "authority.pem"}
    assert try_inference(start_server(registry.url, settings), registry).status == 503

    issued = authority.issue_cert("weir.test")
    certificate = issued.cert_chain_pems[0].bytes()
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    locked = serialization.BestAvailableEncryption(b"s3cret")
    if kind == "PEM":
        pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        keystore = certificate + key.private_bytes(pem, pkcs8, locked)
    else:
        parsed = x509.load_pem_x509_certificate(certificate)
        keystore = pkcs12.serialize_key_and_certificates(None, key, parsed, None, locked)
    (tmp_path / "keystore").write_bytes(keystore)
    settings |= {
        "ssl.keystore.location": tmp_path / "keystore",
        "ssl.keystore.type": kind,
        "ssl.key.password" if kind == "PEM" else "ssl.keystore.password": "s3cret",
    }
    try_inference(start_server(registry.url, settings), registry).ok()


def test_what_a_schema_wants_encrypted_is_not_written(registry, start_server):
    server = start_server(registry.url)
    rule = {"name": "hide", "kind": "TRANSFORM", "mode": "WRITEREAD", "type": "ENCRYPT"}
    schema = reading_schema(1) | {"ruleSet": {"domainRules": [rule]}}
    topic = server.topic("readings")
    schema_id = registry.add(f"{topic}-value", schema)
    server.execute(declaration(server) + COPY)
    for statement in (
        "INSERT INTO readings VALUES (1);",
        "INSERT INTO readings SELECT * FROM copies;",
        f"CREATE STREAM same WITH (VALUE_SCHEMA_ID={schema_id})"
        " AS SELECT level AS `level` FROM copies;",
        f"CREATE STREAM next WITH (KAFKA_TOPIC='{topic}') AS SELECT * FROM copies;",
    ):
        assert "has a rule that encrypts" in server.refusal(statement)


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("url=ftp://ana:s3cret@127.0.0.1", "a URL of the schema registry is not valid"),
        ("basic.auth.user.info=s3cret", "user:password"),
        ("basic.auth.credentials.source=USER_INFO", "basic.auth.user.info is missing"),
        ("ssl.truststore.location=no-such.pem", "cannot read no-such.pem"),
        ("ssl.truststore.type=JKS", "PEM"),
    ],
)
def test_a_wrong_setting_keeps_the_server_from_starting(tmp_path, registry, setting, complaint):
    options = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path]
    options += ["--set", f"{PREFIX}url={registry.url}", "--set", PREFIX + setting]
    result = weir.run("server", *options)
    assert result.returncode == 2
    assert complaint in result.stderr
    assert "s3cret" not in result.stderr
