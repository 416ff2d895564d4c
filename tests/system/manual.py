"""Follows a page of the manual as its reader would.

`sh` blocks go to bash and `sql` blocks to the shell. A `text` block is the whole output of the
block before it, with `...` for any text. The server gets a free port in place of 8088, and its
clients are told of it.
"""

import re
import shlex
import subprocess
from pathlib import Path

import weir

CLIENTS = """
weir() {
    case $1 in
    shell | top) command weir "$1" "$url" "${@:2}" ;;
    load) command weir "$@" --url "$url" ;;
    *) command weir "$@" ;;
    esac
}
"""


class Reader:
    def __init__(self, binary: Path, folder: Path) -> None:
        self._folder = folder
        self._environment = weir.ENVIRONMENT | {
            "PATH": f"{binary.parent}:{weir.ENVIRONMENT['PATH']}",
            "HOME": str(folder),
            "no_proxy": "*",
        }
        self._server: subprocess.Popen[bytes] | None = None
        self._address = ""

    def close(self) -> None:
        if self._server:
            self._server.terminate()
            assert self._server.wait(weir.TIMEOUT_S) == 0

    def follow(self, page: str) -> int:
        """Returns how many outputs it compared."""
        blocks = re.findall(r"^```(\w*)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
        compared = 0
        for (kind, text), (next_kind, shown) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
            assert kind in ("sh", "sql", "text")
            if kind == "text":
                continue
            result = self._bash("weir shell", text) if kind == "sql" else self._run_commands(text)
            if next_kind == "text":
                pattern = ".*".join(re.escape(part) for part in shown.strip("\n").split("..."))
                output = re.sub(r" +$", "", result.stdout, flags=re.MULTILINE).strip("\n")
                assert re.fullmatch(pattern, output, re.DOTALL), f"{text}gave\n{output}"
                compared += 1
            else:
                assert result.returncode == 0, f"{text}gave\n{result.stdout}"
        return compared

    def _run_commands(self, text: str) -> subprocess.CompletedProcess[str]:
        lines = text.replace("build/weir ", "weir ").splitlines()
        if lines[0].startswith("weir server"):
            self._restart_server(lines.pop(0).removesuffix("&"))
        return self._bash("\n".join(lines), "")

    def _restart_server(self, command: str) -> None:
        self.close()
        log_path = self._folder / "server.log"
        with log_path.open("wb") as log:
            server = self._server = subprocess.Popen(
                [*shlex.split(command, comments=True), "--listen", "127.0.0.1:0"],
                cwd=self._folder,
                env=self._environment,
                stderr=log,
            )

        def announcement() -> re.Match[str] | None:
            assert server.poll() is None, log_path.read_text()
            return re.search(r"listening on http://(\S+) ", log_path.read_text())

        self._address = weir.wait_for(announcement, "the server to listen")[1]

    def _bash(self, script: str, stdin: str) -> subprocess.CompletedProcess[str]:
        assert self._address, "the page uses a server before it starts one"
        return subprocess.run(
            ["bash", "-ec", CLIENTS + script.replace("localhost:8088", self._address)],
            cwd=self._folder,
            env=self._environment | {"url": f"http://{self._address}"},
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=weir.TIMEOUT_S,
        )
