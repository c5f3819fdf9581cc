"""Columns of text as numbers, labels, categories and words."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from arowviz.data.labels import whole_if_possible
from arowviz.words import PLAIN_NUMBER, fold

MISSING = ("", "?")
MISSING_NUMBERS = (*MISSING, "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "-", "–", "—", ".")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    r"(?i)(?:[a-z]{3,9},? )?(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4})"
    rf"|\d\d?[a-z.]{{0,2}}[- ]{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?[a-z]{{0,2}},? \d{{4}})(?:[T, ]+\d\d?:\d\d.*)?"
)
_PLAIN = f"^{PLAIN_NUMBER}$"
_GROUPED = {".": r"^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$", ",": r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"}


def is_text(column: Any) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def flags(column: Any) -> np.ndarray:
    return np.asarray(column, bool)


def by_value(column: Any, work: Callable[[Any], Any]) -> np.ndarray:
    """`work(column)`, done once for each distinct cell where they repeat."""
    if len(column) < 10_000 or len(pc.unique(column[:1000])) > 100:
        return np.asarray(work(column))
    values, places = distinct(column)
    return np.asarray(work(values))[places]


def among(column: Any, words: Iterable[str]) -> np.ndarray:
    return by_value(column, lambda cells: pc.is_in(pc.utf8_lower(cells), pa.array(list(words), cells.type)))


def numbers_or_nan(column: Any) -> np.ndarray:
    """Plainly written numbers, rounded as Python's `float` rounds them."""
    if pa.types.is_temporal(column.type):
        return np.full(len(column), np.nan)
    try:
        if len(column) > 100:
            column[:100].cast(pa.float64())  # a cast that fails is slow, so try a few cells first
        return np.asarray(column.cast(pa.float64(), safe=False))
    except pa.ArrowInvalid:
        return by_value(
            column, lambda cells: pc.if_else(pc.match_substring_regex(cells, _PLAIN), cells, None).cast(pa.float64())
        )


def typed_numbers(column: Any, decimal: str) -> np.ndarray:
    """Numbers as people type them, with `decimal` as the mark and any grouping, currency or percent sign."""
    column = pc.replace_substring_regex(column, r"^\((.*)\)$|^(.*\d)-$", r"-\1\2")
    column = pc.replace_substring_regex(column, r"(\d)[\p{Zs}'’](\d{3})", r"\1\2")
    column = pc.replace_substring_regex(pc.replace_substring(column, "−", "-"), r"\p{Zs}?[$€£%]\p{Zs}?|^'", "")
    grouping = "," if decimal == "." else "."
    column = pc.if_else(
        pc.match_substring_regex(column, _GROUPED[decimal]), pc.replace_substring(column, grouping, ""), column
    )
    if decimal == ",":
        column = pc.replace_substring(pc.replace_substring(column, ".", "point"), ",", ".")
    return numbers_or_nan(column)


def distinct(column: Any) -> tuple[Any, np.ndarray]:
    """The distinct cells, and each cell's place among them."""
    coded = pc.dictionary_encode(column)
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    return coded.dictionary, np.asarray(coded.indices)


def spellings(column: Any, known: Iterable[str] = ()) -> tuple[np.ndarray, np.ndarray]:
    """Like `distinct`, but cells that differ only in case or spacing take the known or the commonest spelling."""
    values, places = distinct(column if is_text(column) else column.cast(pa.string()).fill_null(""))
    words = values.to_pylist()
    if len(words) > 20 and all(len(word) == 1 for word in words):  # an alphabet, where a is not A
        return np.array(words, object), places
    by_rarity = [words[i] for i in np.argsort(-np.bincount(places, minlength=len(words)), kind="stable")[::-1]]
    usual = {_essence(word): word for word in (*by_rarity, *known)}
    return np.array([usual[_essence(word)] for word in words], object), places


def _essence(word: str) -> str:
    """pandas writes whole numbers as 1.0 once a value is missing."""
    return word[:-2] if word.endswith(".0") and word[:-2].lstrip("-").isdigit() else fold(word)


def are_codes(column: Any, numbers: np.ndarray) -> bool:
    """Whether labels that read as `numbers` are names, such as 1.1 and 1.10, which reading would merge."""
    if not is_text(column) or len(spelled := pc.unique(column)) > 1000 or len(spelled) == len(np.unique(numbers)):
        return False
    return bool(
        (numbers % 1).any() or abs(numbers).max() >= 2**53 or flags(pc.match_substring_regex(spelled, r"^0\d")).any()
    )


def as_labels(column: Any, known: Iterable[str] = ()) -> np.ndarray:
    """Numbers if every cell is one, and otherwise words."""
    numbers, known = numbers_or_nan(column), list(known)
    if np.isfinite(numbers).all() and not known and not are_codes(column, numbers):
        return whole_if_possible(numbers)
    words, places = spellings(column, known)
    return words[places]


def indicators(owners: np.ndarray, words: Any, places: np.ndarray, n_rows: int) -> tuple[Any, list[str]]:
    """A 1 in row `owners[i]` for the word `words[places[i]]`, and the columns' words, sorted."""
    words = pa.array(words, pa.large_string())
    names = pc.unique(words).sort()  # by UTF-8 bytes, which is Python's order too
    columns = np.asarray(pc.index_in(words, names))[places]
    X = sparse.csr_matrix((np.ones(len(owners)), (owners, columns)), (n_rows, len(names)))
    X.data[:] = 1
    return X, names.to_pylist()


def word_features(column: Any) -> tuple[Any, list[str]]:
    """Which lower-cased words of two or more letters or digits each text has."""
    # Cut at spaces first, so that the slow pattern sees each distinct piece only once.
    lists = pc.utf8_split_whitespace(column)
    pieces, places = distinct(pc.list_flatten(lists))
    starts = np.concatenate(([0], np.cumsum(pc.list_value_length(lists))))
    by_piece = sparse.csr_matrix((np.ones(len(places)), places, starts), (len(column), len(pieces)))
    lists = pc.utf8_split_whitespace(pc.replace_substring_regex(pc.utf8_lower(pieces), r"[^\pL\pN\pM_]+", " "))
    words, owners = pc.list_flatten(lists), np.asarray(pc.list_parent_indices(lists))
    long_enough = flags(pc.greater(pc.utf8_length(words), 1))
    values, places = distinct(words.filter(long_enough))
    by_word, names = indicators(owners[long_enough], values, places, len(pieces))
    X = (by_piece @ by_word).tocsc().tocsr()  # which sorts each row
    X.data[:] = 1
    return X, names
