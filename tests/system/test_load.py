"""weir load: what reaches the server, and what the user is told when not all of it does."""

import fcntl
import json
import os
import re
import signal
import struct
import subprocess
import termios
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import trustme

import weir
from weir import Server, wait_for


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Rejected rows are saved in the current directory."""
    monkeypatch.chdir(tmp_path)


def load(server: Server, source, text, *options, name="in.csv"):
    Path(name).write_text(text)
    return weir.run("load", source, name, "--url", server.url, *options)


def start_piped(server: Server, source, *options, **streams):
    command = [weir.BINARY, "load", source, "-", "--url", server.url, *options]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(command, stdin=subprocess.PIPE, text=True, **streams)


def feed(process, text):
    process.stdin.write(text)
    process.stdin.flush()


def await_count(server: Server, topic, count):
    wait_for(lambda: len(server.read(topic)) == count, f"{count} records")


def test_many_batches_arrive_once_and_in_order(server: Server):
    topic = server.declare("STREAM s (k INT KEY, n INT, note STRING)", partitions=3)
    count, note = 12000, "x" * 200
    done = load(server, "s", "k,n,note\n" + "".join(f"{n % 7},{n},{note}\n" for n in range(count)))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"Loaded {count} rows into S in ")
    records = server.read(topic)
    for key in range(7):
        assert [r["value"]["N"] for r in records if r["key"] == key] == list(range(key, count, 7))


@pytest.mark.parametrize("value_format", ["JSON", "AVRO"])
def test_every_type_reaches_a_table_whose_last_row_wins(embedded_server: Server, value_format):
    embedded_server.declare(
        "TABLE t (id BIGINT PRIMARY KEY, `lower` BOOLEAN, x DOUBLE, d DECIMAL(30, 2), b BYTES,"
        " ts TIMESTAMP, dt DATE, tm TIME, a ARRAY<INT>, m MAP<STRING, INT>, s STRUCT<`f` INT>)",
        value_format,
    )
    done = load(
        embedded_server,
        "t",
        "id;lower;x;d;b;ts;dt;tm;a;m;s\n9007199254740993;no;;;;;;;;;\n;no;;;;;;;;;\n"
        "9007199254740993;WAHR;1,5;1.234,50;IQ==;31.01.2026 09:30:15,25;1 Feb 2026;9:30 pm;"
        '[1,null];{"k":2};{"F":3}\n',
    )
    assert "line 3: the primary key ID has no value" in done.stderr
    assert embedded_server.pull("SELECT * FROM t;") == [
        [
            2**53 + 1,
            True,
            1.5,
            1234.5,
            "IQ==",
            "2026-01-31T09:30:15.250",
            "2026-02-01",
            "21:30",
            [1, None],
            {"k": 2},
            {"f": 3},
        ]
    ]
    assert "no column for ID, the primary key" in load(embedded_server, "t", "x,d\n1,2\n").stderr


def test_rowtime_and_a_null_key(server: Server):
    topic = server.declare("STREAM s (k STRING KEY, n INT)", partitions=1)
    assert load(server, "s", 'rowtime,k,n\n2026-01-01 00:00,,1\n5000,"",2\n').returncode == 0
    records = [(r["timestamp"], r["key"]) for r in server.read(topic)]
    assert records == [(1767225600000, None), (5000, "")]


def test_rejected_rows_are_mended_and_loaded(embedded_server: Server, tmp_path):
    embedded_server.declare("STREAM s (n INT, x DOUBLE, note STRING)", partitions=1)
    text = 'Export\nn;x;note\n1;0,5;"two\nlines"\nzwei;1,250;"a\nb"\n3;3\n4;4;d\n'
    done = load(embedded_server, "s", text)
    assert done.returncode == 1
    assert done.stdout.startswith("Loaded 2 rows")
    assert re.findall(r"^line (\d+): ", done.stderr, re.MULTILINE) == ["5", "7"]
    assert (
        "Mend in.rejected.csv, and load it with the same options and --decimal comma" in done.stderr
    )
    saved = (tmp_path / "in.rejected.csv").read_text()
    assert saved == 'n;x;note\nzwei;1,250;"a\nb"\n3;3\n'

    mended = saved.replace("zwei", "2")
    again = load(embedded_server, "s", mended, "--decimal", "comma", name="in.rejected.csv")
    assert again.stdout.startswith("Loaded 1 row ")
    assert (tmp_path / "in.rejected.csv").read_text() == mended
    assert (tmp_path / "in.rejected-2.csv").read_text() == "n;x;note\n3;3\n"
    assert embedded_server.pull("SELECT n, x FROM s;") == [[1, 0.5], [4, 4.0], [2, 1.25]]

    refused = load(embedded_server, "s", text, "--rejects", "in.rejected.csv")
    assert (refused.returncode, "File exists" in refused.stderr) == (2, True)


def test_rows_that_only_the_server_refuses_are_rejected_too(new_server, tmp_path):
    server = new_server(None)
    server.settings["weir.http.max.body.bytes"] = "64k"
    server.start()
    server.declare("STREAM s (n INT, note STRING)", partitions=1)
    rows = [{"n": n, "note": "x" * (70000 if n % 100 == 0 else 1)} for n in range(300)]
    rows += [{"n": n} for n in range(300, 9000)]  # Their acknowledgements outgrow the limit.
    rows[101]["n"] = "bad"
    done = load(server, "s", json.dumps(rows, indent=1), name="in.json")
    assert done.returncode == 1
    saved = (tmp_path / "in.rejected.jsonl").read_text().splitlines()
    assert [json.loads(line) for line in saved] == [rows[n] for n in (0, 100, 101, 200)]
    expected = [[n] for n in range(9000) if n not in (0, 100, 101, 200)]
    assert server.pull("SELECT n FROM s;") == expected


def test_a_file_is_refused_whole_for_its_last_line(embedded_server: Server):
    topic = embedded_server.declare("STREAM s (d DATE, note STRING)")
    start = "d,note\n" + f"2026-01-01,{'x' * 1000}\n" * 6000
    for last, complaint in [("03/04/2026,a\n", "--date-order"), ('2026-01-01,"cut', "cut short")]:
        done = load(embedded_server, "s", start + last)
        assert done.returncode == 2
        assert all(part in done.stderr for part in ("line 6002", complaint, "Nothing was written"))
    assert embedded_server.read(topic) == []


def test_a_pipe_that_stops_is_resumed_exactly(embedded_server: Server):
    topic = embedded_server.declare("STREAM s (n INT, d DATE)", partitions=1)
    start, rest = "n,d\n1,2026-01-01\nx,\n", "3,\n4,03/04/2026\n5,\n"
    with start_piped(embedded_server, "s") as process:
        feed(process, start)
        await_count(embedded_server, topic, 1)  # While the pipe is open.
        _, said = process.communicate(rest, timeout=weir.TIMEOUT_S)
    assert process.returncode == 1
    assert "line 5: '03/04/2026'" in said
    assert "Nothing after row 3 was written. To go on, load the same input with --skip 3." in said
    options = ["--url", embedded_server.url, "--skip", "3", "--date-order", "dmy"]
    assert weir.run("load", "s", "-", *options, stdin=start + rest).returncode == 0
    rows = embedded_server.pull("SELECT * FROM s;")
    assert rows == [[1, "2026-01-01"], [3, None], [4, "2026-04-03"], [5, None]]


def test_a_pipe_stops_when_it_contradicts_how_it_was_read(embedded_server: Server):
    topic = embedded_server.declare("STREAM s (n INT, x DOUBLE)")
    with start_piped(embedded_server, "s") as process:
        feed(process, "n\tx\n1\t1.234\n")
        await_count(embedded_server, topic, 1)
        _, said = process.communicate("2\t0,5\n", timeout=weir.TIMEOUT_S)
    assert process.returncode == 1
    assert "were read as by --decimal point; '0,5' on line 3 needs --decimal comma" in said
    assert len(embedded_server.read(topic)) == 1


def test_ctrl_c_drops_half_a_row_and_clears_the_bar(embedded_server: Server):
    topic = embedded_server.declare("STREAM s (a INT, b INT)")
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with (
        start_piped(embedded_server, "s", stderr=terminal) as process,
        os.fdopen(screen, "rb", 0) as tty,
    ):
        os.close(terminal)
        feed(process, "a,b\n1,2\n3,4")
        await_count(embedded_server, topic, 1)
        process.send_signal(signal.SIGINT)
        assert process.wait(weir.TIMEOUT_S) == 1
        shown = b""
        while b"--skip 1." not in shown:
            shown += tty.read(4096)
    assert b"\rLoading 1 row\x1b[K\r\x1b[Kweir load: interrupted" in shown
    assert len(embedded_server.read(topic)) == 1


def test_a_lost_server_leaves_a_named_range_in_doubt(embedded_server: Server):
    topic = embedded_server.declare("STREAM s (a INT, b INT)")
    with start_piped(embedded_server, "s") as process:
        feed(process, "a,b\n1,1\n")
        await_count(embedded_server, topic, 1)
        feed(process, "x,2\n")
        assert process.stderr.readline().startswith("line 3: ")  # So the first row is settled.
        embedded_server.kill()
        _, said = process.communicate("3,3\n\n4,4\n", timeout=weir.TIMEOUT_S)
    assert process.returncode == 1
    assert "Rows 3 to 4 (lines 4 to 6) may or may not have been written" in said
    assert "--skip 2," in said


@pytest.mark.parametrize(
    ("code", "verdict"),
    [(40300, "Nothing after row 2 was written"), (50000, "Rows 3 to 4 (lines 4 to 5) may or may")],
)
def test_a_busy_server_is_tried_again_and_no_row_is_blamed_for_a_failure(code, verdict):
    def second_row_fails(error_code):
        failure = {"status": "error", "seq": 1, "error_code": error_code, "message": "not now"}
        return 200, [{"seq": 0, "status": "ok"}, failure]

    description = {"fields": [{"name": "N", "schema": {"type": "INTEGER"}}], "type": "STREAM"}
    replies = [
        (200, [[{"sourceDescription": description}]]),
        (429, [{"error_code": 42900, "message": "busy"}]),
        second_row_fails(42900),
        second_row_fails(code),
    ]
    received = []

    class Scripted(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append([json.loads(line)["N"] for line in body.splitlines()[1:]])
            status, lines = replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write("".join(json.dumps(line) + "\n" for line in lines).encode())

    with HTTPServer(("127.0.0.1", 0), Scripted) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        url = f"127.0.0.1:{mock.server_port}"
        done = weir.run("load", "s", "-", "--url", url, stdin="n\n1\n2\n3\n4\n")
        mock.shutdown()
    assert received[1:] == [[1, 2, 3, 4], [1, 2, 3, 4], [2, 3, 4]]
    assert done.returncode == 1
    assert verdict in done.stderr
    assert "Rejected" not in done.stderr


def test_a_long_json_array_is_not_held_in_memory(embedded_server: Server, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=1")
    embedded_server.declare("STREAM s (n INT)")
    megabyte = json.dumps({"n": 1, "padding": "x" * 10000}) + ","
    megabyte *= 100

    def peak_mb(process):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    with start_piped(embedded_server, "s", "--ignore", "padding") as process:
        feed(process, "[" + megabyte * 10)
        early_mb = peak_mb(process)
        feed(process, megabyte * 40)
        assert peak_mb(process) - early_mb < 20
        printed, _ = process.communicate('{"n": 2}]', timeout=weir.TIMEOUT_S)
    assert printed.startswith("Loaded 5001 rows")


def test_signing_in(new_server, tmp_path):
    (tmp_path / "users").write_text(
        weir.run("password", "ada", stdin="one\n").stdout
        + weir.run("password", "bob", "--read-only", stdin="two\n").stdout
    )
    server = new_server(None)
    server.settings["weir.authentication.file"] = str(tmp_path / "users")
    server.headers = {"Authorization": "Basic YWRhOm9uZQ=="}
    server.start()
    topic = server.declare("STREAM s (n INT)")
    assert "Sign in with --user" in load(server, "s", "n\n1\n").stderr
    reader = load(server, "s", "n\n1\n", "-u", "bob", "-p", "two")
    assert (reader.returncode, "Nothing was written" in reader.stderr) == (1, True)
    assert load(server, "s", "n\n1\n", "-u", "ada", "-p", "one").returncode == 0
    assert len(server.read(topic)) == 1


def test_tls(new_server, tmp_path):
    server, authority = new_server(None), trustme.CA()
    server.tls = tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(server.tls)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    server.settings["listener.https.ssl.keystore.location"] = str(tmp_path / "server.pem")
    server.start()
    topic = server.declare("STREAM s (n INT)")
    text = "n\n" + "1\n" * 50000
    assert "--ca-file" in load(server, "s", text).stderr
    assert load(server, "s", text, "--ca-file", server.tls).returncode == 0
    assert len(server.read(topic)) == 50000


def test_wrong_usage(embedded_server: Server):
    embedded_server.declare("STREAM s (n INT)")
    for options, complaint in [
        (["--decimal", "dot"], "--decimal takes point or comma"),
        (["--encoding", "klingon"], "no encoding named 'klingon'"),
        (["--time-zone", "Mars/Base"], "Mars/Base"),
        (["--rename", "n=m"], "S has no column 'm'"),
        (["--skip", "2"], "the file has 1 row"),
        (["--format", "json", "--null", "-"], "not for JSON"),
        (["more.csv"], "unexpected argument"),
    ]:
        done = load(embedded_server, "s", "n\n1\n", *options)
        assert (done.returncode, done.stdout) == (2, "")
        assert complaint in done.stderr
    assert weir.run("load", "s", "absent.csv", "--url", embedded_server.url).returncode == 2
    assert load(embedded_server, "absent", "n\n1\n").returncode == 1
