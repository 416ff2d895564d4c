"""What the benchmark runs. A workload is a row here and a case in StreamsPeer.java."""

from dataclasses import dataclass

PARTITIONS = 6
PARALLELISM = 2
COMMIT_INTERVAL_MS = 100  # weir's default, which the peers are given.

BID_STREAM = """
    CREATE STREAM bid (auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING,
                       date_time BIGINT, extra STRING)
      WITH (KAFKA_TOPIC='{input}', VALUE_FORMAT='JSON');
"""


@dataclass(frozen=True)
class Workload:
    name: str
    stateful: bool
    result: str  # "stream" or "table"; a table's result is the last record of each key.
    select: str

    def sql(self, input_topic: str, sink_topic: str) -> str:
        return (
            BID_STREAM.format(input=input_topic)
            + f"CREATE {self.result} outcome WITH (KAFKA_TOPIC='{sink_topic}') AS {self.select};"
        )


WORKLOADS = [
    Workload(
        "q2",
        stateful=False,
        result="stream",
        select="SELECT auction, price FROM bid WHERE auction % 123 = 0",
    ),
    Workload(
        "count",
        stateful=True,
        result="table",
        select="SELECT auction, COUNT(*) AS bids FROM bid GROUP BY auction",
    ),
]
