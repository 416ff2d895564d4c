"""An untidy record gives the clean one's row, or an error that places it."""

import pytest

COLUMNS = "(n INT, note STRING, at TIMESTAMP)"
CLEAN_ROW = {"N": 12, "NOTE": 'a, "b"\n😀', "AT": 1769851815250}
FRAMED = '\0\0\0\0\7{"n":12}'


@pytest.mark.parametrize(
    ("value_format", "untidy", "out_of_range"),
    [
        (
            "JSON",
            '\ufeff{"At": "2026-01-31 10:30:15.250+01:00", "x": [], "n": "12",'
            ' "note": "a, \\"b\\"\\n\\ud83d\\ude00"}',
            '{"n": 2147483648}',
        ),
        ("DELIMITED", '\ufeff 12,"a, ""b""\n😀",2026-01-31T09:30:15.250Z\r', "2147483648,,"),
    ],
    ids=["json", "delimited"],
)
def test_a_record_is_read_right_or_its_fault_is_placed(
    kafka_server, value_format, untidy, out_of_range
):
    server = kafka_server
    topic = server.topic("raw")
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=1);")
    server.append(topic, ({"value": value} for value in (untidy, out_of_range, FRAMED)))
    server.declare(f"STREAM raw {COLUMNS}", value_format, partitions=1)
    query_id = server.start_query(
        "CREATE STREAM clean WITH (VALUE_FORMAT='JSON') AS SELECT * FROM raw;"
    )
    server.flush()

    assert [record["value"] for record in server.read(server.topic("clean"))] == [CLEAN_ROW]
    assert server.queries()[query_id]["state"] == "RUNNING"
    [logged] = [line for line in server.log().splitlines() if "2147483648" in line]
    for part in "column N", topic, "partition 0", "offset 1":
        assert part in logged
    [logged] = [line for line in server.log().splitlines() if "looks like JSON_SR" in line]
    assert "offset 2" in logged
