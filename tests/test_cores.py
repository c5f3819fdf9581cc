import os
import subprocess
import sys
import threading
from unittest import mock

import pytest

from arowviz.compiled import cores
from arowviz.compiled.cores import on_two_cores


def output_of(program, **environment):
    code = f"import os, threading, time\nfrom arowviz.compiled.cores import *\n{program}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60, env=os.environ | environment)
    return done.stdout.decode().strip()


def test_both_calls_run_at_once_and_answer_in_order():
    meeting = threading.Barrier(2, timeout=30)
    assert on_two_cores(lambda: (meeting.wait(), "a")[1], lambda: (meeting.wait(), "b")[1]) == ["a", "b"]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        on_two_cores(lambda: 1 / 0, int)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems place the thread themselves")
def test_the_other_thread_keeps_off_the_callers_core():
    allowed = os.sched_getaffinity(0)
    with mock.patch.object(cores, "_current_core", lambda: min(allowed)):
        theirs, ours = on_two_cores(*[lambda: os.sched_getaffinity(0)] * 2)
    assert ours == allowed
    assert theirs == ({core for core in allowed if (core - min(allowed)) % 2} or allowed)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_it_works_in_a_forked_process():
    assert (
        output_of("on_two_cores(int, int)\nos.wait() if os.fork() else print(on_two_cores(int, float))") == "[0, 0.0]"
    )


def test_it_works_in_a_thread_that_outlives_the_main_one():
    late = "lambda: (threading.main_thread().join(), time.sleep(0.2), print(on_two_cores(int, float)))"
    assert output_of(f"on_two_cores(int, int)\nthreading.Thread(target={late}).start()") == "[0, 0.0]"


def test_numbas_setting_holds_it_to_one_core():
    assert output_of("print(has_second_core())", NUMBA_NUM_THREADS="1") == "False"
