#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
root="$(dirname "$source")"

if ! python3 -m pip --version >/dev/null 2>&1 || ! ldconfig -p | grep libseccomp >/dev/null; then
    apt-get update
    apt-get install --yes --no-install-recommends python3-pip libseccomp2
fi

# The image's own Python may be too old. uv finds the version that the marks were made with, or
# fetches it, to a place that the unprivileged user can read.
umask 022
python3 -m pip install --quiet --target "$root/uv" uv
export UV_PYTHON_INSTALL_DIR="$root/python"
"$root/uv/bin/uv" venv --quiet --python "$(cat "$source/python-version")" "$root/venv"
"$root/uv/bin/uv" pip install --quiet --no-cache --compile-bytecode \
    --python "$root/venv/bin/python" --requirement "$source/requirements.txt"
chmod go-rwx "$source"
