"""The pytest plugin through which fixloop listens. PYTEST_DONT_REWRITE

pytest finds it by the entry point that lies beside it on PYTHONPATH, so that a
pytest which loses that variable runs as it would without fixloop. Any Python
can parse this file, and one that is too old for the rest loads no more.
"""

import sys

import pytest

if sys.version_info >= (3, 8) and getattr(pytest, "version_tuple", (0,))[0] >= 7:  # noqa: UP036
    from .start import pytest_load_initial_conftests  # noqa: F401
