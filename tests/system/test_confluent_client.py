"""Records that Confluent's Python client writes pass through weir, and that client reads them."""

import json
from datetime import date, datetime, time, timezone
from decimal import Decimal
from uuid import UUID

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from google.protobuf.json_format import MessageToDict, ParseDict

import protos
from confluent_client import ConfluentClient, unchanged

TEXT = 'río "☂" 𝄞\n'
DAY = date(2024, 2, 29)
CLOCK = time(23, 59, 58, 125000)
MOMENT = datetime(1969, 7, 20, 20, 17, 40, 250000, timezone.utc)
MOMENT_MS = -14182939750


@pytest.fixture
def client(bootstrap, registry):
    return ConfluentClient(bootstrap, registry.url)


@pytest.fixture
def server(new_server, bootstrap, registry):
    server = new_server(bootstrap)
    server.settings["ksql.schema.registry.url"] = registry.url
    server.start()
    return server


@pytest.fixture
def topic(server, client):
    client.create_topic(server.topic("parcels"))
    return server.topic("parcels")


def upper_case_names(document, maps=()):
    """`maps` names the members whose own members are data."""
    if isinstance(document, list):
        return [upper_case_names(element, maps) for element in document]
    if not isinstance(document, dict):
        return document
    return {
        name.upper(): value if name in maps else upper_case_names(value, maps)
        for name, value in document.items()
    }


def entries(**members):
    """A map, in a schema that weir generates."""
    return [{"key": key, "value": value} for key, value in members.items()]


def copy_parcels(server, client, format_name, options=""):
    """Infers a stream from the latest schemas, and copies it under schemas that weir generates.
    Returns the copy, as the client reads it."""
    server.execute(
        f"CREATE STREAM parcels WITH (KAFKA_TOPIC='{server.topic('parcels')}',"
        f" FORMAT='{format_name}'{options});"
        "CREATE STREAM generated AS SELECT * FROM parcels;"
    )
    server.flush()
    return client.read(server.topic("generated"))


def copy_parcels_exactly(server, client, format_name, options=""):
    """Copies them under the producer's own latest schemas. Returns the copy's topic."""
    topic = server.topic("parcels")
    key_id, value_id = (
        client.registry.get_latest_version(f"{topic}-{part}").schema_id for part in ("key", "value")
    )
    schemas = f"FORMAT='{format_name}', KEY_SCHEMA_ID={key_id}, VALUE_SCHEMA_ID={value_id}{options}"
    server.execute(
        f"CREATE STREAM spelt WITH (KAFKA_TOPIC='{topic}', {schemas});"
        f"CREATE STREAM exact WITH ({schemas}) AS SELECT * FROM spelt;"
    )
    server.flush()
    return server.topic("exact")


# Avro


def avro_record(name, **fields):
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "namespace": "post", "fields": listed}


def logical(kind, meaning, **attributes):
    return {"type": kind, "logicalType": meaning, **attributes}


AVRO_FIELDS = {
    "fragile": "boolean",
    "pieces": "int",
    "serial": "long",
    "width": "float",
    "weight": "double",
    "label": "string",
    "photo": "bytes",
    "speed": {"type": "enum", "name": "Speed", "symbols": ["SLOW", "FAST"]},
    "seal": {"type": "fixed", "name": "Seal", "size": 3},
    "tracker": logical("string", "uuid"),
    "price": logical("bytes", "decimal", precision=25, scale=4),
    "duty": logical("fixed", "decimal", name="Duty", size=5, precision=9, scale=2),
    "due": logical("int", "date"),
    "cutoff": logical("int", "time-millis"),
    "sent": logical("long", "timestamp-millis"),
    "scanned": logical("long", "timestamp-micros"),
    "stops": {"type": "array", "items": "post.Place"},
    "fees": {"type": "map", "values": "long"},
    "note": ["null", "string"],
    "door": ["null", "int", "string"],
}
AVRO_PARCEL = {
    "fragile": True,
    "pieces": -(2**31),
    "serial": 2**63 - 1,
    "width": 0.375,
    "weight": 1e-300,
    "label": TEXT,
    "photo": b"\x00\xff\x80",
    "speed": "FAST",
    "seal": b"\x01\x02\xfe",
    "tracker": UUID("6f1e0b52-7c3a-4d19-9a60-0c5d2e8b7f41"),
    "price": Decimal("-123456789012345678901.2340"),
    "duty": Decimal("-1.28"),
    "due": DAY,
    "cutoff": CLOCK,
    "sent": MOMENT,
    "scanned": MOMENT,
    "stops": [{"town": "Ayr", "zone": 1}, {"town": "", "zone": -1}],
    "fees": {"base": 3, "Fuel": -4},
    "note": None,
    "door": "12b",
}


