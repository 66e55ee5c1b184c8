"""Run independent tasks on all cores."""

import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from reportgen.report.process import tidy_stop, tune_process

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_all(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    crashed: Callable[[Task], Result],
    workers: int | None,
) -> Iterator[Result]:
    """Each task's result, in order. ``crashed`` gives that of a task which kills its process."""
    # Loky starts fresh processes, so it is safe after Pango and Arrow have started threads, as a fork is
    # not. Unlike multiprocessing, it does not run the caller's script again in each.
    import loky

    workers = min(workers or loky.cpu_count(), len(tasks))
    if workers <= 1:
        yield from map(work, tasks)
        return
    done = 0
    while done < len(tasks):
        try:
            for result in _in_processes(work, tasks[done:], workers):
                done += 1
                yield result
        except loky.BrokenProcessPool:
            # Any running task may be the cause, most often by using up the memory. So try the next alone.
            try:
                yield from _in_processes(work, tasks[done : done + 1], 1)
            except loky.BrokenProcessPool:
                yield crashed(tasks[done])
            done += 1


def _in_processes(work: Callable[[Task], Result], tasks: Sequence[Task], workers: int) -> Iterator[Result]:
    import loky

    with (
        # Removed from here, since a worker that is killed cannot remove its own.
        tempfile.TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True) as folder,
        loky.ProcessPoolExecutor(
            min(workers, len(tasks)), initializer=_start_worker, initargs=(folder,)
        ) as pool,
    ):
        futures = [pool.submit(_run_task, work, task) for task in tasks]
        try:
            for future in futures:
                yield future.result()
        finally:
            for future in futures:
                future.cancel()


def _run_task(work: Callable[[Task], Result], task: Task) -> Result:
    with tidy_stop():
        return work(task)


def _start_worker(temporary_folder: str) -> None:
    # At Ctrl-C, tasks that have begun finish, so that none leaves a file half written.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process(temporary_folder)
