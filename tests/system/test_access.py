"""Who may call the server: passwords, roles and origins."""

import base64
import copy
import functools
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import quote

import pytest
from websockets.sync.client import connect as connect_websocket

import weir
from openapi import OPERATIONS
from weir import wait_for
from wire import Http2, connect

PASSWORDS = {"ada": "pass:wörd one", "bob": "bob-secret", "cyd": "cyd-secret"}
OPEN_PATHS = {"/healthcheck", "/chc/live", "/chc/ready", "/v1/metadata", "/v1/metadata/id"}


@functools.cache
def entry(name, password, *options):
    made = weir.run("password", name, *options, stdin=password + "\n")
    assert made.returncode == 0, made.stderr
    return made.stdout


def basic(name, password=None):
    pair = f"{name}:{PASSWORDS[name] if password is None else password}"
    return {"Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}


@pytest.fixture
def password_file(tmp_path):
    path = tmp_path / "passwords"
    readers = (entry(name, PASSWORDS[name], "--read-only") for name in ("bob", "cyd"))
    path.write_text("# Users\n\n" + entry("ada", PASSWORDS["ada"]) + "".join(readers))
    return path


def start_guarded(server, password_file):
    server.settings["weir.authentication.file"] = str(password_file)
    server.headers = basic("ada")
    server.start()
    return server


@pytest.fixture
def guarded(new_server, password_file):
    return start_guarded(new_server(None), password_file)


def status_as(server, headers, path="/info"):
    server.headers = headers
    return server.request("GET", path).status


def replace_file(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def test_every_route_refuses_missing_and_wrong_credentials(guarded):
    assert {o.template for o in OPERATIONS if o.role == "none"} == OPEN_PATHS
    for guarded.headers in ({}, basic("ada", "wrong")):
        for operation in OPERATIONS:
            reply = guarded.request(operation.method, operation.path())
            if operation.template in OPEN_PATHS:
                assert reply.status == 200
                continue
            assert (reply.status, reply.json()["error_code"]) == (401, 40100), operation.template
            assert reply.headers["www-authenticate"].startswith('Basic realm="weir"')


def test_only_the_exact_password_will_do(guarded):
    right = basic("bob")["Authorization"].removeprefix("Basic ")
    assert status_as(guarded, basic("bob")) == 200  # From here on it is remembered.
    assert status_as(guarded, {"authorization": f"basic  {right}"}) == 200
    for name, password in [
        ("bob", ""),
        ("bob", "bob-secre"),
        ("bob", "bob-secret\0more"),
        ("bob", "x" * 2000),
        ("bob", PASSWORDS["cyd"]),
        ("Bob", PASSWORDS["bob"]),
        ("typed-secret", PASSWORDS["ada"]),
        ("", ""),
    ]:
        assert status_as(guarded, basic(name, password)) == 401, (name, password)
    for header in ("Basic", "Basic !!!", "Basic Ym9i", f"Bearer {right}"):
        assert status_as(guarded, {"Authorization": header}) == 401
    assert status_as(guarded, {}, "/no/such/route") == 401
    assert status_as(guarded, basic("bob")) == 200
    assert "wrong password for bob" in guarded.log()
    assert "secret" not in guarded.log()


def test_sign_ins_at_the_same_moment_do_not_mix(guarded):
    def status(headers):
        client = copy.copy(guarded)
        while (answer := status_as(client, headers)) == 429:  # Only on a very busy machine.
            pass
        return answer

    attempts = [basic("bob"), basic("cyd"), basic("bob", PASSWORDS["cyd"]), basic("ada")] * 6
    with ThreadPoolExecutor(len(attempts)) as pool:
        assert list(pool.map(status, attempts)) == [200, 200, 401, 200] * 6


def test_http2_is_guarded_too(guarded):
    def status(*options):
        command = ["curl", "-s", "--noproxy", "*", "--http2-prior-knowledge", "-o", "/dev/null"]
        command += ["-w", "%{http_version} %{http_code}", *options]
        return subprocess.check_output(command, text=True)

    insert = ["-d", '{"target": "s"}', guarded.url + "/inserts-stream"]
    assert status(*insert) == "2 401"
    assert status("-u", "bob:bob-secret", *insert) == "2 403"
    assert status("-u", "bob:bob-secret", guarded.url + "/info") == "2 200"


def test_the_read_only_role_changes_nothing(unstarted_server, password_file):
    server = start_guarded(unstarted_server, password_file)
    topic = server.declare("STREAM s (k STRING KEY, v INT)", partitions=1)
    server.declare("TABLE plain (k STRING PRIMARY KEY, v INT)", partitions=1)
    query = server.start_query("CREATE TABLE t AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;")
    server.append(topic, [{"key": "a", "value": {"v": 1}}, {"key": "a", "value": {"v": "bad"}}])
    server.execute("CREATE TYPE point AS INT; FLUSH;")
    new = server.topic("new")

    def world():
        topics = {t: n for t, n in server.topics().items() if server.service_id in t}
        kept = [topic, server.topic("plain"), f"_weir-{server.service_id}_command_topic"]
        kept.append(server.application_id(query) + "-dlt")
        return topics, [server.read(t) for t in kept], server.queries()

    before = world()
    server.headers = basic("bob")
    changes = [
        f"CREATE STREAM n (v INT) WITH (KAFKA_TOPIC='{new}', FORMAT='JSON', PARTITIONS=1)",
        "CREATE STREAM n AS SELECT * FROM s",
        "CREATE OR REPLACE TABLE t AS SELECT k, COUNT(*) AS n FROM s WHERE v > 0 GROUP BY k",
        "CREATE TYPE other AS INT",
        f"CREATE TOPIC '{new}' WITH (PARTITIONS=1)",
        f"ALTER TOPIC '{topic}' SET (PARTITIONS=2)",
        "ALTER STREAM s ADD COLUMN w INT",
        "INSERT INTO s VALUES ('b', 2)",
        "INSERT INTO s SELECT * FROM s",
        "DELETE FROM plain WHERE k = 'a'",
        f"DROP TOPIC '{topic}' CASCADE",
        "DROP FUNCTION f",
        "DROP TYPE point",
        "DROP TABLE t DELETE TOPIC",
        "TERMINATE ALL",
        f"PAUSE {query}",
        f"RESUME {query}",
        f"REPLAY DEAD LETTERS FOR {query}",
        "FLUSH",
    ]
    for change in changes:
        for sql in (f"{change};", f"SET 'auto.offset.reset'='latest'; SHOW TYPES; {change};"):
            assert server.post_sql(sql).json()["error_code"] == 40300, sql
        assert server.post_sql(f"{change};", "/query").status in (400, 403), change
    for operation in OPERATIONS:
        reply = server.request(operation.method, operation.path(name=topic), "{}")
        assert (reply.status == 403) == (operation.role == "admin"), operation.template

    server.execute(
        f"DEFINE x = 's'; DESCRIBE ${{x}} EXTENDED; SHOW QUERIES; EXPLAIN {query}; SHOW PROPERTIES;"
        f"SHOW DEAD LETTERS FOR {query}; ASSERT TOPIC '{topic}';"
        "EXPLAIN CREATE STREAM n WITH (VALUE_FORMAT='AVRO') AS SELECT * FROM s;"
    )
    assert server.pull("SELECT * FROM t;") == [["a", 1]]
    letters = {"weir.on.error": "dead_letter", "errors.dead.letter.queue.topic.name": new}
    body = json.dumps({"ksql": "SELECT * FROM s;", "streamsProperties": letters})
    assert '["a",1]' in server.request("POST", "/query", body).ok().text
    assert world() == before


def test_a_reader_ends_only_its_own_push_queries(guarded):
    guarded.declare("STREAM s (v INT)")
    pushes = {}
    for name in PASSWORDS:
        guarded.headers = basic(name)
        pushes[name] = guarded.push("SELECT * FROM s EMIT CHANGES;")

    def close(user, owner):
        guarded.headers = basic(user)
        body = json.dumps({"queryId": pushes[owner].header["queryId"].lower()})
        return guarded.request("POST", "/close-query", body).status

    assert [close("bob", owner) for owner in ("ada", "cyd", "bob")] == [403, 403, 200]
    assert guarded.post_sql(f"TERMINATE {pushes['cyd'].header['queryId']};").status == 403
    assert [close("ada", owner) for owner in ("ada", "cyd")] == [200, 200]
    for push in pushes.values():
        assert push.remaining_rows() == []
        push.close()


def test_the_file_is_followed_without_a_restart(guarded, password_file):
    assert [status_as(guarded, basic(name)) for name in PASSWORDS] == [200, 200, 200]
    lines = entry("ada", PASSWORDS["ada"]).replace(":admin", ":read-only")
    lines += "dan:plain-secret:admin\n" + entry("bob", "another")
    replace_file(password_file, lines)
    wait_for(lambda: status_as(guarded, basic("cyd")) == 401, "cyd to be removed")
    assert status_as(guarded, basic("bob")) == 401
    assert status_as(guarded, basic("dan", "plain-secret")) == 401
    assert status_as(guarded, basic("bob", "another")) == 200
    guarded.execute("CREATE TYPE a AS INT;")
    guarded.headers = basic("ada")
    assert guarded.post_sql("CREATE TYPE b AS INT;").status == 403
    assert "line 2: the password is not hashed" in guarded.log()
    assert "plain-secret" not in guarded.log()


def test_open_requests_end_with_their_users_rights(guarded, password_file):
    topic = guarded.declare("STREAM s (v INT)", partitions=1)
    sql = "SELECT v FROM s EMIT CHANGES;"
    with Http2(guarded) as client, ExitStack() as stack:

        def begin(user, path, first_line):
            stream = client.open("POST", path, basic(user))
            client.send(stream, json.dumps(first_line).encode() + b"\n", path == "/query-stream")
            client.until(lambda: stream.headers)
            return stream

        pushes = {user: begin(user, "/query-stream", {"sql": sql}) for user in PASSWORDS}
        printing = begin("cyd", "/query-stream", {"sql": f"PRINT '{topic}';"})
        inserts = begin("ada", "/inserts-stream", {"target": "s"})
        url = "ws://weir/ws/query?request=" + quote(json.dumps({"ksql": sql}))
        websocket = stack.enter_context(
            connect_websocket(
                url, sock=connect(guarded), additional_headers=basic("cyd"), proxy=None
            )
        )
        assert "V" in websocket.recv(weir.TIMEOUT_S)

        lines = entry("ada", PASSWORDS["ada"]).replace(":admin", ":read-only")
        replace_file(password_file, lines + entry("bob", "another"))
        wait_for(lambda: status_as(guarded, basic("cyd")) == 401, "cyd to be removed")
        client.send(inserts, b'{"v": 1}\n')
        assert [item["error_code"] for item in client.finish(inserts).items()] == [40300]
        guarded.headers = basic("bob", "another")
        guarded.append(topic, [{"value": {"v": 2}}])

        client.until(lambda: len(pushes["ada"].frames) == 2)
        assert pushes["ada"].items()[1] == [2]
        for user in ("bob", "cyd"):
            [_, failure] = client.finish(pushes[user]).items()
            assert "has been removed" in failure["message"]
        assert client.finish(printing).body.startswith(b"PRINT failed: the user has been removed")
        assert "has been removed" in json.loads(websocket.recv(weir.TIMEOUT_S))["error"]


def test_wrong_passwords_leave_threads_for_those_who_have_signed_in(new_server, password_file):
    with password_file.open("a") as file:
        file.write("slow:$6$rounds=2000000$salt$hash:admin\n")
    server = new_server(None)
    server.settings["weir.http.max.threads"] = "4"
    start_guarded(server, password_file)
    with Http2(server) as client:
        guesses = [client.open("GET", "/info", basic("slow", "guess")) for _ in range(12)]
        for guess in guesses:
            client.send(guess, b"", end=True)
        assert client.get("/info", basic("ada")).status == 200
        turned_away = [guess for guess in guesses if guess.headers]
        assert [(g.status, g.headers["retry-after"]) for g in turned_away] == [(429, "1")] * 9
        assert json.loads(client.finish(turned_away[0]).body)["error_code"] == 42900


def test_a_hash_from_another_tool_is_taken(new_server, tmp_path):
    hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORDS["ada"]], text=True)
    (tmp_path / "passwords").write_bytes(f"ada:{hashed.strip()}:admin\r\n".encode())
    server = start_guarded(new_server(None), tmp_path / "passwords")
    assert status_as(server, basic("ada", "wrong")) == 401


