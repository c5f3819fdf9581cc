"""Real data to try: some that ships with Python and scikit-learn, and some that scikit-learn downloads."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.preparation import Column, Preparation
from arowviz.errors import DataError


class Sample(NamedTuple):
    title: str
    make: Callable[[], Dataset]
    offline: bool = True


def _scaled(X: Any, y: Any, names: Any) -> Dataset:
    largest = np.abs(X).max(axis=0).astype(np.float64)
    largest[largest == 0] = 1
    data = Dataset(X / largest, y, names)
    columns = [Column(name, "number", scale) for name, scale in zip(data.feature_names, largest.tolist(), strict=True)]
    data.preparation = Preparation("table", [*columns, Column("label", "label")], header=True)
    return data


def _bundled(name: str) -> Dataset:
    from sklearn import datasets

    found = getattr(datasets, f"load_{name}")()
    labels = found.target if name == "digits" else found.target_names[found.target].tolist()
    return _scaled(found.data, labels, found.feature_names)


def _python_docs(confusion: str) -> Dataset:
    from pydoc_data.topics import topics

    from arowviz.data.readers.prose import spelling_task

    return spelling_task("\n".join(topics.values()), confusion, "")


def _newsgroups() -> Dataset:
    from sklearn.datasets import fetch_20newsgroups

    from arowviz.data.readers.prose import text_table
    from arowviz.data.tables.encode import prepare

    found = fetch_20newsgroups(n_retries=1, delay=0.1)
    return prepare(text_table("", [found.target_names[code] for code in found.target], found.data), "label")


def _rcv1() -> Dataset:
    from sklearn.datasets import fetch_rcv1

    found = fetch_rcv1(n_retries=1, delay=0.1)
    corporate = found.target[:, list(found.target_names).index("CCAT")].toarray()[:, 0]
    return Dataset(found.data, np.where(corporate, 1, -1), copy=False)


def _digit_images(openml_id: int, first_label: int) -> Dataset:
    from sklearn.datasets import fetch_openml

    found = fetch_openml(data_id=openml_id, as_frame=False, n_retries=1, delay=0.1)
    return _scaled(found.data, found.target.astype(int) - first_label, found.feature_names)


SAMPLES = {
    "digits": Sample("Digits (8×8 pixels)", partial(_bundled, "digits")),
    "breast-cancer": Sample("Breast cancer", partial(_bundled, "breast_cancer")),
    "wine": Sample("Wine", partial(_bundled, "wine")),
    "a-an": Sample("a or an (Python's docs)", partial(_python_docs, "a/an")),
    "is-are": Sample("is or are (Python's docs)", partial(_python_docs, "is/are")),
    "20newsgroups": Sample("20 Newsgroups", _newsgroups, offline=False),
    "rcv1": Sample("RCV1", _rcv1, offline=False),
    "mnist": Sample("MNIST", partial(_digit_images, 554, 0), offline=False),
    "usps": Sample("USPS", partial(_digit_images, 41082, 1), offline=False),
}


def sample(name: str) -> Dataset:
    """A real data set by name. The last four of SAMPLES are downloaded once, into scikit-learn's cache."""
    found = SAMPLES.get(name.lower().replace("_", "-").replace(" ", "-"))
    if found is None:
        raise ValueError(f"there is no sample called {name!r}; choose from {', '.join(SAMPLES)}")
    try:
        data = found.make()
    except OSError as error:
        offline = ", ".join(other for other, one in SAMPLES.items() if one.offline)
        raise DataError(
            f"{found.title} must be downloaded, and that failed ({error}). These need no network: {offline}"
        ) from None
    data.name = found.title
    return data
