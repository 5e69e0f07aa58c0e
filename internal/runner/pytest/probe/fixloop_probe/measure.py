"""Measures line coverage with coverage.py, and keeps its data in memory."""

from __future__ import annotations

import contextlib
from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from .journal import Journal

if TYPE_CHECKING:
    from coverage import Coverage


class Measurer:
    def __init__(self, journal: Journal, config: pytest.Config, root: str, each: bool) -> None:
        self._journal = journal
        self._each = each
        self._coverage: Coverage | None = None
        self._threshold: object = 0
        try:
            import coverage.report_core  # since 7.3
        except ImportError:
            return
        options = config.known_args_namespace
        # Two measurements cannot run at once, so pytest-cov hands over its settings.
        sources = [source for source in getattr(options, "cov_source", []) if isinstance(source, str)]
        replaces = bool(getattr(options, "cov_source", [])) and not getattr(options, "no_cov", False)
        options.cov_source = []
        measured = coverage.Coverage(data_file=None, config_file=getattr(options, "cov_config", True))
        if replaces:
            given = options.cov_fail_under
            self._threshold = measured.get_option("report:fail_under") if given is None else given
        if sources or not any(measured.get_option(f"run:{name}") for name in ("source", "source_pkgs", "include")):
            measured.set_option("run:source", sources or [root])
        for name in ("parallel", "relative_files", "branch"):
            measured.set_option(f"run:{name}", False)
        measured.set_option("run:dynamic_context", None)
        measured.set_option("run:disable_warnings", ["no-data-collected", "module-not-measured", "module-not-imported"])
        if each:
            # A bug may lie in any file, whichever ones the project wants a percentage for.
            measured.set_option("run:source", [root])
            # The newest Pythons default to a core that knows no contexts; older coverage.py has no such option.
            with contextlib.suppress(coverage.CoverageException):
                measured.set_option("run:core", "ctrace")
        measured.start()
        self._coverage = measured
        config.add_cleanup(measured.stop)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, None]:
        self._switch(item.nodeid)
        yield
        self._switch("")

    def _switch(self, context: str) -> None:
        if self._coverage and self._each:
            self._coverage.switch_context(context)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if not self._coverage:
            self._journal.add("no-driver")
            return
        from coverage import CoverageException
        from coverage.report_core import get_analysis_to_report

        self._coverage.stop()
        self._journal.add("threshold", threshold=self._threshold)
        self._coverage.set_option("report:ignore_errors", True)
        data = self._coverage.get_data()
        with contextlib.suppress(CoverageException):  # nothing was measured
            for reporter, analysis in get_analysis_to_report(self._coverage, None):
                file, missed = reporter.filename, analysis.missing
                self._journal.add("lines", file=file, hit=sorted(analysis.statements - missed), missed=sorted(missed))
                by_test: dict[str, list[int]] = {}
                for line, contexts in sorted(data.contexts_by_lineno(file).items()) if self._each else []:
                    for context in filter(None, contexts):
                        by_test.setdefault(context, []).append(line)
                for test, lines in by_test.items():
                    self._journal.add("lines", id=test, file=file, hit=lines)
