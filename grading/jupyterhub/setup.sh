#!/bin/sh
# Install the shared server. Run as root: setup.sh INSTRUCTOR. See docs/shared-server.md.
set -eu
umask 022
instructor=${1:?Usage: setup.sh INSTRUCTOR}
home=$(getent passwd "$instructor" | cut -d: -f6)
[ -d "$home" ] || { echo "$instructor is not an account with a home folder." >&2; exit 1; }
here=$(cd "$(dirname "$0")" && pwd)
shared=/opt/calaudit

# The instructor's home holds the checkout and the course, and so the solutions.
chmod 700 "$home"
groupadd --force calaudit
usermod --append --groups calaudit "$instructor"

# Everyone can read this environment, so it gets the wheel, which holds no solutions.
wheels=$(mktemp -d)
trap 'rm -r "$wheels"' EXIT
uv build --wheel --out-dir "$wheels" "$here/../.."
uv venv --allow-existing --python /usr/bin/python3 $shared
uv pip install --python $shared --link-mode copy --compile-bytecode --reinstall-package calaudit \
    "$(echo "$wheels"/*.whl)[teach]" "jupyterhub>=6.1,<7"
npm install --global --prefix $shared configurable-http-proxy@5
install -m 644 "$here/calaudit_exchange.py" $shared/lib/python3*/site-packages/
install -m 644 "$here/nbgrader_config.py" $shared/etc/jupyter/
[ -e $shared/etc/jupyterhub_config.py ] || install -m 644 "$here/jupyterhub_config.py" $shared/etc/

install -d -m 700 /var/lib/calaudit-hub
# nbgrader needs a root that all can write to. The sticky bit stops them replacing the course in it.
install -d -m 1777 -o "$instructor" /srv/calaudit-exchange
install -d -m 755 -o "$instructor" /srv/calaudit-exchange/calaudit
