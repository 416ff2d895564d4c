"""weir shell, when no one is at the keyboard."""

import csv
import json
import re
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

import weir

SETUP = """
    CREATE STREAM rides (bike STRING KEY, km INT)
      WITH (KAFKA_TOPIC='rides', VALUE_FORMAT='JSON', PARTITIONS=2);
    CREATE TABLE totals AS SELECT bike, SUM(km) AS km FROM rides GROUP BY bike;
    -- Neither this comment; nor the text below ends a statement.
    INSERT INTO rides (bike, km) VALUES ('red; "fast", old', 1200);
    INSERT INTO rides (bike, km) VALUES ('red; "fast", old', 34);
    FLUSH;
"""
QUERY = "SELECT * FROM totals;"
BIKE = 'red; "fast", old'


def shell(*arguments, stdin=""):
    result = weir.run("shell", *arguments, stdin=stdin)
    assert result.returncode == 0, result.stderr
    return result.stdout


def shows_the_total(output):
    return any(BIKE in line and "1234" in line for line in output.splitlines())


@pytest.mark.parametrize("way", ["argument", "file", "pipe"])
def test_statements_reach_the_server(embedded_server, tmp_path, way):
    script = tmp_path / "script.sql"
    script.write_text(SETUP + QUERY)
    options = {"argument": ["-e", SETUP + QUERY], "file": ["-f", script], "pipe": []}[way]
    stdin = SETUP + QUERY if way == "pipe" else ""
    assert shows_the_total(shell(embedded_server.url, *options, stdin=stdin))
    assert embedded_server.pull(QUERY) == [[BIKE, 1234]]


def test_rows_can_be_read_by_programs(embedded_server):
    embedded_server.execute(SETUP)
    as_csv = shell(embedded_server.url, "--output", "csv", "-e", QUERY)
    assert list(csv.reader(as_csv.splitlines())) == [["BIKE", "KM"], [BIKE, "1234"]]
    as_json = shell(embedded_server.url, "--output", "json", "-e", QUERY)
    assert json.loads(as_json) == {"BIKE": BIKE, "KM": 1234}


def test_set_holds_for_later_statements(embedded_server):
    embedded_server.execute(SETUP)
    script = "SET 'auto.offset.reset'='earliest'; SELECT km FROM rides EMIT CHANGES LIMIT 1;"
    assert "1200" in shell(embedded_server.url, "-e", script)


def test_a_failed_statement_ends_the_script_with_status_1(embedded_server):
    result = weir.run("shell", embedded_server.url, "-e", "DESCRIBE nothing_here;" + SETUP)
    assert result.returncode == 1
    assert "NOTHING_HERE" in result.stderr
    assert "rides" not in embedded_server.topics()


def test_an_absent_server_is_named(embedded_server):
    embedded_server.stop()
    result = weir.run("shell", embedded_server.url, "-e", "SHOW STREAMS;")
    assert result.returncode in (1, 2)
    assert f"127.0.0.1:{embedded_server.port}" in result.stderr


