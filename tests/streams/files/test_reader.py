import io
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from streams.files.options import FileOptions
from streams.files.reader import read_files
from streams.files.selection import in_time_order
from streams.ledger import settle
from streams.settings import CategorySettings
from tests.streams.files.samples import HEADER, event, json_lines, read, refusals, saved, times

WHERE = "2024-03-01,-75.1,39.9"


def ids(reading):
    return [incident.id for incident in reading.incidents]


def test_rows_that_share_an_id_are_one_incident_with_all_its_offenders(tmp_path):
    rows = ["a,18-24,M,65+", "a,18-24,M,<18", "b,UNKNOWN,U,25-44", "a,25-44,F,65+"]
    header = "date,lon,lat,JURISDICTION_CODE,INCIDENT_KEY,PERP_AGE_GROUP,PERP_SEX,VIC_AGE_GROUP\n"
    reading = read(tmp_path, header + "".join(f"{WHERE},2,{row}\n" for row in rows))
    assert [(i.id, i.jurisdiction, i.offenders) for i in reading.incidents] == [
        ("a", "default", [{"age": "18-24", "sex": "M"}, {"age": "25-44", "sex": "F"}]),
        ("b", "default", None),
    ]
    assert reading.joined == 2


def test_too_many_offenders_cost_their_incident_and_none_is_dropped_unseen(tmp_path):
    rows = [f"{name},{WHERE},o{n}" for name, count in (("a", 501), ("b", 500)) for n in range(count)]
    reading = read(tmp_path, "\n".join(["id,date,lon,lat,offender_id", *rows]))
    assert [(i.id, len(i.offenders)) for i in reading.incidents] == [("b", 500)]
    assert refusals(reading) == [("a.csv, id 'a'", "too_large")]


def test_a_bare_age_may_be_a_victims_and_is_left_alone(tmp_path):
    content = f"date,lon,lat,age,entry\n{WHERE},23,window\n"
    (plain,) = read(tmp_path, content, attributes=("age", "hometown")).incidents
    assert (plain.offenders, plain.attributes) == (None, None)
    (told,) = read(tmp_path, content, columns={"offender.age": "age"}, attributes=("entry",)).incidents
    assert (told.offenders, told.attributes) == ([{"age": 23}], {"entry": "window"})


def test_rows_without_ids_stay_apart_and_keep_their_ids_however_the_file_is_saved(tmp_path):
    first = read(tmp_path, f"date,lon,lat\n{WHERE}\n{WHERE}\n2024-03-02,-75.2,39.9\n")
    again = read(tmp_path, "lat;lon;date\n39,9;-75,2;2 Mar 2024\n" + "39,90;-75,10;01.03.2024\n" * 2)
    assert len(set(ids(first))) == 3
    assert ids(first) == ids(again)


def test_blank_and_failed_ids_join_nothing(tmp_path):
    reading = read(
        tmp_path,
        "id,date,lon,lat\n"
        + "".join(f"{name},{WHERE}\n" for name in ["", "", "#REF!", "#REF!", "007", "12.0"]),
    )
    assert len(set(ids(reading))) == 6
    assert ids(reading)[:2] == ["007", "12"]


def test_ids_that_a_spreadsheet_rounded_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"rounded the ids in 'id' to the likes of 2\.01625E\+11"):
        read(tmp_path, f"id,date,lon,lat\n2.01625E+11,{WHERE}\n")


def test_an_id_on_unlike_rows_is_pointed_out_and_can_be_ignored(tmp_path):
    content = f"{HEADER}\n1,{WHERE},theft\n1,{WHERE},arson\n"
    reading = read(tmp_path, content)
    assert [incident.category for incident in reading.incidents] == ["arson"]
    assert "differ in time, place or kind" in reading.notes[-1]
    assert len(read(tmp_path, content, columns={"id": ""}).incidents) == 2


@pytest.mark.parametrize(
    ("columns", "cause"), [({"colour": "id"}, "no field `colour`"), ({"id": "ref"}, "no column 'ref'")]
)
def test_a_mistyped_column_option_is_named(tmp_path, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, f"{HEADER}\n1,{WHERE},theft\n", columns=columns)


