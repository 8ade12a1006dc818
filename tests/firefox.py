"""Drive an ordinary Firefox through WebDriver BiDi. Playwright works only with its own build."""

import base64
import json
import os
import re
import shutil
import subprocess
from contextlib import closing, contextmanager
from itertools import count

import websocket
from support import need

KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "ArrowLeft": "\ue012", "ArrowDown": "\ue015"}
OFFLINE = {  # Left to itself, Firefox calls on Mozilla's servers in the background.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Tab:
    def __init__(self, line):
        self.line, self.numbers, self.events = line, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded", "browsingContext.downloadEnd"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.line.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (reply := json.loads(self.line.recv()))["type"] == "event":
            self.events.append(reply)
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, path, width=1280, height=620):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)
        self.send(
            "browsingContext.navigate", context=self.context, url=path.as_uri(), wait="complete"
        )

    def evaluate(self, expression):
        """The value of a JavaScript expression, as JSON would give it."""
        code, target = f"JSON.stringify({expression})", {"context": self.context}
        reply = self.send("script.evaluate", expression=code, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"].get("value", "null"))

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def press(self, keys):
        """Press each of some keys, which have spaces between them."""
        values = [KEYS.get(key, key) for key in keys.split()]
        steps = [{"type": way, "value": value} for value in values for way in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": steps}
        self.send("input.performActions", context=self.context, actions=[keyboard])

    def download(self):
        """Wait for the page's first download, and give its path."""
        while not (ends := [e for e in self.events if e["method"].endswith("downloadEnd")]):
            self.events.append(json.loads(self.line.recv()))
        return ends[0]["params"]["filepath"]

    def errors(self):
        return [e["params"]["text"] for e in self.events if e["params"].get("level") == "error"]

    def screenshot(self, path):
        picture = self.send("browsingContext.captureScreenshot", context=self.context)["data"]
        path.write_bytes(base64.b64decode(picture))


@contextmanager
def firefox(folder):
    """Start Firefox with its profile and downloads in a folder, and give a tab of it."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    need(program, "no Firefox on PATH")
    profile = folder / "firefox"
    profile.mkdir()
    settings = OFFLINE | {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(v)});\n" for name, v in settings.items()]
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    variables = os.environ | {"HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=variables) as browser:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in browser.stderr)))
            options = {"suppress_origin": True, "timeout": 60, "http_no_proxy": ["*"]}
            with closing(websocket.create_connection(f"{address[0]}/session", **options)) as line:
                yield Tab(line)
        finally:
            browser.terminate()
