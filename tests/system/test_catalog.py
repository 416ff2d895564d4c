"""Creating, inspecting and removing sources, queries and topics."""

from weir import wait_for

RIDES = "STREAM rides (bike STRING KEY, dock STRING, km DOUBLE)"
DOCKS = "CREATE TABLE docks AS SELECT dock, COUNT(*) AS n FROM rides GROUP BY dock;"
RIDE = "INSERT INTO rides (bike, dock, km) VALUES ('b1', 'quay', 1.5);"


def names(server, kind):
    return {source["name"] for source in server.execute(f"SHOW {kind};")[kind]}


def test_show_describe_and_explain_report_what_was_created(server):
    topic = server.declare(RIDES, partitions=3)
    query_id = server.start_query(DOCKS)
    server.flush()
    assert query_id.startswith("CTAS_DOCKS_")

    assert server.execute("SHOW STREAMS;")["streams"] == [
        {
            "type": "STREAM",
            "name": "RIDES",
            "topic": topic,
            "keyFormat": "KAFKA",
            "valueFormat": "JSON",
            "isWindowed": False,
        }
    ]
    assert names(server, "tables") == {"DOCKS"}
    assert server.topics()[server.topic("docks")] == 3
    query = server.queries()[query_id]
    assert query["state"] == "RUNNING"
    assert query["queryType"] == "PERSISTENT"
    assert query["sinkKafkaTopics"] == [server.topic("docks")]

    source = server.execute("DESCRIBE rides;")["sourceDescription"]
    assert [(f["name"], f["schema"]["type"], f.get("type")) for f in source["fields"]] == [
        ("BIKE", "STRING", "KEY"),
        ("DOCK", "STRING", None),
        ("KM", "DOUBLE", None),
    ]
    assert source["partitions"] == 3
    assert [reader["id"] for reader in source["readQueries"]] == [query_id]

    explained = server.execute(f"EXPLAIN {query_id};")["queryDescription"]
    assert (explained["sources"], explained["sinks"]) == (["RIDES"], ["DOCKS"])
    assert explained["consumerGroupId"] == server.application_id(query_id)
    assert explained["executionPlan"]


def test_explaining_a_statement_does_not_run_it(embedded_server):
    server = embedded_server
    server.declare(RIDES)
    explained = server.execute(f"EXPLAIN {DOCKS}")["queryDescription"]
    assert [field["name"] for field in explained["fields"]] == ["DOCK", "N"]
    assert names(server, "tables") == set()
    assert server.topic("docks") not in server.topics()


def test_terminate_stops_a_query_for_good_and_removes_its_internal_topics(server):
    server.declare(RIDES)
    query_id = server.start_query(DOCKS)
    server.execute(RIDE)
    server.flush()

    def internal_topics():
        return [t for t in server.topics() if t.startswith(server.application_id(query_id))]

    assert internal_topics()
    server.execute(f"TERMINATE {query_id};")
    wait_for(lambda: not internal_topics(), "the internal topics to go")
    server.stop()
    server.start()
    server.execute(RIDE)
    server.flush()
    assert server.queries() == {}
    assert [record["value"] for record in server.read(server.topic("docks"))] == [{"N": 1}]


def test_a_source_is_dropped_only_once_nothing_reads_it(server):
    topic = server.declare(RIDES)
    server.execute(DOCKS)
    assert "DOCKS" in server.refusal("DROP STREAM rides;")

    server.execute("DROP TABLE docks DELETE TOPIC; DROP STREAM rides;")
    assert server.queries() == {}
    assert names(server, "streams") | names(server, "tables") == set()
    wait_for(lambda: server.topic("docks") not in server.topics(), "the sink topic to go")
    assert topic in server.topics()
    assert "RIDES" in server.refusal("DROP STREAM rides;")
    server.execute("DROP STREAM IF EXISTS rides;")


def test_a_table_created_again_starts_from_nothing(server):
    server.declare(RIDES)
    server.execute(RIDE)
    for _ in range(2):
        server.execute(DOCKS)
        server.flush()
        assert server.pull("SELECT * FROM docks;") == [["quay", 1]]
        server.execute("DROP TABLE docks;")


def test_create_topic_refuses_a_taken_name(server):
    topic = server.topic("orders")
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=5);")
    assert topic in server.refusal(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=2);")
    server.execute(f"CREATE TOPIC IF NOT EXISTS '{topic}' WITH (PARTITIONS=2);")
    assert server.topics()[topic] == 5


def test_create_topic_passes_its_settings_to_kafka(kafka_server, kcat, java):
    topic = kafka_server.topic("orders")
    kafka_server.execute(f"""
        CREATE TOPIC '{topic}'
          WITH (PARTITIONS=5, REPLICAS=1, 'retention.ms'='86400000', 'cleanup.policy'='compact');
    """)
    assert kcat.topics()[topic] == 5
    settings = java.call("topic_settings", topic=topic)
    assert (settings["retention.ms"], settings["cleanup.policy"]) == ("86400000", "compact")


def test_a_new_source_topic_gets_its_retention(kafka_server, java):
    orders, copies = kafka_server.topic("orders"), kafka_server.topic("copies")
    kafka_server.execute(f"""
        CREATE STREAM orders (n INT)
          WITH (KAFKA_TOPIC='{orders}', VALUE_FORMAT='JSON', PARTITIONS=1, RETENTION_MS=5000000000);
        CREATE STREAM copies WITH (KAFKA_TOPIC='{copies}', RETENTION_MS=-1) AS SELECT * FROM orders;
    """)
    assert java.call("topic_settings", topic=orders)["retention.ms"] == "5000000000"
    assert java.call("topic_settings", topic=copies)["retention.ms"] == "-1"


def test_a_source_on_a_missing_topic_needs_a_partition_count(server):
    topic = server.topic("absent")
    message = server.refusal(
        f"CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='JSON');"
    )
    assert topic in message
    assert "PARTITIONS" in message
    assert topic not in server.topics()
