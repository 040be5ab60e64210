from hypothesis import given, settings
from hypothesis import strategies as st

from nearwatch.access import audit as module
from nearwatch.access.audit import AuditLog
from nearwatch.access.roles import User
from streams.stores.sqlite import SqliteStore

ADMIN = User("root", "admin")

entries = st.tuples(st.sampled_from(["ann", "bo"]), st.sampled_from(["north", "south", None]))


@settings(max_examples=60)
@given(st.lists(entries, max_size=40), st.integers(0, 40), st.integers(1, 9), st.integers(1, 20))
def test_paging_gives_each_kept_match_once_newest_first(recorded, forgotten, limit, scan):
    clock = iter(range(1000)).__next__
    log = AuditLog(SqliteStore(), clock)
    for user, jurisdiction in recorded:
        log.record(user, "person.read", None, jurisdiction)
    log.trim(len(recorded) - forgotten)
    found, before = [], None
    page, module._PAGE = module._PAGE, 4
    try:
        while True:
            reader = User("n", "admin", None, ("north",))
            some, before = log.search(reader, before=before, limit=limit, user="ANN", scan=scan)
            found += [entry.number for entry in some]
            if before is None:
                break
    finally:
        module._PAGE = page
    expected = [n for n, entry in enumerate(recorded, 1) if entry == ("ann", "north") and n > forgotten]
    assert found == expected[::-1]


def test_an_entry_says_who_did_what_to_whom(store):
    log = AuditLog(store, lambda: 0)
    log.record(User("ann", "officer", "u7"), "person.override", "p42", "north", band="high")
    log.record("(command line)", "user.add", "bo")
    (entry,), _ = log.search(ADMIN, action="person", target="p42")
    assert (entry.user, entry.role, entry.details) == ("ann", "officer", {"band": "high"})
    assert entry.time.isoformat() == "1970-01-01T00:00:00+00:00"
