#include "cli/load/options.h"

#include <ctype.h>
#include <strings.h>

#include "base/check.h"
#include "base/text_number.h"

enum {
    OPTION_URL = 256,
    OPTION_FORMAT,
    OPTION_DELIMITER,
    OPTION_NO_QUOTES,
    OPTION_ENCODING,
    OPTION_COLUMNS,
    OPTION_RENAME,
    OPTION_IGNORE,
    OPTION_IGNORE_UNKNOWN,
    OPTION_NULL,
    OPTION_DECIMAL,
    OPTION_DATE_ORDER,
    OPTION_YEARS_FROM,
    OPTION_EPOCH,
    OPTION_TIME_ZONE,
    OPTION_REJECTS,
    OPTION_SKIP,
    OPTION_DRY_RUN,
};

const char load_help[] =
    "Usage: weir load SOURCE FILE [OPTION]...\n"
    "\n"
    "Sends the rows of FILE, or of standard input for -, into the stream or table\n"
    "SOURCE. It reads CSV, TSV, JSON Lines and JSON arrays, and matches columns by\n"
    "name. A file is checked to its end before anything is sent. A row that does not\n"
    "fit is reported and saved, and the rest are loaded.\n"
    "\n"
    "Options:\n"
    "      --url URL         the server, by default " CONNECTION_DEFAULT_URL "\n" CONNECTION_HELP
    "      --dry-run         print the rows as JSON Lines, and send none\n"
    "      --rejects FILE    save rejected rows in this new file; by default it is\n"
    "                        NAME.rejected.csv or .jsonl, in the current directory\n"
    "      --skip ROWS       pass over this many rows, to resume a load\n"
    "      --format csv|tsv|json\n"
    "                        by default, what the file's start shows\n"
    "      --encoding NAME   such as windows-1252; by default UTF-8, or what a byte\n"
    "                        order mark says\n"
    "      --delimiter CHAR  a character or tab; by default the header's , ; | or tab\n"
    "      --no-quotes       take quotation marks in cells as they are\n"
    "      --columns NAMES   the file has no header, and these columns: id,name,km\n"
    "      --rename OLD=NEW  load the file's column OLD into NEW; may be repeated\n"
    "      --ignore NAME     leave out this column of the file; may be repeated\n"
    "      --ignore-unknown  leave out every column and field that SOURCE lacks\n"
    "      --null TEXT       a cell with this text, not in quotes, is NULL\n"
    "      --decimal point|comma\n"
    "                        the decimal mark, which settles 1,234\n"
    "      --date-order dmy|mdy|ymd\n"
    "                        the order of day, month and year, which settles 03/04/2026\n"
    "      --years-from YEAR\n"
    "                        the earliest year that two digits may stand for\n"
    "      --epoch seconds|millis|micros|excel\n"
    "                        what a bare number counts in a column of times\n"
    "      --time-zone ZONE  of timestamps that name none; by default UTC\n"
    "  -h, --help            show this text\n"
    "\n"
    "Exit status: 0 if every row was loaded; 1 if rows were rejected, the server\n"
    "failed or the load stopped part way; 2 for wrong usage or a refused file, with\n"
    "nothing sent.\n";

static Status choose(const char *flag, const char *const *names, size_t count, size_t *index,
                     Error *err)
{
    for (*index = 0; *index < count; ++*index) {
        if (strcasecmp(optarg, names[*index]) == 0)
            return STATUS_OK;
    }
    Buffer choices = {0};
    for (size_t i = 0; i < count; i++)
        buffer_append_format(&choices, "%s%s",
                             i == 0          ? ""
                             : i + 1 < count ? ", "
                                             : " or ",
                             names[i]);
    error_fill(err, ERROR_REQUEST, (Span){0}, "%s takes %s, not '%s'", flag, buffer_text(&choices),
               optarg);
    buffer_free(&choices);
    return STATUS_ERROR;
}

static Status take_answer(Question *question, Reading first, Reading last, Error *err)
{
    size_t index;
    TRY(choose(question->flag, &reading_names[first], (size_t)last - first + 1, &index, err));
    question->given = (Reading)(first + index);
    return STATUS_OK;
}

static Status take_epoch(Conventions *conventions, Error *err)
{
    static const char *const names[] = {"seconds", "millis", "micros", "excel"};
    size_t index;
    TRY(choose("--epoch", names, COUNT_OF(names), &index, err));
    conventions->epoch = (Epoch)(EPOCH_SECONDS + index);
    return STATUS_OK;
}

static Status take_format(LoadOptions *options, Error *err)
{
    static const char *const names[] = {"csv", "tsv", "json"};
    size_t index;
    TRY(choose("--format", names, COUNT_OF(names), &index, err));
    options->format = strcmp(names[index], "json") == 0 ? FILE_FORMAT_JSON : FILE_FORMAT_CSV;
    if (strcmp(names[index], "tsv") == 0)
        options->delimiter = '\t';
    return STATUS_OK;
}

static Status take_delimiter(LoadOptions *options, Error *err)
{
    const char *text = strcasecmp(optarg, "tab") == 0 || strcmp(optarg, "\\t") == 0 ? "\t" : optarg;
    if (strlen(text) != 1 || !isascii(text[0]) || strchr("\"\r\n", text[0]) != NULL)
        return error_set(err, ERROR_REQUEST,
                         "--delimiter takes tab, or one ASCII character other than a quote");
    options->delimiter = text[0];
    return STATUS_OK;
}

