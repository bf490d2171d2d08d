#!/bin/sh
# Installs the package as users do, into a fresh environment over each Python named, and tests it there.
# Each Python needs scikit-learn and pytest, and the first also hatchling. The wheels must be in dist/.
set -eu
repository=$(cd "$(dirname "$0")/../../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$repository/docs/examples" "$repository/adapters/python/tests" "$work"
cd "$work/examples"
env="$work/env"

fresh() {
	"$1" -m venv --clear --system-site-packages "$env"
}

# Runs a command with the environment alone on the path, and so with no Go.
inside() {
	PATH="$env/bin" "$@"
}

for python; do
	fresh "$python"
	inside pip install --quiet --no-index --find-links "$repository/dist" fitcheck
	# An editor runs tests without activating the environment, so not even that is on the path.
	PATH="$work" "$env/bin/python" -m pytest --quiet . ../tests
done

# From the last commit. The build backend is there already, so no index is needed.
fresh "$1"
"$env/bin/pip" install --quiet --no-index --no-build-isolation "git+file://$repository#subdirectory=adapters/python"
inside python -m pytest --quiet .
