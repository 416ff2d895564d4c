"""docs/openapi.json and the server agree."""

import json
import re

import jsonschema

from openapi import DOCUMENT, OPERATIONS
from weir import ROOT

ROLES = {"ACCESS_OPEN": "none", "ACCESS_READ": "read-only", "ACCESS_ADMIN": "admin", "": "admin"}


def test_it_has_the_routes_of_the_table_and_no_others():
    source = (ROOT / "server" / "http" / "routes.c").read_text()
    table = source.split("routes[] = {")[1].split("\n};")[0]
    rows = re.findall(r'{"(\w+)",\s*"([^"]+)",\s*\w+(?:,\s*(?:\.access = )?(ACCESS_\w+))?', table)
    assert len(rows) == table.count("{")

    def pattern(template):  # In the table, a second star stands for the rest of the path.
        return re.sub(r"(/\*){2,}", "/*/*", re.sub(r"{\w+}", "*", template))

    described = [(o.method, pattern(o.template), o.role) for o in OPERATIONS]
    assert sorted(described) == sorted((method, path, ROLES[who]) for method, path, who in rows)
    for operation in OPERATIONS:
        assert (operation.description.get("security") == []) == (operation.role == "none")


def check(operation, reply):
    """Fails unless the reply is one that the operation describes."""
    responses = operation.description["responses"]
    response = responses.get(str(reply.status), DOCUMENT["components"]["responses"]["Error"])
    if "content" not in response:
        assert reply.text == ""
        return
    # As in ksqlDB, the acknowledgements of inserts name no type.
    media_type = reply.headers.get("content-type", next(iter(response["content"])))
    media = response["content"][media_type.split(";")[0]]
    if "schema" in media:
        schema = media["schema"] | {"components": DOCUMENT["components"]}
        jsonschema.validate(reply.json(), schema)


def test_every_operation_answers_as_described(embedded_server):
    server = embedded_server
    topic = server.declare("TABLE t (k STRING PRIMARY KEY, v INT)")
    server.execute("INSERT INTO t VALUES ('a', 1);")
    select = "SELECT * FROM t WHERE k = 'a';"
    examples = {
        "/ksql": ({}, {"ksql": "CREATE TYPE point AS INT; SHOW TABLES;"}),
        "/query": ({}, {"ksql": select}),
        "/query-stream": ({}, {"sql": select}),
        "/inserts-stream": ({}, {"target": "t"}),
        "/tables/{name}/{key}": ({"name": "t", "key": "a"}, None),
        "/topics/{name}/records": ({"name": topic}, {"key": "b", "value": {"v": 2}}),
        "/is_valid_property/{name}": ({"name": "auto.offset.reset"}, None),
        "/status/{type}/{entity}/{action}": (
            {"type": "table", "entity": "%60T%60", "action": "create"},
            None,
        ),
    }
    # These are sent what they must refuse, which shows that they are there all the same.
    refusing = {"/close-query", "/ws/query", "/ksql/terminate"}
    refusing |= {"/cluster/v1/pull", "/cluster/v1/flush"}
    for operation in OPERATIONS:
        parameters, body = examples.get(operation.template, ({}, None))
        text = json.dumps(body) if operation.method == "POST" else None
        reply = server.request(operation.method, operation.path(**parameters), text)
        check(operation, reply)
        succeeded = str(reply.status) in operation.description["responses"]
        assert succeeded != (operation.template in refusing), (operation.template, reply.text)
