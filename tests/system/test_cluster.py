"""Several servers as one: statements, tasks, pull queries and what speaks for them all."""

import json
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import confluent_kafka
import pytest
import trustme

import weir
from fleet import frozen, host
from test_access import basic, entry
from weir import wait_for

HITS = "CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;"
ALL_HITS = "SELECT page, n FROM hits;"
PAGES = [f"page{n % 500}" for n in range(3000)]
PARTITIONS = 6
MOST_LAG = "ksql.query.pull.max.allowed.offset.lag"
# Long enough for a machine that is busy with other tests.
PATIENT = {"weir.cluster.timeout.ms": "30000"}


def visit(server, pages):
    server.append(server.topic("visits"), ({"value": {"page": page}} for page in pages))


def start_hits(fleet, count, settings=PATIENT, sql=HITS):
    """Returns the query's id, once the servers share it and have counted PAGES."""
    fleet.servers[0].settings |= settings
    first = fleet.start(count)[0]
    first.declare("STREAM visits (page STRING)", partitions=PARTITIONS)
    query_id = first.start_query(sql)
    visit(first, PAGES)
    fleet.await_balance(query_id, 2 * PARTITIONS)
    wait_for(lambda: all(len(fleet.status(s)) == count for s in fleet.servers), "the roster")
    first.flush()
    return query_id


def look_up(server, key, table="hits"):
    return server.request("GET", f"/tables/{table}/{key}")


def pull_with(server, sql, properties):
    body = json.dumps({"sql": sql, "properties": properties})
    return server.request("POST", "/query-stream", body)


def pages_by_owner(server):
    owned = {}
    for page in sorted(set(PAGES))[:60]:
        owned.setdefault(look_up(server, page).ok().headers["weir-owner"], []).append(page)
    return owned


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_tasks_move_with_their_state_as_servers_come_and_go(fleet, protocol):
    fleet.speak(protocol)
    query_id = start_hits(fleet, 1, PATIENT | {"ksql.heartbeat.enable": "true"})
    first, second, third = fleet.servers[0], fleet.add(), fleet.add()
    for times, change in enumerate([second.start, third.start, first.stop, first.start], 2):
        change()
        visit(second, PAGES)
        fleet.await_balance(query_id, 2 * PARTITIONS)
        second.flush()
        for server in fleet.running():
            assert server.pull_pairs(ALL_HITS) == Counter(PAGES * times)
    assert "rebuilding" not in first.log() + second.log() + third.log()


def test_a_store_in_memory_is_not_loaded_again_by_a_server_that_keeps_it(fleet):
    sql = HITS.replace(" AS SELECT", " WITH (STATE_STORE='memory') AS SELECT")
    query_id = start_hits(fleet, 1, PATIENT | {"ksql.heartbeat.enable": "true"}, sql)
    first, second = fleet.servers[0], fleet.add()
    second.start()
    fleet.await_balance(query_id, 2 * PARTITIONS)
    visit(second, PAGES)
    second.flush()
    assert "is running 6 tasks, after restoring 0 changelog offsets" in first.log()
    assert first.pull_pairs(ALL_HITS) == Counter(PAGES * 2)


def test_a_statement_applies_on_all_before_the_clients_next_request(fleet):
    servers = fleet.start(3)
    wait_for(lambda: all(len(fleet.status(server)) == 3 for server in servers), "the roster")
    for n in range(6):
        one, another, third = servers[n % 3], servers[(n + 1) % 3], servers[(n + 2) % 3]
        one.declare(f"TABLE t{n} (k INT PRIMARY KEY, v INT)", partitions=1)
        another.execute(f"INSERT INTO t{n} VALUES (1, {n});")
        assert third.pull(f"SELECT * FROM t{n};") == [[1, n]]
    one.execute("INSERT INTO t5 VALUES (1, 6);")
    another.flush()  # Also the copy that the third server has loaded for itself.
    assert third.pull("SELECT * FROM t5;") == [[1, 6]]
    late = fleet.add()
    late.start()
    assert len(late.execute("SHOW TABLES;")["tables"]) == 6


def test_a_statement_is_answered_only_once_every_server_obeys_it(fleet):
    query_id = start_hits(fleet, 2, {"consumer.session.timeout.ms": "120000"} | PATIENT)
    first, second = fleet.servers
    with ThreadPoolExecutor(1) as pool:
        with frozen(second):
            pause = pool.submit(first.execute, f"PAUSE {query_id};")
            with pytest.raises(TimeoutError):
                pause.result(timeout=1)
        assert pause.result()["warnings"] == []
    visit(first, PAGES)
    assert second.pull_pairs(ALL_HITS) == Counter(PAGES)


def test_a_topic_that_a_pattern_matches_can_be_dropped_and_made_again(fleet):
    fleet.servers[0].settings |= PATIENT
    first, second = fleet.start(2)
    kept, dropped = first.topic("log_a"), first.topic("log_b")
    first.execute(f"""
        CREATE TOPIC '{kept}' WITH (PARTITIONS=2); CREATE TOPIC '{dropped}' WITH (PARTITIONS=2);
        CREATE STREAM logs (n INT) WITH (KAFKA_TOPIC_PATTERN='{first.topic("log_")}.*',
          FORMAT='JSON');
    """)
    query_id = first.start_query("CREATE TABLE seen AS SELECT n, COUNT(*) c FROM logs GROUP BY n;")
    fleet.await_balance(query_id, 6)
    first.append(dropped, ({"value": {"n": n}} for n in range(100)))
    first.flush()
    assert first.execute(f"DROP TOPIC '{dropped}';")["warnings"] == []
    assert re.search("its topics have changed|goes back to its last commit", second.log())
    first.execute(f"CREATE TOPIC '{dropped}' WITH (PARTITIONS=2);")
    second.append(dropped, ({"value": {"n": n}} for n in range(100, 400)))
    first.flush()
    assert first.pull_pairs("SELECT * FROM seen;") == Counter(range(400))


def test_two_servers_that_create_one_name_at_once_agree_on_a_winner(fleet):
    servers = fleet.start(2)
    topic = servers[0].declare("STREAM base (n INT)")

    def create(server, column, name):
        sql = f"CREATE STREAM {name} ({column} INT) WITH (KAFKA_TOPIC='{topic}', FORMAT='JSON');"
        return server.post_sql(sql)

    for name in ("R1", "R2", "R3"):
        with ThreadPoolExecutor(2) as pool:
            replies = list(pool.map(create, servers, "AB", [name] * 2))
        statuses = [reply.status for reply in replies]
        assert sorted(statuses) == [200, 400]
        assert "exists" in replies[statuses.index(400)].json()["message"]
        for server in servers:
            fields = server.execute(f"DESCRIBE {name};")["sourceDescription"]["fields"]
            assert [field["name"] for field in fields] == ["AB"[statuses.index(200)]]


def test_any_server_answers_any_pull_query(fleet):
    fleet.servers[0].settings |= PATIENT
    servers = fleet.start(3)
    first = servers[0]
    topic = first.declare("STREAM sales (shop STRING KEY, item INT, size DOUBLE)", partitions=5)
    queries = {
        "CREATE TABLE items WITH (KEY_FORMAT='JSON') AS SELECT item, size, COUNT(*) n FROM sales"
        " GROUP BY item, size;": 10,
        "CREATE TABLE shops AS SELECT shop, COLLECT_LIST(item) i FROM sales GROUP BY shop;": 5,
        "CREATE TABLE days AS SELECT item, COUNT(*) n FROM sales WINDOW TUMBLING (SIZE 1 DAY,"
        " GRACE PERIOD 30 DAYS) GROUP BY item;": 10,
    }
    ids = {first.start_query(sql): count for sql, count in queries.items()}
    chance = random.Random(7)
    sales = [
        (f"s{chance.randrange(30)}", chance.randrange(4000), chance.choice([0.5, 2.0]), day)
        for day in range(1, 4)
        for _ in range(4000)
    ]
    first.append(
        topic,
        (
            {"key": shop, "value": {"item": item, "size": size}, "timestamp": day * 86400000}
            for shop, item, size, day in sales
        ),
    )
    for query_id, count in ids.items():
        fleet.await_balance(query_id, count)
    servers[2].flush()

    items = Counter((item, size) for _, item, size, _ in sales)
    days = Counter((item, day * 86400000) for _, item, _, day in sales)
    some = [item for _, item, _, _ in sales[:40]]
    listed = ", ".join(map(str, some))
    for server in servers:

        def rows(sql, server=server):
            return sorted(map(tuple, server.pull(sql)))

        assert rows("SELECT * FROM items;") == sorted((*key, n) for key, n in items.items())
        assert rows(f"SELECT item, windowstart, n FROM days WHERE item IN ({listed});") == sorted(
            (*key, n) for key, n in days.items() if key[0] in some
        )
        assert rows("SELECT item, size FROM items WHERE item > 3900 AND n > 1;") == sorted(
            key for key, n in items.items() if key[0] > 3900 and n > 1
        )
        for item, size in list(items)[:20]:
            where = f"size = {size} AND item = {item}"
            assert rows(f"SELECT n FROM items WHERE {where};") == [(items[item, size],)]
        for shop in {shop for shop, *_ in sales}:
            assert look_up(server, shop, "shops").json()["I"] == [
                s[1] for s in sales if s[0] == shop
            ]
        assert look_up(server, "nowhere", "shops").status == 404
        assert len(rows("SELECT * FROM items LIMIT 5000;")) == 5000
        assert server.pull("SELECT size, SUM(n) FROM items GROUP BY size ORDER BY size;") == [
            [size, sum(sale[2] == size for sale in sales)] for size in (0.5, 2.0)
        ]
        body = {"sql": "SELECT n FROM days WHERE item > ${i};", "sessionVariables": {"i": 3990}}
        reply = server.request("POST", "/query-stream", json.dumps(body)).ok()
        assert len(reply.text.splitlines()) - 1 == sum(item > 3990 for item, _ in days)


def test_a_key_is_found_wherever_its_producer_put_it(fleet, kcat):
    fleet.servers[0].settings |= PATIENT
    first, second = fleet.start(2)
    topic = first.declare("STREAM notes (k STRING KEY, v INT)")
    query_id = first.start_query("CREATE TABLE n AS SELECT k, SUM(v) v FROM notes GROUP BY k;")
    keys = [f"k{n}" for n in range(12)]
    kcat.produce(topic, (f'{k}|{{"v":1}}' for k in keys), "-p", "0", "-K|")
    owner = fleet.await_balance(query_id, PARTITIONS)[topic, 0]
    first.flush()
    for server in (first, second):
        for key in keys:
            reply = look_up(server, key, "n")
            assert (reply.json()["V"], reply.headers["weir-owner"]) == (1, owner.url)


def test_without_a_standby_a_result_is_whole_or_an_error(fleet):
    start_hits(fleet, 2, {"consumer.session.timeout.ms": "120000"} | PATIENT)
    first, second = fleet.servers
    owned = pages_by_owner(first)
    assert owned.keys() == {first.url, second.url}
    second.kill()
    assert look_up(first, owned[first.url][0]).json()["N"] == 6
    lost = owned[second.url][0]
    with ThreadPoolExecutor(2) as pool:
        scan = pool.submit(first.post_sql, ALL_HITS, "/query")
        for reply in (look_up(first, lost), scan.result()):
            assert reply.status == 503
            assert "no server can answer for partition" in reply.text
            assert f"{second.url} does not answer" in reply.text
    [query] = first.queries().values()
    assert query["statusCount"] == {"RUNNING": 1, "UNRESPONSIVE": 1}
    hosts = first.request("GET", "/clusterStatus").json()["clusterStatus"]
    assert {name: h["hostAlive"] for name, h in hosts.items()} == {
        host(first): True,
        host(second): False,
    }
    wait_for(
        lambda: "timed out waiting for topic" in first.post_sql("FLUSH TIMEOUT 1 SECOND;").text,
        "a FLUSH to get as far as the other server's partitions",
    )

    second.start()
    assert first.pull_pairs(ALL_HITS) == Counter(PAGES)


def test_a_standby_answers_for_an_owner_that_is_down(fleet):
    settings = {"num.standby.replicas": "1", "consumer.session.timeout.ms": "120000"}
    query_id = start_hits(fleet, 3, settings | PATIENT)
    fleet.await_standbys(query_id, PARTITIONS)
    first, second, third = fleet.servers
    third.kill()
    assert first.pull_pairs(ALL_HITS) == second.pull_pairs(ALL_HITS) == Counter(PAGES)
    assert pull_with(first, ALL_HITS, {MOST_LAG: 0}).status == 200
    assert pull_with(first, ALL_HITS, {"ksql.query.pull.enable.standby.reads": False}).status == 503


def test_a_standby_answers_only_within_the_allowed_lag(fleet, java):
    settings = {"num.standby.replicas": "1", "consumer.session.timeout.ms": "120000"}
    fleet.servers[0].settings |= settings | PATIENT
    first, second = fleet.servers[0], fleet.add()
    for server in (first, second):
        server.settings["consumer.client.id"] = server.data_directory.name
    fleet.start(2)
    topic = first.declare("STREAM notes (k INT KEY, v STRING)", partitions=1)
    query_id = first.start_query(
        "CREATE TABLE n AS SELECT k, LATEST_BY_OFFSET(v) v FROM notes GROUP BY k;"
    )
    first.append(topic, [{"key": 0, "value": {"v": "old"}}])
    first.flush()
    fleet.await_standbys(query_id, 1)
    owner = fleet.await_balance(query_id, 1)[topic, 0]
    standby = first if owner is second else second

    quota = {"client_id": standby.settings["consumer.client.id"], "quota": "consumer_byte_rate"}
    java.call("throttle", **quota, bytes_per_second=2000)
    owner.append(topic, ({"key": n % 10, "value": {"v": f"{n}" * 90_000}} for n in range(10)))
    wait_for(lambda: len(owner.pull("SELECT k FROM n;")) == 10, "the owner to commit")
    owner.kill()
    select = "SELECT v FROM n WHERE k = 0;"
    assert pull_with(standby, select, {MOST_LAG: 10}).ok().text.splitlines()[1:] == ['["old"]']
    refusal = pull_with(standby, select, {MOST_LAG: 9})
    assert refusal.status == 503
    assert MOST_LAG in refusal.text
    java.call("throttle", **quota, bytes_per_second=None)


def test_an_heir_aborts_the_transaction_that_a_killed_server_left_open(fleet, java):
    """The brokers would do so only after this test had given up."""
    settings = {
        "processing.guarantee": "exactly_once_v2",
        "commit.interval.ms": "600000",
        "consumer.session.timeout.ms": "6000",
    }
    query_id = start_hits(fleet, 2, settings | PATIENT)
    first, second = fleet.servers
    visit(first, PAGES)
    prefix = first.application_id(query_id)
    wait_for(lambda: len(java.call("open_transactions", prefix=prefix)) == 2, "both to write")
    second.kill()
    first.flush()
    assert first.pull_pairs(ALL_HITS) == Counter(PAGES * 2)


@pytest.mark.parametrize(
    ("store", "protocol"), [("disk", "classic"), ("memory", "classic"), ("disk", "consumer")]
)
def test_whichever_server_leaves_its_heirs_have_nothing_to_restore(fleet, store, protocol):
    fleet.speak(protocol)
    sql = HITS.replace(" AS SELECT", f" WITH (STATE_STORE='{store}') AS SELECT")
    query_id = start_hits(fleet, 3, {"num.standby.replicas": "1"} | PATIENT, sql)
    for leaver in fleet.servers if (store, protocol) == ("disk", "classic") else fleet.servers[:1]:
        fleet.await_balance(query_id, 2 * PARTITIONS)
        fleet.await_standbys(query_id, PARTITIONS)
        heirs = {server: server.log() for server in fleet.servers if server is not leaver}
        leaver.stop()
        fleet.await_balance(query_id, 2 * PARTITIONS)
        for heir, earlier in heirs.items():
            assert heir.pull_pairs(ALL_HITS) == Counter(PAGES)
            restored = wait_for(
                lambda h=heir, e=earlier: re.findall(r"after restoring (\d+)", h.log()[len(e) :]),
                "its tasks to be logged",
            )
            assert set(restored) == {"0"}
        leaver.start()


def test_a_restore_holds_up_no_other_task_and_costs_no_server_its_place(fleet, java):
    """A restore cannot pass a transaction that is open in its changelog."""
    limits = {"consumer.session.timeout.ms": "6000", "consumer.max.poll.interval.ms": "6000"}
    fleet.servers[0].settings |= limits | PATIENT
    first, second = fleet.start(1)[0], fleet.add()
    topic = first.declare("STREAM visits (page STRING KEY, v INT)", partitions=4)
    query_id = first.start_query(HITS)
    visits = [{"key": page, "value": {"v": 1}} for page in set(PAGES)]
    first.append(topic, visits)
    first.flush()
    stuck = (0, 2)
    free = {r["key"] for r in first.read(topic) if r["partition"] not in stuck}
    producer = confluent_kafka.Producer(
        {"bootstrap.servers": first.bootstrap, "transactional.id": f"{first.service_id}obstacle"}
    )
    producer.init_transactions()
    producer.begin_transaction()
    for partition in stuck:
        producer.produce(first.changelog(query_id), key="k", value="v", partition=partition)
    assert producer.flush() == 0

    second.start()
    for server in (first, second):
        wait_for(lambda s=server: f"{query_id} is restoring" in s.log(), "a restore to begin")
    group = first.application_id(query_id)
    members, since, times = java.call("group_members", group=group), time.monotonic(), 1
    while time.monotonic() < since + 7:
        first.append(topic, visits)
        times += 1

        def counted(times=times):
            return {r["key"] for r in first.read(first.topic("hits")) if r["value"]["N"] == times}

        wait_for(lambda: counted() == free, "the other tasks to count")
    assert look_up(first, min(free)).json()["N"] == times
    assert java.call("group_members", group=group) == members
    assert "goes back" not in first.log() + second.log()
    producer.abort_transaction()
    first.flush()
    assert first.pull_pairs(ALL_HITS) == dict.fromkeys(PAGES, times)


def test_a_frozen_owner_is_given_up_on(fleet):
    settings = {"num.standby.replicas": "1", "consumer.session.timeout.ms": "120000"}
    query_id = start_hits(fleet, 2, settings)
    fleet.await_standbys(query_id, PARTITIONS)
    first, second = fleet.servers
    with frozen(second):
        assert first.pull_pairs(ALL_HITS) == Counter(PAGES)
    visit(first, PAGES)
    first.flush()
    wait_for(lambda: first.pull_pairs(ALL_HITS) == Counter(PAGES * 2), "it to be asked again")


def test_a_server_that_wakes_does_not_answer_from_state_that_has_moved_on(fleet):
    settings = {"processing.guarantee": "exactly_once_v2", "consumer.session.timeout.ms": "6000"}
    start_hits(fleet, 2, settings)
    first, second = fleet.servers
    pages = pages_by_owner(first)[second.url]
    connections = [second.connect() for _ in pages]
    for connection in connections:  # So that it is at the requests the moment that it wakes.
        connection.request("GET", "/info")
        connection.getresponse().read()
    with frozen(second):
        visit(first, PAGES)
        first.flush()
        for connection, page in zip(connections, pages, strict=True):
            connection.request("GET", f"/tables/hits/{page}")
    for connection in connections:
        with closing(connection):
            reply = connection.getresponse()
            assert reply.status == 503 or json.load(reply)["N"] == 12


def test_servers_whose_threads_all_wait_for_each_other_still_answer(fleet):
    start_hits(fleet, 2, {"weir.http.max.threads": "1"} | PATIENT)
    with ThreadPoolExecutor(8) as pool:
        for pairs in pool.map(lambda server: server.pull_pairs(ALL_HITS), fleet.servers * 20):
            assert pairs == Counter(PAGES)


def test_statements_speak_for_every_server(fleet):
    query_id = start_hits(fleet, 3)
    first, second, third = fleet.servers
    push = third.push("SELECT * FROM visits EMIT CHANGES;")
    push_id = push.header["queryId"]
    queries = first.queries()
    assert queries[query_id]["statusCount"] == {"RUNNING": 3}
    assert queries[push_id]["queryType"] == "PUSH"

    described = second.execute(f"EXPLAIN {query_id};")["queryDescription"]
    assert described["ksqlHostQueryStatus"] == {host(s): "RUNNING" for s in fleet.servers}
    assert len({task["taskId"] for task in described["tasksMetadata"]}) == 2 * PARTITIONS
    owners = fleet.await_balance(query_id, 2 * PARTITIONS)
    lags = second.execute("SHOW LAG;")["partitions"]
    assert {(row["topic"], row["partition"]): row["ownerHost"] for row in lags} == {
        place: host(owner) for place, owner in owners.items()
    }
    assert not any(row["lag"] for row in lags)

    assert first.execute(f"TERMINATE {push_id};")["wasTerminated"]
    assert push.remaining_rows() == []
    push.close()
    first.execute(f"PAUSE {query_id};")
    assert second.queries()[query_id]["statusCount"] == {"PAUSED": 3}

    assert first.execute("DROP TABLE hits;")["warnings"] == []
    prefix = first.application_id(query_id)
    assert not [topic for topic in second.topics() if topic.startswith(prefix)]


def test_a_server_whose_query_has_failed_says_so_and_still_answers(fleet):
    query_id = start_hits(fleet, 2)
    first, second = fleet.servers
    second.stop()
    [state] = (second.data_directory / "state").iterdir()
    for folder in list(state.iterdir()):
        folder.rename(second.data_directory / folder.name)
    state.rmdir()
    state.write_text("in the way")
    second.start()
    wait_for(lambda: first.queries()[query_id]["state"] == "ERROR", "the failure to show")
    assert host(second) in wait_for(lambda: first.queries()[query_id].get("error"), "its cause")
    assert second.pull_pairs(ALL_HITS) == Counter(PAGES)


def test_servers_with_no_partition_stand_by_idle_and_queries_spread_out(fleet):
    fleet.servers[0].settings |= {"processing.guarantee": "exactly_once_v2"} | PATIENT
    first, second = fleet.start(2)
    topic = first.declare("STREAM one (k STRING KEY, v INT)", partitions=1)
    first.append(topic, [{"key": "a", "value": {"v": 1}}])
    owners = set()
    for n in range(24):  # Each is a toss of a coin.
        query_id = first.start_query(f"CREATE TABLE t{n} AS SELECT k, SUM(v) FROM one GROUP BY k;")
        for server in (first, second):
            wait_for(lambda s=server, q=query_id: f"{q} is running" in s.log(), "it to join")
        second.flush()
        assert (
            first.pull(f"SELECT * FROM t{n};") == second.pull(f"SELECT * FROM t{n};") == [["a", 1]]
        )
        owners.add(fleet.await_balance(query_id, 1)[topic, 0])
        if len(owners) == 2:
            break
    assert len(owners) == 2


def test_an_upgrade_applies_on_all_and_fails_no_pull_query(fleet):
    query_id = start_hits(fleet, 2, {"processing.guarantee": "exactly_once_v2"} | PATIENT)
    first, second = fleet.servers
    upgrade = HITS.replace("CREATE", "CREATE OR REPLACE").replace(
        " GROUP BY", " WHERE page <> 'page1' GROUP BY"
    )
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(first.execute, upgrade)
        while not answer.done():
            reply = second.post_sql(ALL_HITS, "/query")
            assert reply.status == 200 or "while its table was being read" in reply.text
        answer.result()
    assert f"{query_id} has stopped for its upgrade" in second.log()
    visit(first, PAGES)
    first.flush()
    assert second.pull_pairs(ALL_HITS) == Counter(PAGES * 2) - Counter({"page1": 6})


def test_a_batch_finishes_though_a_server_has_none_of_its_tasks(fleet):
    fleet.servers[0].settings |= PATIENT
    first, second = fleet.start(2)
    first.declare("STREAM visits (page STRING)", partitions=1)
    visit(first, PAGES)
    query_id = first.start_query(HITS.replace(" AS SEL", " WITH (END_OFFSET='latest') AS SEL"))
    for server in (first, second):
        wait_for(lambda s=server: s.queries()[query_id]["state"] == "FINISHED", "it to finish")
        assert server.pull_pairs(ALL_HITS) == Counter(PAGES)


def test_forwarding_carries_credentials_over_tls(fleet, tmp_path):
    authority, first = trustme.CA(), fleet.servers[0]
    first.tls = tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(first.tls)
    identity = authority.issue_cert("127.0.0.1")
    identity.private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    admin = entry("ada", "a")
    (tmp_path / "both").write_text(admin + entry("bob", "b", "--read-only"))
    (tmp_path / "one").write_text(admin)
    first.headers = basic("ada", "a")
    settings = {
        "listener.https.ssl.keystore.location": str(tmp_path / "server.pem"),
        "listener.https.ssl.truststore.location": str(first.tls),
        "weir.authentication.file": str(tmp_path / "both"),
    }
    start_hits(fleet, 2, settings | PATIENT)
    second = fleet.servers[1]
    first.headers = basic("bob", "b")
    assert first.pull_pairs(ALL_HITS) == Counter(PAGES)
    assert pages_by_owner(first).keys() == {first.url, second.url}

    second.stop()
    second.settings["weir.authentication.file"] = str(tmp_path / "one")
    second.start()
    refused = wait_for(
        lambda: (reply := first.post_sql(ALL_HITS, "/query")).status == 403 and reply, "a refusal"
    )
    assert "the same password file" in refused.text


def test_an_address_that_leads_back_is_an_error_and_no_loop(fleet):
    query_id = start_hits(fleet, 1, PATIENT | {"ksql.heartbeat.enable": "true"})
    first, second = fleet.servers[0], fleet.add()
    second.settings["ksql.advertised.listener"] = first.url + "/"
    second.start()
    wait_for(lambda: f"{query_id} is running 6 tasks" in first.log(), "the tasks to be shared")
    refusal = first.post_sql(ALL_HITS, "/query")
    assert refusal.status == 503
    assert "ksql.advertised.listener that leads to it alone" in refusal.text
    assert second.pull_pairs(ALL_HITS) == Counter(PAGES)


@pytest.mark.parametrize("url", ["node1:8088", "ftp://node1", "http://node1/weir", "http://u:p@n"])
def test_an_advertised_listener_must_be_a_bare_url(url, tmp_path):
    options = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path]
    result = weir.run("server", *options, "--set", f"ksql.advertised.listener={url}")
    assert result.returncode == 2
    assert "only a scheme, a host and a port" in result.stderr


def test_the_group_protocol_cannot_be_contradicted(tmp_path, bootstrap):
    options = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path, "--bootstrap-servers", bootstrap]
    options += ["--set", "group.protocol=consumer", "--set", "consumer.group.protocol=classic"]
    result = weir.run("server", *options)
    assert result.returncode == 2
    assert "cannot be set beside group.protocol=consumer" in result.stderr
