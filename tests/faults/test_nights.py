"""A short bad night for each kind of deployment: every fault once."""

import sys

import pytest

from tests.faults.nights import EmbeddedNight, KafkaNight


@pytest.mark.skipif(sys.platform != "linux", reason="the faults use /proc and prlimit")
@pytest.mark.timeout(500)
@pytest.mark.parametrize(("night", "count"), [(KafkaNight, 8), (EmbeddedNight, 4)])
def test_nothing_is_lost_doubled_or_changed(night, count, tmp_path):
    struck, alerts = night(tmp_path, seed=1, count=count).run()
    assert set(struck) == set(night.faults)
    assert alerts > 10
