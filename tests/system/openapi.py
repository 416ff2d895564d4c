"""The operations that docs/openapi.json describes."""

import json
import re
from dataclasses import dataclass
from typing import Any

import jsonschema

from weir import ROOT, Reply

DOCUMENT = json.loads((ROOT / "docs" / "openapi.json").read_text())


@dataclass(frozen=True)
class Operation:
    method: str
    template: str
    description: dict[str, Any]

    @property
    def role(self) -> str:
        return str(self.description["x-weir-role"])

    def path(self, **parameters: str) -> str:
        """With "x" for each parameter that is not given."""
        return re.sub(r"{(\w+)}", lambda match: parameters.get(match[1], "x"), self.template)

    def check(self, reply: Reply) -> None:
        """Fails unless the reply is one that the operation describes."""
        responses = self.description["responses"]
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


OPERATIONS = [
    Operation(method.upper(), template, description)
    for template, methods in DOCUMENT["paths"].items()
    for method, description in methods.items()
]