@pytest.mark.parametrize(
    ("text", "setting", "complaint"),
    [
        ("ada:hunter2:admin\n", "authentication.method=BASIC", "line 1: the password is not"),
        ("\nhunter2\n", "authentication.method=BASIC", "line 2: the line is not NAME:HASH:ROLE"),
        ("ada:$6$a$b:root\n", "authentication.method=BASIC", "admin or read-only"),
        ("a:$6$a$b:admin\n" * 2, "authentication.method=BASIC", "on an earlier line"),
        ("# Nobody\n", "authentication.method=BASIC", "names no user"),
        ("a:$6$a$b:admin\n", "authentication.method=NONE", "is NONE, but"),
        (None, "authentication.method=BASIC", "is BASIC, but"),
        (None, "access.control.allow.origin=https://*.example", "is not an origin"),
        (None, "access.control.allow.origin=https://a.example/", "is not an origin"),
    ],
)
def test_a_doubtful_set_up_is_refused(tmp_path, text, setting, complaint):
    options = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path / "data", "--set", setting]
    if text is not None:
        (tmp_path / "passwords").write_text(text)
        options += ["--set", f"weir.authentication.file={tmp_path / 'passwords'}"]
    done = weir.run("server", *options)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert "hunter2" not in done.stderr


def test_weir_password_salts_and_checks():
    lines = {weir.run("password", "ada", stdin="same\n").stdout for _ in range(2)}
    assert len(lines) == 2
    assert all(re.fullmatch(r"ada:\$[^:]+:admin\n", line) for line in lines)
    for arguments, password in [(["a:b"], "x"), (["a"], "\n"), ([], "x"), (["a", "--admin"], "x")]:
        done = weir.run("password", *arguments, stdin=password)
        assert (done.returncode, done.stdout) == (2, "")


