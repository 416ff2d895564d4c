#include "storage/libraries.h"

#include <librdkafka/rdkafka.h>
#include <lmdb.h>
#include <sqlite3.h>

void libraries_print_versions(FILE *out)
{
    int major;
    int minor;
    int patch;
    mdb_version(&major, &minor, &patch);
    fprintf(out, "librdkafka %s, LMDB %d.%d.%d, SQLite %s\n", rd_kafka_version_str(), major, minor,
            patch, sqlite3_libversion());
}