def test_avro(server, client, topic):
    place = json.dumps(avro_record("Place", town="string", zone="int"))
    client.registry.register_schema("post/place", Schema(place, "AVRO"))

    def produce(key, parcel, **fields):
        text = json.dumps(avro_record("Parcel", **fields))
        schema = Schema(text, "AVRO", [SchemaReference("post.Place", "post/place", 1)])
        serializers = (AvroSerializer(client.registry, s) for s in ('"long"', schema))
        client.produce(topic, key, parcel, *serializers)

    # The first version has a narrower number, a field that is later dropped, and no note.
    older_fields = {"retired": {"type": "array", "items": "string"}} | AVRO_FIELDS
    del older_fields["note"]
    produce(1, AVRO_PARCEL | {"retired": ["x"], "serial": 7}, **older_fields | {"serial": "int"})
    newer = AVRO_PARCEL | {"note": "ring twice", "door": 12}
    produce(2, newer, **AVRO_FIELDS)
    produce(3, None, **AVRO_FIELDS)

    common = upper_case_names(AVRO_PARCEL) | {
        "TRACKER": str(AVRO_PARCEL["tracker"]),
        "SCANNED": MOMENT_MS * 1000,
        "FEES": entries(base=3, Fuel=-4),
    }
    assert copy_parcels(server, client, "AVRO") == [
        (1, common | {"SERIAL": 7, "DOOR": {"INT": None, "STRING": "12b"}}),
        (2, common | {"NOTE": "ring twice", "DOOR": {"INT": 12, "STRING": None}}),
        (3, None),
    ]
    exact = copy_parcels_exactly(server, client, "AVRO")
    assert client.read(exact) == [(1, AVRO_PARCEL | {"serial": 7}), (2, newer), (3, None)]
    assert client.consume(exact)[1] == client.consume(topic)[1]


# Protobuf

PLACE_PROTO = 'syntax = "proto3"; package post; message Place { string town = 1; sint32 zone = 2; }'
KEY_PROTO = 'syntax = "proto3"; package post; message Key { int64 id = 1; }'
PARCEL_PROTO = """
syntax = "proto3";
package post;
import "confluent/meta.proto";
import "confluent/type/decimal.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
import "google/type/date.proto";
import "google/type/timeofday.proto";
import "place.proto";

message Receipt { bool signed = 1; }
message Parcel {
  enum Speed { SLOW = 0; FAST = 5; }
  message Size { float width = 1; double weight = 2; }
  bool fragile = 1;
  int32 a = 2; sint32 b = 3; sfixed32 c = 4; uint32 d = 5; fixed32 e = 6;
  int64 f = 7; sint64 g = 8; sfixed64 h = 9; uint64 i = 10; fixed64 j = 11;
  string label = 12;
  bytes photo = 13;
  Speed speed = 14;
  Size size = 15;
  confluent.type.Decimal price = 16 [(confluent.field_meta) = {
    params: [{key: "precision", value: "6"}, {key: "scale", value: "2"}]
  }];
  google.type.Date due = 17;
  google.type.TimeOfDay cutoff = 18;
  google.protobuf.Timestamp sent = 19;
  google.protobuf.Int32Value floor = 20;
  repeated Place stops = 21;
  repeated sint64 marks = 22;
  map<string, int64> fees = 23;
  oneof door { int32 number = 24; string name = 25; }
  %s
}
"""
PROTO_COMMON = {
    "fragile": True,
    "a": -(2**31),
    "b": -3,
    "c": -4,
    "f": str(-(2**63)),
    "g": "-8",
    "h": "-9",
    "i": str(2**63 - 1),
    "j": "11",
    "label": TEXT,
    "photo": "AP+A",
    "speed": "FAST",
    "size": {"width": 0.375, "weight": 1e-300},
    "price": {"value": "/38=", "precision": 3, "scale": 2},  # -1.29
    "due": {"year": 2024, "month": 2, "day": 29},
    "cutoff": {"hours": 23, "minutes": 59, "seconds": 58, "nanos": 125000000},
    "sent": "1969-07-20T20:17:40.250Z",
    "floor": 3,
    "stops": [{"town": "Ayr", "zone": -1}, {}],
    "marks": ["0", "-1", "300"],
    "fees": {"Fuel": "-4"},
    "d": 2**32 - 1,
    "e": 2**31,
}


def as_documents(records):
    return [
        tuple(m and MessageToDict(m, preserving_proto_field_name=True) for m in record)
        for record in records
    ]


