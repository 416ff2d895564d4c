"""weir on the test broker's SECURE listener, which asks for SASL and for TLS at both ends."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
from confluent_kafka.admin import AdminClient, ConfigResource

from weir import Server, run, wait_for

PASSWORD = "kafka-secret"
PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"


@dataclass(frozen=True)
class Secure:
    address: str
    identity: Path  # A key and its certificate.
    certificate: Path

    def java_settings(self, password: str = PASSWORD) -> dict[str, str]:
        return {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "PLAIN",
            "sasl.jaas.config": f"{PLAIN} required username=\"weir\" password='{password}';",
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
