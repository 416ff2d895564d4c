"""What COUNT(DISTINCT x) writes to its changelog. test_differential.py checks its answers."""

from weir import wait_for

VALUE_COUNT = 100_500  # More than one commit expires.


def test_each_value_is_written_once_after_its_count_and_expires(embedded_server):
    server = embedded_server
    topic = server.declare("STREAM s (k STRING KEY, first INT)", partitions=1)
    query = server.start_query(
        "CREATE TABLE t AS SELECT k, COUNT(DISTINCT v) AS n"
        " FROM (SELECT k, EXPLODE(GENERATE_SERIES(first, first + 499)) AS v FROM s) x"
        " WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k;"
    )
    firsts = [0, *range(0, VALUE_COUNT, 500), 250]
    server.append(topic, ({"key": "a", "value": {"first": n}, "timestamp": 1} for n in firsts))
    server.flush()
    assert server.pull("SELECT n FROM t;") == [[VALUE_COUNT]]

    server.append(topic, [{"key": "a", "value": {"first": 0}, "timestamp": 5000}])
    wait_for(lambda: server.pull("SELECT n FROM t;") == [[500]], "the first window to expire")
    values = [record["value"] for record in server.read(server.changelog(query))]
    one_row = "\x02"
    assert values[0] != one_row
    assert values.count(one_row) == VALUE_COUNT + 500
    assert values.count(None) == VALUE_COUNT + 1
