"""A grading policy as a TOML file, in both directions."""

import tomllib
from dataclasses import fields
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

import msgspec

from core.errors import GradepathError
from core.records.policy import REPEAT_RULES, NumericScale, Policy

# Written even at their defaults, since these are what differs most between universities.
_ALWAYS_WRITTEN = ("repeats", "decimals", "rounding")
_CHOICES = {"repeats": REPEAT_RULES, "rounding": ("truncate", "round")}


def read_policy(data: bytes) -> Policy:
    values = _parse(data)
    _check_keys(values, Policy)
    if isinstance(values.get("numeric"), dict):
        _check_keys(values["numeric"], NumericScale)
    _check_tables(values)
    _check_choices(values)
    if "passing" not in values:
        raise GradepathError("The policy file needs passing, the lowest points that earn credit.")
    return policy_from(values)


def _parse(data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"), parse_float=Decimal)
    except UnicodeDecodeError:
        raise GradepathError(
            "The policy file is not UTF-8 text, which TOML requires. Save it as UTF-8."
        ) from None
    except (ValueError, RecursionError) as error:
        raise GradepathError(
            f'The policy file is not valid TOML: {error}. Marks such as "B+" need quotes.'
        ) from None


def _check_tables(values: dict[str, Any]) -> None:
    """In TOML, a setting that is added at the end of the file joins the last table."""
    settings = {field.name for field in fields(Policy)}
    for name in ("grades", "classes"):
        table = values.get(name)
        if isinstance(table, dict) and (strays := table.keys() & settings):
            raise GradepathError(
                f"In the policy file, {min(strays)} stands below [{name}]. Move it above the first table."
            )


def _check_choices(values: dict[str, Any]) -> None:
    for key, allowed in _CHOICES.items():
        if key in values and values[key] not in allowed:
            raise GradepathError(
                f"In the policy file, {key} is “{values[key]}”. Choose from: {', '.join(allowed)}."
            )


def policy_from(values: dict[str, Any]) -> Policy:
    try:
        policy = msgspec.convert(values, Policy)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`").replace("`", "")
        raise GradepathError(f"The grading policy cannot be used: {problem}.") from None
    policy.check_on_scale()
    return policy


def _check_keys(values: dict[str, Any], kind: type) -> None:
    known = [field.name for field in fields(kind)]
    for key in values.keys() - known:
        close = get_close_matches(key, known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"The keys are: {', '.join(known)}."
        raise GradepathError(f"The policy file has an unknown key, “{key}”. {hint}")


def write_policy(policy: Policy) -> str:
    lines = []
    tables = []
    for field in fields(policy):
        value = getattr(policy, field.name)
        if isinstance(value, NumericScale):
            value = {name: number for name, number in vars(value).items() if number is not None}
        if isinstance(value, dict):
            if value:
                tables += ["", f"[{field.name}]"]
                tables += [f"{_toml(key)} = {_toml(entry)}" for key, entry in value.items()]
        elif value != field.default or field.name in _ALWAYS_WRITTEN:
            lines.append(f"{field.name} = {_toml(value)}")
    return "\n".join([*lines, *tables, ""])


def _toml(value: object) -> str:
    """TOML writes strings, numbers, booleans and lists of them as JSON does."""
    return msgspec.json.Encoder(decimal_format="number").encode(value).decode()
