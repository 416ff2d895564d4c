"""HTTP/1.1, HTTP/2 and WebSocket on one port, with TLS and without, and the limits on them."""

import json
import os
import random
import signal
import socket
import subprocess
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.parse import quote

import h2.connection
import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as connect_websocket

from weir import FROM_START, TIMEOUT_S, Server, run, wait_for
from wire import Http2, connect, read_to_end

V1 = "application/vnd.ksql.v1+json"
DELIMITED = "application/vnd.ksqlapi.delimited.v1"
KEYSTORE = "listener.https.ssl.keystore.location"
PUSH = "SELECT n FROM numbers EMIT CHANGES;"
AUTHORITY = trustme.CA()
IDENTITY = AUTHORITY.issue_cert("127.0.0.1")
CANCEL = 8


def secure(server: Server, folder: Path) -> None:
    server.tls = folder / "ca.pem"
    AUTHORITY.cert_pem.write_to_path(server.tls)
    IDENTITY.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    server.settings[KEYSTORE] = str(folder / "server.pem")


@pytest.fixture(params=["plain", "tls"])
def start(request, new_server, tmp_path):
    """Starts a server with these settings and a stream of numbers."""

    def start_with(settings: dict[str, str] | None = None) -> Server:
        server = new_server(None)
        server.settings |= settings or {}
        if request.param == "tls":
            secure(server, tmp_path)
        server.start()
        server.declare("STREAM numbers (n INT, padding STRING)", partitions=1)
        return server

    return start_with


def add_numbers(server: Server, numbers, padding: str = "") -> None:
    records = ({"value": {"n": n, "padding": padding}} for n in numbers)
    server.append(server.topic("numbers"), records)


def await_push_count(server: Server, count: int) -> None:
    wait_for(lambda: len(server.queries()) == count, f"{count} push queries")


def post_head(path: str, body: bytes) -> bytes:
    return f"POST {path} HTTP/1.1\r\nHost: weir\r\nContent-Length: {len(body)}\r\n\r\n".encode()


def read_until(client: socket.socket, awaited: bytes) -> None:
    received = b""
    while awaited not in received:
        block = client.recv(65536)
        assert block, received
        received += block


def read_info(client: socket.socket) -> None:
    client.sendall(b"GET /info HTTP/1.1\r\nHost: weir\r\n\r\n")
    read_until(client, b"}}")


def open_push(server: Server, sql: str = PUSH) -> socket.socket:
    client = connect(server)
    body = json.dumps({"sql": sql}).encode()
    client.sendall(post_head("/query-stream", body) + body)
    read_until(client, b"columnTypes")
    return client


def open_websocket(server: Server, sql: str, extra: str = "", **members):
    request = quote(json.dumps({"ksql": sql, "streamsProperties": FROM_START, **members}))
    url = f"ws://weir/ws/query?request={request}{extra}"
    client = connect(server)
    if server.tls:
        # The library writes on one thread while another reads. If that one is taking TLS's session
        # tickets, the request can go unsent, so they are taken first.
        read_info(client)
    return connect_websocket(url, sock=client, open_timeout=TIMEOUT_S, proxy=None)


def messages_until_closed(websocket) -> tuple[list, int, str]:
    messages = []
    try:
        while True:
            messages.append(json.loads(websocket.recv(TIMEOUT_S)))
    except ConnectionClosed as closed:
        return messages, closed.rcvd.code, closed.rcvd.reason


# Framings


