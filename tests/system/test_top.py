"""weir top, on a terminal and piped."""

import os
import re
import signal
from pathlib import Path

import pytest

import weir
from terminal import DOWN, PAGE_DOWN, Terminal, control

GIVEN_BACK = b"\x1b[?7h\x1b[?25h\x1b[?1049l"


@pytest.fixture
def counting(embedded_server):
    embedded_server.declare("STREAM clicks (page STRING KEY, n INT)", partitions=1)
    embedded_server.execute("CREATE TABLE hits AS SELECT page, SUM(n) FROM clicks GROUP BY page;")
    return embedded_server


@pytest.fixture
def top(counting, tmp_path):
    with Terminal("top", counting.url, "--interval", "0.1", home=tmp_path) as terminal:
        terminal.await_text("q quit")
        yield terminal


def click(server, value=None):
    server.append(server.topic("clicks"), [{"key": "a", "value": value or {"N": 1}}])


def await_row(top, pattern):
    top.until(lambda: re.search(pattern, top.text(), re.MULTILINE))


def test_it_follows_rate_lag_and_state(server, tmp_path):
    server.declare("STREAM clicks (page STRING KEY, n INT)", partitions=1)
    query_id = server.start_query("CREATE STREAM copy AS SELECT * FROM clicks;")
    with Terminal("top", server.url, "-i", "0.1", home=tmp_path) as top:
        await_row(top, rf"^{query_id} +running +0 +▁+ +0 +0 +0 +0 B$")

        def has_peak():
            click(server)
            return "█" in top.text()

        top.until(has_peak)
        server.flush()
        server.execute(f"PAUSE {query_id};")
        top.await_text("paused")
        for _ in range(3):
            click(server)
        await_row(top, r" paused .* 3 +0 +0 B$")


def test_a_failed_query_says_why(top, counting):
    counting.execute(
        "CREATE STREAM strict WITH (ON_ERROR='fail', RETRY_ATTEMPTS=0) AS SELECT * FROM clicks;"
    )
    click(counting, {"N": "many"})
    await_row(top, r"^CSAS_STRICT_\d +failed .*\n  \S")
    await_row(top, r"^CTAS_HITS_\d +running .* 1 +[\d.]+ \w*B$")
    top.await_text("2 queries (1 failed)")
    top.type("sss")
    top.await_text("by errors")


def test_it_fits_any_size_and_scrolls(top, counting):
    for n in range(5):
        counting.execute(f"CREATE STREAM copy_with_a_very_long_name_{n} AS SELECT * FROM clicks;")
    top.await_text("6 queries")
    top.resize(1, 1)
    top.await_text("…")
    top.resize(60, 7)
    top.await_ending("(1-2 of 6)")
    top.until(lambda: top.lines()[3].split() == ["QUERY", "STATE", "IN/S", "LAG", "ERRORS", "SIZE"])
    await_row(top, r"^CSAS_COPY\w*…\w*_0_\d+ +running")
    top.type(DOWN)
    top.await_ending("(2-3 of 6)")
    top.type(PAGE_DOWN * 5)
    top.await_ending("(5-6 of 6)")
    assert top.lines()[5].startswith("CTAS_HITS")


def test_it_waits_for_a_server_that_has_gone(top, counting):
    counting.stop()
    top.await_text("still trying")
    assert "CTAS_HITS" in top.text()
    counting.start(counting.port)
    await_row(top, r"  ready$")


def test_keys_work_while_the_server_is_silent(top, counting):
    os.kill(counting.pid, signal.SIGSTOP)
    try:
        top.type("s")
        top.await_text("by rate")
        top.type("q")
        assert top.await_exit() == 0
    finally:
        os.kill(counting.pid, signal.SIGCONT)


@pytest.mark.parametrize("way", ["q", control("c"), signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_every_way_out_restores_the_terminal(top, way):
    assert top.modes() != top.first_modes
    if isinstance(way, str):
        top.type(way)
    else:
        top.process.send_signal(way)
    assert top.await_exit() == (-way if way == signal.SIGUSR1 else 0)
    assert top.modes() == top.first_modes
    assert top.received.endswith(GIVEN_BACK)


def test_ctrl_z_lends_the_terminal(top):
    top.type(control("z"))
    top.until(lambda: ") T " in Path(f"/proc/{top.process.pid}/stat").read_text())
    top.until(lambda: top.received.endswith(GIVEN_BACK))
    assert top.modes() == top.first_modes
    top.process.send_signal(signal.SIGCONT)
    top.until(lambda: top.modes() != top.first_modes)


def test_piped_it_prints_plain_tables(counting):
    click(counting, {"N": "many"})
    counting.flush()
    result = weir.run("top", counting.url, "-i", "0.1")
    assert result.returncode == 0
    assert re.fullmatch(r"[ -~\n]+", result.stdout)
    headings, _, row = (
        [cell.strip() for cell in line.split("|")] for line in result.stdout.splitlines()
    )
    shown = dict(zip(headings, row, strict=True))
    assert (shown["QUERY"], shown["IN/S"], shown["ERRORS"]) == ("CTAS_HITS_1", "0.0", "1")
    assert weir.run("top", counting.url, "-i", "0.1", "-n", "3").stdout.count("CTAS_HITS") == 3


def test_a_wrong_address_or_flag_is_an_error(counting):
    result = weir.run("top", counting.url + "/elsewhere")
    assert (result.returncode, "HTTP 404" in result.stderr) == (1, True)
    for flag in ["--interval", "--count", "--sort"]:
        result = weir.run("top", counting.url, flag, "0")
        assert (result.returncode, f"{flag} takes" in result.stderr) == (2, True)
