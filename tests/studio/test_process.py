"""How a worker's process ends a job."""

import signal
from multiprocessing import Pipe

import cloudpickle

from volleysim.studio.work.process import Status, _Process


def test_a_stop_that_a_library_wraps_in_its_own_error_is_still_a_stop(capsys):
    process = _Process(pipe=None)

    def stop(number, frame):
        process._stopping = 1
        process._interrupt(number, frame)

    def job():
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ValueError("wrapped") from None

    before = signal.signal(signal.SIGINT, stop)
    try:
        assert process._answer(1, cloudpickle.dumps(job)).state == "cancelled"
    finally:
        signal.signal(signal.SIGINT, before)
    assert not capsys.readouterr().err
    assert process._answer(2, cloudpickle.dumps(lambda: 1 / 0)).state == "failed"


def test_news_for_a_server_that_was_killed_raises_nothing():
    ours, servers = Pipe()
    servers.close()
    with ours:
        _Process(ours)._send(Status())
