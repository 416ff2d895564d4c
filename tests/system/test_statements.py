"""INSERT INTO, SOURCE tables, PAUSE, types, variables and header columns."""

import base64
import json

import weir


def test_queries_that_share_a_stream_survive_a_crash(server):
    north = server.declare("STREAM north (bike STRING KEY, km INT)")
    south = server.declare("STREAM south (bike STRING KEY, km INT)", partitions=2)
    server.execute("CREATE STREAM rides AS SELECT * FROM north;")
    server.execute("CREATE TABLE totals AS SELECT bike, SUM(km) FROM rides GROUP BY bike;")
    query_id = server.start_query("INSERT INTO rides SELECT * FROM south;")
    assert query_id.startswith("INSERTQUERY_")
    server.append(north, [{"key": "a", "value": {"km": 1}}])
    server.append(south, [{"key": "a", "value": {"km": 20}}])
    server.flush()
    assert server.pull("SELECT * FROM totals;") == [["a", 21]]

    server.kill()
    server.start()
    server.append(south, [{"key": "a", "value": {"km": 300}}])
    server.flush()
    assert server.pull("SELECT * FROM totals;") == [["a", 321]]
    rides = server.execute("DESCRIBE rides EXTENDED;")["sourceDescription"]
    assert [query["sinks"] for query in rides["writeQueries"]] == [["RIDES"], ["RIDES"]]
    assert len(rides["queryOffsetSummaries"]) == 2

    server.execute("DROP TABLE totals;")
    assert query_id in server.refusal("DROP STREAM rides;")
    server.execute(f"TERMINATE {query_id}; DROP STREAM rides;")
    assert server.queries() == {}


def test_a_reused_query_id_starts_afresh(server):
    server.append(server.declare("STREAM rides (km INT)"), [{"value": {"km": 1}}])
    copies = server.declare("STREAM copies (km INT)")
    for factor in (10, 20):
        sql = f"INSERT INTO copies WITH (QUERY_ID='copy') SELECT km * {factor} AS km FROM rides;"
        assert server.start_query(sql) == "COPY"
        server.flush()
        server.execute("TERMINATE copy;")
    assert sorted(record["value"]["KM"] for record in server.read(copies)) == [10, 20]


def test_a_source_table_is_queryable_and_read_only(server):
    topic = server.topic("docks")
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=3);")
    server.append(topic, [{"key": "a", "value": "1"}, {"key": "b", "value": "2"}])
    query_id = server.start_query(
        "CREATE SOURCE TABLE docks (id STRING PRIMARY KEY, free INT)"
        f" WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='DELIMITED');"
    )
    server.execute("TERMINATE ALL;")
    server.flush()
    assert server.pull_pairs("SELECT * FROM docks;") == {"a": 1, "b": 2}

    server.stop()
    server.start()
    server.append(topic, [{"key": "a", "value": None}])
    server.flush()
    assert server.pull_pairs("SELECT * FROM docks;") == {"b": 2}
    query = server.queries()[query_id]
    assert (query_id[:10], query["queryType"], query["sinks"]) == ("CST_DOCKS_", "PERSISTENT", [])
    assert "read-only" in server.refusal("INSERT INTO docks VALUES ('c', 3);")

    server.execute("DROP TABLE docks;")
    assert server.queries() == {}
    assert not any(query_id in name and server.service_id in name for name in server.topics())


def test_a_query_stays_paused_across_a_restart(server):
    rides = server.declare("STREAM rides (bike STRING KEY, km INT)")
    query_id = server.start_query(
        "CREATE TABLE totals AS SELECT bike, SUM(km) FROM rides GROUP BY bike;"
    )
    server.append(rides, [{"key": "a", "value": {"km": 1}}])
    server.flush()
    paused = server.execute(f"PAUSE {query_id};")
    assert paused["commandId"] == f"pause/{query_id}/execute"
    server.append(rides, [{"key": "a", "value": {"km": 20}}])

    server.stop()
    server.start()
    assert server.queries()[query_id]["statusCount"] == {"PAUSED": 1}
    assert f"{query_id} is paused" in server.refusal("FLUSH;")
    assert server.pull("SELECT * FROM totals;") == [["a", 1]]

    server.execute("RESUME ALL;")
    server.flush()
    assert server.queries()[query_id]["statusCount"] == {"RUNNING": 1}
    assert server.pull("SELECT * FROM totals;") == [["a", 21]]


