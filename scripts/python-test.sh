#!/bin/sh
# Installs the wheel from dist/ in a temporary folder, and runs pytest on it
# there, in one of the environments of python-env.sh:
#
#   scripts/python-test.sh full -k vector
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$("$checkout/scripts/python-env.sh" "$1")/bin/python
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

"$python" -m pip install -q --no-index --no-deps --root-user-action=ignore --target "$work/site" "$checkout"/dist/patience_rl-*.whl
cd "$work"
PYTHONPATH=$work/site "$python" -m pytest --basetemp "$work/tests" -q "$@" "$checkout/python/tests"
