import pytest
from sklearn.utils.estimator_checks import check_estimator

from arowviz.learners.catalogue import LEARNERS

EXPECTED_FAILURES = {
    "check_do_not_raise_errors_in_init_or_set_params": "a bad setting is refused as soon as it is set",
    "check_dtype_object": "a cell that is no number is a DataError with its row, not a TypeError",
    "check_estimators_empty_data_messages": "a stream may have no rows yet",
    "check_supervised_y_2d": "a column of labels is taken without a warning",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", LEARNERS)
def test_check_estimator(name):
    results = check_estimator(LEARNERS[name](), expected_failed_checks=EXPECTED_FAILURES, on_fail=None)
    assert {r["check_name"] for r in results if r["status"] == "xfail"} == set(EXPECTED_FAILURES)
    assert {r["check_name"]: str(r["exception"])[:150] for r in results if r["status"] == "failed"} == {}