def test_the_shell_signs_in(guarded, monkeypatch):
    def shell(*options, url=guarded.url):
        return weir.run("shell", url, "-e", "SHOW TYPES", *options)

    assert "--user" in shell().stderr
    assert "password is wrong" in shell("-u", "bob", "-p", "wrong").stderr
    assert shell("--user", "ada", "--password", PASSWORDS["ada"]).returncode == 0
    assert shell(url=guarded.url.replace("//", "//bob:bob-secret@")).returncode == 0
    monkeypatch.setenv("WEIR_PASSWORD", PASSWORDS["bob"])
    assert shell("-u", "bob").returncode == 0
    assert "may only read" in shell("-u", "bob", "-e", "CREATE TYPE a AS INT").stderr


def test_a_foreign_page_is_refused_on_every_route(embedded_server):
    server = embedded_server
    server.headers = {"Origin": "https://elsewhere.example"}
    for operation in OPERATIONS:
        reply = server.request(operation.method, operation.path(), "{}")
        assert reply.json()["error_code"] == 40300
        assert "access-control-allow-origin" not in reply.headers
    assert status_as(server, {"Origin": "null"}) == 403
    assert status_as(server, {"Origin": "http://127.0.0.1:1"}) == 403
    assert status_as(server, {"Origin": "http://a.example", "Host": "a.example"}) == 403
    assert status_as(server, {"Origin": server.url}) == 200