def test_types_are_rebuilt_from_the_command_log(kafka_server, new_server):
    kafka_server.execute(
        "CREATE TYPE money AS DECIMAL(6, 2); CREATE TYPE prices AS ARRAY<money>; DROP TYPE money;"
    )
    kafka_server.stop()
    successor = new_server(kafka_server.bootstrap)
    successor.settings = kafka_server.settings
    successor.start()
    types = successor.execute("SHOW TYPES;")["types"]
    assert list(types) == ["PRICES"]
    assert types["PRICES"]["memberSchema"]["parameters"] == {"precision": 6, "scale": 2}


def test_header_columns_show_what_a_producer_sent(kafka_server, kcat):
    topic = kafka_server.declare(
        "STREAM everything (km INT, h ARRAY<STRUCT<key STRING, value BYTES>> HEADERS)"
    )
    kafka_server.execute(
        "CREATE STREAM picked (km INT, a BYTES HEADER('a'), z BYTES HEADER('z'))"
        f" WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='JSON');"
    )
    kcat.produce(topic, ['{"km": 1}'], "-H", "a=first", "-H", "b", "-H", "a=last")
    kcat.produce(topic, ['{"km": 2}'])
    first, last = (base64.b64encode(text).decode() for text in (b"first", b"last"))

    sent = [{"KEY": "a", "VALUE": first}, {"KEY": "b", "VALUE": None}, {"KEY": "a", "VALUE": last}]
    assert kafka_server.pull_pairs("SELECT * FROM everything;") == {1: sent, 2: []}
    assert sorted(kafka_server.pull("SELECT * FROM picked;")) == [[1, last, None], [2, None, None]]
    field = kafka_server.execute("DESCRIBE picked;")["sourceDescription"]["fields"][1]
    assert (field["name"], field["type"], field["headerKey"]) == ("A", "HEADER", "a")


def test_a_query_passes_on_the_headers_of_each_record(server):
    rides = server.declare("STREAM rides (km INT)", partitions=1)
    server.execute("CREATE STREAM far AS SELECT * FROM rides WHERE km > 1;")
    sent = [{"key": "trace", "value": "AQI="}, {"key": "flag", "value": None}]
    server.append(rides, [{"value": {"km": 2}, "headers": sent}, {"value": {"km": 3}}])
    server.flush()
    assert [record.get("headers") for record in server.read(server.topic("far"))] == [sent, None]


def test_variables_last_for_one_request(embedded_server):
    embedded_server.declare("STREAM rides (km INT)")

    def post(path, sql):
        body = {"ksql": sql, "sessionVariables": {"name": "rides", "km": 5}}
        return embedded_server.request("POST", path, json.dumps(body)).ok().json()

    sql = "DEFINE far = '${km}0'; INSERT INTO ${name} VALUES (${far}); UNDEFINE km; SHOW VARIABLES;"
    [shown] = post("/ksql", sql)
    assert {v["name"]: v["value"] for v in shown["variables"]} == {"name": "rides", "far": "50"}
    assert post("/query", "SELECT km + ${km} FROM ${name};")[1]["row"]["columns"] == [55]
    assert "far is not defined" in embedded_server.refusal("INSERT INTO rides VALUES (${far});")


def test_the_shell_keeps_variables(embedded_server):
    embedded_server.declare("STREAM rides (km INT)")
    sql = "DEFINE far = '${km}0'; INSERT INTO rides VALUES (${far}); UNDEFINE km; SHOW VARIABLES;"
    result = weir.run("shell", embedded_server.url, "-d", "km=5", "-o", "csv", "-e", sql)
    assert result.stdout.split() == ["Variable,Value", "far,50"], result.stderr
    assert embedded_server.pull("SELECT * FROM rides;") == [[50]]
