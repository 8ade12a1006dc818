"""In any order of events, a student gets each marker's last mark or a listed disagreement."""

import os
import random
from itertools import count

import pytest

from calaudit_course.review.merge import merge
from calaudit_course.review.pack import write_packs
from calaudit_course.review.standing import standings
from calaudit_course.running.marks import Mark, Marking
from calaudit_course.running.saved_marks import Codes

Q8, STUDENTS = "q8-cancellation", ("ann", "bo")
SEEDS = int(os.environ.get("CALAUDIT_SEEDS", 1))  # Of the long test. Give more after a change.


def test_any_order_of_merges_ends_with_each_markers_last_mark():
    rng = random.Random(0)
    for _ in range(500):
        marks = [Mark(rng.randint(1, 2), browser=rng.choice("AB"), time=t) for t in range(5)]
        marking, order = Marking(), rng.sample(marks * 2, 10)
        for start in range(0, 10, size := rng.randint(1, 4)):
            marking.merge(order[start : start + size])
        last = {mark.browser: mark.score for mark in marks}
        assert marking.is_disputed == (len(set(last.values())) > 1)
        assert marking.counted.score in {*last.values(), *([None] * marking.is_disputed)}


class Season:
    """Two people who mark the same packs in their own browsers, and what must come of it.

    Every mark has its own comment or its own score, so any two of them are a disagreement.
    """

    def __init__(self, klass, pages, rng):
        self.klass, self.pages, self.rng, self.numbers = klass, pages, rng, count(1)
        self.text = dict.fromkeys(STUDENTS, "Version 0.")
        self.given = {}  # (person, student, text): their last mark, as (number, score).
        self.merged, self.overruled = {}, {}  # The same keys: the number of a mark.
        self.typed = {}  # (student, text): the instructor's score.
        self.files = {}  # What each saved file holds of `given`.
        for student in STUDENTS:
            self.hand_in(student)
        self.whose = {Codes.load(klass.course).of(student): student for student in STUDENTS}
        self.repack()

    def hand_in(self, student):
        self.klass.hand_in(student, q8=self.text[student])
        self.klass.override(student, 9, question="q12-statement")

    def resubmit(self):
        student = self.rng.choice(STUDENTS)
        self.text[student] = f"Version {self.rng.randrange(3)}."
        self.hand_in(student)

    def repack(self):
        course, rubric = self.klass.course, self.klass.course.root / "rubric.md"
        if self.rng.random() < 0.5:
            rubric.write_bytes(rubric.read_bytes().replace(b"- [ ] ", b"- [ ] Reworded. "))
        for path in write_packs(course, standings(course), 1, self.klass.folder / "packs").answers:
            for page in self.pages:
                page.goto(path.as_uri())

    def mark(self):
        person, score, number = self.rng.randrange(2), self.rng.randint(0, 5), next(self.numbers)
        page = self.pages[person]
        for key in ["ArrowLeft", *["ArrowRight"] * self.rng.randrange(2), *"012345"[: score + 1]]:
            page.keyboard.press(key)
        page.fill("#comment", f"Mark {number}")
        student, text = self.whose[page.inner_text("#code")], page.inner_text("#answer")
        if self.rng.random() < 0.8:
            page.keyboard.press("Enter")
            self.given[person, student, text] = number, score
        else:  # They leave it unfinished.
            page.keyboard.press("Escape")

    def save(self, people=None):
        for person in people or [self.rng.randrange(2)]:
            if own := {key: mark for key, mark in self.given.items() if key[0] == person}:
                with self.pages[person].expect_download() as download:
                    self.pages[person].keyboard.press("s")
                download.value.save_as(path := self.klass.folder / f"{next(self.numbers)}.json")
                self.files[path] = own

    def merge(self, paths=None):
        paths = paths or self.rng.sample(list(self.files), min(len(self.files), 2))
        for path in paths:
            for key, (number, _) in self.files[path].items():
                if self.text[key[1]] == key[2]:
                    self.merged[key] = max(number, self.merged.get(key, 0))
        return merge(self.klass.course, paths)

    def override(self):
        student, score = self.rng.choice(STUDENTS), next(self.numbers) / 1024
        self.klass.override(student, score)
        self.typed[student, self.text[student]] = score
        for key in ((person, student, self.text[student]) for person in range(2)):
            self.overruled[key] = self.merged.get(key, 0)

    def check(self):
        """Merge everything in any order, and compare the gradebook with what must be there."""
        self.save([0, 1])
        listed = self.merge(self.rng.sample(list(self.files), len(self.files))).disagreements
        for own in standings(self.klass.course).students:
            answer = own.student, self.text[own.student]
            last = [self.typed[answer]] if answer in self.typed else []
            line, comments = "".join(x for x in listed if x.startswith(own.student)), []
            for key in ((person, *answer) for person in range(2)):
                number, score = self.given.get(key, (0, None))
                if number > self.overruled.get(key, 0):
                    last.append(score)
                    comments.append(f"Mark {number}")
            assert (len(last) > 1) == bool(line)
            if len(last) > 1:
                assert own.marks.get(Q8) in [*last, None]
                assert all(f"“{comment}”" in line for comment in comments)
            else:
                assert own.total == (44 + last[0] if last else None)
            if last and Q8 in own.marks:
                assert self.klass.entry(own.student)[0] == own.marks[Q8]
            if len(last) == 1 and answer not in self.typed:
                assert self.klass.entry(own.student)[1] == comments[0]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_season_of_marking_in_real_packs(seed, klass, browser):
    rng = random.Random(seed)
    with browser.new_context() as one, browser.new_context() as other:
        season = Season(klass, [one.new_page(), other.new_page()], rng)
        steps = [season.repack, season.resubmit, season.override, season.merge, season.check]
        steps += [season.save] * 2 + [season.mark] * 4
        for step in [*rng.sample(steps * 4, 4 * len(steps)), season.check]:
            step()
