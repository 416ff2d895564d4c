"""What the server tells of itself: metrics, logs and the status routes."""

import json
from urllib.parse import quote

from weir import wait_for


def test_metrics_count_what_a_query_did(server):
    topic = server.declare("STREAM s (k STRING KEY, v STRING)", partitions=1)
    query = server.start_query(
        "CREATE TABLE t AS SELECT k, SUM(CAST(v AS INT)) FROM s"
        " WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k;"
    )
    rows = [
        ("a", {"v": "1"}, 1000),
        ("b", {"v": "x"}, 9000),
        ("c", {"v": "1"}, 1500),
        ("d", 7, 9000),
    ]
    server.append(topic, [{"key": k, "value": v, "timestamp": t} for k, v, t in rows])
    server.flush()

    def figure(name, labels=""):
        return server.metrics().get(f'weir_query_{name}{{query="{query}"{labels}}}')

    counts = ("records_in", "records_out", "bad_records", "expression_errors", "late_records")
    assert [figure(f"{name}_total") for name in (*counts, "failures")] == [3, 2, 1, 1, 1, 0]
    described = server.execute("DESCRIBE t EXTENDED;")["sourceDescription"]
    listed = described["clusterStatistics"] + described["clusterErrorStats"]
    assert [item["value"] for item in listed] == [3, 2, 1, 1, 1]
    assert figure("commit_seconds_count") >= 1
    assert figure("commit_seconds_sum") >= 0
    assert figure("status", ',status="running"') == 1
    wait_for(lambda: figure("lag") == 0, "no lag")

    server.execute(f"PAUSE {query};")
    wait_for(lambda: figure("status", ',status="paused"') == 1, "the pause")
    server.append(topic, [{"key": "a", "value": {"v": "1"}}] * 5)
    wait_for(lambda: figure("lag") == 5, "a lag of 5")
    server.stop()  # Which writes the stores to disk.
    server.start()
    stored = sum(path.stat().st_size for path in server.data_directory.glob("state/**/*.mdb"))
    assert 0 < figure("state_bytes") < 2 * stored
    wait_for(lambda: figure("lag") == 5, "the same lag")
    server.execute(f"TERMINATE {query};")
    assert figure("records_in_total") is None
    wait_for(lambda: figure("lag") is None, "the lag to go")
    assert server.metrics()["weir_kafka_up"] == server.metrics()["weir_ready"] == 1


def test_metrics_show_a_failed_query(new_server):
    server = new_server(None)
    server.settings["weir.on.error"] = "fail"
    server.start()
    topic = server.declare("STREAM s (v INT)", partitions=1)
    query = server.start_query("CREATE STREAM t AS SELECT * FROM s;")
    server.append(topic, [{"value": {"v": "bad"}}, {"value": {"v": 1}}])
    server.await_failure(query)
    metrics = server.metrics()
    assert metrics[f'weir_query_failures_total{{query="{query}"}}'] >= 1
    assert metrics[f'weir_query_lag{{query="{query}"}}'] == 2


def test_the_log_can_be_json(new_server):
    server = new_server(None)
    server.data_directory = server.data_directory.with_name('a "quoted" \\ dätä\udcff\tplace')
    server.settings["weir.log.format"] = "json"
    server.start()
    server.stop()
    lines = [json.loads(line) for line in server.log().splitlines()]
    assert all(line.keys() == {"time", "level", "message"} for line in lines)
    assert lines[0]["message"].endswith('a "quoted" \\ dätä? place')
    assert (lines[-1]["level"], lines[-1]["message"]) == ("INFO", "stopped")


def test_identity_and_health(server):
    info = server.request("GET", "/info").ok().json()["KsqlServerInfo"]
    clusters = {"kafka-cluster": info["kafkaClusterId"], "ksql-cluster": server.service_id}
    identity = {"scope": {"path": [], "clusters": clusters}, "id": ""}
    assert server.request("GET", "/v1/metadata/id").json() == identity
    assert server.request("GET", "/v1/metadata").json() == {
        "version": info["version"],
        "clusterId": identity,
    }
    wait_for(lambda: server.request("GET", "/chc/ready").text == "{}", "readiness")
    assert server.request("GET", "/chc/live").json() == {}


def test_a_command_can_be_asked_after(server):
    server.declare("STREAM s (v INT)", partitions=1)
    created, altered = server.post_sql(
        "CREATE STREAM `a-b` WITH (KAFKA_TOPIC='" + server.topic("ab") + "') AS SELECT * FROM s;"
        "ALTER STREAM s ADD COLUMN w INT;"
    ).json()
    assert server.post_sql("CREATE TYPE u AS INT; DROP STREAM nothing;").status == 400

    def status(entity):
        return server.request("GET", "/status/" + quote(entity["commandId"])).json()

    assert [status(created), status(altered)] == [e["commandStatus"] for e in (created, altered)]
    ids = ["stream/`S`/create", "stream/`a-b`/create", "stream/S/alter"]
    listed = server.request("GET", "/status").json()
    assert listed == {"commandStatuses": dict.fromkeys(ids, "SUCCESS")}
    server.stop()
    server.start()
    assert status(created) == created["commandStatus"]
    assert status(altered)["error_code"] == 40400


