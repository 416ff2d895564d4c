/* topic_printer.h: runs PRINT, which shows any topic's records as lines of text.
 *
 * Ownership: close a printer before its engine. Threading: one thread at a time. */
#pragma once

#include "server/engine.h"

typedef struct TopicPrinter TopicPrinter;

typedef struct TopicPrinterOptions {
    bool names_formats; /* In two lines before the first record, and whenever the guess changes. */
    Waker waker;        /* Optional. Called when a read that said RESULT_WAIT is worth repeating. */
} TopicPrinterOptions;

/* Whether the statement is for topic_printer_open rather than engine_open_query. */
bool topic_printer_takes(Bytes sql);

/* The printer sees every record written after this returns. */
Status topic_printer_open(Engine *engine, Bytes sql, const Settings *settings,
                          TopicPrinterOptions options, TopicPrinter **printer, Error *err);

/* Appends whole lines, and waits for none. It never says RESULT_COMPLETED, and
 * is not called again after a final state. */
ResultState topic_printer_read(TopicPrinter *printer, Buffer *out, Error *err);

void topic_printer_close(TopicPrinter *printer);
