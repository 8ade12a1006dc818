"""JupyterHub for one course on one Linux machine. See docs/shared-server.md."""

import pwd
from pathlib import Path

c = get_config()  # noqa: F821
BIN, STATE = "/opt/calaudit/bin", "/var/lib/calaudit-hub"
PRIVATE = Path("/opt/calaudit-course")

# The address that users type. Each user's server is a subdomain of it, so that the browser keeps
# one user's pages away from another's. For a class, change these two lines.
c.JupyterHub.subdomain_host = "https://hub.localhost:8000"
c.JupyterHub.bind_url = "https://127.0.0.1:8000"
c.JupyterHub.ssl_cert = f"{STATE}/cert.pem"
c.JupyterHub.ssl_key = f"{STATE}/key.pem"
c.JupyterHub.cookie_host_prefix_enabled = True

# Members of one Unix group log in with their own passwords. Nobody is a hub administrator.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"calaudit"}

c.JupyterHub.db_url = f"sqlite:///{STATE}/jupyterhub.sqlite"
c.JupyterHub.cookie_secret_file = f"{STATE}/cookie_secret"
c.ConfigurableHTTPProxy.pid_file = f"{STATE}/proxy.pid"
c.ConfigurableHTTPProxy.command = [f"{BIN}/configurable-http-proxy"]

c.Spawner.args = [
    # A kernel on TCP sends its code and output to any local account that connects.
    "--KernelManager.transport=ipc",
    # Formgrader is a frame inside JupyterLab. This is safe only with the subdomains above.
    """--ServerApp.tornado_settings={
        "headers": {"Content-Security-Policy": "frame-ancestors 'self'"}
    }""",
    # A login shell would reset PATH, and so lose the calaudit and nbgrader commands.
    """--ServerApp.terminado_settings={"shell_command": ["/bin/bash"]}""",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def prepare(spawner):
    """The instructor's server runs in the environment that they own, which holds the solutions."""
    account = pwd.getpwnam(spawner.user.name)
    programs = PRIVATE / "bin" if PRIVATE.stat().st_uid == account.pw_uid else BIN
    spawner.cmd = [f"{programs}/jupyterhub-singleuser"]
    spawner.environment["PATH"] = f"{programs}:/usr/local/bin:/usr/bin:/bin"
    Path(account.pw_dir).chmod(0o700)  # Many systems make homes that everyone can read.


c.Spawner.pre_spawn_hook = prepare
