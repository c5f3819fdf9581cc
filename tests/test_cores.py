import os
import subprocess
import sys
import threading

import pytest

from arowviz.compiled.cores import on_two_cores


def output_of(program, **environment):
    code = f"from arowviz.compiled.cores import *\n{program}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60, env=os.environ | environment)
    return done.stdout.decode().strip()


def test_both_calls_run_at_once_and_answer_in_order():
    meeting = threading.Barrier(2, timeout=30)
    assert on_two_cores(lambda: (meeting.wait(), "a")[1], lambda: (meeting.wait(), "b")[1]) == ["a", "b"]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        on_two_cores(int, lambda: 1 / 0)


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux has affinities")
def test_the_calls_keep_to_different_cores_and_the_caller_to_all():
    allowed = os.sched_getaffinity(0)
    one, other = on_two_cores(*[lambda: os.sched_getaffinity(0)] * 2)
    assert one | other == allowed == os.sched_getaffinity(0)
    assert one.isdisjoint(other) == (len(allowed) > 1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_it_works_in_a_forked_process():
    assert (
        output_of("on_two_cores(int, int)\nos.wait() if os.fork() else print(on_two_cores(int, float))") == "[0, 0.0]"
    )


def test_it_works_in_a_thread_that_outlives_the_main_one():
    late = "lambda: (threading.main_thread().join(), print(on_two_cores(int, float)))"
    assert output_of(f"on_two_cores(int, int)\nthreading.Thread(target={late}).start()") == "[0, 0.0]"


def test_numbas_setting_holds_it_to_one_core():
    assert output_of("print(has_second_core())", NUMBA_NUM_THREADS="1") == "False"
