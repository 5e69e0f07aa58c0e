# shellcheck shell=bash disable=SC2154
apt_install python3 python3-venv make

# Installs a lock file of .ci/python, which is what `pip freeze` prints, with the Python in a folder.
pip_install() {
  "$2/python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore --no-deps --requirement ".ci/python/$1.txt" "${@:3}"
}

# Debian's Python is an optimised build, which one that comes first on PATH may not be.
newest="$tools/python-debian/bin"
[ -x "$newest/pip" ] || /usr/bin/python3 -m venv "${newest%/bin}"
pip_install newest "$newest"
export PATH="$newest:$PATH"
# pytest compiles its plugins anew in every run, unless one run has been allowed to store them.
PYTHONDONTWRITEBYTECODE='' pytest --help >/dev/null

# Kept apart, since as plugins they would add most of a second to every run of pytest.
export FIXLOOP_PYTHON_LIBRARIES="$tools/python-libraries"
if ! cmp --silent .ci/python/libraries.txt "$FIXLOOP_PYTHON_LIBRARIES/lock"; then
  rm -rf "$FIXLOOP_PYTHON_LIBRARIES"
  pip_install libraries "$newest" --target "$FIXLOOP_PYTHON_LIBRARIES"
  cp .ci/python/libraries.txt "$FIXLOOP_PYTHON_LIBRARIES/lock"
fi

export FIXLOOP_OLDEST_PYTEST="$tools/python-oldest/bin"
if [ ! -x "$FIXLOOP_OLDEST_PYTEST/python" ]; then
  conda_install "$tools/python-oldest" python=3.8.20 pip=24.3.1
fi
pip_install oldest "$FIXLOOP_OLDEST_PYTEST"

(
  cd internal/runner/python/probe || exit
  ruff check --no-cache .
  ruff format --no-cache --check .
  mypy --cache-dir "$tools/mypy" fixloop_probe sitecustomize.py

  guard=../../../run/trial/guard/sitecustomize.py
  ruff check --no-cache --config pyproject.toml "$guard"
  ruff format --no-cache --check --config pyproject.toml "$guard"
  mypy --cache-dir "$tools/mypy" "$guard"
)