def test_categories_that_differ_only_in_punctuation_are_pointed_out(tmp_path):
    content = json_lines(event("a"), event("b", category="THEFT "), event("c", category="Theft."))
    assert "'theft' and 'theft.' differ only" in read(tmp_path, content).notes[0]
    assert not read(tmp_path, content, groups={"theft": ("theft", "theft.")}).notes


def test_a_bad_line_never_stops_its_neighbours(tmp_path):
    bad = ["{", "null", event("b", lon="west"), event("c", lon=0, lat=0), event("d", "2999-01-01T00:00:00Z")]
    bad += [json.dumps(event("e", lat=float("nan"))), event("f", attributes={"note": "x" * 300_000})]
    content = (
        json_lines(event("a"), *bad, "").encode() + b'{"id": "\xff"}\n' + json_lines(event("z")).encode()
    )
    reading = read(tmp_path, content, "a.jsonl")
    assert ids(reading) == ["a", "z"]
    reasons = [
        "undecodable",
        "wrong_type",
        "wrong_type",
        "bad_coordinates",
        "bad_time",
        "undecodable",
        "too_large",
    ]
    assert refusals(reading) == [
        *((f"a.jsonl:{n}", r) for n, r in enumerate(reasons, 2)),
        ("a.jsonl:10", "undecodable"),
    ]


def test_a_file_of_broken_lines_names_the_first(tmp_path):
    with pytest.raises(InputError, match=r"a\.jsonl, line 1: "):
        read(tmp_path, '{"id": 1,}\n{"id": 2,}\n', "a.jsonl")


def test_a_bad_row_never_stops_its_neighbours(tmp_path):
    rows = [
        f"a,{WHERE},theft",
        f"b,{WHERE},theft, petty",
        "",
        f"c,{WHERE},{'x' * 300}",
        "d,2024-03-01",
        f"z,{WHERE},theft",
    ]
    reading = read(tmp_path, "\n".join([HEADER, *rows]))
    assert ids(reading) == ["a", "z"]
    assert dict(refusals(reading)) == {
        "a.csv:3": "undecodable",
        "a.csv:5": "too_large",
        "a.csv:6": "missing_field",
    }


@pytest.mark.parametrize("name", [str, int], ids=["as events", "as a table"])
def test_a_correction_or_retraction_never_overtakes_what_it_changes(tmp_path, name):
    one, two, three = map(name, "123")
    lines = [event(one, "2024-03-09T00:00:00Z"), event(two, "2024-03-05T00:00:00Z"), event(three)]
    lines += [event(one, "2024-03-02T00:00:00Z"), {"id": two, "retracted": True}]
    reading = read(tmp_path, json_lines(*lines), "a.jsonl")
    assert [(i.id, i.time and i.time.day) for i in reading.incidents] == [
        ("3", 1),
        ("2", 5),
        ("2", None),
        ("1", 9),
        ("1", 2),
    ]


def test_tables_carry_revisions_and_retractions(tmp_path):
    rows = [f"a,{WHERE},theft,2,", f"a,{WHERE},arson,1,no", f"b,{WHERE},theft,,", "b,,,,,,TRUE"]
    reading = read(tmp_path, "\n".join([HEADER + ",revision,retracted", *rows]))
    table = settle(reading.incidents, CategorySettings())[0]["default"]
    assert (table.ids, table.categories[table.rows["category"][0]]) == (["a"], "theft")


VERSIONS = st.fixed_dictionaries(
    {
        "id": st.sampled_from("abc"),
        "time": st.sampled_from([f"2024-03-0{day}T00:00:00Z" for day in (1, 2, 3)]),
    },
    optional={"category": st.just("arson"), "revision": st.integers(0, 2), "retracted": st.just(True)},
)


def standing(incidents):
    tables = settle(incidents, CategorySettings())[0].values()
    return [
        (name, t.time[row], t.categories[t.rows["category"][row]])
        for t in tables
        for row, name in enumerate(t.ids)
    ]


