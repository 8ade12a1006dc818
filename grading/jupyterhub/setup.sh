#!/bin/sh
# Install the shared server and make its course. Run as root. See docs/shared-server.md.
set -eu
umask 022
instructor=${1:?Usage: setup.sh INSTRUCTOR [--seed N]}
shift
home=$(getent passwd "$instructor" | cut -d: -f6)
[ -d "$home" ] || { echo "$instructor is not an account with a home folder." >&2; exit 1; }
here=$(cd "$(dirname "$0")" && pwd)
shared=/opt/calaudit
private=/opt/calaudit-course
wheels=$(mktemp -d)
trap 'rm -r "$wheels"' EXIT

environment() { # A folder, and what it holds beside JupyterHub.
    folder=$1
    shift
    uv venv --allow-existing --python /usr/bin/python3 "$folder"
    uv pip install --python "$folder" --link-mode copy --compile-bytecode \
        --reinstall-package calaudit --reinstall-package calaudit-course "jupyterhub>=6.1" "$@"
    install -m 644 "$here/nbgrader_config.py" "$folder/etc/jupyter/"
    install -D -m 644 -t "$folder/share/jupyter/lab/settings" \
        "$here/../../src/calaudit/lab/jupyter/overrides.json"
}

# The solutions are in the checkout, the course and calaudit-course. Only the instructor reads them.
chmod 700 "$home"
install -d -m 700 -o "$instructor" $private
groupadd --force calaudit
usermod --append --groups calaudit "$instructor"
uv build --wheel --all-packages --out-dir "$wheels" --project "$here/../.."
environment $private "$wheels"/*.whl
cd "$home"
[ -e course ] || runuser -u "$instructor" -- $private/bin/calaudit course init course "$@"

# Students get the wheel from the course's bundle, which is the code that grades them.
$private/bin/python -I -m zipfile --extract course/week12-student-bundle.zip "$wheels"
environment $shared "$wheels"/week12/*.whl "$(uv pip freeze --python $private | grep ^nbgrader==)"
npm install --global --prefix $shared configurable-http-proxy@5
[ -e $shared/etc/jupyterhub_config.py ] || install -m 644 "$here/jupyterhub_config.py" $shared/etc/

install -d -m 700 /var/lib/calaudit-hub
# nbgrader needs a root that all can write to. The sticky bit stops them replacing the course in it.
install -d -m 1777 -o "$instructor" /srv/calaudit-exchange
install -d -m 755 -o "$instructor" /srv/calaudit-exchange/calaudit
