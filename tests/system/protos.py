"""Compiles Protobuf schemas with protoc, and makes classes of their messages."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from confluent_kafka.schema_registry.confluent import meta_pb2
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from google.protobuf import (
    descriptor_pool,
    duration_pb2,
    message_factory,
    timestamp_pb2,
    wrappers_pb2,
)
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.type import date_pb2, timeofday_pb2  # type: ignore[import-untyped]

from weir import TIMEOUT_S


def _well_known_files() -> list[bytes]:
    """What a registry knows without a reference. Each file follows those that it imports."""
    modules = [meta_pb2, decimal_pb2, date_pb2, timeofday_pb2]
    modules += [duration_pb2, timestamp_pb2, wrappers_pb2]
    files = [*meta_pb2.DESCRIPTOR.dependencies, *(module.DESCRIPTOR for module in modules)]
    return [file.serialized_pb for file in files]


def compile_file(name: str, text: str, imports: Mapping[str, bytes]) -> bytes:
    """Takes and returns serialized descriptors. Raises ValueError if protoc refuses the text."""
    known = FileDescriptorSet()
    for serialized in _well_known_files():
        known.file.add().ParseFromString(serialized)
    for path, serialized in imports.items():
        known.file.append(FileDescriptorProto.FromString(serialized))
        known.file[-1].name = path
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text)
        Path(folder, "known").write_bytes(known.SerializeToString())
        command = [sys.executable, "-m", "grpc_tools.protoc", "-I.", name]
        command += ["--descriptor_set_in=known", "--descriptor_set_out=compiled"]
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_S
        )
        if done.returncode != 0:
            raise ValueError(done.stderr)
        [file] = FileDescriptorSet.FromString(Path(folder, "compiled").read_bytes()).file
    return file.SerializeToString()


def message_class(full_name: str, *files: bytes) -> Any:
    """Each file follows those that it imports."""
    pool = descriptor_pool.DescriptorPool()
    for serialized in [*_well_known_files(), *files]:
        pool.AddSerializedFile(serialized)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(full_name))
