from concurrent.futures import ThreadPoolExecutor

import pytest

from models.errors import InputError
from nearwatch.access.accounts import KEYS, Accounts
from nearwatch.access.roles import User
from streams.stores.sqlite import SqliteStore

PASSWORD = "correct horse battery"


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def accounts():
    accounts = Accounts(SqliteStore())
    accounts.add(User("Ann", "operator"))
    return accounts


def test_no_secret_is_stored(store):
    accounts = Accounts(store)
    user = accounts.add(User("ann", "operator"), PASSWORD)
    secrets = {kind: accounts.issue("ann", kind) for kind in ("token", "session", "link")}
    stored = repr([store.items(table) for table in store.names()[0]])
    assert "$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, *secrets.values()) if secret in stored]
    assert [accounts.holder(secret, kind) for kind, secret in secrets.items()] == [user] * 3


def test_a_secret_opens_only_as_its_own_kind(accounts):
    link = accounts.issue("ann", "link")
    assert [accounts.holder(link, kind) for kind in ("token", "session")] == [None, None]


def test_a_secret_expires_and_is_then_forgotten():
    store, clock = SqliteStore(), Clock()
    accounts = Accounts(store, clock)
    accounts.add(User("ann", "operator"))
    session, token = accounts.issue("ann", "session", lifetime=100), accounts.issue("ann", "token")
    clock.now = 99
    assert accounts.holder(session, "session")
    clock.now = 100
    assert accounts.holder(session, "session") is None
    accounts.forget_expired()
    assert len(store.items(KEYS)) == 1
    assert accounts.holder(token, "token")


def test_of_many_who_spend_a_link_at_once_one_gets_in(store):
    accounts = Accounts(store)
    accounts.add(User("ann", "operator"))
    link = accounts.issue("ann", "link")
    with ThreadPoolExecutor(8) as pool:
        assert sum(user is not None for user in pool.map(accounts.spend, [link] * 16, ["link"] * 16)) == 1


def test_a_new_user_of_an_old_name_does_not_inherit_its_token(accounts):
    token = accounts.issue("ann", "token")
    accounts.remove("ANN")
    accounts.add(User("ann", "admin"))
    assert accounts.holder(token, "token") is None


def test_a_change_of_role_reaches_tokens_already_given(accounts):
    token = accounts.issue("ann", "token")
    accounts.change(User("ann", "analyst", jurisdictions=("b", "a", "b")))
    assert accounts.holder(token, "token") == User("Ann", "analyst", None, ("a", "b"))


def test_there_is_no_default_password(accounts):
    assert [accounts.check_password(name, "") for name in ("ann", "nobody")] == [None, None]


def test_a_new_password_ends_sessions_and_revoking_ends_everything(accounts):
    session, token = accounts.issue("ann", "session"), accounts.issue("ann", "token")
    accounts.set_password("ann", PASSWORD)
    assert accounts.holder(session, "session") is None
    assert (
        accounts.check_password(" ANN ", PASSWORD)
        == accounts.holder(token, "token")
        == User("Ann", "operator")
    )
    accounts.revoke("ann")
    assert accounts.holder(token, "token") is accounts.check_password("ann", PASSWORD) is None


def test_a_name_at_the_identity_provider_stays_with_its_first_holder(accounts):
    tries = [("ann", "first"), ("ann", "second"), ("ann", "first"), ("nobody", "first")]
    assert [bool(accounts.check_subject(*one)) for one in tries] == [True, False, True, False]


def test_an_officer_always_has_an_id(accounts):
    assert accounts.add(User("bo", "officer")).officer == "bo"
    assert accounts.add(User("cy", "officer", " ")).officer == "cy"
    assert accounts.add(User("di", "supervisor")).officer is None


@pytest.mark.parametrize(
    ("user", "password", "cause"),
    [
        (User("ann ", "admin"), None, "already a user"),
        (User(" ", "admin"), None, "name must be"),
        (User("a\nb", "admin"), None, "printable"),
        (User("a/b", "admin"), None, "slash"),
        (User("..", "admin"), None, "dots"),
        (User("bo", "admin", None, ("",)), None, "jurisdiction must be"),
        (User("bo", "admin"), "short", "12 to 1024"),
    ],
)
def test_bad_users_are_refused_with_the_cause(accounts, user, password, cause):
    with pytest.raises(InputError, match=cause):
        accounts.add(user, password)
    assert len(accounts.all()) == 1
