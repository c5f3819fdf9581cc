import bz2
import gzip
import io
import lzma
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import arowviz as av
from arowviz.data.readers.source import whole_bytes

CLEAN = """id,weight,colour,note,label
1,1.5,red,firm and sweet to taste,ripe
2,1200.25,green,"hard, sour and very small",raw
3,,red,soft and sweet all through,ripe
4,-3,green,not yet ready to eat,raw
5,8,red,very sweet and juicy flesh,ripe
"""
FRAME = pd.read_csv(io.StringIO(CLEAN))


def same(data, other):
    names, others = ([name.casefold() for name in d.feature_names] for d in (data, other))
    return names == others and data.y.tolist() == other.y.tolist() and (data.X != other.X).nnz == 0


def test_columns_of_every_kind(write):
    data = av.load(write("fruit.csv", CLEAN))
    assert [c.kind for c in data.preparation.columns] == ["ignored", "number", "category", "text", "label"]
    assert data.feature_names[:4] == ["weight", "colour=green", "colour=red", "note:all"]
    assert data.X[:, 0].toarray().ravel().tolist() == [v / 1200.25 for v in (1.5, 1200.25, 0, -3, 8)]
    assert data.texts[1] == "hard, sour and very small" and data.X[1].nnz == 7
    assert av.load(write("fruit.csv", CLEAN), scale="none").X[1, 0] == 1200.25


SEMICOLONS = FRAME.to_csv(index=False, sep=";", decimal=",")
VARIANTS = {
    "semicolons": SEMICOLONS,
    "grouped digits": SEMICOLONS.replace("1200,25", "1.200,25"),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "pandas index": FRAME.to_csv(),
    "spaces": CLEAN.replace(",", ", ").replace("hard,  ", "hard, "),
    "title": "Orchard survey, 2024\n\n" + CLEAN,
    "padded title": "Orchard survey,,,,\nExported,today,,,\n,,,,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "blank rows": CLEAN.replace("raw\n", "raw\n\n,,,,\n  \n"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,1206.75,,,\n",
    "header again": CLEAN.replace("4,-3", CLEAN.splitlines()[0] + "\n4,-3"),
    "capitals": CLEAN.replace("weight,colour,note,label", " Weight ,COLOUR,Note,LABEL").replace(
        "flesh,ripe", "flesh, Ripe "
    ),
    "n/a": CLEAN.replace("3,,", "3,N/A,"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "Parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_reads_as_the_clean_file(variant, write):
    assert same(av.load(write("variant", VARIANTS[variant])), av.load(write("clean.csv", CLEAN)))


def test_spreadsheet_with_a_cover_sheet_and_a_title(write, tmp_path):
    with pd.ExcelWriter(tmp_path / "fruit.xlsx") as book:
        pd.DataFrame({"About": ["fruit"]}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.assign(picked=pd.Timestamp("2024-05-01")).to_excel(
            book, sheet_name="Rows", index=False, startrow=3, startcol=1
        )
        book.sheets["Rows"]["B1"] = "Orchard survey"
    assert same(av.load(tmp_path / "fruit.xlsx"), av.load(write("clean.csv", CLEAN)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("-3", "3 kg"), r"line 5: '3 kg' in the column 'weight' is not a finite number"),
        (CLEAN.replace("-3", "inf"), "line 5: 'inf'"),
        (CLEAN.replace("eat,raw", "eat,"), "line 5: the label in 'label' is missing"),
        (CLEAN.replace("yet ready", "yet, ready"), "line 5: the row has 6 cells"),
        (CLEAN.replace("not yet", '"not yet'), "line 5: a cell opens with a quote"),
        (CLEAN.replace("colour", "weight"), "more than one column is named weight"),
        ("size;label\n1,200;a\n2,500;b\n", "line 2: '1,200' .* can be read two ways"),
        ("sex,age,smokes\nm,1.5,no\nf,2.5,yes\n", "not clear which column is the label; name one of sex, smokes"),
        ("a,label\n", "no rows"),
        ("", "no rows"),
        ("It was a dark night.\nAnd stormy.\nThe rain fell in torrents all night.\n", "confusion set"),
    ],
)
def test_unclear_or_faulty_table_names_the_cause(text, message, write):
    with pytest.raises(av.DataError, match=message):
        av.load(write("rows", text))


def test_options_correct_a_guess(write):
    path = write("rows.csv", "sex;zip;size;smokes\nm;10;1,200;no\nf;20;2,500;yes\n")
    data = av.load(path, label="SMOKES", kinds={"zip": "category", "sex": "ignored"}, decimal=",", scale="none")
    assert data.feature_names == ["zip=10", "zip=20", "size"] and data.X.toarray().tolist() == [
        [1, 0, 1.2],
        [0, 1, 2.5],
    ]


def test_like_matches_columns_by_name_and_keeps_the_scale(write):
    data = av.load(write("train.csv", CLEAN))
    test = av.load(write("test.csv", "Label,note,colour,weight\nRIPE,sweet pulp,Red,2400.5\n"), like=data)
    assert test.feature_names == [*data.feature_names, "note:pulp"] and test.classes.tolist() == ["raw", "ripe"]
    assert test.X[0, :3].toarray().tolist() == [[2, 0, 1]] and test.y.tolist() == ["ripe"]
    unlabelled = av.load(write("new.csv", "weight,colour,note\n1,red,sweet\n"), like=data, labelled=False)
    assert av.AROW().fit(data).predict(unlabelled).tolist() == ["ripe"]
    with pytest.raises(av.DataError, match="no column 'weight'"):
        av.load(write("test.csv", "label,note,colour\nripe,sweet,red\n"), like=data)


def test_without_a_header_no_row_is_lost(write):
    X = np.random.default_rng(0).random((40, 3))
    for separator in (",", " ", "\t", "   "):
        text = "".join(f"{separator.join(map(repr, row))}{separator}{i % 2}\n" for i, row in enumerate(X.tolist()))
        assert np.array_equal(av.load(write("rows", text), scale="none").X.toarray(), X)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("rain,hot,y\n" + "sun,hot,n\nrain,mild,n\nsun,mild,y\n" * 5, 16),
        ("male,smoker,sick\n" + "male,y,n\nfemale,n,y\n" * 5, 10),
        ("the film was there\tneutral\n" + "".join(f"a film of {i} parts\t{'ab'[i % 2]}\n" for i in range(10)), 11),
        ("2019,2020,label\n" + "1.5,2.5,a\n3.5,4.5,b\n" * 2, 4),
    ],
)
def test_a_doubtful_first_row(text, rows, write):
    assert len(av.load(write("rows", text), label=-1)) == rows


