import os
import signal

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import arowviz as av
from arowviz.analysis import studies, trials
from tests.streams import stream

LEARNERS = ["arow:r=0.1|1|10", (av.PassiveAggressive(), {"C": [0.01, 1]}), av.SNoW()]
DATA = [av.synthetic("paper", 400), av.synthetic("sparse", 300)]


def plan(**options):
    return av.Sweep(LEARNERS, DATA, noise=[0, 0.2], **options)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_each_row_is_a_run_that_can_be_opened():
    found = (sweep := plan(seeds=2)).run()
    assert len(found) == 2 * 2 * 2 * 6 and found.failure.eq("").all()
    for cell in (0, 17, 47):
        run = sweep.record(cell)
        assert (run.trace.mistake.sum(), 1 - run.test_score) == pytest.approx(
            found.loc[cell, ["mistakes", "test_error"]].tolist()
        )
    noisy = found[(found.noise == 0.2) & (found.seed == 1) & (found.data == DATA[0].name)]
    arow, pa = (sweep.record(cell) for cell in noisy.index[[0, 3]])
    assert arow.trace[["row", "label"]].equals(pa.trace[["row", "label"]]) and arow.trace.flipped.any()
    assert arow.tape.test.y.tolist() == DATA[0].y[arow.tape.test.origins].tolist()
    for _, group in found.groupby(["data", "learner", "noise", "seed"]):
        assert group.validation_error[group.chosen].tolist() == [group.validation_error.min()]


def test_folds_cover_every_row_once_and_no_row_serves_twice():
    splits = [trials.split(DATA[0], trials.Trial("", 0, fold, 4)) for fold in range(4)]
    assert sorted(np.concatenate([test.origins for _, _, test in splits])) == list(range(400))
    assert all(sorted(np.concatenate([part.origins for part in parts])) == list(range(400)) for parts in splits)


def test_mean_ranks_by_hand():
    errors = {"data": list("xxxyyy"), "learner": list("abcabc"), "test_error": [0.1, 0.2, 0.3, 0.5, 0.4, 0.4]}
    assert av.mean_ranks(pd.DataFrame(errors).assign(noise=0, chosen=True))[0].tolist() == [2, 1.75, 2.25]


def test_serial_parallel_and_dask_agree_when_a_worker_is_killed(client):
    serial, victims = plan(seeds=4).run(jobs=1), [next(iter(client.run(os.getpid).values()))]
    assert serial.equals(plan(seeds=4).run()) and serial.equals(plan(seeds=4).run(scheduler=client.scheduler.address))
    survived = plan(seeds=4).run(
        scheduler=client, progress=lambda _: victims and os.kill(victims.pop(), signal.SIGKILL)
    )
    assert serial.equals(survived) and not victims


def test_resume_and_a_failing_cell(tmp_path, monkeypatch):
    journal, whole = tmp_path / "journal", plan().run()

    def interrupt(share):
        if share > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        plan().run(resume=journal, progress=interrupt)
    journal.write_text(journal.read_text()[:-30])  # as after a kill
    shares = []
    assert plan().run(resume=journal, progress=shares.append).equals(whole) and shares[0] > 0.4
    changed = (LEARNERS, av.synthetic("paper", 400, seed=1))
    assert av.sweep(*changed, resume=journal).equals(av.sweep(*changed))
    found = av.sweep("kernel-arow:max_stored=5|500", DATA[0], seeds=1)
    assert "limit of 5" in found.failure[0] and found.chosen.tolist() == [False, True]
    (other := tmp_path / "data.csv").write_text("a,b\n")
    with pytest.raises(ValueError, match="not a sweep's journal"):
        plan().run(resume=other)


def test_an_edited_rule_is_not_resumed(tmp_path):
    class Mine(av.Rule):
        def step(self, margin, variance):
            return (1.0, 0.0) if margin <= 0 else (0.0, 0.0)

    first = av.sweep([Mine()], DATA[0], seeds=1, resume=tmp_path / "journal")
    Mine.step = lambda self, margin, variance: (0.0, 0.0)
    again = av.sweep([Mine()], DATA[0], seeds=1, resume=tmp_path / "journal")
    assert again.equals(av.sweep([Mine()], DATA[0], seeds=1)) and not again.equals(first)


def as_libsvm(X, y):
    return "".join(
        f"{label} {' '.join(f'{j}:{v!r}' for j, v in enumerate(row) if v)}\n"
        for row, label in zip(X.tolist(), y, strict=True)
    )


def test_streaming_equals_loading(write, monkeypatch):
    monkeypatch.setattr("arowviz.data.readers.source.BLOCK_BYTES", 200)
    path, arow = (
        write("rows.svm", as_libsvm(*stream(0, 300, width=40, density=0.1))),
        av.AROW(covariance="diagonal", passes=2),
    )
    streamed, run = av.train_streaming(arow, [path]), av.record(arow, av.load(path))
    assert streamed[1:] == (600, run.trace.mistake.sum(), run.trace["update"].sum())
    np.testing.assert_allclose(
        streamed.learner.decision_function(run.data), run.learner.decision_function(run.data), atol=1e-9
    )


def test_merged_shards_are_ridge_on_their_updates(write, client):
    X, y = stream(1, 300, density=0.4)
    paths = [write(f"{i}.svm", as_libsvm(X[i::3], y[i::3])) for i in range(3)]
    arow = av.AROW(covariance="full", fit_intercept=False, r=2)
    merged = av.train_shards(arow, paths, scheduler=client).learner
    used = np.concatenate(
        [np.arange(i, 300, 3)[av.record(arow, av.Dataset(X[i::3], y[i::3])).trace["update"]] for i in range(3)]
    )
    ridge = np.linalg.solve(X[used].T @ X[used] + 2 * np.eye(5), X[used].T @ (2 * y[used] - 1))
    np.testing.assert_allclose(merged.coef_[0], ridge[list(map(int, merged.feature_names_))], atol=1e-9)
    assert "not the sequential run" in merged.notes_[-1]


def test_diagonal_merge_by_hand():
    one, other = (
        av.AROW(fit_intercept=False).partial_fit([row], [1], classes=[0, 1]) for row in ({"a": 1}, {"b": 2, "a": 1})
    )
    merged = av.merge([one, other])  # a: precisions 2 and 2, means 1/2 and 1/6; b: precision 5, mean 1/3
    np.testing.assert_allclose([merged.variance_[0], merged.coef_[0]], [[1 / 3, 1 / 5], [4 / 9, 1 / 3]])


def test_winnow_shrugs_off_irrelevant_features():
    mistakes = studies.irrelevant_features((16, 128, 1024), seeds=1).pivot(
        index="irrelevant", columns="learner", values="mistakes"
    )
    assert mistakes.Winnow[1024] < 4 * mistakes.Winnow[16] and mistakes.Perceptron[1024] > 10 * mistakes.Perceptron[16]
