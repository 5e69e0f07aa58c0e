"""Says what a value holds, on one line, and runs none of the project's code to learn it.

So it asks `type` and never `isinstance`, which reads `__class__`, and it uses the methods of built-in bases.
"""

from __future__ import annotations

import os
import re
import sys
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from datetime import date, datetime, time, timedelta
from enum import Enum
from functools import lru_cache
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from .steady import Steady

ABSENT: Any = object()
# These cannot change and hold nothing else. A metaclass may have a say in a type's hash, but not in its id.
PLAIN = frozenset(map(id, (type(None), bool, int, float, complex, str, bytes, range)))
CODE = (type, ModuleType, FunctionType, BuiltinFunctionType, MethodType)

_MOST_BYTES = 400  # event.ValueSize
_ROOM = 300
_LEAST_ROOM = 40
_DEEPEST = 4
_LARGEST_SORTED = 1000
_LARGEST_COPIED = 30
_CONTAINERS: tuple[Any, ...] = (OrderedDict, dict, list, tuple, set, frozenset, deque)
_TIMES: tuple[Any, ...] = (datetime, date, time, timedelta)
_BRACKETS = {"dict": "{}", "list": "[]", "tuple": "()", "set": "{}"}
# The types of these modules print their content, and call nothing of the project's for it.
_SELF_PRINTING = ("datetime", "decimal", "fractions", "ipaddress", "pathlib", "re", "uuid", "zoneinfo")
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# A cut inside a word could leave a part of a secret, which nothing would then know for one.
_WHOLE_WORDS = re.compile(r""".*[\s,"'<>(){}\[\]]""", re.DOTALL)
# Parts are masked as they are printed, since their lengths decide how many of them fit.
_steady: ContextVar[Steady | None] = ContextVar("fixloop_steady", default=None)


def is_library(file: str) -> bool:
    return file.startswith(("<", _STANDARD_LIBRARY)) or "site-packages" in file or "dist-packages" in file


def raise_if_foreign(error: Exception) -> None:
    """Keeps the probe's own trouble from the test, such as a full stack or a value that a thread is changing.

    What a signal handler has raised in the midst of the probe's work is meant for the test.
    """
    if isinstance(error, RecursionError) and sys.version_info < (3, 10):
        raise error  # these abort the process if it goes on deeper
    traceback = error.__traceback__
    while traceback:
        file = traceback.tb_frame.f_code.co_filename
        if not file.startswith(("<", _STANDARD_LIBRARY)) or "site-packages" in file:
            raise error
        traceback = traceback.tb_next


def _of_type(kind: type, name: str) -> Any:
    return vars(type)[name].__get__(kind)


def inherited(kind: type, name: str) -> Any:
    members = (_of_type(base, "__dict__") for base in _of_type(kind, "__mro__"))
    return next((its[name] for its in members if name in its), ABSENT)


class _Layout:
    """Where the objects of one type keep what they hold."""

    def __init__(self, kind: type) -> None:
        self.kind = kind  # which keeps its id from being used again
        self.name: str = _of_type(kind, "__name__")
        self.module = str(_of_type(kind, "__module__"))
        self.container = next((base for base in _CONTAINERS if issubclass(kind, base)), None)
        self._dict = inherited(kind, "__dict__")
        self._slots = [
            (name, member)
            for base in reversed(_of_type(kind, "__mro__"))
            if "__slots__" in _of_type(base, "__dict__")
            for name, member in _of_type(base, "__dict__").items()
            if type(member) is MemberDescriptorType
        ]
        # Such a field may be left out of the repr to hide it.
        declared = inherited(kind, "__dataclass_fields__")
        self.unprinted = [name for name, field in declared.items() if not field.repr] if type(declared) is dict else []

    def fields(self, value: object) -> dict[str, Any]:
        is_own = type(self._dict) is GetSetDescriptorType or type(self._dict) is MemberDescriptorType
        own: Any = self._dict.__get__(value) if is_own else None
        found = dict.copy(own) if issubclass(type(own), dict) else {}
        for name, slot in self._slots:
            try:  # noqa: SIM105
                found[name] = slot.__get__(value)
            except AttributeError:
                pass
        return found


_layouts: dict[int, _Layout] = {}


def _layout(kind: type) -> _Layout:
    layout = _layouts.get(id(kind))
    if layout is None:
        layout = _layouts[id(kind)] = _Layout(kind)
    return layout