@pytest.mark.parametrize("path", ["/query", "/query-stream"])
def test_each_framing_is_the_same_in_both_versions(start, path):
    server = start()
    add_numbers(server, [1, 2])
    header = '{"queryId":"ID","columnNames":["N"],"columnTypes":["INTEGER"]}'
    delimited = (DELIMITED, header + "\n[1]\n[2]\n")
    array = ("application/json", f"[{header},[1],[2]]")
    v1 = (
        V1,
        '[{"header":{"queryId":"ID","schema":"`N` INTEGER"}},\n{"row":{"columns":[1]}},\n'
        '{"row":{"columns":[2]}},\n{"finalMessage":"Query Completed"}]',
    )
    is_v1 = path == "/query"
    body = {"ksql" if is_v1 else "sql": "SELECT n FROM numbers;"}
    expectations = {
        None: v1 if is_v1 else delimited,
        "*/*": delimited,
        V1: v1,
        "application/json; charset=utf-8": v1 if is_v1 else array,
        "application/vnd.ksql.v1+protobuf, " + DELIMITED: delimited,
    }

    def without_id(text: str) -> str:
        return text.replace(text.split('"queryId":"')[1].split('"')[0], "ID")

    with Http2(server) as http2, closing(server.connect()) as http1:
        for accept, expected in expectations.items():
            stream = http2.finish(http2.post(path, body, accept))
            assert (stream.headers["content-type"], without_id(stream.body.decode())) == expected
            http1.request("POST", path, json.dumps(body), {"Accept": accept} if accept else {})
            reply = http1.getresponse()
            assert (reply.headers["content-type"], without_id(reply.read().decode())) == expected

        refusal = http2.finish(http2.post(path, body, "application/vnd.ksql.v1+protobuf"))
        assert refusal.status == 406
        assert "does not send results as application/vnd.ksql.v1+protobuf" in refusal.body.decode()
        assert http2.finish(http2.post(path, body, "text/html")).status == 404


def test_each_delimited_line_has_a_frame_of_its_own_however_small_the_window(start):
    server = start()
    add_numbers(server, range(500), padding="x" * 90)
    with Http2(server, window=1000) as client:
        stream = client.finish(client.post("/query-stream", {"sql": "SELECT * FROM numbers;"}))
        assert stream.items()[1:] == [[n, "x" * 90] for n in range(500)]
    with Http2(server, window=50) as client:  # No line fits, so they have to be split.
        sql = "SELECT * FROM numbers LIMIT 3;"
        lines = client.finish(client.post("/query-stream", {"sql": sql})).body.splitlines()
        assert [json.loads(line)[0] for line in lines[1:]] == [0, 1, 2]


# HTTP/1.1


def test_requests_may_be_pipelined_sent_bytewise_or_followed_by_a_half_close(start):
    server = start()
    body = b'{"ksql": "SHOW STREAMS;"}'
    last = b"GET http://weir/info?x HTTP/1.1\r\nHost: weir\r\nConnection: close\r\n\r\n"
    with connect(server) as client:
        for byte in post_head("/ksql", body):
            client.sendall(bytes([byte]))
        client.sendall(body + last)
        replies = read_to_end(client)
        assert replies.count(b"HTTP/1.1 200") == 2
        assert replies.index(b"NUMBERS") < replies.index(b"KsqlServerInfo")
    with connect(server) as client:
        client.sendall(post_head("/ksql", body) + body)
        socket.socket.shutdown(client, socket.SHUT_WR)  # The TLS class would stop decrypting.
        assert b"NUMBERS" in read_to_end(client)
    assert server.request("GET", "/info%00x").status == 400


def test_a_request_with_a_body_upgrades_to_http2(embedded_server):
    embedded_server.declare("STREAM numbers (n INT)")
    command = ["curl", "-sS", "--noproxy", "*", "--http2", "-w", "%{http_version}"]
    command += ["--data-binary", '{"target": "numbers"}\n{"n": 1}']
    done = subprocess.run(
        [*command, embedded_server.url + "/inserts-stream"], capture_output=True, timeout=TIMEOUT_S
    )
    assert done.stdout == b'{"seq":0,"status":"ok"}\n2'


# Clients that wait, leave or lag


def test_statements_that_block_hold_up_nothing_else(start):
    server = start()
    with Http2(server) as client:
        sql = "ASSERT TOPIC 'awaited' TIMEOUT 80 SECONDS;"
        waiting = [client.post("/ksql", {"ksql": sql}) for _ in range(40)]
        assert client.get("/info").status == 200
        assert not any(stream.headers for stream in waiting)
        server.execute("CREATE TOPIC 'awaited';")
        assert {client.finish(stream).status for stream in waiting} == {200}


def test_a_query_ends_when_its_client_leaves(start):
    server = start()
    with Http2(server) as http2, open_push(server) as http1, open_websocket(server, PUSH) as ws:
        streams = [http2.post("/query-stream", {"sql": PUSH}) for _ in range(3)]
        http2.until(lambda: all(stream.frames for stream in streams))
        await_push_count(server, 5)
        http2.cancel(streams[0])
        await_push_count(server, 4)
        closing_reply = http2.post("/close-query", {"queryId": streams[1].items()[0]["queryId"]})
        assert (http2.finish(closing_reply).status, closing_reply.body) == (200, b"")
        assert http2.finish(streams[1]).ended
        await_push_count(server, 3)
        for count, client in [(2, http1), (1, ws), (0, http2.socket)]:
            client.close()
            await_push_count(server, count)


