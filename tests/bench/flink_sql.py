"""The queries of workloads.py in Flink SQL.

A source declares only the columns that its query uses, so that the decoder skips the rest. Sources
end where their topics do, which closes every window and ends the job with a checkpoint.
"""

from dataclasses import dataclass, field

from workloads import COMMIT_INTERVAL_MS, Workload

Options = dict[str, str]

EVENT_TIME = """ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL,
                WATERMARK FOR ts AS ts - INTERVAL '1' SECOND"""
BID_TYPES = {
    "auction": "BIGINT",
    "bidder": "BIGINT",
    "price": "BIGINT",
    "channel": "STRING",
    "url": "STRING",
    "date_time": "BIGINT",
    "extra": "STRING",
}
WINDOW_COUNT = "start_ms BIGINT, end_ms BIGINT, bids BIGINT"

MINI_BATCH = {
    "table.exec.mini-batch.enabled": "true",
    "table.exec.mini-batch.allow-latency": f"{COMMIT_INTERVAL_MS} ms",
    "table.exec.mini-batch.size": "50000",
    "table.optimizer.agg-phase-strategy": "TWO_PHASE",
}
# State is on the heap, which is quickest, unless it grows too large to copy at every checkpoint.
ROCKSDB = {"state.backend.type": "rocksdb", "execution.checkpointing.incremental": "true"}


@dataclass(frozen=True)
class Table:
    name: str
    columns: str
    key: str = ""
    is_upsert: bool = False
    key_format: str = "raw"
    value_format: str = "json"

    def declare(self, topic: str, registry: str, own: Options) -> str:
        options = {
            "connector": "upsert-kafka" if self.is_upsert else "kafka",
            "topic": topic,
            "value.format": self.value_format,
            **own,
        }
        if self.value_format == "avro-confluent":
            options["value.avro-confluent.url"] = registry
        columns = self.columns
        if self.key:
            options |= {"key.format": self.key_format, "value.fields-include": "EXCEPT_KEY"}
            if self.is_upsert:
                columns += f", PRIMARY KEY ({self.key}) NOT ENFORCED"
            else:
                options["key.fields"] = self.key
        listed = ",\n  ".join(f"'{name}' = '{value}'" for name, value in options.items())
        return f"CREATE TABLE {self.name} ({columns}) WITH (\n  {listed});\n"


@dataclass(frozen=True)
class Job:
    sources: list[Table]
    sink: Table
    select: str
    settings: Options = field(default_factory=dict)


def bid_columns(names: str) -> str:
    return ", ".join(f"{name} {BID_TYPES[name]}" for name in names.split())


def bids(names: str, timed: bool = False) -> Table:
    return Table("bid", bid_columns(names) + (f", {EVENT_TIME}" if timed else ""))


def epoch_ms(time: str) -> str:
    seconds = f"CAST(TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', {time}) AS BIGINT)"
    return f"{seconds} * 1000 + MOD(EXTRACT(MILLISECOND FROM {time}), 1000)"


ALL_FIELDS = " ".join(BID_TYPES)
CONVERTED = "auction BIGINT, bidder BIGINT, price DECIMAL(23, 3), date_time BIGINT, extra STRING"
CONVERT = "SELECT auction, bidder, 0.908 * price, date_time, extra FROM bid"
TO_CONVERT = bid_columns("auction bidder price date_time extra")

