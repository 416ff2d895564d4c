"""Every kind of store carries over an upgrade, a crash and a rebuild, as a model says it should.

Records come in rounds, a minute apart in event time. Each round meets what earlier ones stored.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

ORDERS_PER_ROUND = 12
BUYERS = 4
MINUTE_MS = 60_000

# The query, and then what its new form adds to the select list and has as its filter.
QUERIES = {
    "paid": (
        """STREAM paid AS SELECT o.id AS id, price, fee {} FROM orders o
           JOIN payments p WITHIN 5 MINUTES ON o.id = p.paid_id {}""",
        ", price - fee AS net",
        "WHERE fee <> 1",
    ),
    "placed": (
        "TABLE placed AS SELECT b.id AS id, name {} FROM buyers b JOIN towns t ON town = t.id {}",
        ", credit, size",
        "WHERE credit % 4 <> 0",
    ),
    "credits": (
        "TABLE credits AS SELECT town, SUM(credit) AS total {} FROM buyers GROUP BY town {}",
        ", -SUM(credit) AS debt",
        "HAVING town = 1",
    ),
    "hops": (
        """TABLE hops AS SELECT buyer, COUNT(*) AS n {} FROM orders
           WINDOW HOPPING (SIZE 3 MINUTES, ADVANCE BY 1 MINUTE) {} GROUP BY buyer EMIT FINAL""",
        ", WINDOWEND AS until",
        "WHERE price % 3 <> 0",
    ),
    "visits": (
        """TABLE visits AS SELECT buyer, SUM(price) AS total, COUNT(*) AS n {} FROM orders
           WINDOW SESSION (2 MINUTES) {} GROUP BY buyer""",
        ", SUM(price) / COUNT(*) AS mean",
        "WHERE price % 3 <> 0",
    ),
}


@dataclass(frozen=True)
class Order:
    id: int

    @property
    def round(self):
        return self.id // ORDERS_PER_ROUND

    @property
    def buyer(self):
        return self.id % BUYERS

    @property
    def price(self):
        return 7 * self.id

    @property
    def fee(self):
        return self.id % 5

    @property
    def is_counted(self):
        """Only the first round meets the old form, which has no filter."""
        return self.round == 0 or self.price % 3 != 0


def orders_of(rounds):
    return [
        Order(n) for n in range(rounds.start * ORDERS_PER_ROUND, rounds.stop * ORDERS_PER_ROUND)
    ]


class Market:
    def __init__(self, server):
        self.server = server
        self.rounds = 0
        self.buyers = {}
        self.towns = {}
        server.declare("STREAM orders (id INT KEY, buyer INT, price INT)", partitions=1)
        server.declare("STREAM payments (paid_id INT, fee INT)", partitions=2)
        server.declare("TABLE buyers (id INT PRIMARY KEY, credit INT, town INT)", partitions=2)
        server.declare("TABLE towns (id INT PRIMARY KEY, size INT, name STRING)", partitions=2)

    def define(self, upgraded):
        statements = (
            sql.format(*(changes if upgraded else ["", ""])) for sql, *changes in QUERIES.values()
        )
        self.server.execute("".join(f"CREATE OR REPLACE {sql};" for sql in statements))

    def send(self, source, rows):
        records = (
            {"key": k, "value": v, "timestamp": self.rounds * MINUTE_MS + 1} for k, v in rows
        )
        self.server.append(self.server.topic(source), records)

    def play_round(self):
        """Pays for the last round's orders. Later rounds leave most table rows as stored."""
        now = self.rounds
        orders = orders_of(range(now, now + 1))
        due = orders_of(range(max(now - 1, 0), now))
        buyers = {
            n: {"CREDIT": 5 * now + n, "TOWN": (now + n) % 2}
            for n in range(2 * BUYERS)
            if now in (0, n)
        }
        towns = {n: {"SIZE": now, "NAME": f"t{n}.{now}"} for n in range(2) if now in (0, n + 1)}
        self.send("orders", ((o.id, {"BUYER": o.buyer, "PRICE": o.price}) for o in orders))
        self.send("payments", ((None, {"PAID_ID": o.id, "FEE": o.fee}) for o in due))
        self.send("buyers", buyers.items())
        self.send("towns", towns.items())
        self.buyers |= buyers
        self.towns |= towns
        self.rounds += 1
        self.server.flush()

    def check_joins(self):
        paid = [(r["key"], r["value"]) for r in self.server.read(self.server.topic("paid"))]
        assert sorted(paid, key=lambda pair: pair[0]) == [
            (o.id, {"PRICE": o.price, "FEE": o.fee, "NET": o.price - o.fee})
            for o in orders_of(range(self.rounds - 1))
            if o.fee != 1
        ]
        assert sorted(self.server.pull("SELECT * FROM placed;")) == [
            [n, self.towns[row["TOWN"]]["NAME"], row["CREDIT"], self.towns[row["TOWN"]]["SIZE"]]
            for n, row in self.buyers.items()
            if row["CREDIT"] % 4 != 0
        ]

    def check_aggregates(self):
        total = sum(row["CREDIT"] for row in self.buyers.values() if row["TOWN"] == 1)
        assert self.server.pull("SELECT * FROM credits;") == [[1, total, -total]]

        prices = defaultdict(list)
        closed = Counter()
        for order in (o for o in orders_of(range(self.rounds)) if o.is_counted):
            prices[order.buyer].append(order.price)
            for end in range(max(order.round + 1, 3), min(order.round + 4, self.rounds)):
                closed[order.buyer, end * MINUTE_MS] += 1
        assert sorted(self.server.pull("SELECT buyer, total, n, mean FROM visits;")) == [
            [buyer, sum(p), len(p), sum(p) // len(p)] for buyer, p in sorted(prices.items())
        ]
        hops = self.server.read(self.server.topic("hops"))
        written = sorted(((r["key"], r["value"]["UNTIL"]), r["value"]["N"]) for r in hops)
        assert written == sorted(closed.items())

    def play_and_check(self):
        self.play_round()
        self.check_joins()
        self.check_aggregates()


def test_state_outlasts_an_upgrade_a_crash_and_a_rebuild(unstarted_server):
    server = unstarted_server
    server.settings["processing.guarantee"] = "exactly_once_v2"
    server.start()
    market = Market(server)
    market.define(upgraded=False)
    market.play_round()
    query_ids = set(server.queries())

    market.define(upgraded=True)
    market.play_and_check()

    server.kill()
    server.start()
    market.play_and_check()
    assert "rebuilding" not in server.log()

    server.stop()
    server.lose_local_data()
    server.start()
    market.play_and_check()
    market.play_and_check()
    assert set(server.queries()) == query_ids
