"""A grading policy as a TOML file, in both directions."""

import tomllib
from dataclasses import MISSING, fields
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

import msgspec

from core.errors import GradepathError
from core.records.policy import REPEAT_RULES, NumericScale, Policy


def read_policy(data: bytes) -> Policy:
    try:
        values = tomllib.loads(data.decode("utf-8-sig"), parse_float=Decimal)
    except UnicodeDecodeError:
        raise GradepathError(
            "The policy file is not UTF-8 text, which TOML requires. Save it as UTF-8."
        ) from None
    except (ValueError, RecursionError) as error:
        raise GradepathError(
            f'The policy file is not valid TOML: {error}. Marks such as "B+" need quotes.'
        ) from None
    _check_keys(values, Policy)
    if isinstance(values.get("numeric"), dict):
        _check_keys(values["numeric"], NumericScale)
    for table in ("grades", "classes"):
        own = values.get(table)
        if isinstance(own, dict) and (strays := sorted(own.keys() & {f.name for f in fields(Policy)})):
            raise GradepathError(
                f"In the policy file, {strays[0]} stands below [{table}]. Move it above the first table."
            )
    for key, allowed in (("repeats", REPEAT_RULES), ("rounding", ("truncate", "round"))):
        if values.get(key, allowed[0]) not in allowed:
            raise GradepathError(
                f"In the policy file, {key} is “{values[key]}”. Choose from: {', '.join(allowed)}."
            )
    if "passing" not in values:
        raise GradepathError("The policy file needs passing, the lowest points that earn credit.")
    return policy_from(values)


def policy_from(values: dict[str, Any]) -> Policy:
    try:
        return msgspec.convert(values, Policy)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`").replace("`", "")
        raise GradepathError(f"The grading policy cannot be used: {problem}.") from None


def _check_keys(values: dict[str, Any], kind: type) -> None:
    known = [field.name for field in fields(kind)]
    for key in values.keys() - known:
        close = get_close_matches(key, known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"The keys are: {', '.join(known)}."
        raise GradepathError(f"The policy file has an unknown key, “{key}”. {hint}")


def write_policy(policy: Policy) -> str:
    lines, tables = [], []
    for field in fields(policy):
        value = getattr(policy, field.name)
        if isinstance(value, NumericScale):
            value = {name: number for name, number in vars(value).items() if number is not None}
        if isinstance(value, dict):
            tables += ["", f"[{field.name}]", *(f"{_toml(k)} = {_toml(v)}" for k, v in value.items())] * bool(
                value
            )
        elif (
            field.default is MISSING
            or value != field.default
            or field.name in ("repeats", "decimals", "rounding")
        ):
            lines.append(f"{field.name} = {_toml(value)}")
    return "\n".join([*lines, *tables, ""])


def _toml(value: object) -> str:
    """TOML writes strings, numbers, booleans and lists of them as JSON does."""
    return msgspec.json.Encoder(decimal_format="number").encode(value).decode()
