"""Checking a request's arguments against its function's JSON Schema."""

import re
from collections.abc import Callable
from typing import Any

from silstm.model.spec import Spec
from silstm.types import Intent

# JSON Schema's own want a time zone, which a time has only if the caller's clock has one.
_FORMATS = {
    "date-time": re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d"),
    "time": re.compile(r"\d\d:\d\d"),
}


class SchemaChecker:
    def __init__(self, spec: Spec) -> None:
        self._schemas = spec.schemas
        self._validators: dict[str, Any] = {}  # built when first needed

    def check(self, intent: Intent) -> None:
        """Set `missing` and `invalid`. No value is clamped."""
        if intent.name not in self._schemas:
            return
        if intent.name not in self._validators:
            from jsonschema_rs import validator_for

            formats = {name: _checker(pattern) for name, pattern in _FORMATS.items()}
            schema = self._schemas[intent.name]
            self._validators[intent.name] = validator_for(
                schema, formats=formats, validate_formats=True
            )
        validator = self._validators[intent.name]
        if validator.is_valid(intent.arguments):
            return
        # A strict schema requires every argument, and allows null for those that are optional.
        for name in self._schemas[intent.name].get("required", ()):
            errors = validator.iter_errors({name: None})
            if name not in intent.arguments and not any(error.instance_path for error in errors):
                intent.arguments[name] = None
        missing: dict[str, None] = {}
        invalid: dict[str, None] = {}
        for error in validator.iter_errors(intent.arguments):
            path = [key for key in error.instance_path if isinstance(key, str)]
            if error.schema_path[-1] == "required":
                missing[".".join([*path, error.kind.property])] = None
            else:  # a fault of the whole, such as of its `oneOf`, is one of every argument
                invalid |= dict.fromkeys([".".join(path)] if path else intent.arguments or [""])
        intent.missing, intent.invalid = tuple(missing), tuple(invalid)


def _checker(pattern: re.Pattern[str]) -> Callable[[str], bool]:
    return lambda value: bool(pattern.match(value))
