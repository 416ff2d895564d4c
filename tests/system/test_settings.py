"""Settings from files, the environment and options, whether written for weir or for ksqlDB."""

import json
import re
import subprocess

import pytest

import weir

KSQLDB_FILE = weir.ROOT / "tests/fixtures/ksqldb/ksql-server.properties"


def show(*options, **variables):
    command = [weir.BINARY, "server", "--show-settings", *options]
    environment = weir.ENVIRONMENT | variables
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def values(result):
    assert result.returncode == 0, result.stderr
    return dict(line.split("=", 1) for line in result.stdout.splitlines() if line[0] != "#")


def noted(log):
    return set(re.findall(r"(\S+)(?: in KSQL_OPTS)? has no effect: \w", log))


@pytest.fixture(params=["file", "option", "environment", "java option"])
def show_with(request, tmp_path):
    """Gives one setting, in each of the ways."""

    def run(name, value):
        (tmp_path / "file").write_text(f"{name}={value}\n")
        return {
            "file": lambda: show("--config", tmp_path / "file"),
            "option": lambda: show("--set", f"{name}={value}"),
            "environment": lambda: show(**{"KSQL_" + name.upper().replace(".", "_"): value}),
            "java option": lambda: show(KSQL_OPTS=f"-Xmx1g -D{name}={value}"),
        }[request.param]()

    return run


def counts_a_row(server):
    server.declare("STREAM clicks (page STRING)", partitions=1)
    server.execute("CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM clicks GROUP BY page;")
    server.execute("INSERT INTO clicks VALUES ('/');")
    server.flush()
    return server.pull("SELECT * FROM hits;") == [["/", 1]]


@pytest.mark.parametrize(
    ("name", "on_kafka"), [("weir", False), ("development", False), ("production", True)]
)
def test_the_example_files_run_a_query(new_server, bootstrap, name, on_kafka):
    server = new_server(bootstrap if on_kafka else None)
    server.options = ["--config", str(weir.ROOT / f"config/{name}.properties")]
    server.start()
    assert counts_a_row(server)
    assert noted(server.log()) == set()


@pytest.mark.parametrize("name", ["development", "production"])
def test_the_example_files_comments_hold_real_settings(tmp_path, name):
    text = (weir.ROOT / f"config/{name}.properties").read_text()
    uncommented, count = re.subn(r"^#(?=\w)", "", text, flags=re.MULTILINE)
    (tmp_path / "file").write_text(uncommented)
    result = show("--config", tmp_path / "file")
    assert count > 0
    assert (result.returncode, result.stderr) == (0, "")


def test_the_plain_example_file_changes_no_default():
    assert values(show("--config", weir.ROOT / "config/weir.properties")) == values(show())


def test_the_shells_variables_are_not_taken_for_settings():
    result = show(WEIR_PASSWORD="hush", WEIR_TOKEN="hush", WEIR_HISTORY="")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_ksqldb_servers_file_runs_a_query(new_server, bootstrap):
    server = new_server(f"PLAINTEXT://{bootstrap}")
    server.options = ["--config", str(KSQLDB_FILE)]
    server.settings["listeners"] = "http://127.0.0.1:0/"  # The file's has that slash too.
    server.start()
    assert counts_a_row(server)
    assert "ksql.connect.url has no effect: weir has no connectors" in server.log()


def test_each_line_of_a_ksqldb_servers_file_either_takes_effect_or_is_noted():
    result = show("--config", KSQLDB_FILE)
    shown = {name.removeprefix("ksql.streams."): value for name, value in values(result).items()}
    renamed = {
        "compression.type": "producer.compression.type",
        "replication.factor": "ksql.internal.topic.replicas",
    }
    given = re.findall(r"^([\w.]+)=(.*)", KSQLDB_FILE.read_text(), re.MULTILINE)
    assert len(given) > 40
    for name, value in given:
        bare = name.removeprefix("ksql.streams.")
        has_effect = shown.get(renamed.get(bare, bare)) == value
        assert has_effect != (name in noted(result.stderr)), name


