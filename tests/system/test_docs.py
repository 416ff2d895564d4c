"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
from contextlib import closing

import pytest

import installation
import manual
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


def test_the_page_on_migrating(tmp_path):
    assertions = """INSERT INTO orders VALUES ('porto', 5);
        ASSERT VALUES takings (shop, total) VALUES ('porto', 5);
        ASSERT TOPIC 'trial_TAKINGS';"""
    assert_passes(tmp_path, "--@test: migrating\n" + sql_examples("docs/migrating.md") + assertions)


def follow(page, binary, folder):
    folder.mkdir()
    with closing(manual.Reader(binary, folder)) as reader:
        assert reader.follow(page) == page.count("```text") > 0


def test_the_readmes_commands(tmp_path):
    """All but the first two, of which one runs this test and test_binary.py covers the other."""
    first, rest = (weir.ROOT / "README.md").read_text().split("\n```\n", 1)
    assert re.findall(r"^make (\w+)", first, re.MULTILINE) == ["demo", "test"]
    follow(rest, weir.BINARY, tmp_path / "reader")


@pytest.mark.parametrize("way", ["make install", "deb"])
def test_the_tutorial_with_only_what_was_installed(tmp_path, way):
    if way == "deb":
        prefix = installation.unpack_deb(tmp_path) / "usr"
    else:
        prefix = installation.install(tmp_path)
    binary = prefix / "bin/weir"
    assert [path for path in prefix.rglob("*") if path.is_symlink()] == []
    assert str(weir.ROOT) not in installation.output_of("ldd", binary)
    follow((prefix / "share/doc/weir/tutorial.md").read_text(), binary, tmp_path / "reader")


def test_the_page_on_contributing_names_what_is_in_the_code():
    page = (weir.ROOT / "docs/contributing.md").read_text()
    [example] = re.findall(r"^```c\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert example in (weir.ROOT / "runtime/functions/strings.c").read_text()
    names = re.findall(r"`([\w/.]+)`", page)
    assert len(names) > 50
    folders = ["base", "parser", "planner", "runtime", "server"]
    for name in {name for name in names if not name.startswith("build/")}:
        if "/" in name:
            assert (weir.ROOT / name).exists()
        else:
            subprocess.run(["grep", "-rqw", name, *folders], cwd=weir.ROOT, check=True)


def test_the_readmes_sql(server):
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


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    pages = [weir.ROOT / "README.md", *(weir.ROOT / "docs").glob("*.md")]
    links = [
        (page.parent / target if target else page, anchor)
        for page in pages
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text())
    ]
    assert links
    assert [file for file, _ in links if not file.exists()] == []
    assert [(file, name) for file, name in links if name and name not in anchors(file)] == []