@pytest.mark.parametrize(
    ("labels", "classes"),
    [("1.1 1.10 1.2", 3), ("01 1 001", 3), ("9007199254740992 9007199254740993", 2), ("1 +1 1.0 0", 2)],
)
def test_labels_that_only_look_like_equal_numbers(labels, classes, write):
    assert (
        len(av.load(write("rows.csv", "x,label\n" + "".join(f"0.5,{label}\n" for label in labels.split()))).classes)
        == classes
    )


@pytest.mark.parametrize(
    "text",
    [
        "good film, really fun\nso dull, so\n",
        'Text\n"good film, really fun"\nso dull, so\n',
        "good film, really fun\ta\nso dull, so\tb\n",
    ],
)
def test_text_to_predict_is_not_cut(text, write):
    data = av.load(write("train.csv", "text,label\ngood film,a\nso dull,b\n"))
    assert av.load(write("new.txt", text), like=data, labelled=False).texts.tolist() == [
        "good film, really fun",
        "so dull, so",
    ]


def test_like_matches_values_across_types(write):
    frame = pd.DataFrame({"size": [1, 2], "wet": [True, False], "label": [True, False]})
    data = av.load(write("a.parquet", frame.to_parquet()), kinds={"size": "category"})
    assert same(av.load(write("b.csv", frame.astype({"size": float}).to_csv(index=False)), like=data), data)


def test_several_tables_are_one(write):
    header, *rows = CLEAN.splitlines(keepends=True)
    parts = [write("a.csv", header + "".join(rows[:2])), write("b.csv", header + "".join(rows[2:]))]
    assert same(av.load(parts), av.load(write("clean.csv", CLEAN)))


def test_a_small_file_takes_little_memory(write):
    path = write("small.csv", b"a,label\n1,x\n2,y\n")
    tracemalloc.start()
    try:
        assert whole_bytes(path) == path.read_bytes()
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()
