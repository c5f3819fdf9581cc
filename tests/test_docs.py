"""The examples in the README, the docs and the notebooks run as written."""

import doctest
import importlib
import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import arowviz
from arowviz.frames.charts import CHARTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REVIEWS = "label\ttext\n" + "pos\ta fine warm film\nneg\ta dull film\nneg\tdull and cold\npos\tfine acting\n" * 10


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_page(page, write, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(arowviz.Dashboard, "show", lambda page: page.close())
    write("reviews.tsv", REVIEWS), write("more.tsv", REVIEWS), write("rows.snow", "0,5,6:\n1,6,7:\n" * 5)
    write("a.svm", "1 1:1\n-1 2:1\n" * 5), write("b.svm", "1 1:1 3:1\n-1 2:1\n" * 5)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "example"}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^arowviz (.*)", code, re.MULTILINE) * (language == "sh"):
            status, _, error = command(*shlex.split(line))
            assert status == 0, error
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / (target or page.name)
        headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        assert linked.exists() and anchor in ["", *(h.lower().replace(" ", "-").replace("'", "") for h in headings)]


def test_every_chart_is_listed():
    listed = (ROOT / "docs" / "notebooks.md").read_text(encoding="utf-8")
    assert [name for name in CHARTS if f"`{name}`" not in listed] == []


@pytest.mark.parametrize(
    "module", ["data.dataset", "learners.gaussian.arow", "learners.gaussian.own_rule", "learners.snow.learner"]
)
def test_docstrings(module):
    failed, tried = doctest.testmod(importlib.import_module(f"arowviz.{module}"))
    assert tried and not failed


@pytest.mark.parametrize("path", sorted((ROOT / "apps").glob("*.ipynb")), ids=lambda path: path.name)
def test_notebook(path):
    notebook = NotebookClient(nbformat.read(path, 4), timeout=300).execute()
    assert all(cell.outputs for cell in notebook.cells if cell.cell_type == "code")
