"""Confluent's Python client: its producer, its consumer and its registry's serializers."""

import base64
from collections.abc import Callable
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf.descriptor_pb2 import FileDescriptorProto

import protos
from weir import TIMEOUT_S, wait_for

Serde = Callable[[Any, SerializationContext], Any]


def unchanged(data: Any, _: SerializationContext) -> Any:
    return data


class ConfluentClient:
    """Its topics have one partition."""

    def __init__(self, bootstrap: str, registry_url: str) -> None:
        self.registry = SchemaRegistryClient({"url": registry_url})
        self._settings: dict[str, Any] = {"bootstrap.servers": bootstrap}
        self._producer = Producer(self._settings)

    def create_topic(self, topic: str) -> None:
        admin = AdminClient(self._settings)
        admin.create_topics([NewTopic(topic, 1)])[topic].result(TIMEOUT_S)
        # The controller answers before the broker has heard of the topic.
        wait_for(lambda: topic in admin.list_topics(timeout=TIMEOUT_S).topics, f"topic {topic}")

    def produce(
        self, topic: str, key: Any, value: Any, key_serde: Serde, value_serde: Serde
    ) -> None:
        failures: list[Any] = []
        self._producer.produce(
            topic,
            key=key_serde(key, SerializationContext(topic, MessageField.KEY)),
            value=value_serde(value, SerializationContext(topic, MessageField.VALUE)),
            on_delivery=lambda failure, _: failures.append(failure),
        )
        self._producer.flush(TIMEOUT_S)
        assert failures == [None]

    def consume(
        self, topic: str, key_serde: Serde = unchanged, value_serde: Serde = unchanged
    ) -> list[tuple[Any, Any]]:
        """The key and the value of every record so far."""
        settings = {"group.id": topic, "enable.auto.commit": False, "enable.partition.eof": True}
        consumer = Consumer(self._settings | settings | {"fetch.wait.max.ms": 10})
        try:
            consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
            records = []
            while (record := consumer.poll(TIMEOUT_S)) is not None and not record.error():
                key = key_serde(record.key(), SerializationContext(topic, MessageField.KEY))
                value = value_serde(record.value(), SerializationContext(topic, MessageField.VALUE))
                records.append((key, value))
            assert record is not None, f"gave up waiting for the end of {topic}"
            assert "_PARTITION_EOF" in str(record.error())
            return records
        finally:
            consumer.close()

    def reader(self, subject: str) -> Any:
        """A deserializer for the subject's latest schema, as a consumer would make one."""
        schema = self.registry.get_latest_version(subject, fmt="serialized").schema
        if schema.schema_type == "AVRO":
            return AvroDeserializer(self.registry)
        if schema.schema_type == "JSON":
            return JSONDeserializer(schema, schema_registry_client=self.registry)
        descriptor = base64.b64decode(str(schema.schema_str))
        file = FileDescriptorProto.FromString(descriptor)
        full_name = f"{file.package}.{file.message_type[0].name}".lstrip(".")
        return ProtobufDeserializer(protos.message_class(full_name, descriptor), {}, self.registry)

    def read(self, topic: str) -> list[tuple[Any, Any]]:
        """The records of a topic whose keys and values both have registered schemas."""
        return self.consume(topic, self.reader(f"{topic}-key"), self.reader(f"{topic}-value"))
