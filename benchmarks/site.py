"""Measures the students' site against its targets, and exits with 1 if it misses any.

    python benchmarks/site.py idle     # upload to feedback, one at a time, for every lab
    python benchmarks/site.py rush     # 300 students in a minute, ten with endless loops
    python benchmarks/site.py kills    # killed 50 times under that load

It starts its own server, on 127.0.0.1, in a temporary course.
"""

import argparse
import hashlib
import http.client
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from site_class import Server, Visitor, new_course, notebook

from autograder.course.lab_folders import shipped_labs
from autograder.course.store.facts import Download, Feedback, Grading
from autograder.steps.marking.lab_class import read_class

LAB1 = "lab01_thresholds"
UPLOADS_A_SECOND = 5
LONGEST_LIFE = 8  # seconds between a start and the next kill
AN_UPLOAD = 0.02  # seconds, roughly
missed = []


def report(what, value, target, unit=""):
    missed.extend([what] if value > target else [])
    verdict = "MISSED" if value > target else "ok"
    print(f"{what:58} {value:8.3g} {unit:2}  at most {target:g}  {verdict}", flush=True)


@contextmanager
def serving(labs, size):
    with tempfile.TemporaryDirectory() as folder:
        course, loaded, links, instructor = new_course(Path(folder, "course"), labs, size)
        server = Server(course)
        server.start()
        try:
            server.wait_until_quiet()
            yield server, loaded, links, instructor
        finally:
            server.stop()


