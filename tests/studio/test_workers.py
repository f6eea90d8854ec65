import os
import time
from contextlib import suppress

import pytest

from volleysim.core.progress import Progress
from volleysim.studio.work.workers import QueuedJob, Worker

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def start():
    worker = Worker()

    def start(question):
        worker.submit(job := QueuedJob(question, "a job", list))
        return job

    yield start
    worker.close()


def until(condition):
    while not condition():
        time.sleep(0.01)


def ended(job):
    until(lambda: not job.busy)
    return job


@pytest.mark.parametrize("stubborn", [False, True])
def test_a_job_tells_its_progress_and_stops_when_told_or_else_loses_its_process(start, stubborn):
    def endless():
        with Progress(False, 4, "work", "steps") as bar:
            bar.advance()
            while True:
                with suppress(*[KeyboardInterrupt] * stubborn):
                    time.sleep(0.05)

    first, job, queued = start(os.getpid), start(endless), start(os.abort)
    until(lambda: job.status[:2] == ("1 of 4 steps", 0.25))
    queued.cancel()
    job.cancel()
    assert ended(job).state == queued.state == "cancelled"
    assert (ended(start(os.getpid)).answer != first.answer) == stubborn


def test_a_fault_or_a_dead_process_is_told_and_the_next_job_runs(start):
    assert "ZeroDivisionError" in str(ended(start(lambda: 1 / 0)).problem)
    assert "process" in str(ended(start(lambda: os._exit(1))).problem)
    assert ended(start(lambda: 6 * 7)).answer == 42
