# shellcheck shell=bash
# Sourced by ./run and ./check from the project's root: build .venv if it is missing or stale, and activate it.

# The stamp holds the folder's path too, because a virtual environment does not survive a move.
install_pins() {
  local stamp wanted
  stamp=.venv/$(basename "$1").stamp
  wanted=$({ pwd -P; cat "$1" envs/requirements.txt pyproject.toml; } | cksum)
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  echo "Installing $1 into .venv. The first time, this takes a few minutes." >&2
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement "$1" --editable .
  echo "$wanted" >"$stamp"
}

if ! .venv/bin/python -c '' 2>/dev/null || [[ $(cat .venv/home.stamp 2>/dev/null) != "$(pwd -P)" ]]; then
  python=${PYTHON:-python3}
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "rearing needs Python 3.11 or later. Name one, as in: PYTHON=python3.11 $0" >&2
    exit 1
  fi
  "$python" -m venv --clear .venv
  pwd -P >.venv/home.stamp
fi
install_pins envs/requirements.txt
export VIRTUAL_ENV=$PWD/.venv PATH=$PWD/.venv/bin:$PATH