@pytest.mark.parametrize("start", ["plain"], indirect=True)
def test_waiting_queries_take_no_threads(start):
    server = start({"ksql.max.push.queries": "200"})
    with ExitStack() as cleanup:
        clients = [cleanup.enter_context(open_push(server)) for _ in range(200)]
        assert len(list(Path(f"/proc/{server.pid}/task").iterdir())) < 100
        add_numbers(server, [7])
        for client in clients:
            read_until(client, b"[7]")


def test_a_stream_that_is_not_read_loses_nothing_and_holds_up_no_other(start):
    server = start()
    body = {"sql": "SELECT * FROM numbers EMIT CHANGES LIMIT 2000;"}
    expected = [[n, "x" * 1000] for n in range(2000)]
    with Http2(server) as client:
        slow, quick = client.post("/query-stream", body), client.post("/query-stream", body)
        slow.reads = False
        client.until(lambda: slow.frames and quick.frames)
        add_numbers(server, range(2000), padding="x" * 1000)
        assert client.finish(quick).items()[1:] == expected
        assert not slow.ended
        client.resume(slow)
        assert client.finish(slow).items()[1:] == expected


def test_a_client_that_stops_reading_is_dropped_in_the_end(start):
    server = start({"ksql.idle.connection.timeout.seconds": "1"})
    sql = "SELECT LPAD('', 100000, 'x') FROM numbers EMIT CHANGES;"
    with Http2(server) as http2, open_push(server, sql), open_push(server) as quiet:
        stream = http2.post("/query-stream", {"sql": sql})
        stream.reads = False
        http2.until(lambda: stream.frames)
        add_numbers(server, range(200))
        assert http2.finish(stream).reset_code == CANCEL
        await_push_count(server, 1)  # The one that has nothing left to send.
        add_numbers(server, [-1])
        read_until(quiet, b"[-1]")


