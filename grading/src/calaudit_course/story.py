"""A story: the words in which a course tells the lab, such as motor racing or a hospital ward.

The notebooks, the slides, the rubric and the data card are each written once, with placeholders
such as `{{cases}}`. `Story.fill` puts a story's words in their place.
"""

import builtins
import io
import keyword
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Literal, Self

import jinja2
import pandas as pd
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from calaudit.errors import InputError

from .sources import SOURCES

DEFAULT = "racing"
MARKUP = '"\\`|<>{}[]$*\n\r\t'  # Each has a meaning in Python, TOML, Markdown or HTML.
COLUMNS = ("condition", "probability", "outcome")  # Every story's tables have these.


def _phrase(text: str) -> str:
    """Check that some words can stand in a sentence, in a table and in a quoted string."""
    if not text.strip():
        raise ValueError("it is empty")
    if marks := [mark for mark in text if mark in MARKUP]:
        raise ValueError(f"it holds {marks[0]!r}, which a notebook would read as code. Use words")
    return text.strip().replace("'", "’")


def _noun(text: str) -> str:
    """Check that a noun has its article, since spelling does not settle "an hour" or "a user"."""
    if not re.match(r"an? \w", text):
        raise ValueError(f'it must start with "a" or "an", and it is {text!r}')
    return text


def _name(text: str) -> str:
    """Check that a name can be a value in an archive, and part of a variable's name."""
    if not re.fullmatch(r"[^\W\d_][\w -]*", text) or text != text.strip():
        raise ValueError(
            f"{text!r} must start with a letter, and hold only letters, digits, spaces and hyphens"
        )
    if not isinstance(pd.read_csv(io.StringIO(f"name\n{text}"))["name"][0], str):
        raise ValueError(f"pandas would not read {text!r} as text. Choose another word")
    return text


def _code(text: str) -> str:
    if any(character.isdigit() for character in text):
        raise ValueError("a code must hold no digit, or it could be read as a result")
    return text


