"""ksqlDB's clients from npm and PyPI, as they are published."""

import asyncio
import json
import subprocess
from pathlib import Path

from ksqldb import KSQLdbClient

from weir import ENVIRONMENT, NODE_MODULES, TIMEOUT_S, Server

BURST_ROWS = 50_000


def test_the_node_client_creates_inserts_pulls_pushes_and_closes(server: Server):
    script = Path(__file__).parent / "node" / "drive.js"
    done = subprocess.run(
        ["node", script, str(server.port), server.topic("rides"), str(BURST_ROWS)],
        env={**ENVIRONMENT, "NODE_PATH": str(NODE_MODULES)},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "streams": ["RIDES"],
        "pushed": [{"BIKE": "a", "KM": 1}, {"BIKE": "b", "KM": 2}, {"BIKE": "a", "KM": 4}],
        "pulled": [{"BIKE": "a", "KM": 5}],
        "burst": list(range(1, BURST_ROWS + 1)),
        "refusal": 40001,
    }


def test_the_python_client_creates_inserts_pulls_pushes_and_closes(server: Server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    client = KSQLdbClient(server.url)
    client.ksql(
        "CREATE STREAM rides (bike STRING KEY, km INT)"
        f" WITH (KAFKA_TOPIC='{server.topic('rides')}', VALUE_FORMAT='JSON', PARTITIONS=1);"
        "CREATE TABLE totals AS SELECT bike, SUM(km) AS km FROM rides GROUP BY bike;"
    )
    assert "ksql.service.id" in {setting["name"] for setting in client.get_properties()}
    rows = [{"bike": "é", "km": 1}, {"bike": "b", "km": 2}, {"bike": "é", "km": 4}]

    async def push():
        items = client.query_async("SELECT * FROM rides EMIT CHANGES;", timeout=TIMEOUT_S)
        header = await anext(items)
        assert header["columnNames"] == ["BIKE", "KM"]
        assert client.inserts_stream("rides", rows) == [
            {"seq": seq, "status": "ok"} for seq in range(3)
        ]
        assert [await anext(items) for _ in rows] == [["é", 1], ["b", 2], ["é", 4]]
        assert client.close_query(header["queryId"])
        assert [item async for item in items] == []
        assert not client.close_query(header["queryId"])

    asyncio.run(push())
    client.ksql("FLUSH;")
    pulled = client.query_sync("SELECT * FROM totals WHERE bike = 'é';", timeout=TIMEOUT_S)
    assert pulled[1:] == [["é", 5]]
