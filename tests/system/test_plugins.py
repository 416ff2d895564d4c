"""Native plug-ins, built as a user builds them: against the installed header alone."""

import json
import random
import shutil
import subprocess

import pytest

import installation
import weir

EXAMPLE = weir.ROOT / "docs/examples/example_plugin.c"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
SMALL = """
#include <weir_plugin.h>
static void run(WeirCall *call, const WeirValue *arguments) {{ weir_emit(call, arguments[0]); }}
static const char *refuse(void) {{ return "no licence file"; }}
static const WeirFunction function = {{.kind = WEIR_SCALAR, .signature = "{signature}", {members}}};
static const WeirFunction *const functions[] = {{&function, NULL}};
WEIR_PLUGIN = {{{version}, .name = "small", .functions = functions, .start = {start}}};
"""


def small(
    signature="SAME(x INT) RETURNS INT",
    members=".run = run",
    version="WEIR_PLUGIN_VERSION",
    start="NULL",
):
    return SMALL.format(signature=signature, members=members, version=version, start=start)


@pytest.fixture(scope="module")
def include(tmp_path_factory):
    include = installation.install(tmp_path_factory.mktemp("installed")) / "include"
    assert [path.name for path in include.iterdir()] == ["weir_plugin.h"]
    return include


def build(include, source, library, *options):
    library.parent.mkdir(exist_ok=True)
    command = ["cc", "-std=c11", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{include}"]
    command += [*options, "-x", "c", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True, cwd=library.parent)
    return library.parent


@pytest.fixture(scope="module")
def example(include, tmp_path_factory):
    library = tmp_path_factory.mktemp("example") / "example.so"
    return build(include, EXAMPLE.read_text(), library, *STRICT, "-Wl,--no-undefined")


def start(server, directory):
    server.options = ["--extension-dir", str(directory)] if directory else []
    server.start()


def test_the_page_on_plugins(example, tmp_path):
    page = (weir.ROOT / "docs/plugins.md").read_text()
    blocks = [block.split("```")[0] for block in page.split("```sql\n")[1:]]
    script = tmp_path / "page.sql"
    script.write_text("--@test: plug-ins\n" + "".join(blocks))
    result = weir.run("test", "--extension-dir", example, script)
    assert blocks
    assert result.stdout.endswith("1 passed, 0 failed\n"), result.stdout + result.stderr


def test_functions_are_listed_and_described(example):
    sql = """
        CREATE FUNCTION twice(x INT) RETURNS INT AS x * 2;
        SHOW FUNCTIONS; DESCRIBE FUNCTION twice; DESCRIBE FUNCTION reorder;"""
    result = weir.run("shell", "--embedded", "--extension-dir", example, "-o", "json", "-e", sql)
    assert result.returncode == 0, result.stderr
    _, listed, twice, reorder = map(json.loads, result.stdout.splitlines())
    kinds = {each["name"]: (each["type"], each["category"]) for each in listed["functions"]}
    assert kinds["TWICE"] == ("SCALAR", "SQL")
    assert kinds["WEIGHTED_AVG"] == ("AGGREGATE", "PLUG-IN")
    assert kinds["INSTALMENTS"] == ("TABLE", "PLUG-IN")
    assert kinds["REORDER"] == ("TABLE", "PROCESSOR")
    assert (
        twice["description"] == "CREATE FUNCTION `TWICE`(`X` INTEGER) RETURNS INTEGER AS `X` * 2;"
    )
    assert [reorder[key] for key in ("author", "version", "path")] == [
        "example",
        "1.0",
        "example.so",
    ]
    assert reorder["functions"][0]["argumentTypes"] == ["STREAM", "STRING", "BIGINT"]
    assert reorder["functions"][0]["returnType"] == "STRUCT<`READING` STRING>"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (small(version="99"), "version 99 of the plug-in interface, and this weir has version 1"),
        (small(version="0"), "Build it again with this weir's weir_plugin.h"),
        ("int unrelated;", "it is a shared library, but no plug-in for weir"),
        (None, "it is not a shared library that can be used"),
        (small("ABS(x INT) RETURNS INT"), "weir has a function named ABS built in"),
        (small("luhn_valid(x INT) RETURNS INT"), "example.so has a function named LUHN_VALID"),
        (small("SAME(x NUMBER) RETURNS INT"), 'function 1, "SAME(x NUMBER) RETURNS INT": '),
        (small(members=".flags = 0"), "a function of its kind must have `run`"),
        (small(members='.run = run, .state_type = "INT"'), "must not have `state_type`"),
        (small(start="refuse"), "it did not start: no licence file"),
    ],
    ids=lambda value: value[:24] if value and "\n" not in value else "",
)
def test_a_bad_plugin_keeps_the_server_from_starting(include, example, tmp_path, source, message):
    directory = shutil.copytree(example, tmp_path / "extensions")
    if source:
        build(include, source, directory / "other.so")
    else:
        (directory / "other.so").write_text("This is no library, however long it may be. " * 9)
    options = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path / "data"]
    result = weir.run("server", "--extension-dir", directory, *options)
    assert result.returncode == 2
    assert f"cannot load the plug-in {directory}/other.so: " in result.stderr
    assert message in result.stderr