JOBS = {
    "q0": Job([bids(ALL_FIELDS)], Table("outcome", bid_columns(ALL_FIELDS)), "SELECT * FROM bid"),
    "q1": Job([Table("bid", TO_CONVERT)], Table("outcome", CONVERTED), CONVERT),
    "q1-avro": Job(
        [Table("bid", TO_CONVERT, value_format="avro-confluent")],
        Table("outcome", CONVERTED, value_format="avro-confluent"),
        CONVERT,
    ),
    "q2": Job(
        [bids("auction price")],
        Table("outcome", bid_columns("auction price")),
        "SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0",
    ),
    "q5": Job(
        [bids("auction", timed=True)],
        Table("outcome", f"auction BIGINT, {WINDOW_COUNT}", key="auction"),
        f"""SELECT auction, {epoch_ms("window_start")}, {epoch_ms("window_end")}, COUNT(*)
            FROM HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)
            GROUP BY auction, window_start, window_end""",
    ),
    "q8": Job(
        [
            Table("person", f"id BIGINT, name STRING, {EVENT_TIME}"),
            Table("auction", f"id BIGINT, seller BIGINT, reserve BIGINT, {EVENT_TIME}"),
        ],
        Table("outcome", "person BIGINT, name STRING, auction BIGINT, reserve BIGINT", "person"),
        """SELECT p.id, p.name, a.id, a.reserve FROM person p JOIN auction a ON p.id = a.seller
           AND a.ts BETWEEN p.ts - INTERVAL '10' SECOND AND p.ts + INTERVAL '10' SECOND""",
    ),
    # Flink's session ends a gap after its last row, and the others' at that row.
    "q11": Job(
        [bids("bidder", timed=True)],
        Table("outcome", f"bidder BIGINT, {WINDOW_COUNT}", key="bidder"),
        f"""SELECT bidder, {epoch_ms("window_start")}, {epoch_ms("window_end")} - 10000, COUNT(*)
            FROM SESSION(TABLE bid PARTITION BY bidder, DESCRIPTOR(ts), INTERVAL '10' SECOND)
            GROUP BY bidder, window_start, window_end""",
    ),
    "q17": Job(
        [bids("auction price date_time")],
        Table(
            "outcome",
            """auction BIGINT, day_number BIGINT, bids BIGINT, low_bids BIGINT, middle_bids BIGINT,
               high_bids BIGINT, min_price BIGINT, max_price BIGINT, mean_price BIGINT,
               sum_price BIGINT""",
            key="auction, day_number",
            is_upsert=True,
            key_format="json",
        ),
        """SELECT auction, date_time / 86400000, COUNT(*), COUNT(*) FILTER (WHERE price < 10000),
                  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000),
                  COUNT(*) FILTER (WHERE price >= 1000000),
                  MIN(price), MAX(price), SUM(price) / COUNT(*), SUM(price)
           FROM bid GROUP BY auction, date_time / 86400000""",
        MINI_BATCH | ROCKSDB,
    ),
    "q20": Job(
        [
            bids("auction bidder price channel date_time", timed=True),
            Table(
                "auction",
                f"id BIGINT, item_name STRING, seller BIGINT, category BIGINT, {EVENT_TIME}",
                key="id",
                is_upsert=True,
            ),
        ],
        Table(
            "outcome",
            bid_columns("auction bidder price channel date_time")
            + ", item_name STRING, seller BIGINT",
            key="auction",
        ),
        """SELECT b.auction, b.bidder, b.price, b.channel, b.date_time, a.item_name, a.seller
           FROM bid b JOIN auction FOR SYSTEM_TIME AS OF b.ts AS a ON b.auction = a.id
           WHERE a.category = 10""",
    ),
    "wordcount": Job(
        [Table("lines", "line STRING")],
        Table("outcome", "word STRING, uses BIGINT", key="word", is_upsert=True),
        """SELECT word, COUNT(*) FROM lines CROSS JOIN UNNEST(SPLIT(line, ' ')) AS words (word)
           GROUP BY word""",
        MINI_BATCH,
    ),
}


def script(workload: Workload, inputs: list[str], sink: str, bootstrap: str, registry: str) -> str:
    job = JOBS[workload.query.name]
    reading = {
        "properties.bootstrap.servers": bootstrap,
        "properties.group.id": f"flink-{sink}",
        "properties.auto.offset.reset": "earliest",
        "properties.check.crcs": "false",  # As in librdkafka.
        "scan.bounded.mode": "latest-offset",
    }
    if workload.shares[0].kind == "messy-bids":
        reading["value.json.ignore-parse-errors"] = "true"
    writing = {
        "properties.bootstrap.servers": bootstrap,
        "properties.batch.size": str(256 * 1024),
        "properties.linger.ms": str(COMMIT_INTERVAL_MS),
        "sink.delivery-guarantee": "at-least-once",
    }
    if workload.exactly_once:
        writing |= {
            "sink.delivery-guarantee": "exactly-once",
            "sink.transactional-id-prefix": sink,
            "sink.transaction-naming-strategy": "POOLING",
            "properties.transaction.timeout.ms": "600000",
        }
    sources = zip(job.sources, inputs, strict=True)
    return (
        "".join(table.declare(topic, registry, reading) for table, topic in sources)
        + job.sink.declare(sink, registry, writing)
        + f"INSERT INTO outcome {job.select};\n"
    )
