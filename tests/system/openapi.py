"""The operations that docs/openapi.json describes."""

import json
import re
from dataclasses import dataclass
from typing import Any

from weir import ROOT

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


OPERATIONS = [
    Operation(method.upper(), template, description)
    for template, methods in DOCUMENT["paths"].items()
    for method, description in methods.items()
]
