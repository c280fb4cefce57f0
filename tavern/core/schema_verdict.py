"""Runs a user's JSON Schema. It imports little, as `schemas` also starts it as a process."""

import json
import resource
import sys
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

import jsonschema_rs

CPU_SECONDS = 2
MEMORY_BYTES = 1024**3
MAX_FAULTS = 100
MAX_MESSAGE = 300

Finding = tuple[list[str | int], str, str]


def judge(schema_text: str, value_text: str | None) -> list[Finding]:
    """Return (path, code, message) for each fault of the value; with none, of the schema."""
    try:
        validator = _compile(schema_text)
    except jsonschema_rs.ValidationError as error:
        return [_finding(error)]
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        return [([], "schema", str(error)[:MAX_MESSAGE])]
    if value_text is None:
        return []
    value = json.loads(value_text, parse_float=Decimal)
    if validator.is_valid(value):
        return []
    return [_finding(error) for error in islice(validator.iter_errors(value), MAX_FAULTS)]


@lru_cache(maxsize=256)
def _compile(schema_text: str) -> Any:
    return jsonschema_rs.validator_for(
        json.loads(schema_text, parse_float=Decimal),
        offline=True,
        pattern_options=jsonschema_rs.RegexOptions(),  # the linear-time engine
        mask="the value",
    )


def _finding(error: jsonschema_rs.ValidationError) -> Finding:
    return list(error.instance_path), error.kind.name, error.message[:MAX_MESSAGE]


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if sys.platform == "linux":  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    json.dump(judge(*json.load(sys.stdin)), sys.stdout)
