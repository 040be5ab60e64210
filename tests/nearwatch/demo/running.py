"""The real command, in a process of its own."""

import json
import signal
import subprocess
from contextlib import contextmanager

from tests.services import NEARWATCH, environment, running


@contextmanager
def demo(folder, *words, **settings):
    """Gives what it printed. It must stop cleanly on Ctrl+C, and leave nothing behind."""
    (temporary := folder / "temporary").mkdir()
    argv = [*NEARWATCH, "demo", "--no-browser", "--port", 0, "--json", *words]
    env = environment(**settings) | {"TMPDIR": str(temporary)}
    with running(argv, stdout=subprocess.PIPE, env=env, cwd=folder) as process, process.stdout:
        yield json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert list(temporary.iterdir()) == []
