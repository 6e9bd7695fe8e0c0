"""Reading what a single sign-on provider says about a person."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from app.config import Provider
from core.errors import GradepathError
from core.users import Role, check_username


@dataclass(frozen=True)
class Claims:
    """Already verified to come from this provider."""

    provider: Provider
    sent: Mapping[str, Any]

    @property
    def subject(self) -> str:
        """Who it is, for good. Whether the issuer was typed with a final slash makes no difference."""
        return f"{self.provider.issuer.rstrip('/')} {self.sent['sub']}"

    @property
    def names_groups(self) -> bool:
        """An empty list names them too: it says that there are none."""
        return self._find(self.provider.role_claim) is not None

    @property
    def has_too_many_groups(self) -> bool:
        """Microsoft Entra leaves out a long list of groups, and sends one of these notes instead."""
        kept_elsewhere = self.sent.get("_claim_names") or {}
        return self.provider.role_claim in kept_elsewhere or bool(self.sent.get("hasgroups"))

    @property
    def groups(self) -> list[str]:
        return self._values(self.provider.role_claim)

    @property
    def role(self) -> Role | None:
        """The highest. Keycloak writes a group as a path, so a slash in front does not count."""
        groups = {group.removeprefix("/") for group in self.groups}
        for role in Role:
            if any(value.removeprefix("/") in groups for value in self.provider.role_values[role]):
                return role
        return None

    @property
    def student_ids(self) -> list[str]:
        return self._values(self.provider.student_id_claim)

    @property
    def is_complete(self) -> bool:
        """Whether asking the provider for more could change nothing."""
        if not self.names_groups or not self._values(self.provider.username_claim):
            return False
        return self.role != Role.STUDENT or bool(self.student_ids)

    def username(self) -> str:
        name = self.provider.username_claim
        values = self._values(name)
        if len(values) != 1:
            raise GradepathError(
                f"The sign-on provider must send exactly one “{name}” for you. Ask an admin."
            )
        return check_username(values[0])

    def _values(self, name: str) -> list[str]:
        value = self._find(name)
        items = value if isinstance(value, list) else [value]
        return [text for item in items if type(item) in (str, int) and (text := str(item).strip())]

    def _find(self, name: str) -> Any:
        """A claim by its whole name, else by a dotted path such as realm_access.roles."""
        value: Any = self.sent
        for part in [name] if name in self.sent else name.split("."):
            value = value.get(part) if isinstance(value, Mapping) else None
        return value
