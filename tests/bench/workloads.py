"""What the benchmark runs, with weir's SQL.

A query is also an entry in flink_sql.py and a case in StreamsQueries.java, under the same name.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import Literal

PARTITIONS = 6
PARALLELISM = 2
COMMIT_INTERVAL_MS = 100  # weir's default, which the peers are given.

BID_COLUMNS = """auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING,
                 date_time BIGINT, extra STRING"""
AUCTION_COLUMNS = """item_name STRING, description STRING, initial_bid BIGINT, reserve BIGINT,
                     date_time BIGINT, expires BIGINT, seller BIGINT, category BIGINT,
                     extra STRING"""
PERSON_COLUMNS = """name STRING, email_address STRING, city STRING, state STRING, date_time BIGINT,
                    extra STRING"""


def declare(source: str, columns: str, topic: str, value_format: str = "JSON") -> str:
    properties = f"KAFKA_TOPIC='{topic}', VALUE_FORMAT='{value_format}'"
    return f"CREATE {source} ({columns}) WITH ({properties});\n"


BID_STREAM = declare("STREAM bid", BID_COLUMNS, "{input}")

# Kafka Streams judges lateness after a repartition, where the rows of a backlog arrive far out of
# order. With a grace shorter than the input it would drop some, and others on every run.
GRACE = "GRACE PERIOD 1 DAY"


@dataclass(frozen=True)
class Input:
    """A topic that Generator.java fills."""

    kind: str
    records: int
    keys: int = 0

    @property
    def topic(self) -> str:
        return f"input-{self.kind}-{self.records}" + (f"-{self.keys}" if self.keys else "")


@dataclass(frozen=True)
class Share:
    """An input whose size is a multiple of --records."""

    kind: str
    records: Fraction | int = 1
    keys: Fraction | int = 0

    def of(self, records: int) -> Input:
        return Input(self.kind, ceil(self.records * records), ceil(self.keys * records))


@dataclass(frozen=True)
class Query:
    name: str
    select: str
    sources: str = BID_STREAM  # On the topics {input} and {other}.
    result: Literal["stream", "table"] = "stream"  # A table's rows are the last of each key.
    stateful: bool = False
    key_format: str = "KAFKA"
    window_bytes: int = 0  # At the end of each key, as weir and Kafka Streams write it.

    def sql(self, inputs: list[str], sink: str) -> str:
        return self.sources.format(input=inputs[0], other=inputs[-1]) + (
            f"CREATE {self.result} outcome"
            f" WITH (KAFKA_TOPIC='{sink}', KEY_FORMAT='{self.key_format}') AS {self.select};"
        )


Q0 = Query("q0", "SELECT * FROM bid")
Q1 = Query("q1", "SELECT auction, bidder, 0.908 * price AS price, date_time, extra FROM bid")
Q1_AVRO = replace(Q1, name="q1-avro", sources=declare("STREAM bid", BID_COLUMNS, "{input}", "AVRO"))
Q2 = Query("q2", "SELECT auction, price FROM bid WHERE auction % 123 = 0")
Q5 = Query(
    "q5",
    f"""SELECT auction, WINDOWSTART AS start_ms, WINDOWEND AS end_ms, COUNT(*) AS bids FROM bid
        WINDOW HOPPING (SIZE 10 SECONDS, ADVANCE BY 2 SECONDS, {GRACE}) GROUP BY auction""",
    result="table",
    stateful=True,
    window_bytes=8,
)
Q8 = Query(
    "q8",
    f"""SELECT p.id AS person, p.name AS name, a.id AS auction, a.reserve AS reserve
        FROM person p JOIN auction a WITHIN 10 SECONDS {GRACE} ON p.id = a.seller""",
    sources=declare("STREAM person", f"id BIGINT KEY, {PERSON_COLUMNS}", "{input}")
    + declare("STREAM auction", f"id BIGINT KEY, {AUCTION_COLUMNS}", "{other}"),
    stateful=True,
)
Q11 = Query(
    "q11",
    f"""SELECT bidder, WINDOWSTART AS start_ms, WINDOWEND AS end_ms, COUNT(*) AS bids FROM bid
        WINDOW SESSION (10 SECONDS, {GRACE}) GROUP BY bidder""",
    result="table",
    stateful=True,
    window_bytes=16,
)
Q17 = Query(
    "q17",
    """SELECT auction, date_time / 86400000 AS day_number, COUNT(*) AS bids,
              SUM(CASE WHEN price < 10000 THEN 1 ELSE 0 END) AS low_bids,
              SUM(CASE WHEN price >= 10000 AND price < 1000000 THEN 1 ELSE 0 END) AS middle_bids,
              SUM(CASE WHEN price >= 1000000 THEN 1 ELSE 0 END) AS high_bids,
              MIN(price) AS min_price, MAX(price) AS max_price,
              SUM(price) / COUNT(*) AS mean_price, SUM(price) AS sum_price
       FROM bid GROUP BY auction, date_time / 86400000""",
    result="table",
    stateful=True,
    key_format="JSON",
)
Q20 = Query(
    "q20",
    """SELECT b.auction AS auction, b.bidder AS bidder, b.price AS price, b.channel AS channel,
              b.date_time AS date_time, a.item_name AS item_name, a.seller AS seller
       FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10""",
    sources=BID_STREAM
    + declare("TABLE auction", f"id BIGINT PRIMARY KEY, {AUCTION_COLUMNS}", "{other}"),
    stateful=True,
)
WORD_COUNT = Query(
    "wordcount",
    """SELECT word, COUNT(*) AS uses FROM (SELECT EXPLODE(SPLIT(line, ' ')) AS word FROM lines)
       GROUP BY word""",
    sources=declare("STREAM lines", "line STRING", "{input}"),
    result="table",
    stateful=True,
)


@dataclass(frozen=True)
class Workload:
    name: str
    query: Query
    shares: tuple[Share, ...] = (Share("bids"),)
    # Only "main" workloads enter the means. A "scale" one is weir's alone, to compare with another.
    role: Literal["main", "variant", "scale"] = "main"
    exactly_once: bool = False

    def inputs(self, records: int) -> list[Input]:
        return [share.of(records) for share in self.shares]


def scattered(records: int, keys: Fraction | int) -> tuple[Share]:
    return (Share("scattered-bids", records, keys),)


WORKLOADS = [
    Workload("q0", Q0),
    Workload("q1", Q1),
    Workload("q2", Q2),
    Workload("q5", Q5),
    Workload("q11", Q11),
    Workload("q17", Q17),
    Workload("q17-exactly-once", Q17, role="variant", exactly_once=True),
    Workload("q20", Q20, (Share("bids"), Share("auctions", Fraction(3, 46)))),
    Workload("q8", Q8, (Share("persons", Fraction(1, 4)), Share("auctions", Fraction(3, 4)))),
    Workload("wordcount", WORD_COUNT, (Share("lines"),)),
    Workload("q1-avro", Q1_AVRO, (Share("avro-bids"),), "variant"),
    Workload("q1-messy", Q1, (Share("messy-bids"),), "variant"),
    # With 5 million for --records, these have 10 million keys, 1 million, and twice 100,000.
    Workload("q17-many-keys", Q17, scattered(3, keys=2), "variant"),
    Workload("q17-few-keys", Q17, scattered(3, keys=Fraction(1, 5)), "scale"),
    Workload("q17-short", Q17, scattered(1, keys=Fraction(1, 50)), "scale"),
    Workload("q17-long", Q17, scattered(10, keys=Fraction(1, 50)), "scale"),
]
