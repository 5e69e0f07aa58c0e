"""Decides whether this pytest is one to record, and in which role."""

from __future__ import annotations

import json
import os
from collections.abc import Generator

import pytest

from .journal import HOME, Journal
from .measure import Measurer
from .observe import Observer
from .record import Recorder

INSIDE = "FIXLOOP_INSIDE"
CONTROLLER = "pytest:"

# A test may clear the environment and then call pytest.main.
_listening: list[pytest.Config] = []


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, None]:
    """The earliest hook: no code of the project has run yet."""
    _listen(early_config)
    yield


def _listen(config: pytest.Config) -> None:
    current = os.environ.get("FIXLOOP_RUN")
    if _listening or not current or not HOME.startswith(current + os.sep):
        return
    with open(os.path.join(HOME, "settings.json"), encoding="utf-8") as file:
        settings = json.load(file)
    inside = os.environ.get(INSIDE, "")
    worker = os.environ.get("PYTEST_XDIST_WORKER") if inside.startswith(CONTROLLER) else None
    if not worker and inside != settings["inside"]:
        return

    def leave() -> None:
        _listening.clear()
        os.environ[INSIDE] = inside

    journal = Journal(inside[len(CONTROLLER) :] if worker else os.urandom(8).hex())
    _listening.append(config)
    os.environ[INSIDE] = "pytest-worker" if worker else CONTROLLER + journal.run
    config.add_cleanup(leave)
    config.add_cleanup(journal.close)
    # All workers collect the same tests, so one of them lists them.
    config.pluginmanager.register(Observer(journal, settings["name"], lists=worker in (None, "gw0")))
    if not worker:
        config.pluginmanager.register(Recorder(journal, config, settings["listing"], settings["script"]))
    if settings["cover"]:
        config.pluginmanager.register(Measurer(journal, config, settings["root"], settings["each"]))
