"""Accounts and their secrets, kept in the store so that every process sees a change at once."""

import hashlib
import secrets
from collections.abc import Callable
from functools import cache
from typing import Any, Literal

import msgspec
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from models.errors import InputError
from nearwatch.access.roles import User
from streams.checks import MAX_NAME_LENGTH, wall_clock
from streams.stores.store import Commit, Conflict, Store

ACCOUNTS = "access/accounts"
KEYS = "access/keys"
MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 1024

KeyKind = Literal["token", "session", "link"]


class Account(msgspec.Struct):
    user: User
    serial: str  # tells this account from a removed one of the same name, whose keys must stay dead
    password: str | None = None  # an Argon2 hash
    subject: str | None = None  # who the identity provider says this is, from their first single sign-on

    def summary(self) -> dict[str, Any]:
        ways_in = {"has_password": self.password is not None, "single_sign_on": self.subject is not None}
        return {"name": self.user.name, **self.user.powers(), **ways_in}


class Key(msgspec.Struct):
    """What a secret opens. It is stored under the secret's hash, and the secret itself is not kept."""

    kind: KeyKind
    name: str
    serial: str
    expires: int | None = None


class UnknownUser(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"there is no user named {name!r}")


_decode_account = msgspec.json.Decoder(Account).decode
_decode_key = msgspec.json.Decoder(Key).decode
_hasher = PasswordHasher()


class Accounts:
    """Names match regardless of case. Every method blocks."""

    def __init__(self, store: Store, clock: Callable[[], int] = wall_clock) -> None:
        self._store = store
        self._clock = clock

    def all(self) -> list[Account]:
        return [_decode_account(record) for _, record in sorted(self._store.items(ACCOUNTS).items())]

    def find(self, name: str) -> Account | None:
        record = self._store.get(ACCOUNTS, fold_name(name))
        return _decode_account(record) if record else None

    def add(self, user: User, password: str | None = None) -> User:
        account = Account(_tidy(user), secrets.token_hex(8), None if password is None else _hash(password))
        commit = Commit()
        commit.expect(ACCOUNTS, fold_name(user.name), None)
        commit.put(ACCOUNTS, fold_name(user.name), msgspec.json.encode(account))
        try:
            self._save(commit)
        except Conflict:
            raise InputError(f"there is already a user named {user.name!r}") from None
        return account.user

    def change(self, user: User) -> User:
        """Give an existing user another role, officer id or set of jurisdictions."""
        account, commit = self._open(user.name)
        account.user = _tidy(msgspec.structs.replace(user, name=account.user.name))
        self._save(commit, account)
        return account.user

    def remove(self, name: str) -> None:
        account, commit = self._open(name)
        commit.delete(ACCOUNTS, fold_name(name))
        self._delete_keys(commit, lambda key: key.serial == account.serial)
        self._save(commit)

    def set_password(self, name: str, password: str) -> None:
        """Also signs the user out everywhere, since whoever knew the old password may be signed in."""
        hashed = _hash(password)
        account, commit = self._open(name)
        account.password = hashed
        self._delete_keys(commit, lambda key: key.serial == account.serial and key.kind != "token")
        self._save(commit, account)

    def check_password(self, name: str, password: str) -> User | None:
        account = self.find(name)
        try:
            # An unknown name costs as much as a known one, so that timing does not tell them apart.
            _hasher.verify((account and account.password) or _decoy(), password)
        except VerificationError:
            return None
        return account.user if account else None

    def check_subject(self, name: str, subject: str) -> User | None:
        """The user whom an identity provider vouches for. A name passed to someone else opens nothing."""
        if self.find(name) is None:
            return None
        account, commit = self._open(name)
        if account.subject is None:
            account.subject = subject
            self._save(commit, account)
        return account.user if account.subject == subject else None

    def issue(self, name: str, kind: KeyKind, lifetime: int | None = None) -> str:
        """A new secret that stands for the user, for `lifetime` microseconds or until revoked."""
        account, commit = self._open(name)
        secret = "nw_" + secrets.token_urlsafe(32)
        expires = None if lifetime is None else self._clock() + lifetime
        commit.put(KEYS, digest(secret), msgspec.json.encode(Key(kind, name, account.serial, expires)))
        self._save(commit)
        return secret

    def holder(self, secret: str, kind: KeyKind) -> User | None:
        """Whom a secret stands for, if it is of this kind and still good."""
        record = self._store.get(KEYS, digest(secret))
        key = _decode_key(record) if record else None
        if key is None or key.kind != kind or self._expired(key):
            return None
        account = self.find(key.name)
        return account.user if account and account.serial == key.serial else None

    def spend(self, secret: str, kind: KeyKind) -> User | None:
        """Like `holder`, and the secret never works again. Of two callers at once, one gets the user."""
        record = self._store.get(KEYS, digest(secret))
        user = self.holder(secret, kind)
        if user is None:
            return None
        commit = Commit()
        commit.expect(KEYS, digest(secret), record)
        commit.delete(KEYS, digest(secret))
        try:
            self._save(commit)
        except Conflict:
            return None
        return user

    def revoke(self, name: str) -> None:
        """End the user's tokens, sessions, links and password."""
        account, commit = self._open(name)
        account.password = None
        self._delete_keys(commit, lambda key: key.serial == account.serial)
        self._save(commit, account)

    def forget_expired(self) -> None:
        commit = Commit()
        self._delete_keys(commit, self._expired)
        if commit.writes:
            self._save(commit)

    def _expired(self, key: Key) -> bool:
        return key.expires is not None and key.expires <= self._clock()

    def _open(self, name: str) -> tuple[Account, Commit]:
        """An account, and a commit that holds only if nobody else changes the account first."""
        record = self._store.get(ACCOUNTS, fold_name(name))
        if record is None:
            raise UnknownUser(name)
        commit = Commit()
        commit.expect(ACCOUNTS, fold_name(name), record)
        return _decode_account(record), commit

    def _delete_keys(self, commit: Commit, unwanted: Callable[[Key], bool]) -> None:
        for hashed, record in self._store.items(KEYS).items():
            if unwanted(_decode_key(record)):
                commit.delete(KEYS, hashed)

    def _save(self, commit: Commit, changed: Account | None = None) -> None:
        if changed:
            commit.put(ACCOUNTS, fold_name(changed.user.name), msgspec.json.encode(changed))
        self._store.commit(commit)
        self._store.sync()


def fold_name(name: str) -> str:
    return name.strip().casefold()


def digest(secret: str) -> str:
    """Secrets are 256 random bits, so a fast hash protects them as well as a slow one would."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _tidy(user: User) -> User:
    name = user.name.strip()
    # An officer with no id would match the people who have no officer.
    officer = (user.officer or "").strip() or (name if user.role == "officer" else None)
    for what, text in [("name", name), ("officer id", officer or name)] + [
        ("jurisdiction", jurisdiction) for jurisdiction in user.jurisdictions
    ]:
        if not text.strip() or len(text) > MAX_NAME_LENGTH or not text.isprintable():
            raise InputError(f"a user's {what} must be 1 to {MAX_NAME_LENGTH} printable characters")
    if "/" in name or not name.strip("."):
        raise InputError("a user's name goes into addresses, so it cannot hold a slash or be only dots")
    return User(name, user.role, officer, tuple(sorted(set(user.jurisdictions))))


def _hash(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InputError(f"a password must have {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters")
    return _hasher.hash(password)


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_hex())