def test_an_embedded_shell_forgets_everything(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        assert shows_the_total(shell("--embedded", "-e", SETUP + QUERY))
    assert list(tmp_path.iterdir()) == []


def test_an_embedded_shell_with_a_folder_remembers(tmp_path):
    shell("--embedded", tmp_path / "data", "-e", SETUP)
    assert shows_the_total(shell("--embedded", tmp_path / "data", "-e", QUERY))


def failure(*arguments, status=1):
    result = weir.run("shell", *arguments)
    assert result.returncode == status, result.stderr
    return result.stderr


def test_piped_output_is_plain(embedded_server):
    script = SETUP + "clear\nEXPLAIN CTAS_TOTALS_1; SHOW QUERIES;" + QUERY
    shown = shell(embedded_server.url, "--output", "TABULAR", stdin=script)
    assert re.fullmatch(r"[ -~\n]+", shown)
    assert "weir>" not in shown
    assert "\n`- project-" in shown
    assert shown.endswith("\n(1 row)\n")


def test_every_entity_that_the_server_can_send_has_a_layout():
    sources = "".join(path.read_text() for path in (weir.ROOT / "server").rglob("*.c"))
    calls = re.findall(r"execution_answer\(execution, ([^)]*)\)", sources)
    sent = {name for call in calls for name in re.findall(r'"(\w+)"', call)}
    laid_out = set(re.findall(r'{"(\w+)"', (weir.ROOT / "cli/shell/entities.c").read_text()))
    assert "queryDescription" in sent
    assert sent <= laid_out


def test_the_query_limits_stop_a_query(embedded_server):
    embedded_server.execute(SETUP)
    push = "SET 'auto.offset.reset'='earliest'; SELECT km FROM rides EMIT CHANGES;"
    options = [embedded_server.url, "-o", "csv"]
    assert shell(*options, "--query-row-limit", "1", "-e", push).split() == ["KM", "1200"]
    printed = shell(*options, "--query-row-limit", "1", "-e", "PRINT 'rides' FROM BEGINNING")
    assert [len(row) for row in csv.reader(printed.splitlines())] == [1, 1, 1]
    result = weir.run("shell", *options, "--query-timeout", "200", "-e", push)
    assert (result.returncode, result.stderr) == (0, "Stopped by --query-timeout.\n")


def test_a_pull_query_that_runs_out_of_time_is_a_failure():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        errors = failure(url, "--query-timeout", "100", "-e", QUERY)
    assert "--query-timeout ran out before the last row" in errors


def test_a_script_gets_a_statements_lines_as_they_were_written(embedded_server):
    embedded_server.execute(SETUP)
    sql = "CREATE STREAM far AS\n  SELECT * FROM rides WHERE km > 9;"
    explained = shell(embedded_server.url, "-e", f"EXPLAIN {embedded_server.start_query(sql)}")
    assert f"\nStatement:\n{sql}\n" in explained
    assert {"Plan:", "Topology:"} <= set(explained.splitlines())


def test_the_caret_allows_for_variables(embedded_server):
    embedded_server.execute(SETUP)
    sql = "SELECT '${text} é' AS a, ${c}, nope FROM rides;"
    errors = failure(embedded_server.url, "-d", "text=two\nlines", "-d", "c=km", "-e", sql)
    excerpt, caret = errors.splitlines()[1:3]
    assert excerpt[caret.index("^") :] == "nope FROM rides;"


def test_the_embedded_servers_log_cannot_drive_a_terminal():
    script = """
        CREATE STREAM texts (n STRING) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON', PARTITIONS=1);
        CREATE STREAM numbers (n INT) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON');
        CREATE STREAM copy WITH (ON_ERROR='skip') AS SELECT * FROM numbers;
        INSERT INTO texts VALUES ('mark\u202e\x9b');
        FLUSH;
    """
    log = weir.run("shell", "--embedded", "-e", script).stderr
    assert "mark" in log
    assert log.isascii()


def test_a_config_file_sets_properties(embedded_server, tmp_path):
    embedded_server.execute(SETUP)
    config = tmp_path / "cli.properties"
    options = [embedded_server.url, "--config-file", config]
    config.write_text("auto.offset.reset = earliest\n")
    assert "1200" in shell(*options, "-e", "SELECT km FROM rides EMIT CHANGES LIMIT 1")
    config.write_text("auto.offset.rest = earliest\n")
    assert "auto.offset.reset" in failure(*options, "-e", "SHOW TYPES")
    config.write_text("\nssl.truststore.locaton = ca.pem\n")
    assert re.search("line 2.*\n.*ssl.truststore.location", failure(*options, status=2))


def test_scripts_run_scripts(embedded_server, tmp_path):
    inner = tmp_path / "it's here.sql"
    run = "RUN SCRIPT '{}';".format(str(inner).replace("'", "''"))
    inner.write_text(SETUP)
    assert shows_the_total(shell(embedded_server.url, "-e", run + QUERY))
    inner.write_text("\nSELECT nope FROM rides;")
    assert "here.sql, line 2:8" in failure(embedded_server.url, "-e", run + "DROP TABLE totals;")
    assert embedded_server.pull(QUERY)
    inner.write_text(run)
    assert "run itself" in failure(embedded_server.url, "-e", run)


def test_the_server_can_be_changed(embedded_server):
    embedded_server.execute(SETUP)
    shown = shell("--embedded", "-e", f"server {embedded_server.url}\nVERSION;" + QUERY)
    assert shows_the_total(shown)
    assert f"{embedded_server.url} is RUNNING" in shown


def test_columns_can_be_given_a_width(embedded_server):
    embedded_server.execute(SETUP)
    script = "set cli COLUMN-WIDTH 6\n" + QUERY + "SET CLI WRAP OFF;" + QUERY
    lines = shell(embedded_server.url, "-e", script).splitlines()
    assert lines[2:5] == [" red;   |   1234", ' "fast" |       ', " , old  |       "]
    assert lines[8] == " red; ~ |   1234"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("history", "only at the prompt"),
        ("exit now", "takes nothing after it"),
        ("spool", "takes FILE|OFF"),
        ("spool my log", "single quotes"),
        ("spool /dev/full; help", "cannot write to the spool"),
        ("set cli wrap maybe", "ON or OFF"),
        ("set cli column-width -1", "a width from 0"),
        ("set cli colour on", "WRAP and COLUMN-WIDTH"),
        ("run script absent.sql", "absent.sql"),
    ],
)
def test_a_bad_command_is_explained(command, message):
    assert message in failure("--embedded", "-e", command)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--confluent-api-key", "k"], "connectors"),
        (["--query-row-limit", "-1"], "whole number"),
        (["-u", "a", "-t", "b"], "not both"),
        (["-t", "a\r\nb"], "printable ASCII"),
        (["--pasword=hush"], "unknown option --pasword\n"),
    ],
)
def test_a_bad_flag_is_refused(embedded_server, options, message):
    assert message in failure(embedded_server.url, *options, status=2)


