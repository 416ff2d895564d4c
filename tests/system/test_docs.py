"""The manual's examples run, and its links lead somewhere."""

import re

import weir


def sql_examples(page):
    text = (weir.ROOT / page).read_text()
    blocks = re.findall(r"^```sql\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    return "".join(blocks)


def assert_passes(tmp_path, script):
    path = tmp_path / "examples.sql"
    path.write_text(script)
    result = weir.run("test", path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith("1 passed, 0 failed\n")


def test_the_sql_reference(tmp_path):
    assert_passes(tmp_path, "--@test: reference\n" + sql_examples("docs/sql.md"))


def test_the_page_on_upgrades(tmp_path):
    assert_passes(tmp_path, "--@test: upgrades\n" + sql_examples("docs/upgrades.md"))


def test_the_page_on_topics(tmp_path):
    assert_passes(tmp_path, "--@test: topics\n" + sql_examples("docs/topics.md"))


def test_the_page_on_batches(tmp_path):
    assert_passes(tmp_path, "--@test: batches\n" + sql_examples("docs/batches.md"))


def test_the_page_on_errors(tmp_path):
    assert_passes(tmp_path, "--@test: errors\n" + sql_examples("docs/errors.md"))


def test_the_page_on_testing(tmp_path):
    assert_passes(tmp_path, sql_examples("docs/testing-sql.md"))


def test_the_readme(server):
    script = sql_examples("README.md").replace("'clicks'", f"'{server.topic('clicks')}'")
    script = script.replace("hits AS", f"hits WITH (KAFKA_TOPIC='{server.topic('hits')}') AS")
    result = weir.run("shell", server.url, "--output", "csv", stdin=script)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1] == "/home,2"


def test_each_kafka_streams_operation_has_a_sql_test():
    page = (weir.ROOT / "docs/compatibility.md").read_text()
    table = page.split("## From Kafka Streams")[1].split("no equivalent")[0]
    cells = re.findall(r"^\|([^|]*)", table, re.MULTILINE)
    listed = set(re.findall(r"`(.*?)`", "".join(cells)))
    scripts = "".join(p.read_text() for p in weir.ROOT.glob("tests/*/streams_operations.sql"))
    tested = ", ".join(re.findall(r"--@test: (.*)", scripts)).split(", ")
    assert listed
    assert listed - set(tested) == set()


def test_links_lead_to_files():
    pages = [weir.ROOT / "README.md", *(weir.ROOT / "docs").glob("*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
