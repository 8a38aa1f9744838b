"""Holds reports against the published JSON Schema."""
from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

import jsonschema

from .api import Object

_SCHEMA = Path(__file__).resolve().parents[2] / "docs" / "report.schema.json"


def _closed(schema: Any) -> Any:
    """The published schema allows for later fields; here a field that it does not describe is a fault."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: value if key in ("if", "then") else _closed(value) for key, value in schema.items()}
    return {**closed, "additionalProperties": False} if "properties" in schema and "required" in schema else closed


@functools.cache
def _validator() -> Any:
    return jsonschema.Draft202012Validator(_closed(json.loads(_SCHEMA.read_text())))


def validate(report: Object) -> None:
    _validator().validate(report)