class Proxy(BaseHTTPRequestHandler):
    """Stands for a gateway: it notes each request, and says that a command was accepted."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.headers["Authorization"], body.get("commandSequenceNumber")))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'[{"@type":"currentStatus","commandSequenceNumber":7}]')


def test_the_token_the_certificate_and_the_last_command_are_sent(tmp_path):
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.verify_mode = ssl.CERT_REQUIRED
    authority.configure_trust(context)
    authority.issue_cert("elsewhere.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("ada").private_key_and_cert_chain_pem.write_to_path(tmp_path / "ada.pem")
    config = tmp_path / "cli.properties"
    stores = (
        f"ssl.truststore.location={tmp_path}/ca.pem\nssl.keystore.location={tmp_path}/ada.pem\n"
    )
    script = "FLUSH; FLUSH; request-pipelining ON; FLUSH;"
    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
        proxy.seen = []
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{proxy.server_port}"
        options = [url, "--config-file", config, "--token", "abc", "-e", script]
        config.write_text(stores)
        assert "cannot trust" in failure(*options)
        config.write_text(stores + "ssl.endpoint.identification.algorithm=\n")
        shell(*options)
        export = "openssl pkcs12 -export -in ada.pem -out ada.p12 -passout pass:hush"
        subprocess.run(export.split(), cwd=tmp_path, check=True)
        config.write_text(
            config.read_text().replace("ada.pem", "ada.p12") + "ssl.keystore.password=hush\n"
        )
        shell(*options)
        proxy.shutdown()
    assert proxy.seen == [("Bearer abc", None), ("Bearer abc", 7), ("Bearer abc", None)] * 2