def test_a_request_waits_for_its_sequence_number(server):
    reached = server.execute("CREATE TYPE a AS INT;")["commandSequenceNumber"]
    for number in (None, -1, reached):
        body = {"ksql": "SHOW TYPES;", "commandSequenceNumber": number, "requestProperties": {}}
        assert "A" in server.request("POST", "/ksql", json.dumps(body)).json()[0]["types"]
    assert server.execute("CREATE TYPE b AS INT;")["commandSequenceNumber"] > reached


def test_the_properties_that_clients_send(new_server):
    server = new_server(None)
    server.settings["ksql.properties.overrides.denylist"] = "cache.max.bytes.buffering, poll.ms"
    server.start()
    server.declare("TABLE t (k STRING PRIMARY KEY, v INT)")

    def code(name, value, sql="SELECT * FROM t;"):
        body = json.dumps({"sql": sql, "properties": {name: value}})
        reply = server.request("POST", "/query-stream", body)
        return 0 if reply.status == 200 else reply.json()["error_code"]

    for name, value in {
        "ksql.streams.auto.offset.reset": "earliest",
        "ksql.idle.connection.timeout.seconds": 600,
        "ksql.streams.num.stream.threads": 8,
        "ksql.streams.consumer.max.poll.records": 10,
        "ksql.query.pull.stream.enabled": True,
    }.items():
        assert code(name, value) == 0, name
        assert server.request("GET", f"/is_valid_property/{name}").text == "true"
        server.execute(f"SET '{name}'='{value}'; UNSET '{name}';")
    for name in ("no.such", "listeners", "poll.ms", "ksql.streams.statestore.cache.max.bytes"):
        assert code(name, "0") == 40000, name
        assert server.request("GET", f"/is_valid_property/{name}").json()["error_code"] == 40000
        assert name in server.refusal(f"SET '{name}'='0';")
    assert code("ksql.query.pull.stream.enabled", False) == 40000
    scans = "ksql.query.pull.table.scan.enabled"
    assert code(scans, False) == 40001
    for keys in ("k = 'a'", "k IN ('a', 'b')"):
        assert code(scans, False, f"SELECT * FROM t WHERE {keys};") == 0


def test_persistent_queries_can_be_limited(new_server):
    server = new_server(None)
    server.settings["ksql.query.persistent.active.limit"] = "1"
    server.start()
    server.declare("STREAM s (v INT)")
    query = server.start_query("CREATE STREAM a AS SELECT * FROM s;")
    server.execute("CREATE OR REPLACE STREAM a AS SELECT * FROM s WHERE v > 0;")
    for sql in ("CREATE STREAM b AS SELECT * FROM s;", "INSERT INTO a SELECT * FROM s;"):
        assert "limit of 1 persistent" in server.refusal(sql)
    assert server.topic("b") not in server.topics()
    server.execute(f"TERMINATE {query}; CREATE STREAM b AS SELECT * FROM s;")


def test_kafka_connects_statements_are_refused(embedded_server):
    for sql in (
        "CREATE SOURCE CONNECTOR c WITH ('connection.password'='hunter2')",
        "CREATE SINK CONNECTOR IF NOT EXISTS `c` WITH (\"a\"='b')",
        "DROP CONNECTOR IF EXISTS c",
        "DESCRIBE CONNECTOR c",
        "SHOW CONNECTORS",
        "LIST SINK CONNECTORS",
        "SHOW CONNECTOR PLUGINS",
    ):
        assert "Kafka Connect's own REST API" in embedded_server.refusal(sql + ";")
    assert "hunter2" not in embedded_server.log()


def test_terminating_the_cluster(server):
    source = server.declare("STREAM s (k STRING KEY, v INT)", partitions=1)
    server.execute(
        "CREATE TYPE point AS INT; CREATE STREAM tmp_1 AS SELECT * FROM s;"
        "CREATE TABLE tmp_1_kept AS SELECT k, COUNT(*) FROM tmp_1 GROUP BY k; FLUSH;"
    )

    def terminate(*patterns):
        return server.request("POST", "/ksql/terminate", json.dumps({"deleteTopicList": patterns}))

    assert [terminate(".*", bad).json()["error_code"] for bad in ("(", 1)] == [40000, 40000]
    assert len(server.queries()) == 2
    [entity] = terminate(r".*TMP_\d", source).ok().json()
    assert entity["commandId"] == "cluster/TerminateCluster/terminate"
    server.await_exit()

    server.start()
    assert server.execute("SHOW STREAMS;")["streams"] == []
    assert server.execute("SHOW TABLES;")["tables"] == []
    assert server.queries() == server.execute("SHOW TYPES;")["types"] == {}
    kept = {source, server.topic("tmp_1_kept"), f"_weir-{server.service_id}_command_topic"}
    wait_for(lambda: {t for t in server.topics() if server.service_id in t} == kept, "the clean-up")
