"""Decides whether this pytest is one to record, and in which role."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator

import pytest

from . import WHEEL
from .checks import Checks, pytest_cov
from .environment import INSIDE, is_ours, is_outermost, setting, withdraw
from .journal import Journal
from .measure import Measurer
from .observe import Observer, name_of
from .phases import Phases
from .record import Recorder
from .watching import chosen_watch

CONTROLLER = "pytest:"

# A test may clear the environment and then call pytest.main.
_listening: list[pytest.Config] = []


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, None]:
    """The earliest hook: no code of the project has run yet."""
    _listen(early_config)
    yield


def _listen(config: pytest.Config) -> None:
    if _listening or not is_ours():
        return
    inside = os.environ.get(INSIDE, "")
    worker = os.environ.get("PYTEST_XDIST_WORKER") if inside.startswith(CONTROLLER) else None
    if not worker and not is_outermost():
        return

    def leave() -> None:
        _listening.clear()
        os.environ[INSIDE] = inside

    journal = Journal(inside[len(CONTROLLER) :] if worker else os.urandom(8).hex())
    listing = bool(setting("listing"))
    _listening.append(config)
    os.environ[INSIDE] = "pytest-worker" if worker else CONTROLLER + journal.run
    config.add_cleanup(leave)
    config.add_cleanup(journal.close)
    # All workers collect the same tests, so one of them lists them.
    config.pluginmanager.register(Observer(journal, setting("name"), lists=worker in (None, "gw0")))
    if not worker:
        checks = Checks(config, listing or bool(setting("part")))
        config.pluginmanager.register(checks)
        config.pluginmanager.register(Recorder(journal, config, checks, listing, bool(setting("script"))))
        config.pluginmanager.register(_Workers())
    if listing:
        config.pluginmanager.register(_Listing())
    config.add_cleanup(withdraw())
    if "fixloop_probe.unittest_hook" in sys.modules:
        config.add_cleanup(sys.modules["fixloop_probe.unittest_hook"].give_way())
    if setting("cover") == "total":
        config.pluginmanager.register(Measurer(journal, config, setting("root")))
    if setting("cover") == "each":
        config.pluginmanager.register(_Cases())
    watch = chosen_watch(journal)
    if watch:
        config.known_args_namespace.cov_source = []  # pytest-cov would lose its place to the watch, and measure nothing
        config.pluginmanager.register(Phases(watch, config))


class _Workers:
    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        """Workers get sys.path as it was when xdist was imported, which a conftest does after the wheel has left it."""
        path = getattr(sys.modules["xdist.plugin"], "_sys_path", [])
        if WHEEL not in path:
            path.append(WHEEL)


class _Cases:
    """Selects the named cases that still exist. Pytest runs nothing if one id, such as a time, has changed."""

    def __init__(self) -> None:
        self._named: dict[tuple[str, str], set[str]] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        config = session.config
        for operand in config.args:
            file, _, name = operand.partition("::")
            path = os.path.abspath(config.invocation_params.dir / file)
            if "[" in name:
                self._named.setdefault((path, _without_case(name)), set()).add(name)
        config.args = list(dict.fromkeys(map(_without_case, config.args)))

    @pytest.hookimpl(tryfirst=True)  # before a plugin counts or renames them
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if self._is_wanted(item)]

    def _is_wanted(self, item: pytest.Item) -> bool:
        name = name_of(item)
        return name in self._named.get((str(item.path), _without_case(name)), {name})


def _without_case(name: str) -> str:
    return name.partition("[")[0]


class _Listing:
    """Keeps a run that only lists the tests from replacing the results of one that ran them."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        # Those of pytest, pytest-html, pytest-reportlog, pytest-json-report and Allure.
        for report in ("xmlpath", "htmlpath", "report_log", "json_report", "allure_report_dir"):
            setattr(config.option, report, None)
        config.option.log_file = os.devnull
        if pytest_cov(config):
            pytest_cov(config).options.cov_report.clear()
