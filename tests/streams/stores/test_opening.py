"""Safety checks, security and outages."""

import stat

import pytest
import redis

from models.errors import InputError
from streams.stores.connect import META, open_store
from streams.stores.redis import RedisStore
from streams.stores.settings import RedisSettings
from streams.stores.store import Commit, StoreUnavailable
from tests.certificates import issue
from tests.services import RedisServer, free_port, listening, until


def put(store, key, value, table="t"):
    commit = Commit()
    commit.put(table, key, value)
    store.commit(commit)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (("--appendonly", "no"), "appendonly yes"),
        (("--maxmemory-policy", "allkeys-lru"), "noeviction"),
        (("--appendfsync", "no"), "appendfsync always"),
    ],
)
def test_a_redis_that_could_lose_data_is_refused(tmp_path, setting, message):
    with RedisServer(tmp_path, *setting) as server, pytest.raises(InputError, match=message):
        RedisStore(RedisSettings(url=server.url))


def test_sync_waits_for_a_redis_that_syncs_each_second(tmp_path):
    with RedisServer(tmp_path, "--appendfsync", "everysec") as server:
        store, client = RedisStore(RedisSettings(url=server.url)), redis.Redis.from_url(server.url)
        put(store, "a", b"1")
        second = client.time()[0]
        store.sync()
        assert client.time()[0] > second
        assert client.info()["aof_pending_bio_fsync"] == 0


def test_tls_and_a_password(tmp_path):
    authority, certificate = issue(tmp_path)
    port = free_port()
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", certificate]
    with RedisServer(tmp_path, *tls, "--tls-ca-cert-file", authority, "--requirepass", "hush"):
        until(lambda: listening(port))
        right = {"url": f"rediss://127.0.0.1:{port}", "password": "hush", "ca_file": authority}
        right |= {"cert_file": certificate, "key_file": certificate}
        store = RedisStore(RedisSettings(**right))
        put(store, "a", b"1")
        assert store.get("t", "a") == b"1"
        for wrong in ({"password": "guess"}, {"ca_file": None}):
            with pytest.raises(StoreUnavailable) as refusal:
                RedisStore(RedisSettings(**right | wrong))
            assert "guess" not in str(refusal.value)


def test_a_full_redis_refuses_whole_commits_and_recovers(redis_url):
    store, client = RedisStore(RedisSettings(url=redis_url)), redis.Redis.from_url(redis_url)
    commit = Commit()
    commit.delete("t", "a")
    commit.put("t", "b", b"2")
    put(store, "a", b"1")
    client.config_set("maxmemory", 1)
    with pytest.raises(StoreUnavailable):
        store.commit(commit)
    assert store.items("t") == {"a": b"1"}
    client.config_set("maxmemory", 0)
    store.commit(commit)
    assert store.items("t") == {"b": b"2"}


def test_the_store_reconnects_after_redis_restarts(redis_server):
    store = RedisStore(RedisSettings(url=redis_server.url))
    put(store, "a", b"1")
    redis_server.kill()
    with pytest.raises(StoreUnavailable):
        store.get("t", "a")
    redis_server.start()
    put(store, "b", b"2")
    assert store.items("t") == {"a": b"1", "b": b"2"}


def test_the_embedded_store_is_private_and_a_later_format_is_refused(tmp_path):
    store = open_store(RedisSettings(), tmp_path / "data")
    put(store, "format", b"999", table=META)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "data").iterdir()} == {0o600}
    with pytest.raises(InputError, match="format 999"):
        open_store(RedisSettings(), tmp_path / "data")


def test_what_is_deleted_soon_leaves_the_embedded_stores_files(tmp_path, monkeypatch):
    monkeypatch.setattr("streams.stores.sqlite.CHECKPOINT_SECONDS", 0)
    store = open_store(RedisSettings(), tmp_path)
    commits = [Commit() for _ in range(3)]
    commits[0].put("people", "p", b"a secret " * 5000)
    commits[1].delete("people", "p")
    commits[2].put("ticks", "last", b"1")
    traces = []
    for commit in commits:
        store.commit(commit)
        traces.append(any(b"a secret" in file.read_bytes() for file in tmp_path.iterdir()))
    assert (traces[0], traces[-1]) == (True, False)


@pytest.mark.parametrize("cut", [3, 40, 120])
def test_a_commit_that_a_power_cut_tore_never_comes_back(redis_server, cut):
    def append(*values):
        commit = Commit()
        for value in values:
            commit.append("log", value)
        store.commit(commit)

    store = RedisStore(RedisSettings(url=redis_server.url))
    append(b"kept")
    append(b"torn", b"torn", b"torn")
    redis_server.kill()
    (file,) = redis_server.folder.glob("appendonlydir/*.incr.aof")
    file.write_bytes(file.read_bytes()[:-cut])
    redis_server.start()
    store = RedisStore(RedisSettings(url=redis_server.url))
    append(b"later", b"later")
    redis_server.kill()
    redis_server.start()
    store = RedisStore(RedisSettings(url=redis_server.url))
    assert store.read("log") == [(1, b"kept"), (2, b"later"), (3, b"later")]


def test_a_redis_that_forbids_a_rewrite_still_takes_commits(tmp_path):
    commit = Commit()
    commit.append("log", b"entry")
    server = RedisServer(tmp_path, "--rename-command", "BGREWRITEAOF", "")
    for count in (1, 2):
        with server:
            store = RedisStore(RedisSettings(url=server.url))
            store.commit(commit)
            assert store.last("log") == count