def test_a_listed_page_gets_cors_headers(new_server, password_file):
    server = new_server(None)
    page = "https://app.example:8443"
    server.settings["access.control.allow.origin"] = f"http://other.example, {page}"
    start_guarded(server, password_file)
    server.headers = {"Origin": page, "Access-Control-Request-Method": "POST"}
    preflight = server.request("OPTIONS", "/ksql").ok()
    assert "Authorization" in preflight.headers["access-control-allow-headers"]
    for credentials, status in (({}, 401), (basic("bob"), 200)):
        server.headers = {"Origin": page} | credentials
        reply = server.post_sql("SHOW TYPES;")
        assert (reply.status, reply.headers["access-control-allow-origin"]) == (status, page)
        assert reply.headers["access-control-allow-credentials"] == "true"
    for other in ("https://app.example", page + "0", "http://app.example:8443"):
        assert status_as(server, {"Origin": other} | basic("ada")) == 403


def test_a_star_admits_any_page_but_not_its_visitors_credentials(new_server):
    server = new_server(None)
    server.settings["access.control.allow.origin"] = "*"
    server.start()
    server.headers = {"Origin": "https://any.example"}
    headers = server.request("GET", "/info").ok().headers
    assert headers["access-control-allow-origin"] == "*"
    assert "access-control-allow-credentials" not in headers


def test_a_request_sets_no_address_credential_or_path(embedded_server):
    properties = embedded_server.execute("SHOW PROPERTIES;")["properties"]
    names = [p["name"] for p in properties]
    telling = r"listeners|servers|url|dir|file|location|password|auth|origin|tls|ssl|denylist"
    names = [name for name in names if re.search(telling, name)]
    assert {"bootstrap.servers", "weir.authentication.file"} < set(names)
    names += ["sasl.jaas.config", "security.protocol", "ssl.ca.location", "ksql.connect.url"]
    names += ["consumer.bootstrap.servers", "producer.sasl.password", "ksql.streams.sasl.password"]
    for name in names:
        body = json.dumps({"ksql": "SHOW TYPES;", "streamsProperties": {name: "hunter2"}})
        reply = embedded_server.request("POST", "/ksql", body)
        assert reply.json()["error_code"] == 40000, name
        assert "hunter2" not in reply.text + embedded_server.refusal(f"SET '{name}'='hunter2';")
    assert "hunter2" not in embedded_server.log()
