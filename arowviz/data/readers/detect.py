"""Which format a file is in, by its content and then by its name."""

import re
from pathlib import Path

from arowviz.data.readers.source import COMPRESSED, first_bytes

FORMATS = ("libsvm", "snow", "vw", "blitzer", "csv", "tsv", "table", "xlsx", "parquet", "arff", "text")
HEAD_BYTES = 1 << 16
_MAGIC = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx", b"PAR1": "parquet"}
_SUFFIXES = {"svm": "libsvm", "svmlight": "libsvm", "tab": "tsv"} | {name: name for name in FORMATS}
_NUMBER = rb"[+-]?[\d.]++(?:[eE][+-]?\d++)?"
_LINES = {
    "blitzer": re.compile(rb"#label#:|^(?:\S+:\d++ ){50}\S*[a-z]\S*:\d+ "),
    "vw": re.compile(rb"^\s*+(?:" + _NUMBER + rb"\s++(?:[^\s|]++\s*+){0,3})?\|\S*+ ++[^\s|]"),
    "libsvm": re.compile(rb"^\s*+(?:[^\s;]++\s++)?(?:qid:\d++\s++)?\d++:[^\s:;]++(?:\s++\d++:|\s*+$|\s*+#)"),
    "snow": re.compile(rb"^\s*+\d[\d\s,;()eE.+-]*+(?::\s*+$|:\s*+\d++\s*+[,(])"),
}


def plain_name(path: Path) -> Path:
    """The file's name without a compression suffix."""
    return Path(path.stem if path.suffix.lower() in COMPRESSED else path.name)


def detect(path: Path) -> str:
    """One of FORMATS. "table" is any other text, which may turn out to have no columns."""
    head = first_bytes(path, HEAD_BYTES)
    if head[:4] in _MAGIC:
        return _MAGIC[head[:4]]
    named = _SUFFIXES.get(plain_name(path).suffix.lower()[1:])
    if named in ("libsvm", "snow", "vw", "arff", "csv", "tsv"):
        return named
    # Only ASCII tells formats apart, so byte-order marks and UTF-16's zeros can go.
    lines = [line for line in head.translate(None, b"\0\xff\xfe\xef\xbb\xbf").splitlines() if line.strip()]
    lines = [line for line in lines if b"#label#" in line or line.lstrip()[:1] not in b"#%"][:20]
    if lines and lines[0].lstrip().lower().startswith(b"@relation"):
        return "arff"
    votes = {
        name: sum(bool(pattern.search(line[:4000] + line[4000:][-60:])) for line in lines)
        for name, pattern in _LINES.items()
    }
    best = max(votes, key=votes.__getitem__)
    bare_labels = sum(bool(re.fullmatch(_NUMBER, line.strip())) for line in lines)
    return best if votes[best] and 2 * votes[best] >= len(lines) - bare_labels else "table"
