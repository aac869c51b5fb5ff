"""One row for each person, and no zero for work that may be theirs."""

from terms import canvas, moodle

ZERO = '[term]\nmissing = "zero"\n'


def test_a_person_is_one_row_on_every_platform_with_no_roster(term):
    course = term(4, ZERO)
    course.grade(0, {canvas("sampleann", 11): 3, canvas("kimbo", 12): 0})
    course.grade(1, {canvas("otherann", 11): 3, canvas("kimbo", 12): 3})
    course.grade(2, {moodle("Ann Sample", 501): 3, moodle("Bo Kim", 502): 3})
    course.grade(3, {moodle("Ann Sample", 502): 3})
    assert course.totals() == {"kimbo_12": "25", "sampleann_11": "50"}
    assert course.lab_totals(3) == {"Ann Sample_502": 3, "kimbo_12": 0}


def test_each_lab_s_own_roster_may_use_other_ids(term):
    course = term(2, ZERO)
    first = course.roster(
        ["id", "Canvas ID", "email"], ["u1", 11, "a@x.example"], ["u2", 12, "b@x.example"], name="1"
    )
    second = course.roster(
        ["id", "email"], ["007", "A@x.example"], ["008", "b@x.example"], name="2"
    )
    course.grade(0, {canvas("liwei", 11): 3, canvas("liwei", 12): 0}, roster=first)
    course.grade(1, {"007/lab.ipynb": 3, "008/lab.ipynb": 1.5}, roster=second)
    assert course.totals() == {"u1": "50", "u2": "12.5"}


def test_namesakes_are_neither_joined_nor_given_zero(term):
    course = term(2, ZERO)
    course.grade(0, {moodle("Li Wei", 1): 4, moodle("Li Wei", 2): 1, moodle("Bo Kim", 3): 3})
    course.grade(1, {moodle("Li Wei", 5): 4, moodle("Bo Kim", 1): 3})
    rows = course.rows().values()
    assert [row["Term total (%)"] for row in rows] == ["50", "", "", ""]
    assert all("may be theirs" in row["Status"] for row in rows if row["Name"] == "Li Wei")
    assert 0 not in course.lab_totals(1).values()


def test_a_stranger_s_work_holds_back_a_zero_until_the_roster_explains_it(term):
    course, listed = term(1, ZERO), [["id", "name"], ["u1", "Robert Sample"], ["u2", "Bo Kim"]]
    course.roster(*listed)
    course.grade(0, {moodle("Bob Sample", 1): 3, moodle("Bo Kim", 2): 3})
    assert course.totals()["u1"] == ""
    assert course.lab_totals(0)["u1"] is None
    course.roster(*listed, ["u3", "Bob Sample"])
    assert course.totals()["u1"] == "0"


def test_nothing_unknown_is_zero(term):
    course = term(3)
    course.roster(["id"], *"abcd")
    course.grade(0, {f"{who}/lab.ipynb": 3 for who in "abcd"})
    course.grade(1, {"a/lab.ipynb": 3, "b/lab.ipynb": b"{", "c/lab.ipynb": (3, "Unmarked")})
    assert course.totals() == {"a": "50", "b": "", "c": "", "d": ""}
    course.settings(ZERO + "drop_lowest = 5")
    assert course.totals() == {"a": "50", "b": "", "c": "", "d": "50"}
    course.settings(
        ZERO + '[labs.lab01]\ndeadline = "2020-01-01"\nextensions = { d = "2999-01-01" }'
    )
    assert "not due yet" in course.rows()["d"]["Status"]
    course.settings(ZERO + "[labs.lab02]\nweight = 2")
    assert set(course.totals().values()) == {""}
    assert course.rows("lab00", "lab01")["d"]["Term total (%)"] == "25"