def test_a_query_waits_for_its_missing_plugin(unstarted_server, include, example, tmp_path):
    server = unstarted_server
    start(server, example)
    topic = server.declare("STREAM trades (k STRING KEY, price INT, amount INT)", partitions=2)
    query = server.start_query(
        "CREATE TABLE vwap AS SELECT k, WEIGHTED_AVG(price, amount) AS p FROM trades GROUP BY k;"
    )
    server.append(topic, [{"key": "a", "value": {"PRICE": 10, "AMOUNT": 1}}])
    server.flush()
    server.stop()

    start(server, None)
    message = server.await_failure(query)
    assert "calls WEIGHTED_AVG, and this server has not loaded the plug-in 'example'" in message
    assert "--extension-dir" in message
    assert "has not loaded the plug-in" in server.post_sql(f"SHOW DEAD LETTERS FOR {query};").text
    server.append(topic, [{"key": "a", "value": {"PRICE": 20, "AMOUNT": 3}}])
    server.execute("CREATE FUNCTION cents(x DOUBLE) RETURNS DOUBLE AS x * 100;")
    assert len(server.pull("SELECT cents(price) FROM trades;")) == 2
    server.stop()

    server.lose_local_data()
    changed = small("WEIGHTED_AVG(x INT) RETURNS INT")
    start(server, build(include, changed, tmp_path / "changed/small.so"))
    assert "WEIGHTED_AVG has changed in the plug-in 'small'" in server.await_failure(query)
    server.stop()

    start(server, example)
    server.flush()
    assert server.pull("SELECT k, cents(p) FROM vwap;") == [["a", 1750.0]]


def test_a_new_plugin_does_not_displace_a_sql_function(embedded_server, example):
    server = embedded_server
    server.declare("STREAM cards (number STRING)")
    server.execute("""
        CREATE FUNCTION luhn_valid(number STRING) RETURNS INT AS LEN(number);
        INSERT INTO cards VALUES ('18');""")
    server.stop()
    start(server, example)
    assert "the SQL function LUHN_VALID hides that of the plug-in 'example'" in server.log()
    assert server.pull("SELECT luhn_valid(number) FROM cards;") == [[2]]
    server.execute("DROP FUNCTION luhn_valid;")
    assert server.pull("SELECT luhn_valid(number) FROM cards;") == [[True]]


def test_a_server_without_the_plugin_leaves_the_work_to_others(new_server, bootstrap, example):
    able, unable = new_server(bootstrap), new_server(bootstrap)
    unable.settings = able.settings
    start(able, example)
    start(unable, None)
    topic = able.declare("STREAM raw (k STRING KEY, v STRING)", partitions=4)
    query = able.start_query("CREATE STREAM tidy AS SELECT * FROM REORDER(raw, v, 0);")
    weir.wait_for(lambda: query in unable.queries(), "the other server to see the query")
    assert "has not loaded the plug-in 'example'" in unable.await_failure(query)
    keys = [f"k{number:02}" for number in range(20)]
    able.append(topic, [{"key": key, "value": {"V": "x"}} for key in keys])
    weir.wait_for(lambda: len(able.read(able.topic("tidy"))) >= len(keys), "every row")
    assert sorted(record["key"] for record in able.read(able.topic("tidy"))) == keys


def test_stores_and_timers_survive_a_kill_exactly_once(unstarted_server, example):
    """Readings come out of order, and cross a repartition. Some are in flight at the kill."""
    server = unstarted_server
    server.settings["processing.guarantee"] = "exactly_once_v2"
    start(server, example)
    topic = server.declare("STREAM raw (k STRING KEY, sensor STRING, v STRING)", partitions=2)
    server.execute("""
        CREATE STREAM tidy AS SELECT *
        FROM REORDER((SELECT sensor, v FROM raw PARTITION BY sensor), v, 1000);""")
    chance = random.Random(6)
    sensors = [f"s{number}" for number in range(8)]
    times = [10 * index + chance.randrange(900) for index in range(3000)]
    readings = [(chance.choice(sensors), time, f"r{index}") for index, time in enumerate(times)]

    def send(batch):
        records = [
            {"key": "one", "timestamp": time, "value": {"SENSOR": sensor, "V": reading}}
            for sensor, time, reading in batch
        ]
        server.append(topic, records)

    send(readings[:1000])
    server.flush()
    send(readings[1000:2000])
    server.kill()
    server.lose_local_data()
    start(server, example)
    send(readings[2000:] + [(sensor, 99000, "still held") for sensor in sensors])
    server.flush()

    found = [
        (r["key"], r["timestamp"], r["value"]["READING"]) for r in server.read(server.topic("tidy"))
    ]
    for sensor in sensors:
        expected = sorted((r for r in readings if r[0] == sensor), key=lambda r: r[1])
        assert [r for r in found if r[0] == sensor] == expected


def test_wall_clock_timers_fire_with_no_input_and_after_a_kill(unstarted_server, example):
    server = unstarted_server
    server.settings["processing.guarantee"] = "exactly_once_v2"
    start(server, example)
    topic = server.declare("STREAM beats (k STRING KEY, timeout BIGINT)", partitions=2)
    query = server.start_query("CREATE STREAM gone AS SELECT * FROM SILENCE(beats, timeout);")
    push = server.push("SELECT * FROM SILENCE(beats, timeout) EMIT CHANGES;")

    def await_gone(count):
        def gone():
            rows = [(r["key"], r["value"]["HEARD"]) for r in server.read(server.topic("gone"))]
            return len(rows) >= count and sorted(rows)

        return weir.wait_for(gone, "a timer to fire")

    def beat(key, timeout_ms):
        return {"key": key, "value": {"TIMEOUT": timeout_ms}}

    server.append(topic, [beat("a", 3_600_000), beat("a", 50), beat("b", 3_600_000)])
    assert await_gone(1) == [("a", 2)]
    assert push.next_row() == ["a", 2]
    push.close()
    server.append(topic, [beat("b", 700)])
    server.execute(f"FLUSH; PAUSE {query};")
    server.kill()
    server.lose_local_data()
    start(server, example)
    server.execute(f"RESUME {query};")
    assert await_gone(2) == [("a", 2), ("b", 2)]
