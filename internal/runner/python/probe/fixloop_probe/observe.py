"""Looks at items and exceptions in the process that holds them.

What it learns of a failure rides on the report, which xdist and pytest-forked
carry to the process that records it.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Generator, Iterable, Sequence
from traceback import walk_tb
from types import CodeType, FrameType
from typing import Any

import pytest

from .errors import describe
from .journal import Journal
from .libraries import explains_only_snapshots, soft_failures
from .unawaited import never_ran
from .values import Compared, bounded

# These marks configure a test and do not classify it.
_MECHANICAL_MARKS = frozenset({"parametrize", "usefixtures", "filterwarnings", "skip", "skipif", "xfail"})
_TESTS_PER_RECORD = 200


class Observer:
    def __init__(self, journal: Journal, name: str, lists: bool) -> None:
        self._journal = journal
        self._name = name
        self._lists = lists
        self._compared: Compared | None = None
        self._fixture_scopes: dict[CodeType, str] = {}
        self._failed: dict[pytest.Item, list[dict[str, Any]]] = {}
        self._never_ran: list[dict[str, object]] = []

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        """Applies --name, which -k would read as an expression and match against paths too."""
        if self._name:
            config.hook.pytest_deselected(items=[item for item in items if self._name not in name_of(item)])
            items[:] = [item for item in items if self._name in name_of(item)]

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._list("deselected", items)

    @pytest.hookimpl(tryfirst=True)  # before a worker tells the controller that it is ready
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._list("collected", session.items)

    def _list(self, kind: str, items: Sequence[pytest.Item]) -> None:
        if self._lists:
            for start in range(0, len(items), _TESTS_PER_RECORD):
                self._journal.add(kind, items=[_item(item) for item in items[start : start + _TESTS_PER_RECORD]])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo or outcome.get_result().passed:
            return
        report = outcome.get_result()
        report.fixloop = {"file": str(collector.path), "name": name_of(collector)}
        excinfo = getattr(getattr(report, "call", None), "excinfo", None)
        if report.failed and excinfo:
            report.fixloop["errors"] = describe(excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> None:
        code = getattr(inspect.unwrap(fixturedef.func), "__code__", None)
        if code:
            self._fixture_scopes[code] = fixturedef.scope

    def pytest_runtest_setup(self, item: Any) -> None:
        """An item that stands for a test of unittest is also its result object."""
        report_success = getattr(item, "addSuccess", None)
        if report_success:

            def add_success(test: object) -> None:
                self._never_ran = never_ran(test)
                report_success(test)

            item.addSuccess = add_success

    def pytest_assertrepr_compare(self, config: pytest.Config, op: str, left: object, right: object) -> None:
        frame: FrameType | None = sys._getframe(1)
        while frame and str(frame.f_globals.get("__name__")).startswith(("_pytest.", "pluggy.")):
            frame = frame.f_back
        # Besides this plugin and pytest, the project may explain comparisons itself.
        hooks = config.hook.pytest_assertrepr_compare.get_hookimpls()
        explained = sum(not explains_only_snapshots(hook) for hook in hooks) > 2
        self._compared = Compared(frame, left, right, explained) if op == "==" and frame else None

    @pytest.hookimpl(hookwrapper=True, trylast=True)  # before a plugin retries the test or replaces its exception
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            return
        report = outcome.get_result()
        compared, self._compared = self._compared, None
        learned: dict[str, object] = {}
        if call.when == "setup" and item in self._failed:
            # Some plugins run a test again and never log its failure.
            learned["earlier"] = self._failed[item]
        if soft_failures():
            learned["soft"] = [bounded(text) for text in soft_failures()]
        if report.failed and call.excinfo:
            errors = describe(call.excinfo.value, compared)
            self._failed.setdefault(item, errors)
            frames = (frame for frame, _ in walk_tb(call.excinfo.tb))
            learned.update(errors=errors, scope="" if call.when == "call" else self._scope(frames))
        if self._never_ran and report.passed:
            learned.update(outcome="failed", errors=self._never_ran)
        self._never_ran = []
        if learned:
            report.fixloop = learned

    def _scope(self, frames: Iterable[FrameType]) -> str:
        """The scope of the innermost fixture among frames."""
        scopes = [self._fixture_scopes[frame.f_code] for frame in frames if frame.f_code in self._fixture_scopes]
        return scopes[-1] if scopes else ""


def name_of(node: pytest.Item | pytest.Collector) -> str:
    """The part of a node id after the file, free of what xdist appends to it."""
    names: list[str] = []
    for ancestor in reversed(node.listchain()):
        if isinstance(ancestor, pytest.File):
            return "::".join(reversed(names))
        names.append(ancestor.name)
    return node.name if isinstance(node, pytest.Item) else ""


def _item(item: pytest.Item) -> dict[str, object]:
    declared_in, line, _ = item.location  # which pytest keeps for its reports
    return {
        "id": item.nodeid,
        "file": str(item.path),
        "name": name_of(item),
        "declared_in": declared_in,
        "line": 0 if line is None else line + 1,
        "marks": sorted({mark.name for mark in item.iter_markers()} - _MECHANICAL_MARKS),
        "parameters": _parameters(item),
    }


def _parameters(item: pytest.Item) -> str:
    """Those that may stand in the item's name, as a call would give them."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    texts = ((name, value) for name, value in given.items() if type(value) in (str, bytes))
    return ", ".join(f"{name}={value!r}" for name, value in texts if len(value) < len(item.name))
