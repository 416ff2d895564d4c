"""STATE_STORE='memory': no files, recovery from the changelog, and the memory limit."""


def test_state_survives_a_crash_with_no_files(unstarted_server):
    server = unstarted_server
    server.settings["processing.guarantee"] = "exactly_once_v2"
    server.start()
    topic = server.declare("STREAM s (page INT, who INT)", partitions=2)
    server.execute(
        "CREATE TABLE t WITH (STATE_STORE='memory') AS"
        " SELECT page, COUNT(DISTINCT who) AS n FROM s GROUP BY page;"
    )
    server.append(topic, ({"value": {"page": n % 2, "who": n % 300}} for n in range(1000)))
    server.flush()
    server.kill()
    server.start()
    server.append(topic, ({"value": {"page": 0, "who": n}} for n in range(400)))
    server.flush()
    assert server.pull_pairs("SELECT * FROM t;") == {0: 400, 1: 150}
    server.stop()
    assert not list(server.data_directory.glob("state/**/*.mdb"))


def test_a_query_fails_at_the_limit_and_goes_on_once_it_is_on_disk(new_server):
    server = new_server(None)
    server.settings["weir.memory.limit"] = "16m"
    server.start()
    topic = server.declare("STREAM s (k INT KEY, v INT)", partitions=1)
    select = "SELECT k, COUNT(*) AS n, MAX(RPAD('', 4000, 'x')) AS padding FROM s GROUP BY k;"
    query = server.start_query(f"CREATE TABLE t WITH (STATE_STORE='memory') AS {select}")
    server.append(topic, ({"key": n, "value": {"v": 0}} for n in range(2000)))
    message = server.await_failure(query)
    assert "STATE_STORE='memory' have outgrown the 5 MiB" in message

    server.execute(f"CREATE OR REPLACE TABLE t WITH (STATE_STORE='disk') AS {select}")
    server.flush()
    assert server.pull("SELECT SUM(n), COUNT(*) FROM t;") == [[2000, 2000]]


def test_deleted_state_does_not_count_towards_the_limit(unstarted_server):
    """Over time, and so in the changelog, the windows come to several times the limit."""
    server = unstarted_server
    server.settings["weir.memory.limit"] = "16m"
    server.start()
    topic = server.declare("STREAM s (k STRING KEY, v INT)", partitions=1)
    server.execute("""
        CREATE TABLE t WITH (STATE_STORE='memory') AS SELECT k, COUNT(*) AS n FROM s
          WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k;
    """)
    keys = [f"{n:01000}" for n in range(400)]
    for second in range(1, 21):
        server.append(topic, ({"key": k, "value": {}, "timestamp": second * 1000} for k in keys))
        server.flush()
    server.stop()
    server.start()
    server.flush()
    assert server.pull("SELECT COUNT(*) FROM t WHERE WINDOWSTART = 20000;") == [[len(keys)]]
    assert "outgrown" not in server.log()