@given(st.lists(VERSIONS, min_size=1, max_size=10))
def test_sorting_and_filtering_leave_the_same_versions_standing(tmp_path_factory, versions):
    folder = tmp_path_factory.getbasetemp()
    content = json_lines(event("z", category="arson"), *(event("") | version for version in versions))
    arrived = read(folder, content, "versions.jsonl", arrival_order=True).incidents
    assert standing(in_time_order(arrived)) == standing(arrived)
    filtered = read(folder, content, "versions.jsonl", categories=("ARSON",)).incidents
    assert standing(filtered) == [row for row in standing(arrived) if row[2] == "arson"]


def test_an_unwanted_row_is_filtered_even_if_it_is_bad(tmp_path):
    rows = [f"a,{WHERE},Theft", "b,2024-03-01,,,theft", "c,2024-03-01,,,arson", *[f"d,{WHERE},arson"] * 2]
    content = "\n".join([HEADER, *rows])
    reading = read(tmp_path, content, categories=(" THEFT",))
    assert (ids(reading), refusals(reading), reading.filtered) == (["a"], [("a.csv:3", "missing_field")], 3)
    assert ids(read(tmp_path, content, categories=("Fire",), groups={"fire": ("Arson",)})) == ["d"]
    with pytest.raises(InputError, match=r"no incident has the category 'thieft'.*Theft"):
        read(tmp_path, content, categories=("thieft",))


def test_parquet_keeps_nested_offenders_and_zones(tmp_path):
    frame = pl.DataFrame(
        [event("a", offenders=[{"id": "o1", "age": 23}, {"id": "o2"}]), event("b", offenders=None)]
    )
    packed = io.BytesIO()
    frame.with_columns(pl.col("time").str.to_datetime("%+", time_zone="Asia/Tokyo")).write_parquet(packed)
    reading = read(tmp_path, packed.getvalue())
    assert [i.offenders for i in reading.incidents] == [[{"id": "o1", "age": 23}, {"id": "o2"}], None]
    assert times(reading) == ["2024-03-01T19:00:00+09:00"] * 2


def test_supervision_events_are_told_apart_by_their_fields(tmp_path):
    table = saved(
        tmp_path, "Event ID,Date,Client ID,Type,Positive,Dose\ns1,2024-03-02,007,Drug test,TRUE,2.5\n"
    )
    checked_in = {"id": "s2", "time": "2024-03-01T09:00:00Z", "person": "p1", "type": "check_in"}
    log = saved(
        tmp_path, json_lines(event("a"), event("b"), checked_in, {"id": "s2", "retracted": True}), "b.jsonl"
    )
    reading = read_files([table, log], FileOptions())
    assert ids(reading) == ["a", "b"]
    assert [(e.id, e.person, e.type, e.attributes) for e in reading.supervision] == [
        ("s2", "p1", "check_in", None),
        ("s2", None, None, None),
        ("s1", "007", "drug_test", {"Dose": 2.5, "Positive": True}),
    ]


@pytest.mark.parametrize(
    ("files", "crs", "counts", "choice"),
    [
        (
            "philadelphia/*",
            None,
            (161_321, 1_737, 0),
            "id=objectid, time=dispatch_date_time, category=text_general_code",
        ),
        (
            "chicago/*",
            None,
            (6_957, 73, 0),
            "id=ID, time=Date, category=Primary Type, area=District, lon=Longitude",
        ),
        ("dc/*", None, (2_985, 0, 2), "id=CCN, time=START_DATE, time_end=END_DATE, reported=REPORT_DAT"),
        ("nyc/shootings*", None, (21_626, 0, 4_595), "time_of_day=OCCUR_TIME, offender.age=PERP_AGE_GROUP"),
        (
            "nyc/queens*",
            None,
            (13_224, 0, 0),
            "category=OFNS_DESC, area=ARREST_PRECINCT, offender.age=AGE_GROUP",
        ),
        ("knox/*", "EPSG:26971", (970, 0, 0), "time=date, lon=x, lat=y"),
    ],
)
def test_real_portal_files_need_no_column_options(shared_data, files, crs, counts, choice):
    reading = read_files(sorted(shared_data.glob(files)), FileOptions(crs=crs))
    assert (reading.read, len(reading.rejections), reading.joined) == counts
    assert choice in reading.notes[0]
    assert {incident.jurisdiction for incident in reading.incidents} == {"default"}
