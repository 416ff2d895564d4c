"""weir shell, when no one is at the keyboard."""

import csv
import json

import pytest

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
