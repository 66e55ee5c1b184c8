import os

from reportgen.report.batch.workers import run_all


def test_a_task_that_kills_its_process_stops_no_other():
    def work(task):
        return os._exit(1) if task == 1 else (task, os.getpid())

    results = list(run_all(work, range(4), lambda task: ("crashed", None), workers=2))
    assert [task for task, _ in results] == [0, "crashed", 2, 3]
    assert os.getpid() not in [process for _, process in results]
