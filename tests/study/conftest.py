import time

import pytest

import schedgap as sg


@pytest.fixture
def small():
    return [sg.generate("bot", tasks=24, batch_size=6, seed=seed) for seed in (1, 2)]


@pytest.fixture
def no_report(monkeypatch):
    """The report has tests of its own, and takes seconds to draw."""
    monkeypatch.setattr("schedgap.experiments.report.report", lambda folder: folder)


@pytest.fixture
def in_process(monkeypatch, no_report):
    """Do the work here instead of in workers, and list it. For tests of what is run, not of where."""
    import pickle
    from concurrent.futures import Future

    done = []

    def submit(_pool, message, _timeout_s):
        done.append(work := pickle.loads(message))
        future = Future()
        future.set_result(work.perform(lambda: None))
        return future

    monkeypatch.setattr("schedgap.experiments.study.pools.LocalPool.submit", submit)
    return done


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
