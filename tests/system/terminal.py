"""Runs weir on a pseudo-terminal, and reads the screen as a person would see it."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

import pyte

import weir

ENTER, TAB, BACKSPACE, ALT_ENTER = "\r", "\t", "\x7f", "\x1b\r"
UP, DOWN, LEFT, PAGE_DOWN = "\x1b[A", "\x1b[B", "\x1b[D", "\x1b[6~"


def control(letter: str) -> str:
    return chr(ord(letter.upper()) - ord("@"))


class Terminal:
    def __init__(
        self,
        *arguments: str | Path,
        home: Path,
        rows: int = 24,
        redirect: str = "",
        **environment: str,
    ) -> None:
        self.screen = pyte.Screen(80, rows)
        self.received = b""
        self._stream = pyte.ByteStream(self.screen)
        self._near, self._far = os.openpty()
        self.resize(80, rows)
        self.first_modes = self.modes()
        inherited = {k: v for k, v in weir.ENVIRONMENT.items() if k != "NO_COLOR"}
        usual = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "HOME": str(home)}
        # With a terminal of its own to control, Ctrl-C is a signal.
        self.process = subprocess.Popen(
            [
                "setsid",
                "--ctty",
                "sh",
                "-c",
                f'exec "$@" {redirect}',
                "sh",
                weir.BINARY,
                *arguments,
            ],
            stdin=self._far,
            stdout=self._far,
            stderr=self._far,
            cwd=home,
            env=inherited | usual | environment,
        )

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        """Fails if the program was still running, and does not end cleanly when asked to."""
        try:
            if self.process.poll() is None and error is None:
                self.process.terminate()
                assert self.await_exit() == 0, self.text()
        finally:
            self.process.kill()
            self.process.wait()
            os.close(self._near)
            os.close(self._far)

    def modes(self) -> object:
        return termios.tcgetattr(self._far)

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        fcntl.ioctl(self._near, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, keys: str) -> None:
        os.write(self._near, keys.encode())

    def lines(self) -> list[str]:
        """Down to the last that is not blank."""
        return self.text().split("\n")

    def text(self) -> str:
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def _take_output(self) -> None:
        wait_s = 0.02
        while select.select([self._near], [], [], wait_s)[0]:
            data = os.read(self._near, 65536)
            self.received += data
            self._stream.feed(data)
            wait_s = 0

    def until(self, condition: Callable[[], object]) -> None:
        deadline_s = time.monotonic() + weir.TIMEOUT_S
        while not condition():
            assert time.monotonic() < deadline_s, f"gave up waiting, with:\n{self.text()}"
            has_ended = self.process.poll() is not None
            self._take_output()
            assert not has_ended or condition(), f"it has ended, with:\n{self.text()}"

    def await_text(self, text: str) -> None:
        self.until(lambda: text in self.text())

    def await_ending(self, text: str) -> None:
        self.until(lambda: self.text().endswith(text))

    def await_exit(self) -> int:
        self.until(lambda: self.process.poll() is not None)
        self._take_output()
        return self.process.returncode
