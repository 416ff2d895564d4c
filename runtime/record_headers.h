/* record_headers.h: the headers of a source's record, parsed only when they are first wanted.
 * librdkafka takes as long to find that a record has none as weir takes to decode half of it.
 *
 * Ownership: it borrows the reader's latest fetch. A zeroed one has no headers. */
#pragma once

#include "storage/log/session.h"

typedef struct RecordHeaders {
    const LogHeader *items;
    size_t count;

    LogReader *reader; /* NULL once the two above are set. */
    size_t index;
    Arena *arena;
} RecordHeaders;

/* After a failure it has none, and fails again if it is asked again. */
static inline Status record_headers_parse(RecordHeaders *headers, Error *err)
{
    if (headers->reader == NULL)
        return STATUS_OK;
    if (log_reader_headers(headers->reader, headers->index, headers->arena, &headers->items,
                           &headers->count, err) != STATUS_OK) {
        headers->count = 0;
        return STATUS_ERROR;
    }
    headers->reader = NULL;
    return STATUS_OK;
}