def conversations() -> list[bytes]:
    """What a client sends to open a query or an insert, in each protocol."""
    query = json.dumps({"sql": PUSH}).encode()
    rows = b'{"target": "numbers"}\n' + b'{"n": 1}\n' * 5
    upgrade = b"\r\nConnection: Upgrade\r\nUpgrade: %s\r\n%s\r\n\r\n"
    to_http2 = upgrade % (b"h2c", b"HTTP2-Settings: AAMAAABk")
    to_websocket = upgrade % (b"websocket", b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a")
    target = "/ws/query?request=" + quote(json.dumps({"ksql": PUSH}))
    http2 = h2.connection.H2Connection()
    http2.initiate_connection()
    for stream_id, path, body in [(1, "/query-stream", query), (3, "/inserts-stream", rows)]:
        head = {":method": "POST", ":path": path, ":scheme": "http", ":authority": "weir"}
        http2.send_headers(stream_id, list(head.items()))
        http2.send_data(stream_id, body, end_stream=True)
    return [
        post_head("/query-stream", query) + query,
        post_head("/inserts-stream", rows) + rows,
        post_head("/query-stream", query).replace(b"\r\n\r\n", to_http2) + query + b"PRI * HTTP",
        f"GET {target} HTTP/1.1".encode() + to_websocket + b"\x89\x80mask",
        b"GET /info HTTP/1.1\r\nX: " + b"x" * 50_000,
        http2.data_to_send(),
    ]


def socket_count(server: Server) -> int:
    descriptors = Path(f"/proc/{server.pid}/fd").iterdir()
    return sum(path.is_socket() for path in descriptors if int(path.name) > 2)


def test_an_abandoned_query_frees_its_socket_while_an_older_connection_idles(start):
    server = start()
    wait_for(lambda: socket_count(server) == 1, "only the listener to be open")
    with connect(server) as older:
        read_info(older)
        before = socket_count(server)
        open_push(server).close()
        wait_for(lambda: socket_count(server) == before, "the query's socket to be closed")
        read_info(older)


def test_clients_that_break_off_or_garble_leave_nothing_behind(start):
    server = start({"weir.http.request.timeout.ms": "1000000"})
    chance = random.Random(8)
    scripts = conversations()

    os.kill(server.pid, signal.SIGSTOP)  # So that it finds the last bytes and the end together.
    for script in scripts[:-2]:
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.sendall(script[:-30])
    os.kill(server.pid, signal.SIGCONT)
    for _ in range(10):
        with ExitStack() as clients:
            for script in scripts * 2:
                sent = bytearray(script[: chance.choice([None, chance.randrange(len(script))])])
                if sent and chance.random() < 0.3:
                    sent[chance.randrange(len(sent))] = chance.randrange(256)
                protocol = "h2" if script is scripts[-1] else "http/1.1"
                clients.enter_context(connect(server, protocol)).sendall(sent)
            add_numbers(server, [0])
    await_push_count(server, 0)
    wait_for(lambda: socket_count(server) == 1, "only the listener to be left")


def test_open_queries_are_told_of_a_shutdown(start):
    server = start()
    with Http2(server) as http2, open_push(server) as http1, open_websocket(server, PUSH) as ws:
        stream = http2.post("/query-stream", {"sql": PUSH})
        http2.until(lambda: stream.frames)
        server.stop()
        assert b'"error_code":50000' in read_to_end(http1)
        assert b'"error_code":50000' in read_to_end(http2.socket)
        assert messages_until_closed(ws)[1] == 1011


def test_a_request_that_arrives_during_a_shutdown_is_told_so(embedded_server):
    server = embedded_server
    server.declare("STREAM numbers (n INT)")
    body = b'{"ksql": "SHOW STREAMS;"}'

    def late_reply():
        """Empty if this machine was too busy to get the request in within the grace period."""
        with connect(server) as late, open_push(server) as push:
            late.sendall(post_head("/ksql", body))
            os.kill(server.pid, signal.SIGTERM)
            read_until(push, b"shutting down")
            with suppress(ConnectionError):
                late.sendall(body)
            reply = read_to_end(late)
        server.await_exit()
        server.start()
        return reply

    reply = wait_for(late_reply, "a reply during a shutdown")
    assert reply.startswith(b"HTTP/1.1 503")
    assert b'"error_code":50303' in reply


# Limits


def test_bodies_and_headers_have_limits(start):
    server = start({"weir.http.max.body.bytes": "300k", "weir.http.max.header.bytes": "2k"})
    largest = b'{"ksql": ""}'.ljust(300 * 1024)
    with Http2(server) as http2, closing(server.connect()) as http1:
        for body, status in [(largest + b" ", 413), (largest, 200)]:
            stream = http2.open("POST", "/ksql")
            http2.send(stream, body, end=True)
            assert http2.finish(stream).status == status
            for sent in body, iter([body]):  # With a length, and in chunks.
                http1.request("POST", "/ksql", sent)
                with http1.getresponse() as reply:
                    assert (reply.status, bool(reply.read())) == (status, True)
        for length, status in [(2048, 431), (1500, 200)]:
            assert http2.get("/info", {"x-padding": "x" * length}).status == status
            http1.request("GET", "/info?" + "x" * length)
            with http1.getresponse() as reply:
                assert (reply.status, bool(reply.read())) == (status, True)


def test_all_requests_together_have_a_limit_that_spares_small_ones(start):
    server = start({"weir.http.max.body.bytes": "1m", "weir.http.max.buffered.bytes": "2m"})
    large = b'{"ksql": ""}'.ljust(1_000_000)
    with Http2(server) as client:

        def send(path, body, end):
            stream = client.open("POST", path)
            client.send(stream, body, end)
            return stream

        for _ in range(3):  # Nothing stays charged.
            for path, start_of_body in (
                ("/ksql", b""),
                ("/inserts-stream", b'{"target":"numbers"}\n'),
            ):
                holder = send(path, start_of_body + large, end=False)
                refused = client.finish(send("/ksql", large, end=True))
                assert (refused.status, refused.headers["retry-after"]) == (429, "1")
                reply = server.request("POST", "/ksql", large.decode())
                assert reply.json()["error_code"] == 42900
                rows = b'{"target":"numbers"}\n' + b'{"n":1}'.ljust(1_000_000)
                failure = client.finish(send("/inserts-stream", rows, end=True)).items()[-1]
                assert failure["error_code"] == 42900
                server.execute("SHOW STREAMS;")
                client.cancel(holder)
                wait_for(
                    lambda: client.finish(send("/ksql", large, end=True)).status == 200, "room"
                )
    assert server.pull("SELECT n FROM numbers;") == []


def test_a_name_or_value_is_not_cut_short_at_a_nul(embedded_server):
    embedded_server.declare("STREAM s (n INT)")
    with closing(embedded_server.push("SELECT * FROM s EMIT CHANGES;")) as push:
        for path, body in [
            ("/inserts-stream", {"target": "s\0more"}),
            ("/close-query", {"queryId": push.header["queryId"] + "\0more"}),
            ("/ksql", {"streamsProperties": {"auto.offset.reset": "latest\0more"}}),
            ("/ksql", {"sessionVariables": {"x": "s\0more"}}),
        ]:
            assert embedded_server.request("POST", path, json.dumps(body)).status == 400, body


def test_a_large_body_is_not_gathered_for_a_client_that_will_be_refused(start):
    with Http2(start()) as client:
        stream = client.open("POST", "/ksql", {"origin": "https://elsewhere.example"})
        client.send(stream, b" " * 300_000)
        assert client.finish(stream).status == 403


def test_requests_beyond_the_limit_on_threads_wait_their_turn(start):
    with Http2(start({"weir.http.max.threads": "1"})) as client:
        blocking = client.post("/ksql", {"ksql": "ASSERT TOPIC 'never' TIMEOUT 200 MILLISECONDS;"})
        assert client.get("/info").status == 200
        assert blocking.status == 417


def test_connections_and_streams_have_limits(start):
    server = start({"weir.http.max.connections": "4", "weir.http.max.streams": "2"})

    def is_served() -> bool:
        try:
            return server.request("GET", "/info").status == 200
        except OSError:
            return False

    with Http2(server) as http2, open_push(server), open_websocket(server, PUSH):
        with open_push(server):
            assert not is_served()
            assert "weir.http.max.connections is reached" in server.log()
        wait_for(is_served, "room for a connection")

        assert http2.state.remote_settings.max_concurrent_streams == 2
        http2.state.remote_settings.max_concurrent_streams = 3
        http2.state.remote_settings.acknowledge()
        for _ in range(3):
            http2.open("POST", "/ksql")
        goodbye = http2.state.receive_data(read_to_end(http2.socket))[-1]
        assert b"max concurrent streams exceeded" in goodbye.additional_data


def test_a_request_that_stalls_is_cut_off_but_a_quiet_query_is_not(start):
    server = start({"weir.http.request.timeout.ms": "1000"})
    stalls = [b"", b"P", b"GET /info HTTP/1.1\r\nHost:", post_head("/ksql", b"{}") + b"{"]
    with ExitStack() as cleanup:
        quiet = cleanup.enter_context(open_push(server))
        http2 = cleanup.enter_context(Http2(server))
        inserts = http2.open("POST", "/inserts-stream")
        http2.send(inserts, b'{"target": "numbers"}\n')
        stalled = http2.open("POST", "/ksql")
        clients = [cleanup.enter_context(socket.create_connection(("127.0.0.1", server.port)))]
        for stall in stalls:
            clients.append(cleanup.enter_context(connect(server)))
            clients[-1].sendall(stall)
        assert [read_to_end(client) for client in clients] == [b""] * len(clients)
        assert http2.finish(stalled).reset_code == CANCEL
        http2.send(inserts, b'{"n": 7}', end=True)
        read_until(quiet, b"[7]")


def test_an_idle_connection_is_closed(start):
    server = start({"ksql.idle.connection.timeout.seconds": "1"})
    with Http2(server) as http2, connect(server) as http1:
        assert http2.get("/info").status == 200
        http1.sendall(b"GET /info HTTP/1.1\r\nHost: weir\r\n\r\n")
        assert b"KsqlServerInfo" in read_to_end(http1)
        read_to_end(http2.socket)


# WebSocket


def test_a_websocket_carries_fields_rows_and_an_end(start):
    server = start()
    add_numbers(server, [1])
    field = {"name": "N", "schema": {"type": "INTEGER", "fields": None, "memberSchema": None}}
    with open_websocket(server, "SELECT n FROM numbers EMIT CHANGES LIMIT 2;", "&version=1") as ws:
        assert json.loads(ws.recv(TIMEOUT_S)) == [field]
        assert ws.ping().wait(TIMEOUT_S)
        add_numbers(server, [2, 3])
        rows = [{"row": {"columns": [n]}} for n in (1, 2)]
        assert messages_until_closed(ws) == ([*rows, {"error": "done"}], 1000, "done")

    with open_websocket(server, f"PRINT '{server.topic('numbers')}' FROM BEGINNING LIMIT 1;") as ws:
        [line, _], code, _ = messages_until_closed(ws)
        assert (line.startswith("rowtime: "), code) == (True, 1000)

    add_numbers(server, range(3000), padding="x" * 1000)
    with open_websocket(server, "SELECT * FROM numbers;") as ws:
        rows = messages_until_closed(ws)[0][4:-1]
        assert rows == [{"row": {"columns": [n, "x" * 1000]}} for n in range(3000)]


def test_a_websocket_reports_a_refusal_after_the_upgrade(start):
    server = start()
    with open_websocket(server, f"SELECT * FROM `{'é' * 100}`;") as ws:
        [message], code, reason = messages_until_closed(ws)
        assert (code, reason[-3:]) == (1003, "...")
        assert len(reason.encode()) in (122, 123)
        assert message["error"].startswith(reason[:-3])
    with open_websocket(server, PUSH, "&version=2") as ws:
        assert messages_until_closed(ws)[1:] == (1003, 'the parameter "version" must be 1')
    assert server.request("GET", "/ws/query").status == 400


def test_a_websocket_that_waits_in_vain_for_a_command_is_told_to_try_later(embedded_server):
    with open_websocket(embedded_server, PUSH, commandSequenceNumber=1000) as ws:
        [message], code, _ = messages_until_closed(ws)
        assert (code, "1000" in message["error"]) == (1013, True)


# TLS


def test_the_shell_reaches_a_server_that_it_trusts(new_server, tmp_path):
    server = new_server(None)
    secure(server, tmp_path)
    key = serialization.load_pem_private_key(IDENTITY.private_key_pem.bytes(), None)
    encryption = serialization.BestAvailableEncryption(b"opensesame")
    (tmp_path / "key.pem").write_bytes(
        key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)
    )
    IDENTITY.cert_chain_pems[0].write_to_path(server.settings[KEYSTORE])
    server.settings["listener.https.ssl.key.location"] = str(tmp_path / "key.pem")
    server.settings["listener.https.ssl.key.password"] = "opensesame"
    server.start()
    server.declare("STREAM numbers (n INT)")

    sql = "INSERT INTO numbers VALUES (41); SELECT n + 1 AS m FROM numbers; SHOW PROPERTIES;"
    trusting = run("shell", server.url, "--ca-file", server.tls, "-o", "json", "-e", sql)
    assert trusting.returncode == 0, trusting.stderr
    assert '{"M":42}' in trusting.stdout
    assert "opensesame" not in trusting.stdout
    wary = run("shell", server.url, "-e", "SHOW STREAMS;")
    assert (wary.returncode, "--ca-file" in wary.stderr) == (1, True)
    assert run("shell", f"127.0.0.1:{server.port}", "-e", "SHOW STREAMS;").returncode == 1


def test_a_server_whose_certificate_is_amiss_does_not_start(tmp_path):
    certificate, stranger = tmp_path / "certificate.pem", tmp_path / "stranger.pem"
    IDENTITY.cert_chain_pems[0].write_to_path(certificate)
    AUTHORITY.private_key_pem.write_to_path(stranger)
    wrong_key = [f"{KEYSTORE}={certificate}", f"listener.https.ssl.key.location={stranger}"]
    for scheme, settings, complaint in [
        ("https", [], "needs a certificate"),
        ("https", [f"{KEYSTORE}={tmp_path}/missing"], "No such file"),
        ("https", [f"{KEYSTORE}={certificate}"], "cannot read the certificate's key"),
        ("https", wrong_key, "cannot read the certificate's key"),
        ("http", [f"{KEYSTORE}={certificate}"], "is plain HTTP"),
    ]:
        options = [f"--set={setting}" for setting in settings]
        done = run(
            "server", "--listen", f"{scheme}://127.0.0.1:0", "--data-dir", tmp_path, *options
        )
        assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr
