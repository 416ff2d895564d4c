"""CREATE OR REPLACE takes a query over while records flow, with nothing lost or repeated."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from weir import wait_for

BUYERS = 20
ENRICHED = """CREATE OR REPLACE STREAM enriched AS SELECT buyer, o.id AS id, name {columns}
              FROM orders o JOIN buyers b ON o.buyer = b.id {where};"""
TOTALS = """CREATE OR REPLACE TABLE totals AS SELECT buyer, COUNT(*) AS n {columns} FROM orders
            WINDOW TUMBLING (SIZE 1 HOUR) {where} GROUP BY buyer;"""


def order(number, price=None):
    value = {"ID": number, "BUYER": number % BUYERS, "NOTE": f"n{number}"}
    return {"value": value | {"PRICE": 3 * number if price is None else price}, "timestamp": 1000}


def enriched(number):
    """Every column that any form of the query has."""
    buyer = number % BUYERS
    return {
        "ID": number,
        "NAME": f"b{buyer}",
        "PRICE": 3 * number,
        "TIER": buyer % 3,
        "NOTE": f"n{number}",
    }


class Shop:
    def __init__(self, server):
        self.server = server
        self.sent = 0
        self.topic = server.declare("STREAM orders (id INT, buyer INT, note STRING, price INT)")
        buyers = server.declare("TABLE buyers (id INT PRIMARY KEY, tier INT, name STRING)")
        rows = [{"key": n, "value": {"TIER": n % 3, "NAME": f"b{n}"}} for n in range(BUYERS)]
        server.append(buyers, (row | {"timestamp": 1} for row in rows))

    def define(self, join_columns="", total_columns="", where=""):
        return [
            self.server.start_query(ENRICHED.format(columns=join_columns, where=where)),
            self.server.start_query(TOTALS.format(columns=total_columns, where=where)),
        ]

    def counted(self):
        return sum(n for [n] in self.server.pull("SELECT n FROM totals;"))

    def await_progress(self):
        goal = self.sent + 200
        wait_for(lambda: self.counted() >= goal, "more orders to be counted")

    @contextmanager
    def flowing(self):
        """Orders arrive, and some are processed both before and after the block."""
        done = threading.Event()

        def feed():
            while not done.wait(0.005):
                self.server.append(self.topic, map(order, range(self.sent, self.sent + 50)))
                self.sent += 50

        with ThreadPoolExecutor(1) as pool:
            feeder = pool.submit(feed)
            try:
                self.await_progress()
                yield
                self.await_progress()
            finally:
                done.set()
                feeder.result()

    def check(self, forms):
        self.server.flush()
        values = [record["value"] for record in self.server.read(self.server.topic("enriched"))]
        assert sorted(value["ID"] for value in values) == list(range(self.sent))
        assert all(value.items() <= enriched(value["ID"]).items() for value in values)
        assert {" ".join(value) for value in values} <= set(forms)
        assert " ".join(max(values, key=lambda value: value["ID"])) == forms[-1]
        expected = Counter(number % BUYERS for number in range(self.sent))
        assert self.server.pull_pairs("SELECT buyer, n FROM totals;") == expected
        copies = [record["value"] for record in self.server.read(self.server.topic("copies"))]
        assert {" ".join(value) for value in copies} == {"ID NAME"}
        assert len(copies) == self.sent


def test_a_join_and_a_windowed_count_are_upgraded_while_records_flow(server):
    shop = Shop(server)
    query_ids = shop.define()
    server.execute("CREATE STREAM copies AS SELECT * FROM enriched;")
    server.flush()
    topics = {name for name in server.topics() if server.service_id in name}

    with shop.flowing():
        assert (
            shop.define(", price, tier", ", COUNT(*) * 2 AS twice", "WHERE price >= 0") == query_ids
        )
    server.append(shop.topic, [order(-1, price=-5)])
    shop.check(["ID NAME", "ID NAME PRICE TIER"])

    server.stop()
    server.lose_local_data()
    server.start()
    with shop.flowing():
        server.execute("ALTER STREAM orders ADD COLUMN unused STRING;")
        assert shop.define(", price, tier, note", ", COUNT(*) * 2 AS twice") == query_ids
    forms = ["ID NAME", "ID NAME PRICE TIER", "ID NAME PRICE TIER NOTE"]
    shop.check(forms)
    assert all(twice == 2 * n for n, twice in server.pull("SELECT n, twice FROM totals;"))

    server.stop()
    server.start()
    with shop.flowing():
        pass
    shop.check(forms)
    assert "set aside" not in server.log()
    assert {name for name in server.topics() if server.service_id in name} == topics


def test_pull_queries_and_flushes_wait_for_an_upgrade(embedded_server):
    server = embedded_server
    shop = Shop(server)
    shop.define()

    def upgrade_repeatedly():
        for bound in range(20):
            server.execute(TOTALS.format(columns="", where=f"WHERE price > -1 - {bound}"))

    with ThreadPoolExecutor(1) as pool:
        upgrader = pool.submit(upgrade_repeatedly)
        while not upgrader.done():
            server.append(shop.topic, [order(0)])
            shop.sent += 1
            server.flush()
            assert server.pull("SELECT n FROM totals WHERE buyer = 0;") == [[shop.sent]]
        upgrader.result()


def test_a_paused_query_stays_paused_and_takes_its_new_settings(server):
    topic = server.declare("STREAM visits (page STRING KEY, ms INT)")
    define = "CREATE OR REPLACE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;"
    query_id = server.start_query(define)
    server.execute(f"PAUSE {query_id};")
    server.append(topic, [{"key": "home", "value": {"MS": 1}}] * 50)

    server.execute("SET 'cache.max.bytes.buffering' = '0';" + define)
    assert server.queries()[query_id]["statusCount"] == {"PAUSED": 1}
    assert server.pull("SELECT n FROM hits;") == []
    server.execute(f"RESUME {query_id};")
    server.flush()
    assert [r["value"]["N"] for r in server.read(server.topic("hits"))] == list(range(1, 51))

    [warning] = server.execute(define)["warnings"]
    assert "cache.max.bytes.buffering=0, and now follows the server" in warning["message"]
    server.execute("DROP TABLE hits;")
    assert not [name for name in server.topics() if server.application_id(query_id) in name]


def test_an_upgrade_says_what_becomes_of_a_table_s_rows(embedded_server):
    server = embedded_server
    server.declare("TABLE people (id INT PRIMARY KEY, age INT)")
    define = "CREATE OR REPLACE TABLE copy AS SELECT * FROM people;"
    server.execute(define)
    assert server.execute(define)["warnings"] == []
    altered = server.execute("ALTER TABLE people ADD COLUMN city STRING;")
    assert altered["commandStatus"]["message"] == "Table PEOPLE altered."
    missing, rewritten = (warning["message"] for warning in server.execute(define)["warnings"])
    assert "PEOPLE.CITY was declared after this query began" in missing
    assert "Its topic is not rewritten" in rewritten


def test_a_refused_upgrade_changes_nothing(server):
    shop = Shop(server)
    query_ids = shop.define()
    with shop.flowing():
        message = server.refusal(
            ENRICHED.format(columns=", tier", where="")
            + TOTALS.format(columns=", SUM(price) AS total", where="")
        )
    assert "cannot change TOTALS: its store has no state for SUM(PRICE)" in message
    assert "auto.offset.reset='earliest'" in message
    server.flush()
    assert shop.counted() == shop.sent
    values = [record["value"] for record in server.read(server.topic("enriched"))]
    assert Counter(" ".join(value) for value in values) == {"ID NAME": shop.sent}
    assert set(server.queries()) == set(query_ids)


def test_two_servers_take_an_upgrade_that_also_changes_the_guarantee(kafka_server, new_server):
    first = kafka_server
    second = new_server(first.bootstrap)
    second.settings = first.settings
    second.start()
    shop = Shop(first)
    first.start_query(ENRICHED.format(columns=", price, note", where=""))
    wait_for(lambda: "is running 6 tasks" in second.log(), "the servers to share the tasks")

    def send_and_read(numbers):
        first.append(shop.topic, map(order, numbers))

        def results():
            values = [record["value"] for record in first.read(first.topic("enriched"))]
            return len(values) >= numbers.stop and sorted(values, key=lambda value: value["ID"])

        return wait_for(results, "the orders to be joined")

    before = send_and_read(range(100))
    assert [(value["ID"], "TIER" in value) for value in before] == [(n, False) for n in range(100)]
    second.execute(
        "SET 'processing.guarantee' = 'exactly_once_v2';"
        + ENRICHED.format(columns=", price, note, tier", where="")
    )
    wait_for(lambda: "stopped for its upgrade" in first.log(), "the other server to follow")
    assert send_and_read(range(100, 200)) == before + [enriched(n) for n in range(100, 200)]


def test_an_upgrade_mends_a_query_that_fails_on_a_record(server):
    topic = server.declare("STREAM loads (lorry STRING KEY, crates INT)", partitions=1)
    define = """CREATE OR REPLACE TABLE shares WITH (ON_PROCESSING_ERROR='fail') AS
                SELECT lorry, SUM(60 / crates) AS total FROM loads {} GROUP BY lorry;"""
    query_id = server.start_query(define.format(""))
    server.append(topic, [{"key": "a", "value": {"CRATES": 2}}])
    server.flush()
    server.append(topic, [{"key": "a", "value": {"CRATES": crates}} for crates in (3, 0, 4)])
    assert "division by zero" in server.await_failure(query_id)

    server.execute(define.format("WHERE crates > 0"))
    server.flush()
    assert server.pull("SELECT * FROM shares;") == [["a", 30 + 20 + 15]]
