"""What `make install` and `make deb` deliver."""

import json
import re
import subprocess

import pytest

import installation
import weir
from installation import output_of


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return installation.install(tmp_path_factory.mktemp("install"))


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    return installation.unpack_deb(tmp_path_factory.mktemp("deb"))


def files_under(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


def commands():
    listed = weir.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in listed.splitlines()]
    assert {"server", "shell", "test"} < set(names)
    return names


def version():
    return re.fullmatch(r"weir (\d+\.\d+\.\d+)\nlibrdkafka .+\n", weir.run("--version").stdout)[1]


def test_destdir_takes_every_file_and_uninstall_removes_only_those(tmp_path):
    stage = tmp_path / "stage"
    variables = [f"DESTDIR={stage}", "PREFIX=/opt/weir"]
    installation.make(tmp_path, "install", *variables)
    root = stage / "opt/weir"
    assert len(files_under(stage)) == len(files_under(root))
    assert {"bin/weir", "share/doc/weir/examples/word_count.sql"} < files_under(root)
    unit = (root / "lib/systemd/system/weir.service").read_text()
    assert 'ExecStart="/opt/weir/bin/weir" server' in unit

    (root / "share/doc/weir/notes.txt").touch()
    installation.make(tmp_path, "uninstall", *variables)
    assert files_under(root) == {"share/doc/weir/notes.txt"}


def test_help_is_given_however_it_is_asked_for():
    assert weir.run("help").stdout == weir.run("-h").stdout == weir.run().stderr != ""
    for command in commands():
        assert weir.run("help", command).stdout == weir.run(command, "--help").stdout != ""
    assert "Did you mean server?" in weir.run("help", "sever").stderr


def test_the_man_page_has_all_of_each_commands_help(prefix):
    page = prefix / "share/man/man1/weir.1"
    groff = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=120n", page]
    rendered = subprocess.run(groff, capture_output=True, text=True, check=True)
    assert rendered.stderr == ""
    words = " ".join(rendered.stdout.split())
    for command in commands():
        assert f"weir {command} " + " ".join(weir.run(command, "--help").stdout.split()) in words
    assert f"weir {version()}" in words


def complete(prefix, line):
    script = """source "$1"; cd "$2"; shift 2
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _weir "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
    """
    completion = prefix / "share/bash-completion/completions/weir"
    words = [prefix / "bin/weir", *line.split(" ")]
    return set(output_of("bash", "-c", script, "bash", completion, prefix, *words).split())


def test_completion_offers_the_commands_and_the_options_in_their_help(prefix):
    assert complete(prefix, "") == {*commands(), "help", "--help", "--version"}
    for command in commands():
        text = weir.run(command, "--help").stdout
        listed = set(re.findall(r"^ {2,6}(?:-\w, )?(--[a-z][a-z-]*)", text, re.MULTILINE))
        assert complete(prefix, f"{command} --") == listed != set()


def test_each_option_that_a_command_parses_is_in_its_help():
    unlisted = {"help", "confluent-api-key", "confluent-api-secret"}  # The last two are refused.
    for command in commands():
        source = "".join(path.read_text() for path in (weir.ROOT / "cli" / command).glob("*.c"))
        parsed = re.findall(r'\{"([a-z-]+)", (?:no|required|optional)_argument', source)
        text = weir.run(command, "--help").stdout
        assert parsed
        assert {name for name in parsed if f"--{name}" not in text} <= unlisted


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("se", {"server"}),
        ("help sh", {"shell"}),
        ("server --set weir.log.", {"weir.log.level=", "weir.log.format="}),
        ("server --data-dir in", {"include"}),
        ("server --data-dir include/", set()),
        ("server --config include/", {"include/weir_plugin.h"}),
        ("server --data-dir = in", {"include"}),
        ("server --listen ", set()),
        ("shell -f bin/", {"bin/weir"}),
        ("shell --output ", {"table", "json", "csv"}),
        ("load rides --date-order d", {"dmy"}),
        ("test bin/", {"bin/weir"}),
    ],
)
def test_completion_offers_what_fits(prefix, line, offered):
    assert complete(prefix, line) == offered


def test_the_package_has_the_binarys_version_and_libraries(deb):
    control = (deb / "DEBIAN/control").read_text()
    assert f"\nVersion: {version()}\n" in control
    depends = re.search(r"^Depends: (.*)", control, re.MULTILINE)[1]
    packages = [entry.split()[0] for entry in depends.split(", ")]
    assert {"adduser", "libc6", "librdkafka1", "liblmdb0", "libjemalloc2"} < set(packages)
    openapi = json.loads((deb / "usr/share/doc/weir/openapi.json").read_text())
    assert openapi["info"]["version"] == version()


def test_the_package_owns_no_data_and_marks_the_settings_that_its_service_reads(deb):
    [conffile] = (deb / "DEBIAN/conffiles").read_text().split()
    outside_usr = {name for name in files_under(deb) if not name.startswith(("usr/", "DEBIAN/"))}
    assert outside_usr == {conffile[1:]}
    assert not (deb / "var").exists()
    unit = (deb / "usr/lib/systemd/system/weir.service").read_text()
    assert f'ExecStart="/usr/bin/weir" server --config {conffile}\n' in unit
    shown = weir.run("server", "--config", deb / conffile[1:], "--show-settings").stdout
    assert "\nksql.streams.state.dir=/var/lib/weir\n" in shown
    assert "\nStateDirectory=weir\n" in unit


def test_the_images_variables_name_settings():
    dockerfile = (weir.ROOT / "config/packaging/Dockerfile").read_text()
    variables = re.search(r"^ENV (.*)", dockerfile, re.MULTILINE)[1].split()
    shown = output_of("env", *variables, weir.BINARY, "server", "--show-settings")
    assert "\nlisteners=http://0.0.0.0:8088\n" in shown
    assert "\nksql.streams.state.dir=/var/lib/weir\n" in shown
