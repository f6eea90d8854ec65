import os
import signal
import time

import psutil
import pytest

from tests.studio.driving import serving

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="It sends signals.")]


def starting_worker(server):
    """Once Python in it would take Ctrl-C for a KeyboardInterrupt."""
    while True:
        for child in psutil.Process(server.process.pid).children():
            if "spawn_main" in " ".join(child.cmdline()) and sum(child.cpu_times()[:2]) >= 0.02:
                return child
        time.sleep(0.002)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_studio_that_is_stopped_as_it_starts_ends_its_worker_first_and_in_silence(name, tmp_path):
    with serving("trolley --set target=2", tmp_path) as server:
        worker, number = starting_worker(server), getattr(signal, name)
        if number == signal.SIGINT:  # A terminal sends it to both.
            worker.send_signal(number)
        server.process.send_signal(number)
        server.process.wait(60)
        assert not worker.is_running()