def fields(value: object) -> dict[str, Any]:
    return _layout(type(value)).fields(value)


@lru_cache(maxsize=None)
def _is_library_module(name: str) -> bool:
    module = sys.modules.get(name)
    return module is not None and is_library(fields(module).get("__file__") or "<built-in>")


class _Copy:
    """The top level of a value as it was. What lies below may have changed since, and is not printed."""

    __slots__ = ("content", "layout")

    def __init__(self, layout: _Layout, content: Any) -> None:
        self.layout = layout
        self.content = content


def keep(value: Any, in_full: bool) -> object:
    """Returns what `show` can print later. Not in full, that takes a small part of the time."""
    if id(type(value)) in PLAIN:
        return value
    if in_full:
        return printed(value)
    layout = _layout(type(value))
    base = layout.container
    if base is None:
        is_fixed = layout.module in _SELF_PRINTING or issubclass(layout.kind, (Enum, str, int, float, *_TIMES, *CODE))
        return value if is_fixed else _Copy(layout, layout.fields(value))
    if base.__len__(value) > _LARGEST_COPIED:
        return _Text(f"{layout.name}(… {base.__len__(value)} items)")
    return _Copy(layout, list(base.items(value) if issubclass(base, dict) else base.__iter__(value)))


class _Text(str):
    """A value that has been printed."""


def printed(value: object) -> object:
    """Is as `keep`, but holds on to no part of the value."""
    return _Text(show(value))