def idle(options, rng):
    """Each student makes three attempts, so some meet inputs that nobody has had yet."""
    students = max(2, -(-options.uploads // 3))
    with serving(options.lab or shipped_labs(), students) as (server, labs, links, _):
        visitors = [Visitor(server, link) for link in links.values()]
        for lab in labs:
            times = []
            for number in range(options.uploads):
                content, visitor = notebook(lab, rng), visitors[number // 3]
                started = time.monotonic()
                visitor.feedback(visitor.upload(lab.name, content))
                times.append(time.monotonic() - started)
                server.wait_until_quiet()
            what = f"{lab.name}: median {np.median(times):.2f} s; 95th percentile"
            report(what, np.percentile(times, 95), 1.5 if lab.name == LAB1 else 3, "s")
        report("Memory", server.megabytes(), 2000, "MB")


def rush(options, rng):
    with serving(options.lab or [LAB1], options.students) as (server, [lab, *_], links, link):
        visitors = {name: Visitor(server, link) for name, link in links.items()}
        endless = set(rng.sample(list(links), options.loops))
        files = {name: notebook(lab, rng, name in endless) for name in links}
        span, began = options.students / UPLOADS_A_SECOND, time.monotonic()
        starts = {name: began + rng.uniform(0, span) for name in links}
        receipts, waits, memory, instructor = [], [], [0], Visitor(server, link)

        def student(name):
            time.sleep(max(0, starts[name] - time.monotonic()))
            visitor = visitors[name]
            visitor.page("/")
            visitor.page(f"/lab/{lab.name}")
            started = time.monotonic()
            receipt = visitor.upload(lab.name, files[name])
            receipts.append(time.monotonic() - started)
            if name not in endless:
                visitor.feedback(receipt)
                waits.append(time.monotonic() - started)

        with ThreadPoolExecutor(len(links)) as pool:
            futures = [pool.submit(student, name) for name in links]
            while not all(future.done() for future in futures):
                memory.append(server.megabytes())
                if len(memory) % 5 == 2:  # as the live view refreshes itself
                    instructor.page(f"/teach/{lab.name}")
                time.sleep(2)
            for future in futures:
                future.result()
        pages = [seconds for visitor in visitors.values() for seconds in visitor.page_times]
        report(f"Slowest of {len(receipts)} receipts", max(receipts), 1, "s")
        typical = f"median {np.median(pages):.3f}, 99% {np.percentile(pages, 99):.3f}"
        report(f"Slowest of {len(pages)} pages ({typical})", max(pages), 0.3, "s")
        report("Slowest live view", max(instructor.page_times), 0.3, "s")
        report(f"Longest wait for feedback (median {np.median(waits):.1f} s)", max(waits), 120, "s")
        if options.drain:
            memory += drain(server, lab.name)
            print(f"All feedback and marking runs were done {time.monotonic() - began:.0f} s in.")
        report("Most memory", max(memory), 2000, "MB")


def drain(server, lab, patience=3600):
    """Waits until nothing is left to grade. Gives the memory that was used meanwhile."""
    memory, end = [], time.monotonic() + patience
    while time.monotonic() < end:
        with server.course.store.ledger(lab) as ledger:
            answered = ledger.subjects(Feedback)
            waiting = any(str(one.number) not in answered for one in ledger.all(Download))
        if not waiting and all(s.grading for s in read_class(server.course, lab).standings()):
            return memory
        memory.append(server.megabytes())
        time.sleep(3)
    raise RuntimeError("The queue was not worked off")


def kills(options, rng):
    """Students send again until they have a receipt, as the page tells them to."""
    with serving(options.lab or [LAB1], options.students) as (server, [lab, *_], links, _):
        visitors = {name: Visitor(server, link) for name, link in links.items()}
        endless = set(rng.sample(list(links), options.loops))
        acknowledged, done, up = {name: [] for name in links}, threading.Event(), threading.Event()
        locks, resent = {name: threading.Lock() for name in links}, []
        sending = threading.Event()

        def send(name, content):
            with locks[name]:
                while up.wait():
                    sending.set()
                    try:
                        number = visitors[name].upload(lab.name, content)["attempt"]
                        acknowledged[name].append((number, hashlib.sha256(content).hexdigest()))
                        return
                    except (OSError, http.client.HTTPException):
                        resent.append(name)
                        time.sleep(0.2)

        def load(pool, own):
            futures, names = [], list(links)
            while up.wait() and not done.is_set():
                name = names[len(futures) % len(names)]
                loops = name in endless and len(futures) < len(names)
                futures.append(pool.submit(send, name, notebook(lab, own, loops)))
                time.sleep(own.expovariate(min(UPLOADS_A_SECOND, len(names) / 8)))
            return [future.result() for future in futures]

        with ThreadPoolExecutor(100) as pool:
            up.set()
            loading = pool.submit(load, pool, random.Random(rng.random()))
            try:
                for _ in range(options.kills):
                    time.sleep(rng.uniform(0, LONGEST_LIFE))
                    if rng.random() < 0.5:  # or few kills would fall within an upload
                        sending.clear()
                        sending.wait(10)
                        time.sleep(rng.uniform(0, AN_UPLOAD))
                    kill(server, rng, up)
            finally:
                done.set()
                up.set()
            loading.result()
        drain(server, lab.name)
        print(f"{options.kills} kills. Students who had to send again: {len(set(resent))}")
        audit(server.course, lab.name, acknowledged)


def kill(server, rng, up):
    """Everything, or only the site, or only the grader, a worker or the warm parent."""
    site, *others = family = server.family()
    # A student's process is left out: its death is taken for a crash of their code.
    graders = [one for one in others if _is_grader(one)]
    victims = rng.choice([family, family, [site], rng.sample(graders, min(1, len(graders)))])
    for victim in victims:
        with suppress(psutil.Error):
            victim.kill()
    if site in victims:
        up.clear()
        server.stop()
        server.start()
        up.set()


def _is_grader(process):
    with suppress(psutil.Error, AttributeError):
        lines = (process.cmdline(), process.parent().cmdline())
        return any("autograder.frontends.worker" in line for line in lines)
    return False


def audit(course, lab, acknowledged):
    with course.store.ledger(lab) as ledger:
        downloads, feedback = ledger.all(Download), ledger.all(Feedback)
        gradings = ledger.all(Grading)
        stored = {name: [] for name in acknowledged}
        for upload in (upload for download in downloads for upload in download.uploads):
            [content] = map(ledger.content, upload.files.values())
            stored[upload.default_id].append(hashlib.sha256(content).hexdigest())
    receipts = [(name, *one) for name, theirs in acknowledged.items() for one in theirs]
    lost = sum(stored[name][number - 1 : number] != [digest] for name, number, digest in receipts)
    report(f"Lost, of {len(receipts)} acknowledged uploads", lost, 0)
    report("Stored twice", sum(len(one) - len(set(one)) for one in stored.values()), 0)
    answers = Counter(one.download for one in feedback if one.result)
    report("Without exactly one feedback", sum(answers[one.number] != 1 for one in downloads), 0)
    report("Marked twice", len(gradings) - len({one.work for one in gradings}), 0)
    standings = {one.student: one for one in read_class(course, lab).standings()}
    wrong = 0
    for name, theirs in filter(lambda pair: pair[1], acknowledged.items()):
        counted = list(standings[name].who.counting.upload.files.values())
        wrong += counted != [theirs[-1][1]] or standings[name].state != "graded"
    report("Students whose last upload is not the one marked", wrong, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=["idle", "rush", "kills"])
    parser.add_argument("--lab", action="append", help="by default all for idle, or else Lab 1")
    parser.add_argument("--uploads", type=int, default=20, help="for each lab, when idle")
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--loops", type=int, default=10)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--drain", action="store_true", help="after a rush, wait for the rest")
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    {"idle": idle, "rush": rush, "kills": kills}[options.part](options, random.Random(options.seed))
    sys.exit(bool(missed))