static Status take_renaming(LoadOptions *options, Error *err)
{
    const char *equals = strrchr(optarg, '=');
    if (equals == NULL || equals[1] == '\0')
        return error_set(err, ERROR_REQUEST, "--rename takes OLD=NEW, not '%s'", optarg);
    VECTOR_PUSH(&options->renamings,
                (Renaming){{optarg, (size_t)(equals - optarg)}, bytes_of(equals + 1)});
    return STATUS_OK;
}

static Status take_option(void *context, int option, Error *err)
{
    LoadOptions *options = context;
    Conventions *conventions = &options->conventions;
    switch (option) {
    case OPTION_URL:
        options->connection.url = optarg;
        return STATUS_OK;
    case OPTION_FORMAT:
        return take_format(options, err);
    case OPTION_DELIMITER:
        return take_delimiter(options, err);
    case OPTION_NO_QUOTES:
        options->has_no_quotes = true;
        return STATUS_OK;
    case OPTION_ENCODING:
        options->encoding = optarg;
        return STATUS_OK;
    case OPTION_COLUMNS:
        options->column_names = optarg;
        return STATUS_OK;
    case OPTION_RENAME:
        return take_renaming(options, err);
    case OPTION_IGNORE:
        VECTOR_PUSH(&options->renamings, (Renaming){bytes_of(optarg), BYTES_ABSENT});
        return STATUS_OK;
    case OPTION_IGNORE_UNKNOWN:
        options->ignores_unknown = true;
        return STATUS_OK;
    case OPTION_NULL:
        options->null_text = optarg;
        return STATUS_OK;
    case OPTION_DECIMAL:
        return take_answer(&conventions->decimal_mark, READING_POINT, READING_COMMA, err);
    case OPTION_DATE_ORDER:
        return take_answer(&conventions->date_order, READING_DAY_FIRST, READING_YEAR_FIRST, err);
    case OPTION_YEARS_FROM:
        if (text_integer_parse(bytes_of(optarg), 1000, 9900, &conventions->first_year))
            return STATUS_OK;
        return error_set(err, ERROR_REQUEST, "--years-from takes a year such as 1970, not '%s'",
                         optarg);
    case OPTION_EPOCH:
        return take_epoch(conventions, err);
    case OPTION_TIME_ZONE:
        return time_zone_find(bytes_of(optarg), &conventions->zone, err);
    case OPTION_REJECTS:
        options->rejects_path = optarg;
        return STATUS_OK;
    case OPTION_SKIP:
        if (text_integer_parse(bytes_of(optarg), 0, INT64_MAX, &options->skipped_rows))
            return STATUS_OK;
        return error_set(err, ERROR_REQUEST, "--skip takes a number of rows, not '%s'", optarg);
    case OPTION_DRY_RUN:
        options->is_dry_run = true;
        return STATUS_OK;
    default:
        UNREACHABLE();
    }
}

Status load_options_parse(int argc, char **argv, LoadOptions *options, Error *err)
{
    static const struct option known[] = {
        {"url", required_argument, NULL, OPTION_URL},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"delimiter", required_argument, NULL, OPTION_DELIMITER},
        {"no-quotes", no_argument, NULL, OPTION_NO_QUOTES},
        {"encoding", required_argument, NULL, OPTION_ENCODING},
        {"columns", required_argument, NULL, OPTION_COLUMNS},
        {"rename", required_argument, NULL, OPTION_RENAME},
        {"ignore", required_argument, NULL, OPTION_IGNORE},
        {"ignore-unknown", no_argument, NULL, OPTION_IGNORE_UNKNOWN},
        {"null", required_argument, NULL, OPTION_NULL},
        {"decimal", required_argument, NULL, OPTION_DECIMAL},
        {"date-order", required_argument, NULL, OPTION_DATE_ORDER},
        {"years-from", required_argument, NULL, OPTION_YEARS_FROM},
        {"epoch", required_argument, NULL, OPTION_EPOCH},
        {"time-zone", required_argument, NULL, OPTION_TIME_ZONE},
        {"rejects", required_argument, NULL, OPTION_REJECTS},
        {"skip", required_argument, NULL, OPTION_SKIP},
        {"dry-run", no_argument, NULL, OPTION_DRY_RUN},
        {0},
    };
    *options = (LoadOptions){.conventions = conventions_new()};
    OwnOptions own = {"", known, take_option, options};
    TRY(connection_read_options(&options->connection, argc, argv, own, &options->wants_help, err));
    if (options->wants_help)
        return STATUS_OK;
    if (argc - optind > 2)
        return error_set(err, ERROR_REQUEST, "unexpected argument '%s'", argv[optind + 2]);
    if (argc - optind < 2)
        return error_set(err, ERROR_REQUEST, "name a stream or table, and then a file");
    options->source = argv[optind];
    options->path = argv[optind + 1];
    return STATUS_OK;
}

void load_options_free(LoadOptions *options)
{
    connection_free(&options->connection);
    VECTOR_FREE(&options->renamings);
}
