"""weir on the test broker's SECURE listener, which asks for SASL and for TLS at both ends."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    ConfigResource,
    ResourcePatternType,
    ResourceType,
)

from fleet import Fleet
from weir import ROOT, Server, run, wait_for

PASSWORD = "kafka-secret"
PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"


@dataclass(frozen=True)
class Secure:
    address: str
    identity: Path  # A key and its certificate.
    certificate: Path

    def java_settings(self, password: str = PASSWORD, user: str = "weir") -> dict[str, str]:
        return {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "PLAIN",
            "sasl.jaas.config": f"{PLAIN} required username=\"{user}\" password='{password}';",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(self.certificate),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(self.identity),
        }


@pytest.fixture(scope="module")
def secure(bootstrap) -> Secure:
    admin = AdminClient({"bootstrap.servers": bootstrap})
    [described] = admin.describe_configs([ConfigResource("broker", "1")]).values()
    settings = described.result(60)
    _, found, address = settings["advertised.listeners"].value.partition("SECURE://")
    assert found, "the broker has no SECURE listener: start it with tests/kafka/broker"
    stores = (settings[f"ssl.{store}.location"].value for store in ("keystore", "truststore"))
    return Secure(address, *map(Path, stores))


def assert_nowhere(server: Server, secret: str, *more: str) -> None:
    assert secret not in server.log()
    assert not any(secret in text for text in more)


def test_a_query_runs_exactly_once_and_no_secret_shows(new_server, secure):
    server = new_server(secure.address)
    server.settings |= secure.java_settings()
    server.settings |= {"processing.guarantee": "exactly_once_v2", "weir.log.level": "debug"}
    server.start()
    topic = server.declare("STREAM clicks (page STRING)", partitions=2)
    query = server.start_query(
        "CREATE TABLE hits AS SELECT page, COUNT(*) FROM clicks GROUP BY page;"
    )
    server.append(topic, [{"value": {"page": page}} for page in "abaa"])
    server.flush()
    assert server.pull_pairs("SELECT * FROM hits;") == {"a": 3, "b": 1}

    shown = server.post_sql(f"SHOW PROPERTIES; DESCRIBE hits EXTENDED; EXPLAIN {query};").ok()
    properties = {p["name"]: p["value"] for p in shown.json()[0]["properties"]}
    assert properties["sasl.jaas.config"] == "[hidden]"
    commands = json.dumps(server.read(f"_weir-{server.service_id}_command_topic"))
    assert "CLICKS" in commands
    assert_nowhere(server, PASSWORD, shown.text, commands, server.request("GET", "/metrics").text)
    for stored in server.data_directory.glob("catalog.db*"):
        assert PASSWORD.encode() not in stored.read_bytes()


@pytest.mark.parametrize("spelling", ["librdkafka", "inline", "pkcs12"])
def test_other_spellings_connect(new_server, secure, tmp_path, spelling):
    settings = secure.java_settings()
    if spelling == "librdkafka":
        settings = {
            "security.protocol": "sasl_ssl",
            "sasl.mechanisms": "PLAIN",
            "sasl.username": "weir",
            "sasl.password": PASSWORD,
            "ssl.ca.location": str(secure.certificate),
            "ssl.certificate.location": str(secure.certificate),
            "ssl.key.location": str(secure.identity),
        }
    elif spelling == "inline":
        certificate = secure.certificate.read_text()
        del settings["ssl.truststore.location"], settings["ssl.keystore.location"]
        settings["ssl.truststore.certificates"] = certificate.replace("\n", " ")
        settings["ssl.keystore.certificate.chain"] = certificate
        key = secure.identity.read_text().removesuffix(certificate)
        settings["ssl.keystore.key"] = key.replace("\n", "")
        settings["ssl.endpoint.identification.algorithm"] = ""
    else:
        store = tmp_path / "client.p12"
        export = ["openssl", "pkcs12", "-export", "-passout", "pass:store-secret"]
        subprocess.run([*export, "-in", secure.identity, "-out", store], check=True)
        settings["ssl.keystore.type"] = "PKCS12"
        settings["ssl.keystore.location"] = str(store)
        settings["ssl.keystore.password"] = "store-secret"
    server = new_server(secure.address)
    server.settings |= settings
    server.start()
    shown = server.post_sql("SHOW PROPERTIES;").ok().text
    for secret in (PASSWORD, "store-secret", "PRIVATE KEY"):
        assert_nowhere(server, secret, shown)


@pytest.mark.parametrize(
    ("fault", "cause"), [("password", "Authentication failed"), ("trust", "certificate verify")]
)
def test_a_refusal_by_the_broker_is_explained(new_server, secure, tmp_path, fault, cause):
    server = new_server(secure.address)
    server.settings |= secure.java_settings("wrong-secret" if fault == "password" else PASSWORD)
    if fault == "trust":
        trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
        server.settings["ssl.truststore.location"] = str(tmp_path / "other.pem")
    server.launch()
    wait_for(lambda: cause in server.log(), "the cause in the log")
    assert server.request("GET", "/chc/ready").status == 503
    assert_nowhere(server, "-secret")
    server.kill()


def test_scram_is_asked_of_the_broker(new_server, secure):
    """The test broker offers only PLAIN, so its refusal is what shows the mechanism."""
    module = "org.apache.kafka.common.security.scram.ScramLoginModule"
    server = new_server(secure.address)
    server.settings |= secure.java_settings() | {
        "sasl.mechanism": "SCRAM-SHA-256",
        "sasl.jaas.config": f'{module} required username="weir" password="{PASSWORD}";',
    }
    server.launch()
    wait_for(lambda: "SCRAM-SHA-256 mechanism handshake failed" in server.log(), "the refusal")
    assert_nowhere(server, PASSWORD)
    server.kill()


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        (f'sasl.jaas.config={PLAIN} required username="u" password="hunter2"', "one login module"),
        (f'sasl.jaas.config={PLAIN} required username="u" password="hunter2', "one login module"),
        (f'sasl.jaas.config={PLAIN} required password="hunter2";', "a username and"),
        (f"consumer.sasl.jaas.config={PLAIN} required hunter2;", "one login module"),
        ('sasl.jaas.config=a.Krb5LoginModule required keyTab="hunter2";', "sasl.kerberos"),
        ("ssl.truststore.location={jks}", "keytool -list -rfc"),
        ("ssl.keystore.location={jks}", "keytool -importkeystore"),
        ("ssl.truststore.location={jks}.missing", "No such file"),
    ],
)
def test_what_cannot_be_translated_is_refused(tmp_path, bootstrap, setting, advice):
    jks = tmp_path / "store.jks"
    jks.write_bytes(bytes.fromhex("feedfeed00000002"))
    place = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path / "data"]
    done = run("server", *place, "--bootstrap-servers", bootstrap, "--set", setting.format(jks=jks))
    assert done.returncode == 2
    assert advice in done.stderr
    assert "hunter2" not in done.stderr


def documented_rights(service_id):
    """The table in the manual, as bindings for sources named in_ and sinks named out_."""
    resources = {
        "Topics that": (ResourceType.TOPIC, f"_weir-{service_id}"),
        "Groups": (ResourceType.GROUP, f"_weir-{service_id}"),
        "Transactional": (ResourceType.TRANSACTIONAL_ID, f"_weir-{service_id}"),
        "Source": (ResourceType.TOPIC, f"{service_id}IN_"),
        "Sink": (ResourceType.TOPIC, f"{service_id}OUT_"),
    }
    table = (ROOT / "docs" / "operations.md").read_text().split("## Kafka permissions")[1]
    for start, (kind, prefix) in resources.items():
        [operations] = re.findall(rf"^\| {start}[^|]*\|([^|]*)\|", table, re.MULTILINE)
        for name in re.findall(r"`(\w+)`", operations):
            operation = AclOperation[re.sub(r"\B([A-Z])", r"_\1", name).upper()]
            grant = ("User:guest", "*", operation, AclPermissionType.ALLOW)
            yield AclBinding(kind, prefix, ResourcePatternType.PREFIXED, *grant)


def test_a_cluster_runs_on_the_documented_rights(new_server, secure, bootstrap, java, kcat):
    fleet = Fleet(first := new_server(secure.address), new_server)
    admin = AdminClient({"bootstrap.servers": bootstrap})
    for created in admin.create_acls(list(documented_rights(first.service_id))).values():
        created.result(60)
    topic = first.topic("in_clicks")
    java.call("create_topic", topic=topic, partitions=2)
    kcat.produce(topic, ['{"page": "a"}', "not JSON", '{"page": "a"}'])
    first.settings |= secure.java_settings(user="guest") | {
        "processing.guarantee": "exactly_once_v2",
        "num.standby.replicas": "1",
        "weir.cluster.timeout.ms": "30000",
    }
    second = fleet.start(2)[1]
    first.execute(f"CREATE STREAM c (page STRING) WITH (KAFKA_TOPIC='{topic}', FORMAT='JSON');")
    query = first.start_query("CREATE TABLE out_n AS SELECT page, COUNT(*) FROM c GROUP BY page;")
    fleet.await_balance(query, 4)
    first.flush()
    fleet.await_standbys(query, 2)
    assert second.pull_pairs("SELECT * FROM out_n;") == {"a": 2}
    assert len(second.execute("SHOW LAG;")["partitions"]) == 4
    assert all(first.service_id in name for name in second.topics())
    assert len(second.execute("SHOW CONSUMER GROUPS;")["groups"]) == 2
    assert "uthoriz" in first.post_sql("INSERT INTO c VALUES ('b');").text

    second.stop()
    first.flush()
    assert first.pull_pairs("SELECT * FROM out_n;") == {"a": 2}
    assert first.execute("DROP TABLE out_n;")["warnings"] == []
    assert first.log().count("uthoriz") + second.log().count("uthoriz") == 0
