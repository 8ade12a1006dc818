"""The private line to the grader: a JSON message a line, on what were the standard streams."""

import json
import os
import threading
from collections.abc import Callable
from typing import Any


class Channel:
    def __init__(self) -> None:
        self.incoming, self.outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        self.busy = threading.Lock()
        self.unanswered = 0

    def serve(self, actions: dict[str, Callable[..., Any]]) -> None:
        """Do what the grader asks, until it hangs up."""
        for line in self.incoming:
            message = json.loads(line)
            if "action" in message:
                self._send({"result": actions[message["action"]](**message["details"])})
                self.unanswered = 0

    def ask(self, question: dict[str, Any]) -> Any:
        """Ask the grader something, in the middle of an action."""
        with self.busy:
            self._send({"question": question})
            self.unanswered += 1
            while self.unanswered:  # An interrupted question leaves its answer in the line.
                line = self.incoming.readline()
                self.unanswered -= 1
            return json.loads(line)["answer"]

    def _send(self, message: dict[str, Any]) -> None:
        text = json.dumps(message, default=str, ensure_ascii=False)
        self.outgoing.write(text.encode(errors="replace") + b"\n")
        self.outgoing.flush()
