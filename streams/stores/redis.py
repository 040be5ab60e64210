"""The deployed store: Redis 7 or later. A table is a hash, a log is a stream, and a commit is one script."""

import hashlib
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.exceptions import NoPermissionError, NoScriptError
from redis.retry import Retry

from models.errors import InputError
from streams.stores.settings import RedisSettings
from streams.stores.store import Commit, Conflict, Store, StoreUnavailable

# The first line makes Redis refuse the whole script when memory is full, rather than fail part of the way.
# Each of KEYS comes with three of ARGV: an action, a key or number, and a value. Expectations come first.
_COMMIT = """#!lua
for i, name in ipairs(KEYS) do
  local action, key, value = ARGV[3 * i - 2], ARGV[3 * i - 1], ARGV[3 * i]
  if action == 'put' then redis.call('HSET', name, key, value)
  elseif action == 'append' then redis.call('XADD', name, '0-*', 'v', value)
  elseif action == 'expect' then if redis.call('HGET', name, key) ~= value then return i end
  elseif action == 'absent' then if redis.call('HEXISTS', name, key) == 1 then return i end
  elseif action == 'delete' then redis.call('HDEL', name, key)
  elseif action == 'drop' then redis.call('UNLINK', name)
  elseif action == 'trim' then redis.call('XTRIM', name, 'MINID', string.format('0-%d', key + 1))
  elseif action == 'skip' then redis.call('XADD', name, 'MAXLEN', '0', '0-' .. key, 'v', '')
  end
end
return 0
"""
_COMMIT_SHA = hashlib.sha1(_COMMIT.encode()).hexdigest()
_LOG_ACTIONS = {"append", "trim", "skip"}
_PATIENCE = 30  # seconds for the disk


