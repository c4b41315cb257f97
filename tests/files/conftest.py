import pytest

import schedgap as sg

TASKS = """\
id,arrival,length,memory,deadline
007,0,1200,100,1.8
NA,0,250.5,100,1.8
t 2,2.5,100,1000,2
"""
MACHINES = """\
id,speed,memory,down_from
slow,250,256,
fast,1000,1024,30
"""


@pytest.fixture
def read(tmp_path):
    """Import tasks and machines from text or bytes."""

    def run(tasks=TASKS, machines=MACHINES, **options):
        paths = {name: tmp_path / f"{name}.csv" for name in ("tasks", "machines")}
        for path, content in zip(paths.values(), (tasks, machines), strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return sg.from_frames("bot", **paths, **options)

    return run