def test_the_environment_of_ksqldbs_image():
    result = show(
        KSQL_BOOTSTRAP_SERVERS="localhost:29092",
        KSQL_KSQL_SERVICE_ID="shop_",
        KSQL_KSQL_SCHEMA_REGISTRY_URL="http://localhost:8081",
        KSQL_CACHE_MAX_BYTES_BUFFERING="0",
        KSQL_KSQL_FUNCTIONS_COLLECT__LIST_LIMIT="7",
        KSQL_HOST_NAME="ksqldb-server",
        KSQL_KSQL_CONNECT_URL="http://localhost:8083",
        KSQL_CONNECT_GROUP_ID="connect",
        KSQL_HEAP_OPTS="-Xmx4g",
        KSQL_LOG4J_ROOT_LOGLEVEL="WARN",
        KSQL_OPTS="-Dcommit.interval.ms=250 -Dtrust.password=hunter2",
        WEIR_PASSWORD="the shell's",
    )
    wanted = {
        "bootstrap.servers": "localhost:29092",
        "ksql.service.id": "shop_",
        "ksql.schema.registry.url": "http://localhost:8081",
        "cache.max.bytes.buffering": "0",
        "ksql.functions.collect_list.limit": "7",
        "commit.interval.ms": "250",
    }
    assert wanted.items() <= values(result).items()
    assert noted(result.stderr) == {
        "host.name",
        "ksql.connect.url",
        "KSQL_CONNECT_GROUP_ID",
        "KSQL_HEAP_OPTS",
        "KSQL_LOG4J_ROOT_LOGLEVEL",
        "-Dtrust.password",
    }
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("ksql.security.extension.class", "com.example.Rbac", "ACLs"),
        ("ksql.authentication.plugin.class", "com.example.Sso", "weir.authentication.file"),
        ("ssl.client.auth", "true", "proxy"),
        ("ssl.client.authentication", "REQUIRED", "proxy"),
        ("ksql.access.validator.enable", "on", "ACLs"),
        ("ksql.readonly.topics", "ledger", "ACLs"),
        ("config.providers", "vault", "environment variables"),
        ("ksql.insert.into.values.enabled", "false", "Remove the setting"),
    ],
)
def test_a_protection_that_weir_lacks_is_refused(show_with, name, value, remedy):
    result = show_with(name, value)
    assert (result.returncode, result.stdout) == (2, "")
    assert name in result.stderr
    assert remedy in result.stderr


def test_a_protection_that_is_turned_off_is_only_noted(show_with):
    result = show_with("ssl.client.authentication", "NONE")
    assert result.returncode == 0
    assert "ssl.client.authentication" in noted(result.stderr)


def test_jaas_passwords_do_not_leave_the_server_open(tmp_path):
    settings = ["--set", "authentication.method=BASIC", "--set", "authentication.roles=admin"]
    result = weir.run("server", "--listen", "127.0.0.1:0", "--data-dir", tmp_path, *settings)
    assert result.returncode == 2
    assert "weir password NAME" in result.stderr


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("bootstrap.server", "bootstrap.servers"),
        ("ksql.streams.comit.interval.ms", "commit.interval.ms"),
        ("ksql.streams.state.dri", "state.dir"),
        ("service.id", "ksql.service.id"),
        ("ksql.listeners", "listeners"),
        ("secuirty.protocol", "security.protocol"),
        ("ksql.query.pull.table.scan.enable", "ksql.query.pull.table.scan.enabled"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion(tmp_path, typed, meant):
    (tmp_path / "file").write_text(f"# One\n{typed}=1\n")
    from_file = show("--config", tmp_path / "file")
    assert "line 2" in from_file.stderr
    for result in from_file, show("--set", f"{typed}=1"):
        assert result.returncode == 2
        assert f"Did you mean {meant}?" in result.stderr


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("KSQL_BOOTSTRAP_SERVER", "KSQL_BOOTSTRAP_SERVERS"),
        ("WEIR_MEMORY_LIMT", "WEIR_MEMORY_LIMIT"),
        ("KSQL_KSQL_FUNCTIONS_COLLECT_SET_LIMIT", "KSQL_FUNCTIONS_COLLECT__SET_LIMIT"),
    ],
)
def test_a_misspelt_variable_gets_a_suggestion_that_works(typed, meant):
    assert f"Did you mean {meant}?" in show(**{typed: "99999999"}).stderr
    assert "99999999" in values(show(**{meant: "99999999"})).values()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("ssl.truststore.locaton", "ssl.truststore.location"), ("producer.lingr.ms", "linger.ms")],
)
def test_a_misspelt_client_setting_gets_a_suggestion(tmp_path, bootstrap, typed, meant):
    options = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path, "--bootstrap-servers", bootstrap]
    result = weir.run("server", *options, "--set", f"{typed}=1")
    assert result.returncode == 2
    assert f"Did you mean {meant}?" in result.stderr


def test_options_override_the_environment_which_overrides_the_file(tmp_path):
    (tmp_path / "file").write_text("commit.interval.ms=1\nweir.retry.attempts=1\nstate.dir=file\n")
    variables = {"KSQL_COMMIT_INTERVAL_MS": "2", "WEIR_RETRY_ATTEMPTS": "2"}
    shown = values(
        show("--set", "commit.interval.ms=3", "--config", tmp_path / "file", **variables)
    )
    names = ["commit.interval.ms", "weir.retry.attempts", "ksql.streams.state.dir"]
    assert [shown[name] for name in names] == ["3", "2", "file"]


def test_secrets_are_not_shown_and_notes_follow_the_log_format():
    result = show(
        WEIR_SASL_PASSWORD="hunter2",
        KSQL_SCHEMA_REGISTRY_BASIC_AUTH_USER_INFO="ada:hunter2",
        WEIR_LOG_FORMAT="json",
    )
    assert values(result)["sasl.password"] == "[hidden]"
    assert "hunter2" not in result.stdout + result.stderr
    assert "bootstrap.servers is not set" in json.loads(result.stderr)["message"]