class RedisStore(Store):
    """Refuses a Redis that could lose what it was given."""

    def __init__(self, settings: RedisSettings) -> None:
        self._prefix = settings.prefix
        self._client: Any = _connect(settings)
        self._syncing = threading.Lock()
        self._synced_from = 0.0
        with _reaching():
            self._fsync = self._check_safety()

    def _check_safety(self) -> str:
        """Returns the `appendfsync` setting."""
        info = self._client.info()
        if int(str(info["redis_version"]).split(".")[0]) < 7:
            raise InputError(f"Redis 7 or later is needed, and this is {info['redis_version']}")
        if not info.get("aof_enabled"):
            raise InputError(
                "Redis has no append-only file (AOF) and would lose events: set `appendonly yes`"
            )
        if info["maxmemory_policy"] != "noeviction":
            raise InputError(
                "Redis may evict keys, which would lose events: set `maxmemory-policy noeviction`"
            )
        try:
            fsync = self._client.config_get("appendfsync")["appendfsync"]
        except redis.ResponseError:
            fsync = "everysec"  # hosted services often forbid CONFIG; this is the default, and the safe guess
        if fsync == "no":
            raise InputError("Redis never forces its append-only file to disk: set `appendfsync always`")
        return fsync

    @property
    def syncs_at_once(self) -> bool:
        return self._fsync == "always"

    def _table(self, name: str) -> str:
        return f"{self._prefix}:table:{name}"

    def _log(self, name: str) -> str:
        return f"{self._prefix}:log:{name}"

    def commit(self, commit: Commit) -> None:
        keys: list[str] = []
        arguments: list[str | bytes] = []
        for (table, key), value in commit.expected.items():
            keys.append(self._table(table))
            arguments += ("absent", key, b"") if value is None else ("expect", key, value)
        for action, name, key, value in commit.writes:
            keys.append(self._log(name) if action in _LOG_ACTIONS else self._table(name))
            arguments += (action, key, value)
        with _reaching():
            try:
                failed = self._client.evalsha(_COMMIT_SHA, len(keys), *keys, *arguments)
            except NoScriptError:  # Redis has started since anyone last committed
                self._renew_log()
                failed = self._client.eval(_COMMIT, len(keys), *keys, *arguments)
        if failed:
            raise Conflict(list(commit.expected)[failed - 1][0])

    def _renew_log(self) -> None:
        """Have a restarted Redis rewrite its append-only file before anything is added to it.

        Redis mends a file that a power cut tore by dropping its last command, which can leave a commit
        open. At the following restart it would apply that half of a commit, and lose later writes.
        """
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            info = self._client.info("persistence", "keyspace")
            if not (info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]):
                renewed = info["aof_rewrites"] and info["aof_last_bgrewrite_status"] == "ok"
                if renewed or not any(name.startswith("db") for name in info):
                    return
                try:
                    self._client.bgrewriteaof()
                except redis.ResponseError as error:
                    if isinstance(error, NoPermissionError) or "unknown command" in str(error):
                        return  # a hosted service, which looks after its own files
            time.sleep(0.02 if info["aof_last_bgrewrite_status"] == "ok" else 1)
        raise StoreUnavailable("Redis has yet to rewrite its append-only file after a restart")

    def sync(self) -> None:
        """Under `everysec`, wait out the next fsync. WAITAOF would only cover one connection's writes."""
        if self.syncs_at_once:
            return
        asked = time.monotonic()
        with self._syncing, _reaching():
            if self._synced_from > asked:
                return  # a wait that began after this call has already covered it
            began = time.monotonic()
            idle_at = self._quiet_info(0)["server_time_usec"]
            # Redis starts an fsync of all it has written within a timer tick of a second after the last.
            self._quiet_info(idle_at + 1_250_000)
            self._synced_from = began

    def _quiet_info(self, not_before: int) -> dict[str, Any]:
        """INFO, from the first moment after `not_before` by Redis's clock at which no fsync is under way."""
        for _ in range(_PATIENCE * 50):
            info = self._client.info("server", "persistence")
            if info["aof_last_write_status"] != "ok":
                break
            if info["server_time_usec"] >= not_before and not info["aof_pending_bio_fsync"]:
                return info
            time.sleep(0.02)
        raise StoreUnavailable("Redis is not writing its append-only file to disk")

    def get_many(self, table: str, keys: Sequence[str]) -> list[bytes | None]:
        with _reaching():
            return self._client.hmget(self._table(table), keys) if keys else []

    def items(self, table: str) -> dict[str, bytes]:
        with _reaching():
            return {key.decode(): value for key, value in self._client.hgetall(self._table(table)).items()}

    def read(self, log: str, after: int = 0, limit: int = 1000) -> list[tuple[int, bytes]]:
        with _reaching():
            found = self._client.xrange(self._log(log), f"0-{after + 1}", count=limit)
        return [(int(number[2:]), fields[b"v"]) for number, fields in found]

    def last(self, log: str) -> int:
        with _reaching():
            if not self._client.exists(self._log(log)):
                return 0
            return int(self._client.xinfo_stream(self._log(log))["last-generated-id"][2:])

    def names(self) -> tuple[list[str], list[str]]:
        with _reaching():
            keys = sorted({key.decode(errors="replace") for key in self._client.scan_iter(count=1000)})
        tables, logs = self._table(""), self._log("")
        return (
            [key.removeprefix(tables) for key in keys if key.startswith(tables)],
            [key.removeprefix(logs) for key in keys if key.startswith(logs)],
        )

    def contents(self) -> Commit:
        while True:
            tables, logs = names = self.names()
            with _reaching(), self._client.pipeline() as transaction:
                for table in tables:
                    transaction.hgetall(self._table(table))
                for log in logs:
                    transaction.xrange(self._log(log)).xinfo_stream(self._log(log))
                replies = iter(transaction.execute())
            if self.names() == names:  # or else one appeared too late to be read
                break
        copy = Commit()
        for table in tables:
            for key, value in next(replies).items():
                copy.put(table, key.decode(), value)
        for log in logs:
            entries = [fields[b"v"] for _, fields in next(replies)]
            copy.copy_log(log, entries, int(next(replies)["last-generated-id"][2:]))
        return copy

    def memory(self) -> tuple[int, int]:
        """Bytes in use, and the most allowed; 0 is no limit."""
        with _reaching():
            info = self._client.info("memory")
        return info["used_memory"], info["maxmemory"]

    def close(self) -> None:
        self._client.close()


def _connect(settings: RedisSettings) -> redis.Redis:
    url = settings.url or ""
    tls = {
        "ssl_ca_certs": settings.ca_file,
        "ssl_certfile": settings.cert_file,
        "ssl_keyfile": settings.key_file,
    }
    options: dict[str, Any] = {name: file for name, file in tls.items() if file}
    if options and not url.startswith("rediss://"):
        raise InputError("Redis's certificate settings need a rediss:// URL")
    try:
        # No silent retries: a commit that is sent again after a lost reply could append twice.
        return redis.Redis.from_url(
            url,
            password=settings.password,
            socket_connect_timeout=5,
            socket_timeout=60,
            retry=Retry(NoBackoff(), 0),
            protocol=2,
            **options,
        )
    except ValueError:
        raise InputError("the Redis URL must look like redis://HOST:PORT or rediss://HOST:PORT") from None


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise StoreUnavailable(f"Redis: {error}") from error
