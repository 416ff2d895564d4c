"""Scripts, settings and passwords are read the same however they were saved."""

import json

import pytest

import weir


@pytest.fixture(params=[("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")], ids=str)
def save(request, tmp_path):
    encoding, line_end = request.param

    def write(name, text):
        (tmp_path / name).write_bytes(text.replace("\n", line_end).encode(encoding))
        return tmp_path / name

    return write


SCRIPT = """CREATE STREAM s (t STRING) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON', PARTITIONS=1);
-- A comment ends with its line.
INSERT INTO s VALUES ('é
x');
"""


def test_a_script(save):
    path = save("a.sql", SCRIPT + "SELECT t FROM s;\n")
    done = weir.run("shell", "--embedded", "-o", "json", "-f", path)
    assert json.loads(done.stdout.splitlines()[-1]) == {"T": "é\nx"}


def test_a_sql_test(save):
    check = "CREATE STREAM n AS SELECT LEN(t) AS n FROM s;\nINSERT"
    text = "--@test: a\n" + SCRIPT.replace("INSERT", check) + "ASSERT VALUES n (n) VALUES (3);\n"
    assert weir.run("test", save("a.sql", text)).stdout.endswith("1 passed, 0 failed\n")


def test_settings_and_passwords(save, new_server):
    users = save("users", "# Users\n" + weir.run("password", "ada", stdin="one\n").stdout)
    server = new_server(None)
    server.options = [
        "--config",
        str(save("a.properties", f"weir.authentication.file=\\\n {users}\n")),
    ]
    server.headers = {"Authorization": "Basic YWRhOm9uZQ=="}
    server.start()
    server.headers = {}
    assert server.post_sql("SHOW STREAMS;").status == 401
