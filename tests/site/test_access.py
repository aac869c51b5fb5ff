"""Who reaches what."""

import re
import ssl
import subprocess
import urllib.request
from http.cookiejar import CookieJar

import pytest
from courses import BIN
from marking import Client, hand_in, key_of, link_for, site
from records import everything_stored
from week import LAB, QUESTION, read_rows, write_rows

from autograder.base.errors import CourseError
from autograder.frontends.web import guard
from autograder.operations.access import local_token

RANKS = ["stranger", "student", "marker", "instructor"]
# Any route that is not here is for staff. Opening one wider takes a line here as well.
LEAST_RANK = {
    "/signin/{token}": "stranger",
    "/static/{name}": "stranger",
    "/": "student",
    "/signout": "student",
    "/preferences": "student",
    "/mark/{lab}/question/{item}/worths": "instructor",
    "/teach/{lab}": "instructor",
    "/teach/{lab}/extend": "instructor",
    "/teach/{lab}/publish": "instructor",
}
STUDENTS_ONLY = "/lab/"  # here the lab is not open, so they find nothing under it


def student_links(tiny):
    write_rows(tiny.course.roster, [["id", "name", "email"], ["a", "Sample A", "a@example.edu"]])
    tiny.cli("invite", "--url", "http://127.0.0.1/", "--output", "links.csv")
    return read_rows(tiny.root / "links.csv")


def test_every_route_as_a_stranger_and_as_each_role(tiny):
    hand_in(tiny, {"a": "Private words"})
    app, [row] = site(tiny), student_links(tiny)
    links = {"stranger": None, "student": row["link"]}
    links |= {role: link_for(tiny, role, role=role) for role in RANKS[2:]}
    names = {"lab": LAB, "item": QUESTION, "key": key_of(tiny, "a"), "number": 0, "name": "site.js"}
    names |= {"attempt": 1, "language": "en"}
    assert all(type(route) is guard.Guarded for route in app.routes)
    for role, link in links.items():
        client, before = Client(app, link), everything_stored(tiny.course)
        for route in sorted(app.routes, key=lambda route: route.path == "/signout"):
            token = (link or row["link"]).rpartition("/")[2]
            path = route.path_format.format(**names, token=token)
            if "POST" in route.methods:
                assert client.http.post(path, json={}).status_code == 403  # with no CSRF token
                response = client.post(path, None)
            else:
                response = (Client(app) if "token" in route.path else client).http.get(path)
            allowed = RANKS.index(role) >= RANKS.index(LEAST_RANK.get(route.path, "marker"))
            expected = (200, 400) if allowed else (401 if role == "stranger" else 403,)
            if route.path.startswith(STUDENTS_ONLY):
                expected = {"stranger": (401,), "student": (404, 422)}.get(role, (403,))
            assert response.status_code in expected, (role, path)
            assert "default-src 'none'" in response.headers["content-security-policy"]
            if role in RANKS[:2]:
                assert not re.search("Private words|names the noise|variances add", response.text)
        assert client.http.get("/").status_code == 401  # signed out by now
        assert role in RANKS[2:] or everything_stored(tiny.course) == before


def test_links_are_stored_hashed_and_revoked_with_their_sessions(tiny):
    [row] = student_links(tiny)
    assert list(row.values())[:3] == ["a", "Sample A", "a@example.edu"]
    assert list(row) == ["id", "name", "email", "link"]
    with pytest.raises(CourseError, match="cannot be shown twice"):
        student_links(tiny)
    told = tiny.cli("invite", "--url", "http://127.0.0.1", "--marker", "Ann", "--marker", "Bo")
    app, links = site(tiny), re.findall(r"http\S+", told)
    for token in (link.rpartition("/")[2] for link in [*links, row["link"]]):
        assert len(token) * 6 >= 128
        assert token.encode() not in tiny.course.gradebook.read_bytes()
    ann, bo = (Client(app, link) for link in links)
    tiny.cli("invite", "--revoke", "ann")
    assert [one.http.get("/").status_code for one in (ann, bo)] == [401, 200]
    for link in (links[0], links[1][:-1], f"/signin/{local_token(tiny.course)}"):
        assert ann.http.get(link).status_code == 401
    assert ann.http.get(link_for(tiny, "Ann")).status_code == 200


def test_names_are_hidden_until_asked_for(tiny):
    hand_in(tiny, {"sample-quill": "One", "sample-quire": None})
    ann = Client(site(tiny), link_for(tiny, "Ann"))
    own = f"/student/{key_of(tiny, 'sample-quill')}"
    paths = [
        "",
        "/class",
        f"/question/{QUESTION}/answers",
        own,
        f"{own}/feedback",
        f"{own}/notebook",
    ]
    for names in (False, True):
        ann.post("/preferences", {"names": names})
        for text in (*map(ann.page, paths), ann.show()["html"]):
            assert ("sample-qui" in text) == names


def test_limits_and_bad_requests_are_refused_clearly(tiny, monkeypatch):
    hand_in(tiny, {"a": "One"})
    ann = Client(site(tiny), link_for(tiny, "Ann"))
    assert ann.post("/preview", "x" * 300_000).status_code == 413
    assert ann.post(f"{ann.here}/save", {"key": 1}).status_code == 400
    assert ann.post(f"{ann.here}/show", {"key": "nobody"}).status_code == 404
    for path in ("/mark/other", f"/mark/{LAB}/question/none", "/static/..%2Fapp.py", "/nowhere"):
        assert ann.http.get(path).status_code == 404
    monkeypatch.setattr(guard, "REQUESTS_A_MINUTE", 0)
    assert "Too many requests" in ann.http.get("/").text
    with pytest.raises(CourseError, match="unencrypted"):
        tiny.cli("serve", "--host", "192.0.2.1")  # refused before any socket is made


@pytest.mark.slow
def test_serving_with_tls(tiny):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out chain.pem"
    names = "-addext", "subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), *names], cwd=tiny.root, check=True)
    command = [BIN / "bayeslab", "serve", "--port=0", "--certificate=chain.pem", "--key=key.pem"]
    with subprocess.Popen(command, cwd=tiny.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            url, jar = re.search(r"https://\S+", server.stdout.readline())[0], CookieJar()
            trust = ssl.create_default_context(cafile=tiny.root / "chain.pem")
            opener = urllib.request.build_opener(
                urllib.request.ProxyHandler({}),
                urllib.request.HTTPSHandler(context=trust),
                urllib.request.HTTPCookieProcessor(jar),
            )
            assert b"Sign out (Ann)" in opener.open(link_for(tiny, "Ann", url)).read()
            assert [cookie.secure for cookie in jar] == [True, True]
        finally:
            server.kill()
