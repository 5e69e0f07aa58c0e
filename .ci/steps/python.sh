# shellcheck shell=bash disable=SC2154
apt_install python3 python3-venv
[ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --disable-pip-version-check \
  pytest==9.2.0 pytest-xdist==3.9.0 pytest-rerunfailures==16.7 pytest-timeout==2.4.0 pytest-cov==7.1.0 \
  flaky==3.8.1 coverage==7.18.1 tox==4.71.1 ruff==0.17.8 mypy==2.5.0
export PATH="$tools/python/bin:$PATH"

(
  cd internal/runner/pytest/probe || exit
  ruff check --no-cache .
  ruff format --no-cache --check .
  mypy --cache-dir "$tools/mypy" fixloop_probe
)
