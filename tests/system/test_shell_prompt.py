"""weir shell, with someone at the keyboard."""

import re
import stat
from contextlib import ExitStack

import pytest

import weir
from terminal import ALT_ENTER, BACKSPACE, DOWN, ENTER, LEFT, TAB, UP, Terminal, control

SETUP = """
    CREATE STREAM rides (bike STRING KEY, km INT, city STRING, `Odd one` STRUCT<inner_most INT>)
      WITH (KAFKA_TOPIC='ride-log', VALUE_FORMAT='JSON', PARTITIONS=1);
    CREATE TABLE totals AS SELECT bike, SUM(km) AS kilometres FROM rides GROUP BY bike;
    INSERT INTO rides (bike, km, city) VALUES ('red', 12, '東京'), ('blue', 345, 'Porto');
    FLUSH;
"""
PAINT = re.compile(rb"\x1b\[[\d;]*m")


class Shell(Terminal):
    def run(self, entry):
        """Returns the lines between the entry and the next prompt."""
        self.type(control("l"))
        self.until(lambda: self.text() == "weir>")
        self.type(entry + ENTER)
        self.await_ending("\nweir>")
        return self.lines()[1 + (len("weir> ") + len(entry)) // self.screen.columns : -1]

    def drop_entry(self):
        self.type(control("c"))
        self.await_ending("\nweir>")


@pytest.fixture
def rides(embedded_server):
    embedded_server.execute(SETUP)
    return embedded_server


@pytest.fixture
def open_shell(rides, tmp_path):
    with ExitStack() as cleanup:

        def start(*options, **environment):
            shell = Shell("shell", rides.url, *options, home=tmp_path, rows=40, **environment)
            cleanup.enter_context(shell).await_ending("weir>")
            return shell

        yield start


@pytest.fixture
def shell(open_shell):
    return open_shell()


def test_a_table_lines_up_wide_characters_and_is_counted_and_timed(shell):
    *table, count = shell.run("SELECT city, km FROM rides;")
    assert table == [" CITY  │  KM", "───────┼─────", " 東京  │  12", " Porto │ 345"]
    assert re.fullmatch(r"\(2 rows, [\d.]+ m?s\)", count)


def test_an_earlier_line_can_be_changed_and_the_whole_is_recalled(shell):
    for line in ["SELECT bike", "FROM rides"]:
        shell.type(line + ENTER)
        shell.until(lambda line=line: shell.text().endswith(line) and shell.screen.cursor.x == 6)
    shell.type(UP + UP + control("e") + ", km" + DOWN + DOWN + "LIMIT 1;" + ENTER)
    entry = "weir> SELECT bike, km\n      FROM rides\n      LIMIT 1;"
    shell.await_text(entry + "\n BIKE │ KM")
    shell.await_ending("\nweir>")
    shell.type(UP)
    shell.await_ending(entry)
    shell.type(LEFT + BACKSPACE + "2" + ENTER)
    shell.await_text("(2 rows")


def test_a_missing_semicolon_is_pointed_out(shell):
    shell.type("SHOW TYPES" + ENTER)
    shell.until(lambda: shell.text().endswith("TYPES") and shell.screen.cursor.x == 6)
    shell.type(ENTER)
    shell.await_ending("with a semicolon, or drop it with Ctrl-C.\nweir> SHOW TYPES")


def test_alt_enter_adds_a_line_to_a_complete_entry(shell):
    shell.type("SHOW TYPES;" + ALT_ENTER)
    shell.until(lambda: shell.text().endswith("TYPES;") and shell.screen.cursor.x == 6)
    shell.type("version")
    shell.await_ending("weir> SHOW TYPES;\n      version")


@pytest.mark.parametrize("marks", [("\x1b[200~", "\x1b[201~"), ("", "")], ids=["marked", "bare"])
def test_a_paste_keeps_its_tabs_and_lines_and_may_be_taller_than_the_screen(shell, marks):
    sql = "SELECT\tk" + "m,\r" + "-- filler\r" * 45 + "\t'a\tb\r c' AS t FROM rides LIMIT 1;"
    shell.type(marks[0] + sql + marks[1] + ENTER)
    shell.await_text(r"12 │ a\tb\n c")


def test_ctrl_c_drops_the_entry_from_any_line(shell):
    shell.type("DROP TABLE totals;" + ALT_ENTER + "SHOW TYPES;" + UP)
    shell.await_ending("SHOW TYPES;")
    shell.drop_entry()
    assert shell.lines()[-2].strip() == "SHOW TYPES;"
    assert "TOTALS" in shell.run("SHOW TABLES;")[2]


def test_tab_completes(shell):
    for typed, completed in [
        ("SEL", "SELECT"),
        ("select * fr", "select * from"),
        ("SELECT * FROM TO", "SELECT * FROM TOTALS"),
        ("SELECT KIL", "SELECT KILOMETRES"),
        ("SELECT * FROM totals WHERE k", "SELECT * FROM totals WHERE kilometres"),
        (
            "SELECT r.k FROM rides r JOIN totals t" + LEFT * 27,
            "SELECT r.km FROM rides r JOIN totals t",
        ),
        ("SELECT od", "SELECT `Odd one`"),
        ("SELECT `Odd one`->i", "SELECT `Odd one`->inner_most"),
        ("SELECT ucas", "SELECT ucase("),
        ("DESCRIBE FUNCTION UCAS", "DESCRIBE FUNCTION UCASE"),
        ("PAUSE CT", "PAUSE CTAS_TOTALS_1"),
        ("PRINT 'ri", "PRINT 'ride-log'"),
        ("SET 'auto.off", "SET 'auto.offset.reset'"),
        ("CREATE STREAM s (a INT) WITH (VALUE_F", "CREATE STREAM s (a INT) WITH (VALUE_FORMAT="),
        ("FLUSH; spo", "FLUSH; spool"),
    ]:
        shell.type(typed + TAB)
        shell.await_ending("weir> " + completed)
        shell.drop_entry()


def test_tab_lists_the_choices_and_knows_what_others_have_created(shell, rides):
    rides.declare("STREAM later (n INT)")
    shell.type("SELECT * FROM " + TAB)
    shell.await_ending("\nLATER   RIDES   TOTALS\nweir> SELECT * FROM")


def test_the_shell_outlives_its_server(shell, rides):
    rides.stop()
    assert "cannot connect" in shell.run("SHOW STREAMS;")[0]
    shell.type("SELECT * FR" + TAB)
    shell.await_ending("SELECT * FROM")


def test_ctrl_c_ends_a_push_query_and_not_the_shell(server, tmp_path):
    server.declare("STREAM clicks (page STRING)", partitions=1)
    with Shell("shell", server.url, home=tmp_path) as shell:
        shell.await_ending("weir>")
        shell.run("SET 'auto.offset.reset' = 'earliest';")
        shell.type("SELECT * FROM clicks EMIT CHANGES;" + ENTER)
        shell.await_text("PAGE")
        for page in ["first", "a page with a much longer name"]:
            server.execute(f"INSERT INTO clicks VALUES ('{page}');")
            shell.await_ending(page)
        assert shell.text().count("PAGE") == 2  # Again, over the wider column.
        shell.drop_entry()
        assert shell.lines()[-2].startswith("(2 rows")
        weir.wait_for(lambda: not server.queries(), "the server to end the query")
        shell.type(control("d"))
        assert shell.await_exit() == 0
        assert shell.modes() == shell.first_modes


def test_tables_follow_the_width_of_the_terminal(shell):
    sql = "SELECT km, LPAD('end', 58, 'word ') AS t FROM rides LIMIT 1;"
    assert shell.run(sql)[2] == " 12 │ " + "word " * 11 + "end"
    shell.resize(40, 40)
    assert shell.run(sql)[2:4] == [" 12 │" + " word" * 6, "    │" + " word" * 5 + " end"]
    shell.run("set cli WRAP OFF")
    assert shell.run(sql)[2] == " 12 │" + " word" * 6 + " wo…"
    sql = "SELECT rowtime, rowtime AS again, rowtime AS more, km FROM rides LIMIT 1;"
    assert shell.run(sql)[4] == " KM      │ 12"


def test_a_listing_wraps_its_headings_and_puts_prose_below_its_row(shell):
    shell.resize(64, 40)
    first, second, _, row = shell.run("SHOW LAG FOR CTAS_TOTALS_1;")[:4]
    assert (first.split("│")[3].strip(), second.split("│")[3].strip()) == ("Committed", "offset")
    assert "ride-log" in row
    shell.resize(80, 40)
    lines = shell.run("SHOW QUERIES;")
    assert "RUNNING" in lines[2]
    assert lines[3].startswith("   CREATE TABLE totals")


def test_an_error_has_its_caret_under_the_fault_of_a_long_line(shell):
    message, excerpt, caret, hint = shell.run(f"SELECT '{'x' * 100}' AS x, kmm FROM rides;")
    assert "unknown column KMM" in message
    assert excerpt[caret.index("^") :] == "kmm FROM rides;"
    assert hint == "Did you mean KM?"


def test_a_plan_is_a_tree(shell):
    lines = shell.run(
        "EXPLAIN SELECT km FROM rides r JOIN totals t ON r.bike = t.bike EMIT CHANGES;"
    )
    plan = lines[lines.index("Plan:") + 1 : lines.index("Topology:")]
    shape = [re.sub(r"-\d.*", "", line) for line in plan]
    assert shape[:4] == ["output", "└─ project", "   └─ join", "      ├─ source"]
    assert "      └─ table" in shape


@pytest.mark.parametrize("output", ["table", "json", "csv"])
def test_nothing_from_the_server_can_drive_the_terminal(open_shell, rides, output):
    nasty = "\x1b]0;x\x07\x9b\u202e"
    rides.execute(
        f"CREATE STREAM `n` (`c{nasty}` STRING) WITH (KAFKA_TOPIC='n', VALUE_FORMAT='JSON',"
        f" PARTITIONS=1, DESCRIPTION='{nasty}'); INSERT INTO `n` VALUES ('{nasty}');"
    )
    shell = open_shell("--output", output)
    for entry in [
        "SELECT * FROM `n`;",
        "DESCRIBE `n` EXTENDED;",
        "EXPLAIN SELECT * FROM `n`;",
        "PRINT 'n' FROM BEGINNING LIMIT 1;",
    ]:
        assert r"\u009B\u202E" in "".join(shell.run(entry))
    shell.type("SELECT * FROM `n` WHERE " + TAB)
    shell.until(lambda: shell.received.endswith(b"\a"))
    assert not any(raw.encode() in shell.received for raw in ["\x1b]", "\x9b", "\u202e"])


def test_sigterm_between_two_keys_ends_the_shell(shell):
    shell.type("x" * 1500)
    shell.process.terminate()
    assert shell.await_exit() == 0


def test_no_color_is_honoured(open_shell):
    for environment, is_painted in [({}, True), ({"NO_COLOR": "1"}, False)]:
        shell = open_shell(**environment)
        shell.run("SELECT * FROM rides; SELECT nothing FROM rides;")
        assert bool(PAINT.search(shell.received)) == is_painted


def test_history_is_private_shared_and_without_secrets(open_shell, tmp_path):
    history = tmp_path / ".weir_history"
    history.touch(mode=0o644)
    first, second = open_shell(), open_shell()
    first.run("SHOW TYPES;")
    second.run("SHOW TABLES;")
    for secret in ["DEFINE db_password = 'hush';", " DEFINE x = 'hush';", "server ftp://a:hush@b"]:
        first.run(secret)
    assert "hush" not in history.read_text()
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    third = open_shell()
    assert third.run("history") == ["   1  SHOW TYPES;", "   2  SHOW TABLES;", "   3  history"]
    assert first.run("history") == ["   1  SHOW TYPES;", "   2  history"]
    third.type(control("r") + "TYP")
    third.await_text("weir> SHOW TYPES;")
    third.type(ENTER)
    third.await_text("Definition")


def test_the_spool_has_the_statements_and_no_colour(shell, tmp_path):
    shell.run("spool 'my log'")
    shell.run("SELECT km FROM rides LIMIT 1;")
    shell.run("spool off")
    assert (
        (tmp_path / "my log").read_text().startswith("weir> SELECT km FROM rides LIMIT 1;\n KM\n")
    )


def test_help_fits_the_screen_and_clear_empties_it(shell):
    assert len(shell.run("help")) == len(
        weir.run("shell", "--embedded", "-e", "help").stdout.splitlines()
    )
    shell.type("clear" + ENTER)
    shell.until(lambda: shell.text() == "weir>")


@pytest.mark.parametrize("redirect", [">out", "2>errors", ">out 2>errors"])
def test_the_prompt_works_with_its_output_redirected(rides, tmp_path, redirect):
    with Shell("shell", rides.url, home=tmp_path, redirect=redirect) as shell:
        shell.type("SELECT city\nFROM rides;\nexit\n")
        assert shell.await_exit() == 0
        assert shell.modes() == shell.first_modes
        shown = (tmp_path / "out").read_text() if ">out" in redirect else shell.text()
        assert "Porto" in shown


def test_the_password_is_asked_for_unseen(rides, tmp_path):
    with Shell("shell", rides.url, "--user", "ada", home=tmp_path) as shell:
        shell.await_ending("Password:")
        shell.type("hush" + ENTER)
        shell.await_ending("weir>")
        assert b"hush" not in shell.received