def _column(text: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", text):
        raise ValueError(f"use small letters and underscores, as in first_try, and not {text!r}")
    return text


def _label(text: str) -> str:
    if text.count("#") != 1:
        raise ValueError('it needs one # where the number goes, as in "step #"')
    return text


Phrase = Annotated[str, AfterValidator(_phrase)]
Noun = Annotated[Phrase, AfterValidator(_noun)]
Name = Annotated[str, AfterValidator(_name)]
Code = Annotated[Name, AfterValidator(_code)]
Column = Annotated[str, AfterValidator(_column)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Result(Section):
    column: Column
    meaning: Phrase
    label: Annotated[Phrase, AfterValidator(_label)]
    threshold: int = Field(ge=2)
    worst: int = Field(le=999)
    failures: dict[Code, Phrase] = Field(min_length=2, max_length=2)


class Condition(Section):
    meaning: Phrase
    seen: dict[Name, Noun] = Field(min_length=2, max_length=2)
    unseen: dict[Name, Noun] = Field(min_length=1, max_length=1)


class Hindsight(Section):
    column: Column
    meaning: Phrase


class Story(Section):
    """What a story file holds. stories/racing.toml explains each key."""

    format: Literal[1] = 1
    lecture_event: Phrase
    lab_event: Phrase
    setback: Phrase
    case: Noun
    cases: Name
    reader: Noun
    period: Noun
    before: Phrase
    after: Phrase
    result: Result
    condition: Condition
    hindsight: Hindsight

    @classmethod
    def load(cls, name_or_file: str | Path = DEFAULT) -> Self:
        """Read one of the shipped stories by its name, or any other from its file."""
        shipped = {path.stem: path for path in sorted((SOURCES / "stories").glob("*.toml"))}
        path = shipped.get(str(name_or_file), Path(name_or_file))
        if not path.is_file():
            raise InputError(
                f"There is no story {str(name_or_file)!r}. Give the path of a story file, "
                f"or one of these names: {', '.join(shipped)}."
            )
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except UnicodeDecodeError:
            raise InputError(f"The story {path} is not UTF-8 text. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"The story {path} is not valid TOML. {error}.") from None
        except ValidationError as error:
            faults = "".join(f"\n  {fault}." for fault in _faults(error))
            raise InputError(f"The story {path} cannot be used.{faults}") from None

    @model_validator(mode="after")
    def _check_that_the_keys_agree(self) -> Self:
        if self.result.worst < self.result.threshold + 2:
            raise ValueError("result.worst: it must be at least 2 more than result.threshold")
        if self.lab_event == self.lecture_event:
            raise ValueError("lab_event: it must differ from lecture_event, as its model does")
        names = [*self.condition.seen, *self.condition.unseen]
        if len(set(map(_snake, names))) < 3:
            raise ValueError("condition: the three conditions need three different names")
        if len(set(map(_snake, self.result.failures))) < 2:
            raise ValueError("result.failures: the two codes must differ")
        columns = list(COLUMNS)
        for key, column in [
            ("case", _snake(_bare(self.case))),
            ("result.column", self.result.column),
            ("hindsight.column", self.hindsight.column),
        ]:
            if column in columns:
                raise ValueError(f"{key}: the archive already has a column named {column!r}")
            columns.append(column)
        return self

    def fill(self, text: str, **values: object) -> str:
        """Fill in a Jinja template with this story's words, and with any other values given."""
        template = jinja2.Template(
            text, undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True
        )
        return template.render(self.words() | values)

    def words(self) -> dict[str, str]:
        """Give each placeholder's name, with its words in this story."""
        prose = self._prose()
        capitals = {_capital(name): _capital(text) for name, text in prose.items()}
        return prose | capitals | self._values() | self._variables()

    def _prose(self) -> dict[str, str]:
        """Give the words for sentences. `Cases` is `cases` with a capital, and so on for each."""
        (first, a_first), (second, a_second) = self.condition.seen.items()
        ((unseen, an_unseen),) = self.condition.unseen.items()
        code1_meaning, code2_meaning = self.result.failures.values()
        label, threshold = self.result.label, self.result.threshold
        return {
            "event": self.lab_event,
            "lecture_event": self.lecture_event,
            "setback": self.setback,
            "case": _bare(self.case),
            "a_case": self.case,
            "cases": self.cases,
            "reader": _bare(self.reader),
            "a_reader": self.reader,
            "period": _bare(self.period),
            "a_period": self.period,
            "before": self.before,
            "after": self.after,
            "first": first,
            "second": second,
            "unseen": unseen,
            "a_first_case": a_first,
            "a_second_case": a_second,
            "an_unseen_case": an_unseen,
            "condition_meaning": self.condition.meaning,
            "result_meaning": self.result.meaning,
            "hindsight_meaning": self.hindsight.meaning,
            "code1_meaning": code1_meaning,
            "code2_meaning": code2_meaning,
            "best": label.replace("#", "1"),
            "last_success": label.replace("#", str(threshold)),
            "first_failure": label.replace("#", str(threshold + 1)),
        }

    def _values(self) -> dict[str, str]:
        """Give the names and values that the archives hold."""
        code1, code2 = self.result.failures
        return {
            "id_column": _snake(_bare(self.case)),
            "first_id": _bare(self.case)[0].upper() + "0001",
            "result_column": self.result.column,
            "hindsight_column": self.hindsight.column,
            "threshold": str(self.result.threshold),
            "above_threshold": str(self.result.threshold + 1),
            "worst": str(self.result.worst),
            "code1": code1,
            "code2": code2,
            "lecture_file": f"{_snake(self.cases)}.csv",
        }

    def _variables(self) -> dict[str, str]:
        """Make Python names from the story. Each is valid, and hides no other name."""
        first, second = self.condition.seen
        (unseen,) = self.condition.unseen
        wanted = {
            "cases_var": self.cases,
            "first_var": first,
            "second_var": second,
            "share_var": f"{second} share",
            "edited_var": f"edited {_bare(self.case)}",
            "what_if_var": f"{second} {_bare(self.period)}",
            "unseen_var": f"in {unseen}",
        }
        taken = {*keyword.kwlist, *dir(builtins), *_notebook_names()}
        names = {}
        for placeholder, text in wanted.items():
            name = _snake(text)
            while name in taken:  # A story about insurance has `claims_`, since Q11 has `claims`.
                name += "_"
            taken.add(name)
            names[placeholder] = name
        return names


def _notebook_names() -> set[str]:
    """Find what is imported, defined or assigned in the notebooks that use a story's variables."""
    texts = [path.read_text(encoding="utf-8") for path in SOURCES.glob("notebooks/*.md")]
    text = "".join(text for text in texts if "_var}}" in text)
    statements = re.findall(r"^(?:(?:from \S+ )?import .*|def \w+|[\w, ]+ = )", text, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(statements)))


def _bare(noun: str) -> str:
    """Give a noun without its article."""
    return noun.split(" ", 1)[1]


def _capital(text: str) -> str:
    """Start with a capital. A first word that has one already, such as "eBay", stays as it is."""
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _snake(text: str) -> str:
    """Some words as a name for Python: "Follow-up visit" gives follow_up_visit."""
    return "_".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower()))


def _faults(error: ValidationError) -> list[str]:
    """List each fault of a story file, as its key and the reason."""
    faults = []
    for fault in error.errors():
        limits = fault.get("ctx", {})
        reason = {
            "missing": "this key is missing",
            "extra_forbidden": "a story has no such key here",
            "too_short": f"it needs exactly {limits.get('min_length')} between its braces",
            "too_long": f"it needs exactly {limits.get('max_length')} between its braces",
            "string_type": "it should be text, in quotes",
            "int_type": "it should be a whole number, with no quotes",
        }.get(fault["type"], fault["msg"].removeprefix("Value error, ").replace("Input", "it", 1))
        key = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        faults.append(f"{key}: {reason}" if key else reason)
    return faults
