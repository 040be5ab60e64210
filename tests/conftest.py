"""Fixtures for every test: real data, real services, and seeded property tests."""

import os
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from streams.kafka.settings import KafkaSettings, Topics
from streams.stores.redis import RedisStore
from streams.stores.settings import RedisSettings
from streams.stores.sqlite import SqliteStore
from tests.services import Broker, RedisServer, missing

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own deployment settings must not steer the commands under test.
for name in [name for name in os.environ if name.startswith("NEARWATCH_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        missing("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def redis_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path_factory):
    if request.param == "redis":
        opened = RedisStore(RedisSettings(url=request.getfixturevalue("redis_url")))
    else:
        opened = SqliteStore(tmp_path_factory.mktemp("sqlite") / "nearwatch.db")
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture
def kafka(broker):
    """Settings for the shared broker, with topics and a group that no other test uses."""
    tag = uuid.uuid4().hex[:8]
    topics = Topics(**{field: f"{tag}-{field}" for field in Topics.__struct_fields__})
    return KafkaSettings(servers=broker.address, group=tag, topics=topics, partitions=4, session_timeout=6)
