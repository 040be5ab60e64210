"""Users, and what each role is for."""

from typing import Any, Literal, get_args

import msgspec

Role = Literal["operator", "officer", "supervisor", "analyst", "ingest", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)

# Every role that a person holds. `ingest` is for feeds.
STAFF: tuple[Role, ...] = ("operator", "officer", "supervisor", "analyst", "admin")
# Roles that may learn who is recorded as an incident's offender.
SEE_OFFENDERS: tuple[Role, ...] = ("operator", "supervisor", "analyst", "admin")


class User(msgspec.Struct, frozen=True):
    """What the service knows of a caller. It holds no secret."""

    name: str
    role: Role
    officer: str | None = None  # the `officer` that supervision events name; an officer always has one
    jurisdictions: tuple[str, ...] = ()  # none means all

    def sees(self, jurisdiction: str) -> bool:
        return not self.jurisdictions or jurisdiction in self.jurisdictions

    def covers(self, other: "User") -> bool:
        """Whether the other user sees no jurisdiction that this one does not."""
        return not self.jurisdictions or (
            bool(other.jurisdictions) and all(map(self.sees, other.jurisdictions))
        )

    def powers(self) -> dict[str, Any]:
        return {"role": self.role, "officer": self.officer, "jurisdictions": self.jurisdictions}

    @property
    def sees_offenders(self) -> bool:
        return self.role in SEE_OFFENDERS
