"""YAML as plain data, with the line of every key.

Scalars follow YAML 1.2, so `1e-3` is a number and `no` is a name. No tag builds an object.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from mcc.common import limits
from mcc.common.errors import InputError

KeyPath = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS_AND_INFINITIES = _WORDS | {".inf": float("inf"), "-.inf": -float("inf")}
_PASTED_SPACES = re.compile(r"(?:^|(?<=[:,-]))[ \xa0]+", re.MULTILINE)
"""Text copied from a web page has no-break spaces where YAML needs plain ones."""
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9_]{0,40})")
_FLOAT = re.compile(r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)")


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if event.style or event.tag:
        return text
    if _INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if _FLOAT.fullmatch(text) else _WORDS_AND_INFINITIES.get(text.lower(), text)


def _extent(value: Any) -> tuple[int, int]:
    """Return a value's size and depth."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    extents = [_extent(each) for each in inner]
    return 1 + sum(size for size, _ in extents), 1 + max((deep for _, deep in extents), default=0)


def unshared(value: Any) -> Any:
    """Copy, so that an override of an alias leaves its anchor alone."""
    if isinstance(value, dict):
        return {key: unshared(each) for key, each in value.items()}
    return [unshared(each) for each in value] if isinstance(value, list) else value


@dataclass
class _Reader:
    """Builds values from the parser's events, so that a huge document is refused early."""

    events: Any
    where: str
    lines: dict[KeyPath, int] = field(default_factory=dict)
    anchors: dict[str, Any] = field(default_factory=dict)
    size: int = 0

    def _place(self, event: Any) -> str:
        return f"{self.where}, line {_line(event)}"

    def value(self, event: Any, path: KeyPath) -> Any:
        self.lines.setdefault(path, _line(event))
        is_alias = isinstance(event, yaml.AliasEvent)
        if is_alias and event.anchor not in self.anchors:
            raise InputError(
                f"{self._place(event)}: *{event.anchor} refers to no finished &{event.anchor}. "
                "Define it earlier, or quote a value that starts with *."
            )
        size, depth = _extent(self.anchors[event.anchor]) if is_alias else (1, 1)
        self.size += size
        limits.YAML_NODES.check(self.size, self._place(event))
        limits.YAML_DEPTH.check(len(path) + depth, self._place(event))
        if is_alias:
            return unshared(self.anchors[event.anchor])
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise InputError(
                f"{self._place(event)}: the YAML tag {event.tag} is not allowed. Remove it; "
                "write an object as {kind: dotted.path, params: {...}}."
            )
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(path)
        else:
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, (*path, len(value))))
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise InputError(f"{self._place(key)}: a key must be plain text. Quote it.")
            here = (*path, key.value)
            if key.value in own:
                raise InputError(
                    f"{self._place(key)}: duplicate key '{key.value}', first given on line "
                    f"{self.lines[here]}. Remove or rename one."
                )
            self.lines[here] = _line(key)
            own[key.value] = self.value(next(self.events), here)
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise InputError(f"{self._place(key)}: << merges mappings only. Give it one.")
            own = base | own
        return own


def read_yaml(text: str, where: str) -> tuple[Any, dict[KeyPath, int]]:
    """Return the one document in `text`, and the line of each of its keys and items."""
    text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)
    # The C parser's complaints are vaguer, but it meets the limits many times sooner.
    is_huge = len(text) > 50_000 and yaml.__with_libyaml__
    reader = _Reader(yaml.parse(text, yaml.CSafeLoader if is_huge else yaml.SafeLoader), where)
    try:
        documents = [
            reader.value(next(reader.events), ())
            for event in reader.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        marks = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark]
        began = f" ({error.context}, from line {marks[-1]})" if error.context else ""
        raise InputError(
            f"{where}, line {marks[0]}: not valid YAML: {error.problem}{began}. Indent with "
            "spaces, close every bracket, and quote text that holds ': ' or starts with a symbol."
        ) from error
    except (yaml.YAMLError, OverflowError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{where} is not YAML text ({error}). Save it as UTF-8.") from error
    documents = [each for each in documents if each is not None]
    if len(documents) > 1:
        raise InputError(f"{where} holds {len(documents)} YAML documents. Give each its own file.")
    return (documents[0] if documents else None), reader.lines
