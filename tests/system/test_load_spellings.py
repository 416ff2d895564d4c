"""weir load reads a file as people save it, or says why not. --dry-run shows what it read."""

import csv
import io
import json
import random
from decimal import Decimal

import pytest

import weir
from weir import Server

COLUMNS = (
    "n INT, big BIGINT, x DOUBLE, price DECIMAL(24, 2), paid BOOLEAN, first_name STRING, raw BYTES,"
    " d DATE, t TIME, ts TIMESTAMP, a ARRAY<DATE>, m MAP<STRING, INT>, s STRUCT<f INT>"
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    server = Server(folder, None)
    server.start()
    server.declare(f"STREAM s ({COLUMNS})")

    def dry_run(content, *options):
        path = folder / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        done = weir.run("load", "s", path, "--url", server.url, "--dry-run", *options)
        done.rows = [json.loads(line, parse_float=Decimal) for line in done.stdout.split("\n")[:-1]]
        return done

    yield dry_run
    server.stop()


CLEAN = 'n,first_name,price,d\n1,"Zoë\nAnn",1234.50,2026-03-04\n2,,-0.25,2026-03-25\n'
ROWS = [
    {"N": 1, "PRICE": Decimal("1234.50"), "FIRST_NAME": "Zoë\nAnn", "D": "2026-03-04"},
    {"N": 2, "PRICE": Decimal("-0.25"), "FIRST_NAME": None, "D": "2026-03-25"},
]
HEADER, BODY = CLEAN.split("\n", 1)
OBJECTS = json.loads(json.dumps(ROWS, default=float))
LINES = "".join(json.dumps(row) + "\n" for row in OBJECTS)
FORMS = {
    "clean": [CLEAN],
    "byte order mark": [CLEAN.encode("utf-8-sig")],
    "UTF-16": [CLEAN.replace("\n", "\r\n").encode("utf-16")],
    "UTF-16 big-endian": [("\ufeff" + CLEAN).encode("utf-16-be")],
    "UTF-16 unmarked": [CLEAN.encode("utf-16-le"), "--encoding", "utf-16le"],
    "Windows-1252": [CLEAN.encode("cp1252"), "--encoding", "windows-1252"],
    "CRLF": [CLEAN.replace("\n", "\r\n")],
    "CR": [CLEAN.replace("\n", "\r")],
    "no last line end": [CLEAN[:-1]],
    "tabs": [CLEAN.replace(",", "\t")],
    "bars": [CLEAN.replace(",", "|")],
    "sep line": ["sep=^\n" + CLEAN.replace(",", "^")],
    "given delimiter": [CLEAN.replace(",", ":"), "--delimiter", ":"],
    "German": ['N;First Name;Price;D\n1;"Zoë\nAnn";1.234,50 €;04.03.2026\n2;;-0,25 €;25.03.2026\n'],
    "American": ['n,firstName,price,d\n1,"Zoë\nAnn","$1,234.50",3/4/2026\n2,,($0.25),3/25/2026\n'],
    "padding": [CLEAN.replace(",", " ,\u00a0 ")],
    "blank rows": ["\n" + CLEAN.replace("\n2", "\n\n,,,\n \n2") + "\n\n"],
    "title": ["Price\n[Exported],today\n\n" + CLEAN],
    "repeated header": [CLEAN.replace("\n2", f"\n\ufeff{HEADER}\n2")],
    "trailing delimiters": [CLEAN.replace(",d\n", ",d,\n").replace("04\n", "04,\n")],
    "all quoted": [
        '"n","first_name","price","d"\n"1","Zoë\nAnn","1234.5","2026-03-04"\n'
        '"2","","-.25","2026-03-25"\n'
    ],
    "no header": [BODY, "--columns", HEADER],
    "renamed": [CLEAN.replace("price", "Cost (EUR)"), "--rename", "cost (eur)=price"],
    "null marker": [CLEAN.replace(",,", ",\\N,"), "--null", "\\N"],
    "JSON Lines": [LINES.replace("\n", "\r\n\r\n").encode("utf-16")],
    "JSON array": [json.dumps(OBJECTS)],
    "indented array": [json.dumps(OBJECTS, indent=2).encode("utf-8-sig")],
    "indented objects": ["\n".join(json.dumps(row, indent=2) for row in OBJECTS)],
    "extra member": [LINES.replace("{", '{"z": [{"]": "}\\""}], '), "--ignore-unknown"],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_rows(read, form):
    done = read(*FORMS[form])
    assert (done.returncode, done.rows) == (0, ROWS), done.stderr


REJECTED = object()
NINE_THIRTY = "2026-01-31T21:30:00.000"
VALUES = {
    "n": {
        "1,234,567": 1234567,
        "12,34,567": 1234567,
        "1 234": 1234,
        "1\u202f234": 1234,
        "1'234": 1234,
        "+7": 7,
        "\u22127": -7,
        "7-": -7,
        "(7)": -7,
        "7.0": 7,
        "1E3": 1000,
        "N/A": None,
        "": None,
    }
    | dict.fromkeys(["2147483648", "7.5", "1,2,3", "12 34", "--7", "-7-", "7%", "-"], REJECTED),
    "big": {"9223372036854775807": 2**63 - 1, "1.23456789012E+11": 123456789012}
    | dict.fromkeys(["9223372036854775808", "1.23457E+15"], REJECTED),
    "x": {"1.234": Decimal("1.234"), "1.5e-3": Decimal("0.0015"), "-inf": "-Infinity"}
    | dict.fromkeys(["1e999", "1e", "#DIV/0!", "1.2.3"], REJECTED),
    "price": {"1234567890123456789012.25": Decimal("1234567890123456789012.25"), "£5": 5}
    | dict.fromkeys(["0.125", "1" * 23, "$5"], REJECTED),
    "paid": {"TRUE": True, "Yes": True, "0": False, "FAUX": False, "maybe": REJECTED},
    "first_name": {" a ": " a ", "": "", "NULL": "NULL", "007": "007", 'a"b': 'a"b'},
    "raw": {"IQ==": "IQ==", "": "", "!": REJECTED},
    "d": dict.fromkeys(
        [
            "2026/1/31",
            "20260131",
            "31-Jan-2026",
            "Saturday, January 31st, 2026",
            "2026年1月31日",
            "31/01/2026",
            "2026-01-31 00:00:00",
            "2026-01-31T00:00+01:00",
        ],
        "2026-01-31",
    )
    | dict.fromkeys(["2026-02-30", "2026-01-31 09:00", "31/31/2026", "2026-01"], REJECTED),
    "t": {"9:30": "09:30:00.000", "12:05 AM": "00:05:00.000", "21:30:15.25": "21:30:15.250"}
    | dict.fromkeys(["24:00", "13:00 PM", "9:3"], REJECTED),
    "ts": dict.fromkeys(
        [
            "2026-01-31T21:30Z",
            "1/31/2026 9:30 PM",
            "Sat, 31 Jan 2026 22:30:00 +0100",
            "2026-01-31 16:30 America/New_York",
            "2026-01-31 23:30:00+02",
            "20260131T213000Z",
            "20260131213000",
            "1769895000000",
            "2026-01-31 21:30:00.000123 UTC",
        ],
        NINE_THIRTY,
    )
    | dict.fromkeys(["2026-01-31 21:30 CST", "2026-01-31 21:61"], REJECTED),
    "a": {'["31 Jan 2026", null]': ["2026-01-31", None], "[1": REJECTED, "{}": REJECTED},
    "m": {'{"k": 1, "K": 2}': {"k": 1, "K": 2}, '{"k": 1, "k": 2}': REJECTED},
    "s": {'{"f": "1"}': {"F": 1}, '{"g": 1}': REJECTED, '{"f": 1, "F": 2}': REJECTED},
}


@pytest.mark.parametrize("column", VALUES)
def test_each_spelling_gives_its_value_or_is_rejected(read, column):
    cells = "".join('"' + text.replace('"', '""') + '"\n' for text in VALUES[column])
    done = read(f"{column}\n{cells}")
    expected = list(VALUES[column].values())
    assert [row[column.upper()] for row in done.rows] == [v for v in expected if v is not REJECTED]
    for line, value in enumerate(expected, 2):
        assert (f"line {line}: column" in done.stderr) == (value is REJECTED), done.stderr


@pytest.mark.parametrize(
    ("column", "text", "options", "value"),
    [
        ("d", "03/04/2026", "--date-order dmy", "2026-04-03"),
        ("d", "03/04/2026", "--date-order mdy", "2026-03-04"),
        ("d", "25/03/69", "--years-from 1970 --date-order dmy", "2069-03-25"),
        ("d", "70-03-25", "--years-from 1970 --date-order ymd", "1970-03-25"),
        ("d", "46053", "--epoch excel", "2026-01-31"),
        ("x", "1,234", "--decimal point", 1234),
        ("x", "1,234", "--decimal comma", Decimal("1.234")),
        ("n", "1.000", "--decimal comma", 1000),
        ("t", "0.75", "--epoch excel", "18:00:00.000"),
        ("ts", "1769895000", "--epoch seconds", NINE_THIRTY),
        ("ts", "1769895000.123", "--epoch seconds", "2026-01-31T21:30:00.123"),
        ("ts", "1769895000000000", "--epoch micros", NINE_THIRTY),
        ("ts", "46053.8958333333", "--epoch excel", NINE_THIRTY),
    ],
)
def test_an_ambiguous_value_names_the_flag_that_settles_it(read, column, text, options, value):
    content = f'{column}\n"{text}"\n'
    done = read(content)
    assert (done.returncode, done.rows) == (2, [])
    assert all(part in done.stderr for part in ("line 2", f"'{text}'", options.split()[0]))
    assert read(content, *options.split()).rows == [{column.upper(): value}]


def test_another_value_settles_it_and_is_named(read):
    done = read("d;x\n03/04/2026;1.234\n25/12/2026;0,5\n")
    assert done.rows[0] == {"X": 1234, "D": "2026-04-03"}
    assert "as by --date-order dmy, because of '25/12/2026' on line 3" in done.stderr


def test_a_value_that_contradicts_a_flag_is_rejected(read):
    done = read("d;x\n12/25/2026;1\n;0.5\n", "--date-order", "dmy", "--decimal", "comma")
    assert (done.returncode, done.rows) == (1, [])


def test_a_time_zone_and_its_changes_of_clock(read):
    text = "ts\n2026-07-01 12:00\n2026-07-01 12:00Z\n2026-03-29 02:30\n2026-10-25 02:30\n"
    done = read(text + "2026-10-25 01:59\n", "--time-zone", "Europe/Paris")
    hours = [row["TS"][5:16] for row in done.rows]
    assert hours == ["07-01T10:00", "07-01T12:00", "10-24T23:59"]
    assert "skip 2026-03-29 02:30" in done.stderr
    assert "repeat 2026-10-25 02:30" in done.stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("n,prise\n1,2\n", "--rename 'prise=PRICE'"),
        ("n,x,N\n1,2,3\n", "cells 1 and 3 of the header both name N"),
        ("n,big\n1,2\nbig,n\n4,3\n", "line 3 looks like another header"),
        ("n,big\n1,2\nN,X\n3,4\n", "line 3 looks like another header"),
        ("1,2\n3,4\n", "there is no header"),
        ("", "the file is empty"),
        ("n;x\n1;1.234\n", "--decimal"),
        ('x\n1.234\n"1,5"\n', "'1,5' on line 3 needs --decimal comma"),
        ("d\n03/04/2026\n25/12/2026\n12/25/2026\n", "'12/25/2026' on line 4 needs"),
        (CLEAN.encode("cp1252"), "line 2 is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16le"),
        (CLEAN.encode("utf-16")[:-1], "not valid at byte"),
        ('[{"n": 1},\n{"n": 2}', "line 2: the file ends inside the array"),
        ('[{"n": 1},\n{"n": ', "line 2: the file ends inside the row"),
        ('[{"n": 1} {"n": 2}]', "expected a comma"),
        ('[{"n": 1}] []', "nothing after the array"),
        ('{"n": 1}\n{"z": 1}\n', "line 2: S has no column 'z'"),
        ('{"ts": 1769895000}', "--epoch"),
        ('{"ts": 20260131}', "--epoch"),
        ("ts\n202601312130\n", "--epoch"),
    ],
)
def test_a_refused_file_gives_no_rows(read, content, complaint):
    done = read(content)
    assert (done.returncode, done.rows) == (2, [])
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("n,x\n1\n", "has 1 cell, and the header has 2"),
        ("n,x\n1,2,\n", "has 3 cells"),
        ("n,\n1,2\n", "cell 2 has no name"),
        ('n,first_name\n1,"5" pipe\n', "text follows a closing quote"),
        ("n,rowtime\n1,1969-12-31\n", "before 1970"),
        ('\n{"n": 1, "N": 2}', "comes twice"),
        ('\n{"n": 1', "invalid JSON"),
        ('\n{"big": 9223372036854775808}', "fits 64 bits"),
        ('\n{"n": "\\u001b[2J"}', "\\x1B[2J"),
    ],
)
def test_a_rejected_row_is_named_by_its_line(read, content, complaint):
    done = read(content)
    assert (done.returncode, done.rows) == (1, [])
    assert complaint in done.stderr.split("line 2: ")[1]


def test_a_row_that_looks_like_a_header_loads_once_the_columns_are_named(read):
    content = "first_name,paid\nx,t\n"
    assert "--columns" in read(content).stderr
    assert read(content, "--columns", "first_name,paid").rows == [{"PAID": True, "FIRST_NAME": "x"}]


def test_quotes_may_be_part_of_the_text(read):
    assert read('first_name\n"5" pipe\n', "--no-quotes").rows == [{"FIRST_NAME": '"5" pipe'}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_random_texts_survive_every_boundary_between_reads(read, encoding):
    generator = random.Random(encoding)
    texts = [
        "".join(generator.choices('a,;"\\\n é😀{}[]', k=generator.randrange(40)))
        for _ in range(8000)
    ]
    rows = [{"N": n, "FIRST_NAME": text} for n, text in enumerate(texts)]
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([rows[0].keys(), *(row.values() for row in rows)])
    for content in (table.getvalue(), json.dumps(rows, indent=1, ensure_ascii=False)):
        assert read(content.replace("\n", "\r\n").encode(encoding)).rows == rows