def test_protobuf(server, client, topic):
    place = protos.compile_file("place.proto", PLACE_PROTO, {})
    key_class = protos.message_class("post.Key", protos.compile_file("key.proto", KEY_PROTO, {}))

    def produce(key, parcel, last_field):
        file = protos.compile_file(
            "parcel.proto", PARCEL_PROTO % last_field, {"place.proto": place}
        )
        parcel_class = protos.message_class("post.Parcel", place, file)
        serializers = (ProtobufSerializer(c, client.registry) for c in (key_class, parcel_class))
        client.produce(topic, key_class(id=key), ParseDict(parcel, parcel_class()), *serializers)
        return parcel_class

    older = PROTO_COMMON | {"name": "12b"}
    produce(1, older | {"retired": ["x"]}, "repeated string retired = 26;")
    newer = PROTO_COMMON | {"number": 12, "note": "ring twice"}
    parcel_class = produce(2, newer, "reserved 26; optional string note = 27;")

    unsigned_as_bigint = {"D": str(2**32 - 1), "E": str(2**31)}
    common = upper_case_names(PROTO_COMMON, maps=["price", "due", "cutoff"]) | unsigned_as_bigint
    common["FEES"] = entries(Fuel="-4")
    named = ", VALUE_SCHEMA_FULL_NAME='post.Parcel'"
    assert as_documents(copy_parcels(server, client, "PROTOBUF", named)) == [
        ({"ID": "1"}, common | {"DOOR_0": {"NAME": "12b"}}),
        ({"ID": "2"}, common | {"DOOR_0": {"NUMBER": 12}, "NOTE": "ring twice"}),
    ]
    exact = copy_parcels_exactly(server, client, "PROTOBUF", named)
    readers = (ProtobufDeserializer(c, {}, client.registry) for c in (key_class, parcel_class))
    assert as_documents(client.consume(exact, *readers)) == [
        ({"id": "1"}, older),
        ({"id": "2"}, newer),
    ]
    assert [key for key, _ in client.consume(exact)] == [key for key, _ in client.consume(topic)]


# JSON Schema


def json_object(**properties):
    return {"type": "object", "properties": properties}


JSON_PROPERTIES = {
    "fragile": {"type": "boolean"},
    "serial": {"type": "integer"},
    "weight": {"type": "number"},
    "label": {"type": "string"},
    "speed": {"type": "string", "enum": ["SLOW", "FAST"]},
    "stops": {"type": "array", "items": {"$ref": "place.json"}},
    "size": json_object(width={"type": "number"}),
    "fees": {"type": "object", "connect.type": "map", "additionalProperties": {"type": "integer"}},
    "note": {"type": ["null", "string"]},
    "door": {"oneOf": [{"type": "integer"}, {"type": "string"}]},
}
JSON_PARCEL = {
    "fragile": True,
    "serial": 2**63 - 1,
    "weight": 1e-300,
    "label": TEXT,
    "speed": "FAST",
    "stops": [{"town": "Ayr", "zone": -1}],
    "size": {"width": 0.375},
    "fees": {"base": 3, "Fuel": -4},
    "door": "12b",
}


def test_json_schema(server, client, topic):
    place = json.dumps(json_object(town={"type": "string"}, zone={"type": "integer"}))
    client.registry.register_schema("post/place", Schema(place, "JSON"))

    def produce(key, parcel, **properties):
        text = json.dumps({"title": "Parcel"} | json_object(**properties))
        schemas = [
            Schema(json.dumps({"title": "Key", "type": "string"}), "JSON"),
            Schema(text, "JSON", [SchemaReference("place.json", "post/place", 1)]),
        ]
        client.produce(topic, key, parcel, *(JSONSerializer(s, client.registry) for s in schemas))

    older_properties = JSON_PROPERTIES | {"retired": {"type": "array"}}
    del older_properties["note"]
    produce("a", JSON_PARCEL | {"retired": [["x"]]}, **older_properties)
    newer = JSON_PARCEL | {"note": "ring twice", "door": 12}
    produce("b", newer, **JSON_PROPERTIES)

    def door(number, name):
        branch = "IO.CONFLUENT.CONNECT.JSON.ONEOF.FIELD."
        return {"DOOR": {f"{branch}0": number, f"{branch}1": name}}

    common = upper_case_names(JSON_PARCEL) | {"FEES": entries(base=3, Fuel=-4)}
    assert copy_parcels(server, client, "JSON_SR") == [
        ("a", common | door(None, "12b") | {"NOTE": None}),
        ("b", common | door(12, None) | {"NOTE": "ring twice"}),
    ]
    exact = copy_parcels_exactly(server, client, "JSON_SR")
    assert client.read(exact) == [("a", JSON_PARCEL | {"note": None}), ("b", newer)]


