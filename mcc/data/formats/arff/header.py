"""The declarations of an ARFF or KEEL file, and the words that its rows are made of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from mcc.common import limits
from mcc.common.errors import InputError
from mcc.common.prose import shortened
from mcc.data.formats.table import default_target, find_column

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_UP_TO_COMMENT = re.compile(rf"""(?:(?<![^\s,{{])(?:{QUOTED})|[^%])*+""")
_NAME_AND_TYPE = re.compile(rf"({QUOTED}|[^\s{{]+)\s*(.*)")
_BETWEEN_COMMAS = re.compile(rf"""\s*+((?:{QUOTED})(?=\s*(?:,|$))|[^,]*+)\s*+(?:,|$)""")
_WORD = re.compile(rf"(?:{QUOTED})(?![^\s,])|[^\s,]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_ESCAPED = str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)
_LOOKS_LIKE_ARFF = re.compile(r"(?:\s*+[%#][^\n]*+)*+\s*+@(?:relation|attribute)\b", re.IGNORECASE)
_CLASS_INDEX = re.compile(r"(?im)^[ \t]*%[ \t]*CLASSINDEX[ \t]*:?[ \t]*(\w+)")
_DECLARATION = re.compile(r"^@attribute[ \t]", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Attribute:
    """A column that an @attribute line declares. Only a nominal one has `values`."""

    name: str
    kind: Literal["numeric", "nominal", "text"]
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Header:
    """What an ARFF file declares above @data, and the offset and line at which its rows begin."""

    attributes: list[Attribute]
    target: str
    unused: list[str]
    """Attributes that a KEEL file lists as neither input nor output."""
    body_start: int
    body_line: int


def is_arff(text: str) -> bool:
    return bool(_LOOKS_LIKE_ARFF.match(text) or _DECLARATION.search(text, 0, 10_000))


def stated_target(header_text: str, names: list[str]) -> str | None:
    """Return the column of StatLib's `% CLASSINDEX:` comment: first, last or a number from 1."""
    match = _CLASS_INDEX.search(header_text)
    places = {"first": names[0], "last": names[-1]} | {str(n): x for n, x in enumerate(names, 1)}
    return places.get(match[1].lower()) if match else None


def without_comment(line: str) -> str:
    if "%" in line and (match := _UP_TO_COMMENT.match(line)):
        line = match.group()
    return line.strip()


def is_quoted(word: str) -> bool:
    return word.startswith(("'", '"')) and re.fullmatch(QUOTED, word) is not None


def quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPED)}'"


def unquoted(word: str) -> str:
    if not is_quoted(word):
        return word
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), word[1:-1])


def split_at_commas(text: str) -> list[str]:
    """Return the words with their quotes still on. A final comma adds no word."""
    if "'" in text or '"' in text:
        return [word.rstrip() for word in _BETWEEN_COMMAS.findall(text)[:-1]]
    return [word.strip() for word in text.removesuffix(",").split(",")]


def split_at_any_gap(text: str) -> list[str]:
    """Split as Weka does, for which commas, spaces and tabs are all the same."""
    return _WORD.findall(text)


def _lines(text: str) -> Iterator[tuple[int, int, str]]:
    for number, match in enumerate(re.finditer(r"^.*", text, re.MULTILINE), start=1):
        line = without_comment(match.group())
        if line and not line.startswith("#"):
            yield number, match.start(), line


def read_header(text: str, where: str) -> Header:
    attributes: dict[str, Attribute] = {}
    roles: dict[str, list[str]] = {}
    lines = _lines(text)
    for number, start, line in lines:
        place = f"{where}, line {number}"
        keyword, rest = re.findall(r"^(@?[A-Za-z]*)\s*(.*)", line)[0]
        keyword = keyword.lower()
        if keyword == "@data" and attributes:
            body_start = text.index("@", start) + len(keyword)
            target, unused = _roles(list(attributes), roles, where)
            return Header(list(attributes.values()), target, unused, body_start, number)
        if keyword == "@attribute":
            attribute = _attribute(rest, lines, place)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise InputError(
                    f"{place}: a second attribute is named '{attribute.name}'. Rename one of them."
                )
            limits.COLUMNS.check(len(attributes), where)
        elif keyword in ("@input", "@inputs", "@output", "@outputs"):
            roles[keyword.rstrip("s")] = [unquoted(name) for name in split_at_commas(rest)]
        elif keyword != "@relation":
            raise InputError(
                f"{place}: '{shortened(line)}' is out of place. An ARFF file has @attribute "
                "lines, then @data, then its rows; a comment starts with %."
            )
    raise InputError(f"{where} has no @data line. It may be cut short: get a fresh copy of it.")


def _roles(names: list[str], roles: dict[str, list[str]], where: str) -> tuple[str, list[str]]:
    outputs = [find_column(name, names, where) for name in roles.get("@output", [])]
    target = outputs[-1] if outputs else default_target(names)
    if "@input" not in roles:
        return target, []
    used = {target, *outputs, *(find_column(name, names, where) for name in roles["@input"])}
    return target, [name for name in names if name not in used]


def _attribute(declaration: str, lines: Iterator[tuple[int, int, str]], place: str) -> Attribute:
    match = _NAME_AND_TYPE.match(declaration)
    if not match or not match[2]:
        raise InputError(f"{place}: write an attribute as `@attribute NAME TYPE`.")
    name, kind = unquoted(match[1]), match[2]
    if kind.startswith("{"):
        return Attribute(name, "nominal", _declared_values(kind, lines, place))
    if re.fullmatch(r"(?i)(numeric|real|integer)\s*([\[({].*)?", kind):
        return Attribute(name, "numeric")
    if re.fullmatch(r"(?i)string|date(\s.*)?", kind):
        return Attribute(name, "text")
    raise InputError(
        f"{place}: attribute '{name}' has the type '{shortened(kind)}', which mcc cannot read. "
        "Use numeric, string, date or a list such as {a,b}, and quote a name that has spaces."
    )


def _declared_values(
    first_line: str, lines: Iterator[tuple[int, int, str]], place: str
) -> tuple[str, ...]:
    pieces = [first_line]
    while not pieces[-1].endswith("}"):
        pieces.append(next(lines, (0, 0, "@"))[2])
        if pieces[-1].startswith("@"):
            raise InputError(f"{place}: the list of values does not end with }}. Close it.")
    inside = " ".join(pieces)[1:-1].strip()
    words = split_at_commas(inside)
    if len(words) == 1:
        words = split_at_any_gap(inside)
    return tuple(dict.fromkeys(unquoted(word) for word in words if word))
