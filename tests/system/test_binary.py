"""What a newcomer meets first: the demo, and a light server."""

import re
import subprocess

import weir


def test_the_demo_shows_the_right_answers():
    output = subprocess.check_output(
        [weir.ROOT / "docs/examples/demo", weir.BINARY], text=True, timeout=weir.TIMEOUT_S
    )
    assert '["weir",3]' in output
    assert '["PE",1735689600000,1735689660000,1,300.0]' in output
    assert '["PE",1735689660000,1735689720000,2,230.0]' in output


def test_an_idle_embedded_server_takes_under_30_mb(embedded_server):
    assert embedded_server.peak_memory_mb() < 30


def test_librdkafka_allocates_with_jemalloc(monkeypatch):
    monkeypatch.setenv("LD_BIND_NOW", "1")
    monkeypatch.setenv("LD_DEBUG", "bindings")
    bindings = weir.run("--help").stderr
    [allocator] = re.findall(
        r"librdkafka\S* \[0\] to (\S+) \[0\]: normal symbol `malloc'", bindings
    )
    assert "libjemalloc" in allocator