# Every SQL type, under the schemas that weir generates

# A column's name and type, a value in SQL, and that value in a query's result.
COLUMNS = [
    ("a", "BOOLEAN", "true", True),
    ("b", "INT", "-5", -5),
    ("c", "BIGINT", "9007199254740993", 2**53 + 1),
    ("d", "DOUBLE", "2.5e-7", 2.5e-7),
    ("e", "STRING", f"'{TEXT}'", TEXT),
    ("f", "BYTES", "TO_BYTES('00ff80', 'hex')", "AP+A"),
    ("g", "DECIMAL(6, 2)", "-1.29", -1.29),
    ("h", "DATE", "'2024-02-29'", "2024-02-29"),
    ("i", "TIME", "'23:59:58'", "23:59:58"),
    ("j", "TIMESTAMP", "'1969-07-20T20:17:40.250'", "1969-07-20T20:17:40.250"),
    ("k", "ARRAY<STRING>", "ARRAY['x', '']", ["x", ""]),
    ("l", "MAP<STRING, INT>", "MAP('x' := 1)", {"x": 1}),
    ("m", "STRUCT<n ARRAY<INT>>", "STRUCT(n := ARRAY[1, 2])", {"N": [1, 2]}),
]
DEFINITIONS = ", ".join(f"{name} {kind}" for name, kind, _, _ in COLUMNS)
LITERALS = ", ".join(literal for _, _, literal, _ in COLUMNS)
RESULT = [result for _, _, _, result in COLUMNS]
SHOWN = {name.upper(): result for name, _, _, result in COLUMNS} | {"L": entries(x=1)}
AS_READ = {
    "AVRO": SHOWN
    | {"F": b"\x00\xff\x80", "G": Decimal("-1.29"), "H": DAY, "I": time(23, 59, 58), "J": MOMENT},
    "JSON_SR": SHOWN | {"H": 19782, "I": 86398000, "J": MOMENT_MS},
    "PROTOBUF": SHOWN
    | {
        "C": str(2**53 + 1),
        "G": PROTO_COMMON["price"],
        "H": PROTO_COMMON["due"],
        "I": {"hours": 23, "minutes": 59, "seconds": 58},
        "J": PROTO_COMMON["sent"],
    },
}


def insert_every_type(server, topic, format_name):
    server.execute(
        f"CREATE STREAM parcels (id INT KEY, {DEFINITIONS})"
        f" WITH (KAFKA_TOPIC='{topic}', FORMAT='{format_name}');"
        f"INSERT INTO parcels VALUES (7, {LITERALS});"
    )


def writer_like(client, subject, value):
    """A serializer that takes the subject's latest schema, and registers none."""
    schema = client.registry.get_latest_version(subject).schema
    settings = {"auto.register.schemas": False, "use.latest.version": True}
    if schema.schema_type == "AVRO":
        return AvroSerializer(client.registry, conf=settings)
    if schema.schema_type == "JSON":
        return JSONSerializer(schema, client.registry, conf=settings)
    return ProtobufSerializer(type(value), client.registry, settings)


@pytest.mark.parametrize("format_name", AS_READ)
def test_every_sql_type_goes_to_the_client_and_back(server, client, topic, format_name):
    insert_every_type(server, topic, format_name)
    [(key, value)] = records = client.read(topic)
    if format_name == "PROTOBUF":
        assert as_documents(records) == [({"ID": 7}, AS_READ[format_name])]
    else:
        assert records == [(7, AS_READ[format_name])]

    writers = writer_like(client, f"{topic}-key", key), writer_like(client, f"{topic}-value", value)
    client.produce(topic, key, value, *writers)
    assert server.pull("SELECT * FROM parcels;") == [[7, *RESULT]] * 2
    by_weir, by_client = client.consume(topic)
    assert by_weir[0] == by_client[0]
    if format_name != "JSON_SR":  # JSON has several spellings of one value.
        assert by_weir[1] == by_client[1]


def test_protobuf_without_a_registry(server, client, topic, registry):
    insert_every_type(server, topic, "PROTOBUF_NOSR")
    assert registry.requests == []
    server.execute("CREATE STREAM framed WITH (FORMAT='PROTOBUF') AS SELECT * FROM parcels;")
    server.flush()
    [(key, value)] = client.read(server.topic("framed"))
    assert as_documents([(key, value)]) == [({"ID": 7}, AS_READ["PROTOBUF"])]
    bare = key.SerializeToString(), value.SerializeToString()
    assert client.consume(topic) == [bare]
    client.produce(topic, *bare, unchanged, unchanged)
    assert server.pull("SELECT * FROM parcels;") == [[7, *RESULT]] * 2