def show(value: object) -> str:
    if type(value) is _Text:
        return str(value)
    try:
        for room in (_ROOM, _ROOM // 2, _ROOM // 4):
            text = _show(value, room, ())
            if len(text.encode("utf-8", "replace")) <= _MOST_BYTES:
                return text
    except Exception as error:
        raise_if_foreign(error)
    return "…"


def show_steadily(value: object, steady: Steady) -> str:
    before = _steady.set(steady)
    try:
        return show(value)
    finally:
        _steady.reset(before)


def _masked(text: str) -> str:
    steady = _steady.get()
    return steady.text(text) if steady else text


def _show(value: Any, room: int, within: tuple[int, ...]) -> str:
    if type(value) is _Copy:
        return _composite(value.layout, value.content, len(value.content), room, (0,) * _DEEPEST)
    layout = _layout(type(value))
    text = _simple(value, layout, room, within)
    if text is not None:
        return text
    base = layout.container
    content: Any = layout.fields(value) if base is None else None
    size = len(content) if base is None else base.__len__(value)
    if id(value) in within or len(within) >= _DEEPEST or size and room < _LEAST_ROOM // 2:
        return _bracketed(layout, "…")
    if base is not None:
        content = base.items(value) if issubclass(base, dict) else base.__iter__(value)
    return _composite(layout, content, size, room, (*within, id(value)))


def _simple(value: Any, layout: _Layout, room: int, within: tuple[int, ...]) -> str | None:
    kind = layout.kind
    steady = _steady.get()
    mask = steady.whole(value) if steady else None
    if mask:
        return mask
    if issubclass(kind, Enum):
        own = layout.fields(value)
        return f"{layout.name}.{own.get('_name_') or _show(own.get('_value_'), room, within)}"
    if issubclass(kind, (str, bytes, bytearray)):
        return _string(value, max(room, _LEAST_ROOM))
    if issubclass(kind, int) and int.bit_length(value) > _ROOM:
        return f"<int of {int.bit_length(value)} bits>"
    if id(kind) in PLAIN:
        return repr(value)
    if issubclass(kind, (int, float)):
        return f"{layout.name}({(int if issubclass(kind, int) else float).__repr__(value)})"
    if issubclass(kind, CODE):
        return _code(value)
    if issubclass(kind, BaseException):
        arguments = vars(BaseException)["args"].__get__(value)
        parts = (("", argument) for argument in arguments)
        is_open = len(within) < _DEEPEST
        return f"{layout.name}({_joined(parts, len(arguments), room, (*within, id(value))) if is_open else '…'})"
    if layout.module != "datetime" and issubclass(kind, _TIMES):
        base = next(base for base in _TIMES if issubclass(kind, base))
        plain = base(*base.__reduce__(value)[1])
        return f"{layout.name}({_show(plain, room, within).partition('(')[2]}"
    if layout.module == "datetime" and getattr(value, "tzinfo", None) is not None:
        return f"{repr(value.replace(tzinfo=None))[:-1]}, tzinfo={_show(value.tzinfo, room, within)})"
    if layout.module.partition(".")[0] in _SELF_PRINTING or _is_numbers(value, layout):
        text = repr(value)
        return None if " at 0x" in text else _cut(_masked(re.sub(r"\n\s*", " ", text)), room)
    return None


def _is_numbers(value: Any, layout: _Layout) -> bool:
    is_numpy = layout.module == "numpy" and inherited(layout.kind, "dtype") is not ABSENT
    return is_numpy and not value.dtype.hasobject


def _code(value: Any) -> str:
    kind = type(value)
    if issubclass(kind, type):
        return f"<class {_of_type(value, '__name__')}>"
    if issubclass(kind, ModuleType):
        return f"<module {fields(value).get('__name__')}>"
    return _show(value.__func__, _ROOM, ()) if kind is MethodType else f"<function {value.__name__}>"


def _cut(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    words = _WHOLE_WORDS.match(text, 0, room)
    return (words.group() if words else "") + "…"


def _string(value: Any, room: int) -> str:
    base: Any = next(base for base in (str, bytes, bytearray) if issubclass(type(value), base))
    size = base.__len__(value)
    start = base.__getitem__(value, slice(room + 1))
    text = _masked(repr(start if base is str else bytes(start)))
    if len(text) <= room + 2 and size <= room:
        return text
    return f"{_cut(text[:-1], room)}{text[-1]} ({size} long)"


def _bracketed(layout: _Layout, text: str) -> str:
    if layout.module == "builtins" and layout.name in _BRACKETS and (text or layout.name != "set"):
        return text.join(_BRACKETS[layout.name])
    return f"{layout.name}({text})"


def _composite(layout: _Layout, content: Any, size: int, room: int, within: tuple[int, ...]) -> str:
    base = layout.container
    names = inherited(layout.kind, "_fields") if base is tuple else None
    parts: Iterable[tuple[str, object]]
    if base is None:
        parts = _shown_fields(layout, content)
        if not parts:
            return f"<{layout.name}>"
        size = len(parts)
    elif issubclass(base, dict):
        if _steady.get() and base is dict and size <= _LARGEST_SORTED:  # it may have been filled from a set
            content = sorted(content, key=lambda pair: _order(pair[0], within))
        parts = ((_show(key, _LEAST_ROOM, within) + ": ", item) for key, item in content)
    elif type(names) is tuple:
        parts = ((name + "=", item) for name, item in zip(names, content))
    elif base in (set, frozenset):
        members = content if size <= _LARGEST_SORTED else ()
        parts = (("", item) for item in sorted(members, key=lambda member: _order(member, within)))
    else:
        parts = (("", item) for item in content)
    text = _joined(iter(parts), size, room - len(layout.name), within)
    return _bracketed(layout, text + ("," if size == 1 and layout.kind is tuple else ""))


def _order(member: Any, within: tuple[int, ...]) -> tuple[int, str]:
    return (member, "") if type(member) is int else (0, _show(member, _ROOM, within))


def _shown_fields(layout: _Layout, content: dict[str, Any]) -> list[tuple[str, object]]:
    """Public ones come first. A library's private ones are its machinery, or hidden on purpose."""
    names = [name for name in content if type(name) is str and name not in layout.unprinted]
    public = [name for name in names if not name.startswith("_")]
    private = [name for name in names if name.startswith("_") and not name.endswith("__")]
    for base in _of_type(layout.kind, "__mro__") if private else ():
        if _is_library_module(_layout(base).module):
            start = _of_type(base, "__dict__").get("__init__")
            its = start.__code__.co_names if type(start) is FunctionType else ()
            private = [] if base is layout.kind else [name for name in private if name not in its]
    return [(name + "=", content[name]) for name in public + private]


def _joined(parts: Iterator[tuple[str, object]], size: int, room: int, within: tuple[int, ...]) -> str:
    texts: list[str] = []
    for label, item in parts:
        # One large part leaves room for those after it.
        share = room if len(texts) == size - 1 else room * 2 // 3
        text = label + _show(item, share - len(label), within)
        if texts and len(text) > room:
            break
        texts.append(text)
        room -= len(text) + 2
    if len(texts) < size:
        texts.append(f"… {size - len(texts)} more")
    return ", ".join(texts)
