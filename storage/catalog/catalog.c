#include "storage/catalog/catalog.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "base/logging.h"
#include "base/vector.h"

/* The format version is SQLite's user_version. */
#define FORMAT_VERSION 1
#define QUOTE(number) #number
#define NUMBER_TEXT(number) QUOTE(number)

enum {
    BUSY_TIMEOUT_MS = 1000 /* An operator may be reading the file with the sqlite3 shell. */
};

static const char begin_saving_sql[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS position (last_offset INTEGER NOT NULL,"
    " last_checksum INTEGER NOT NULL, accepted_offset INTEGER NOT NULL);"
    "CREATE TABLE IF NOT EXISTS sources (command_offset INTEGER PRIMARY KEY,"
    " name TEXT NOT NULL, topic TEXT NOT NULL, command TEXT NOT NULL);"
    "DELETE FROM position;"
    "DELETE FROM sources;"
    "PRAGMA user_version = " NUMBER_TEXT(FORMAT_VERSION) ";";

static Status expect(sqlite3 *database, int result, int wanted, Error *err)
{
    if (result == wanted)
        return STATUS_OK;
    if (result == SQLITE_DONE)
        return error_set(err, ERROR_INTERNAL, "a row is missing");
    return error_set(err, ERROR_INTERNAL, "%s", sqlite3_errmsg(database));
}

/* Close *database even if this fails. */
static Status open_database(const char *path, int flags, sqlite3 **database, Error *err)
{
    int result = sqlite3_open_v2(path, database, flags | SQLITE_OPEN_READWRITE, NULL);
    TRY(expect(*database, result, SQLITE_OK, err));
    return expect(*database, sqlite3_busy_timeout(*database, BUSY_TIMEOUT_MS), SQLITE_OK, err);
}

static Status execute(sqlite3 *database, const char *sql, Error *err)
{
    return expect(database, sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK, err);
}

static Status prepare(sqlite3 *database, const char *sql, sqlite3_stmt **statement, Error *err)
{
    return expect(database, sqlite3_prepare_v2(database, sql, -1, statement, NULL), SQLITE_OK, err);
}

/* Reads the first row of a query whose columns are all integers. */
static Status select_integers(sqlite3 *database, const char *sql, int64_t *integers, int count,
                              Error *err)
{
    sqlite3_stmt *select;
    TRY(prepare(database, sql, &select, err));
    Status status = expect(database, sqlite3_step(select), SQLITE_ROW, err);
    for (int i = 0; i < count && status == STATUS_OK; i++)
        integers[i] = sqlite3_column_int64(select, i);
    sqlite3_finalize(select);
    return status;
}

static const char *copy_column(sqlite3_stmt *select, int column, Arena *arena)
{
    const char *text = (const char *)sqlite3_column_text(select, column);
    return arena_copy_text(arena, text != NULL ? text : "");
}

static Status read_rows(sqlite3 *database, Arena *arena, Catalog *catalog, Error *err)
{
    sqlite3_stmt *select;
    TRY(prepare(database, "SELECT command_offset, name, topic, command FROM sources ORDER BY 1",
                &select, err));
    VECTOR(CatalogRow) rows = {0};
    int result;
    while ((result = sqlite3_step(select)) == SQLITE_ROW) {
        CatalogRow row = {
            .command_offset = sqlite3_column_int64(select, 0),
            .name = copy_column(select, 1, arena),
            .topic = copy_column(select, 2, arena),
            .command = copy_column(select, 3, arena),
        };
        VECTOR_PUSH_IN(arena, &rows, row);
    }
    Status status = expect(database, result, SQLITE_DONE, err);
    sqlite3_finalize(select);
    catalog->rows = rows.items;
    catalog->row_count = rows.count;
    return status;
}

static Status read_contents(sqlite3 *database, Arena *arena, Catalog *catalog, Error *err)
{
    int64_t is_sound;
    TRY(select_integers(database, "SELECT quick_check = 'ok' FROM pragma_quick_check", &is_sound, 1,
                        err));
    if (!is_sound)
        return error_set(err, ERROR_INTERNAL, "its pages are inconsistent");
    int64_t position[3];
    TRY(select_integers(database,
                        "SELECT last_offset, last_checksum, accepted_offset FROM position",
                        position, COUNT_OF(position), err));
    catalog->position = (CatalogPosition){position[0], (uint64_t)position[1], position[2]};
    return read_rows(database, arena, catalog, err);
}

/* The contents of a newer format are left unread. */
static Status read_file(const char *path, Arena *arena, int64_t *version, Catalog *catalog,
                        Error *err)
{
    sqlite3 *database;
    Status status = open_database(path, 0, &database, err);
    if (status == STATUS_OK)
        status = select_integers(database, "PRAGMA user_version", version, 1, err);
    if (status == STATUS_OK && *version <= FORMAT_VERSION)
        status = read_contents(database, arena, catalog, err);
    sqlite3_close(database);
    return status;
}

Status catalog_load(const char *path, Arena *arena, Catalog *catalog, Error *err)
{
    *catalog = (Catalog){.position = CATALOG_START};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return STATUS_OK;

    int64_t version = 0;
    Catalog stored = *catalog;
    if (read_file(path, arena, &version, &stored, err) != STATUS_OK) {
        LOG_WARNING("the catalog %s cannot be read (%s), so it is rebuilt from the command log",
                    path, err->message);
        return catalog_set_aside(path, err);
    }
    if (version > FORMAT_VERSION) {
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "the catalog %s has format version %lld, and this weir knows only version %d",
                   path, (long long)version, FORMAT_VERSION);
        return error_hint(err, "Run the newer weir that wrote it.");
    }
    *catalog = stored;
    return STATUS_OK;
}

static Status write_position(sqlite3 *database, CatalogPosition position, Error *err)
{
    char *sql = memory_format("INSERT INTO position VALUES (%lld, %lld, %lld)",
                              (long long)position.last_offset, (long long)position.last_checksum,
                              (long long)position.accepted_offset);
    Status status = execute(database, sql, err);
    free(sql);
    return status;
}

static Status write_row(sqlite3 *database, sqlite3_stmt *insert, const CatalogRow *row, Error *err)
{
    TRY(expect(database, sqlite3_bind_int64(insert, 1, row->command_offset), SQLITE_OK, err));
    const char *texts[] = {row->name, row->topic, row->command};
    for (int i = 0; i < (int)COUNT_OF(texts); i++) {
        int result = sqlite3_bind_text(insert, i + 2, texts[i], -1, SQLITE_STATIC);
        TRY(expect(database, result, SQLITE_OK, err));
    }
    TRY(expect(database, sqlite3_step(insert), SQLITE_DONE, err));
    return expect(database, sqlite3_reset(insert), SQLITE_OK, err);
}

/* Writing everything each time costs little at a catalog's size, and means that a save that failed
 * leaves nothing for the next one to make up. */
static Status write_contents(sqlite3 *database, const Catalog *catalog, Error *err)
{
    TRY(execute(database, begin_saving_sql, err));
    TRY(write_position(database, catalog->position, err));
    sqlite3_stmt *insert;
    TRY(prepare(database, "INSERT INTO sources VALUES (?, ?, ?, ?)", &insert, err));
    Status status = STATUS_OK;
    for (size_t i = 0; i < catalog->row_count && status == STATUS_OK; i++)
        status = write_row(database, insert, &catalog->rows[i], err);
    sqlite3_finalize(insert);
    TRY(status);
    return execute(database, "COMMIT", err);
}

Status catalog_save(const char *path, const Catalog *catalog, bool throwaway, Error *err)
{
    sqlite3 *database;
    Status status = open_database(path, SQLITE_OPEN_CREATE, &database, err);
    if (status == STATUS_OK && throwaway)
        status = execute(database, "PRAGMA synchronous = OFF", err);
    if (status == STATUS_OK)
        status = write_contents(database, catalog, err);
    sqlite3_close(database); /* Rolls back what was not committed. */
    if (status != STATUS_OK)
        return error_wrap(err, "cannot save the catalog %s", path);
    return STATUS_OK;
}

Status catalog_set_aside(const char *path, Error *err)
{
    char *target = memory_format("%s.discarded", path);
    Status status = STATUS_OK;
    if (rename(path, target) != 0 && errno != ENOENT)
        status = error_set(err, ERROR_INTERNAL, "cannot rename %s: %s", path, strerror(errno));
    free(target);
    return status;
}
