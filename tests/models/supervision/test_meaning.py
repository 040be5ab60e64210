import pytest

from models.supervision.meaning import meaning

POSITIVE, NEGATIVE = ("positive_tests", {"drug_use": True}), ("negative_tests", None)
JOB_LOST, IN_WORK = ("job_losses", {"unemployed": True}), (None, {"unemployed": False})


@pytest.mark.parametrize(
    ("kind", "attributes", "expected"),
    [
        ("drug_test", {"result": " POS "}, POSITIVE),
        ("drug_test", {"result": True}, POSITIVE),
        ("drug_test", {"positive": "Y"}, POSITIVE),
        ("drug_test", {"passed": 0}, POSITIVE),
        ("drug_test", {"outcome": "Failed", "substance": "thc"}, POSITIVE),
        ("drug_test", {"result": "not-detected"}, NEGATIVE),
        ("drug_test", {"positive": "false"}, NEGATIVE),
        ("drug_test", {"result": "no_show", "positive": False}, ("missed_tests", None)),
        ("drug_test", {"result": "negative", "positive": True}, ("unclear_tests", None)),
        ("drug_test", {"result": "pending"}, ("unclear_tests", None)),
        ("drug_test", {"result": "N/A"}, ("unclear_tests", None)),
        ("drug_test", {}, ("unclear_tests", None)),
        ("employment", {"employed": "no"}, JOB_LOST),
        ("employment", {"unemployed": True}, JOB_LOST),
        ("employment", {"status": "Part-time"}, IN_WORK),
        ("employment", {"status": "?"}, (None, {"unemployed": None})),
        ("residence", {"homeless": True}, ("moves", {"fixed_residence": False})),
        (
            "residence",
            {"fixed_residence": 1, "residence": "Rural"},
            ("moves", {"fixed_residence": True, "residence": "Rural"}),
        ),
        ("residence", {"status": "with a cousin"}, ("moves", {"fixed_residence": None})),
        ("residence", {"moved": False}, (None, None)),
        ("programme", {"status": "dropped_out"}, ("programme_absences", None)),
        ("programme", {"attended": True}, ("programme_sessions", None)),
        ("programme", {"status": "referred"}, (None, None)),
        ("missed_appointment", {"excused": "yes"}, (None, None)),
        ("missed_appointment", {"excused": "no"}, ("missed_appointments", None)),
        ("check_in", {"attended": False}, ("missed_appointments", None)),
        ("updated", {"employed": "yes"}, (None, {"employed": "yes", "unemployed": False})),
    ],
)
def test_spellings(kind, attributes, expected):
    assert meaning(kind, attributes) == expected
