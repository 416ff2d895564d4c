"""POST and GET /topics/{name}/records."""

import json


def test_records_come_back_as_they_went_in(server):
    topic = server.declare("TABLE docks (id INT PRIMARY KEY, name STRING)", partitions=1)
    headers = [{"key": "trace", "value": "AAEC/w=="}]
    server.append(
        topic,
        [
            {"key": 7, "value": {"NAME": "Quay"}, "timestamp": 1000, "headers": headers},
            {"key": 7, "value": None, "timestamp": 2000},
        ],
    )
    place = {"key": 7, "partition": 0}
    assert server.read(topic) == [
        {**place, "offset": 0, "timestamp": 1000, "value": {"NAME": "Quay"}, "headers": headers},
        {**place, "offset": 1, "timestamp": 2000, "value": None},
    ]


def test_records_are_encoded_in_the_sources_formats(kafka_server, kcat):
    topic = kafka_server.declare("STREAM docks (id INT KEY, name STRING)")
    kafka_server.append(topic, [{"key": 258, "value": {"NAME": "Quay"}, "timestamp": 1000}])
    [record] = kcat.consume(topic)
    assert (record.key, record.timestamp) == (b"\0\0\1\2", 1000)
    assert json.loads(record.value) == {"NAME": "Quay"}


def test_delimited_values_are_lines_and_a_key_with_no_column_is_text(kafka_server, kcat):
    topic = kafka_server.declare("STREAM docks (name STRING, n INT)", "DELIMITED", partitions=1)
    records = [{"key": "é", "value": '"Quay, north",2'}, {"key": 12, "value": "not, checked, here"}]
    kafka_server.append(topic, records)
    expected = [("é".encode(), b'"Quay, north",2'), (b"12", b"not, checked, here")]
    assert [(record.key, record.value) for record in kcat.consume(topic)] == expected
    assert [(r["key"], r["value"]) for r in kafka_server.read(topic)] == [
        (key.decode(), value.decode()) for key, value in expected
    ]


def test_a_kafka_number_may_be_a_string_but_must_fit(embedded_server):
    topic = embedded_server.declare("STREAM docks (id INT KEY, n DOUBLE)", "KAFKA")
    embedded_server.append(topic, [{"key": "7", "value": 2}])
    assert embedded_server.pull("SELECT * FROM docks;") == [[7, 2.0]]
    reply = embedded_server.request("POST", f"/topics/{topic}/records", '{"key": 2147483648}')
    assert reply.status == 400
    assert "column ID: cannot read 2147483648 as INTEGER" in reply.json()["message"]


def test_a_topic_with_no_source_holds_text_and_spreads_keyless_records(server):
    topic = server.topic("notes")
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=3);")
    notes = [f"note {n}" for n in range(3000)]
    for first in range(0, len(notes), 100):
        server.append(topic, ({"value": note} for note in notes[first : first + 100]))
    records = server.read(topic)
    assert sorted(record["value"] for record in records) == sorted(notes)
    assert {record["partition"] for record in records} == {0, 1, 2}


def test_a_bad_line_is_named_and_nothing_is_written(server):
    topic = server.declare("STREAM numbers (n INT)")
    reply = server.request("POST", f"/topics/{topic}/records", '{"value": {"n": 1}}\n{"value": \n')
    assert reply.status == 400
    assert "line 2" in reply.json()["message"].lower()
    assert server.read(topic) == []


def test_a_missing_topic_is_not_found_and_not_created(server):
    topic = server.topic("absent")
    for method, body in ("GET", None), ("POST", '{"value": "x"}\n'):
        reply = server.request(method, f"/topics/{topic}/records", body)
        assert reply.status == 404
        assert topic in reply.json()["message"]
    assert topic not in server.topics()
