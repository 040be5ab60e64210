"""What every store must do."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from streams.stores.store import Commit, Conflict


def write(store, *actions):
    commit = Commit()
    for action, *arguments in actions:
        getattr(commit, action)(*arguments)
    store.commit(commit)


def test_records_are_put_replaced_deleted_and_dropped(store):
    write(
        store,
        ("put", "t", "a", b"1"),
        ("put", "t", "b", b"2"),
        ("put", "u", "a", b"3"),
        ("put", "t", "a", b"4"),
    )
    assert store.items("t") == {"a": b"4", "b": b"2"}
    write(store, ("delete", "t", "a"), ("delete", "t", "never"))
    assert store.get_many("t", ["a", "b"]) == [None, b"2"]
    write(store, ("drop", "t"))
    assert (store.items("t"), store.get("u", "a"), store.get_many("u", [])) == ({}, b"3", [])


def test_any_text_is_a_name_and_any_bytes_are_a_value(store):
    name, value = "Zürich *:{1}'\n\0/007", bytes(range(256))
    write(store, ("put", name, name, value), ("put", name, "007", b""), ("append", name, value))
    assert store.items(name) == {name: value, "007": b""}
    assert store.read(name) == [(1, value)]
    assert store.names() == ([name], [name])


def test_logs_are_numbered_paged_and_trimmed_without_reusing_numbers(store):
    assert (store.last("log"), store.read("log")) == (0, [])
    write(store, *[("append", "log", b"%d" % n) for n in range(1, 601)])
    assert store.read("log", after=8, limit=2) == [(9, b"9"), (10, b"10")]
    assert [number for number, _ in store.entries("log")] == list(range(1, 601))
    write(store, ("trim", "log", 99))
    assert store.read("log", limit=1) == [(100, b"100")]
    write(store, ("trim", "log", 600), ("trim", "unknown", 5))
    assert (store.last("log"), store.read("log")) == (600, [])
    write(store, ("append", "log", b"next"))
    assert store.read("log") == [(601, b"next")]


def test_a_new_log_can_start_at_any_number(store):
    write(store, ("skip", "log", 41), ("append", "log", b"x"), ("skip", "empty", 7))
    assert (store.read("log"), store.last("empty"), store.read("empty")) == ([(42, b"x")], 7, [])


@pytest.mark.parametrize(
    "expectation", [("t", "a", b"other"), ("t", "a", None), ("t", "b", b""), ("u", "a", b"1")]
)
def test_a_failed_expectation_writes_nothing(store, expectation):
    write(store, ("put", "t", "a", b"1"))
    with pytest.raises(Conflict):
        write(store, ("append", "log", b"x"), ("put", "t", "a", b"2"), ("expect", *expectation))
    assert (store.items("t"), store.last("log")) == ({"a": b"1"}, 0)


def test_racing_writers_lose_no_update(store):
    def increment(_):
        while True:
            seen = store.get("t", "n")
            try:
                return write(
                    store, ("expect", "t", "n", seen), ("put", "t", "n", b"%d" % (int(seen or 0) + 1))
                )
            except Conflict:
                continue

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increment, range(60)))
    store.sync()
    assert store.get("t", "n") == b"60"


def test_a_commit_may_be_large(store):
    write(store, *[("put", "t", str(n), b"v") for n in range(20_000)], ("append", "log", bytes(8_000_000)))
    assert (len(store.items("t")), len(store.read("log")[0][1])) == (20_000, 8_000_000)
