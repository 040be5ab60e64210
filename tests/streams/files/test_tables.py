import csv
import gzip
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from streams.files import sources
from streams.files.delimited import read_delimited
from streams.files.numbers import to_numbers
from streams.files.tables import read_table
from tests.streams.files.samples import json_lines, saved

CLEAN = "name,amount,share\nZoé b,1250,0.5\nAl,800,-12.25\n"
ROWS = [
    {"name": "Zoé b", "amount": "1250", "share": "0.5"},
    {"name": "Al", "amount": "800", "share": "-12.25"},
]
TYPED = [{"name": "Zoé b", "amount": 1250, "share": 0.5}, {"name": "Al", "amount": 800.0, "share": -12.25}]


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return packed.getvalue()


def workbook(**sheets):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(packed)
    return packed.getvalue()


def parquet(frame):
    packed = io.BytesIO()
    frame.write_parquet(packed)
    return packed.getvalue()


HABITS = {
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": "sep=;\nname;amount;share\nZoé b;1.250;0,5\nAl;800;-12,25\n",
    "thousands": 'name,amount,share\nZoé b,"1,250",0.5\nAl,800,\u221212.25\n',
    "thin spaces": "name;amount;share\nZoé b;1\u202f250;0,5\nAl;800;-12,25",
    "titles": "Monthly report,,\nMade on,Monday,\n\n" + CLEAN,
    "gaps, comments and totals": CLEAN.replace("\nAl", "\n,,\n\n# checked\nAl") + "Total,2050,\n",
    "padding": 'name , amount, share\n Zoe\u0301\u00a0b\0, "1250", 0.5\nAl\u00a0,800 ,-12.25\n',
    "units": CLEAN.replace("share\n", "share\n,USD,-\n"),
    "units in brackets": CLEAN.replace("share\n", "share\n(text),(USD),[%]\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN.replace("\nAl", "\nname,amount,share\nAl"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(data_csv=CLEAN, README_txt="Notes", _data_csv="\0"),
    "JSON Lines": json_lines(*TYPED),
    "JSON array": json.dumps(TYPED, indent=1),
    "Parquet": parquet(pl.DataFrame(TYPED)),
    "workbook": workbook(
        about=[["Notes"]], data=[["Title"], [], list(TYPED[0]), *(list(r.values()) for r in TYPED)]
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_each_way_of_saving_gives_the_clean_table(tmp_path, habit):
    assert read_table(saved(tmp_path, HABITS[habit], "table")).to_dicts() == ROWS


CELLS = st.text('ab "é,;\n', min_size=1, max_size=5).map("x{}y".format)


@given(st.lists(st.tuples(*[CELLS] * 6), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_cells_come_back_as_the_csv_module_wrote_them(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([list("abcdef"), *rows])
    assert read_delimited("a.csv", text.getvalue()).frame.rows() == rows


@pytest.mark.parametrize("first", ["Bo,some,few", ",unknown,NA", ",12,lots", ",some,"])
def test_a_first_row_with_words_for_numbers_is_not_taken_for_units(tmp_path, first):
    assert len(read_table(saved(tmp_path, CLEAN.replace("share\n", f"share\n{first}\n")))) == 3


def test_inch_marks_do_not_swallow_rows(tmp_path):
    frame = read_table(saved(tmp_path, 'item,n\n32" screen,1\nradio,2\n5" knife,3\n'))
    assert frame["item"].to_list() == ['32" screen', "radio", '5" knife']


def test_worksheets_with_the_same_columns_are_all_read(tmp_path):
    book = workbook(march=[["a", "b"], [1, datetime(2024, 3, 1, 22, 15)]], april=[["a", "b"], [2, "x"]])
    assert read_table(saved(tmp_path, book)).rows() == [("1", "2024-03-01 22:15:00"), ("2", "x")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_never_guessed(tmp_path, encoding):
    path = saved(tmp_path, CLEAN.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert read_table(path, encoding=encoding).to_dicts() == ROWS


def far_corner():
    book, packed = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ALL1000000"] = "x"
    book.save(packed)
    return packed.getvalue()


REFUSED = {
    "empty": ("\n\n", "the file is empty"),
    "open quote": ('a,b,c\n1,"x,3\n4,5,6\n7,8,9\n', "a quote opens on line 2"),
    "spilled row": ("a,b\n1,2\n3,4,5\n", "line 3: the row has more cells"),
    "bare decimal commas": ("id,when,x,y\na,b,1,5,2,5\nc,d,3,5,4,5\n", "decimal commas"),
    "point or thousands": ("a;b\nx;1.250\ny;800\n", "'1.250' in the column 'b' is ambiguous"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "cut short"),
    "cut zip": (zipped(a_csv=CLEAN)[:-9], "damaged"),
    "cut Parquet": (HABITS["Parquet"][:-9], "Parquet file cannot be read"),
    "damaged workbook": (HABITS["workbook"].replace(b"sheet1.xml", b"sheet9.xml", 1), "cannot be read"),
    "cut JSON": (HABITS["JSON array"][:-9], "not valid JSON"),
    "no data": (zipped(a_pdf="x"), "holds no CSV"),
    "unlike members": (zipped(a_csv=CLEAN, b_csv="x,y\n1,2\n"), "different columns"),
    "wide": (",".join(f"c{n}" for n in range(2001)), "2,001 columns"),
    "hollow": (",".join(f"c{n}" for n in range(2000)) + "\n" * 50_000, "100,000,000 cells"),
    "far corner": (far_corner(), "cells"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, case):
    content, cause = REFUSED[case]
    with pytest.raises(InputError, match=rf"a\.csv.*{cause}"):
        read_table(saved(tmp_path, content))


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(a_csv=data)])
def test_an_archive_may_not_swell_without_bound(tmp_path, pack):
    with pytest.raises(InputError, match="holds over 64 MiB"):
        read_table(saved(tmp_path, pack(b"0" * (sources.SMALL_FILE_BYTES + 1))))


def test_a_huge_file_is_refused_unread(tmp_path, monkeypatch):
    with (path := tmp_path / "a.csv").open("wb") as file:
        file.truncate(sources.MAX_FILE_BYTES + 1)
    monkeypatch.delattr(sources, "_read")
    with pytest.raises(InputError, match="over 2,048 MiB"):
        read_table(path)


def test_a_long_line_of_text_is_no_header(tmp_path):
    with pytest.raises(InputError, match="over 10,000 characters"):
        read_table(saved(tmp_path, "x" * 10_001))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")


@given(st.lists(st.integers(-(10**10), 10**10), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_survive_any_convention(cents, marks):
    written = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    assert to_numbers(pl.Series(written)).to_list() == [value / 100 for value in cents]


def test_a_comma_that_could_be_either_is_not_guessed():
    with pytest.raises(InputError, match="ambiguous"):
        to_numbers(pl.Series(["39,952"]))
    assert to_numbers(pl.Series(["39,952"]), small=True).to_list() == [39.952]
