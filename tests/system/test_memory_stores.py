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
