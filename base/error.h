/* error.h: how failures travel. The code that knows the cause fills an Error, its callers pass
 * the Status up, and REST or the command line renders it once. An Error owns its text. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

typedef enum Status {
    STATUS_OK,
    STATUS_ERROR,
} Status;

/* Returns from the calling function if `call` fails. For callers with nothing to release. */
#define TRY(call)                \
    do {                         \
        if ((call) != STATUS_OK) \
            return STATUS_ERROR; \
    } while (0)

typedef enum ErrorKind {
    ERROR_INTERNAL,    /* The machine or the stored data is at fault. */
    ERROR_STATEMENT,   /* SQL that does not parse or make sense. */
    ERROR_REQUEST,     /* A bad request, argument or setting. */
    ERROR_RECORD,      /* A record that does not fit its format or columns. */
    ERROR_NOT_FOUND,   /* No such topic, query or file. */
    ERROR_EXISTS,      /* The name or resource is taken. */
    ERROR_UNAVAILABLE, /* Not reachable or not ready; trying again may work. */
    ERROR_FORBIDDEN,   /* The user's role does not allow it. */
} ErrorKind;

/* A stretch of SQL text. Lines and columns count from 1, columns in characters; a zero line
 * means that there is no position. */
typedef struct Span {
    uint32_t line;
    uint32_t column;
    uint32_t offset;
    uint32_t length;
} Span;

typedef struct Error {
    ErrorKind kind;
    Span span;
    char message[768];
    char hint[256]; /* The remedy, as whole sentences; may be empty. */
} Error;

/* Room for the position, the message and the hint. */
typedef struct ErrorText {
    char text[1088];
} ErrorText;

/* Each of these is an expression worth STATUS_ERROR, to be returned. They are macros so that the
 * compiler and the analyser can see that. */
#define error_set(err, kind, ...) (error_fill(err, kind, (Span){0}, __VA_ARGS__), STATUS_ERROR)
#define error_at(err, span, ...) (error_fill(err, ERROR_STATEMENT, span, __VA_ARGS__), STATUS_ERROR)
#define error_hint(err, ...) (error_fill_hint(err, __VA_ARGS__), STATUS_ERROR)
/* Puts "<context>: " before the message. */
#define error_wrap(err, ...) (error_fill_context(err, __VA_ARGS__), STATUS_ERROR)

void error_fill(Error *err, ErrorKind kind, Span span, const char *format, ...) PRINTF_LIKE(4, 5);
void error_fill_hint(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_fill_context(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* "line 3:42: message", then the hint on a line of its own. */
ErrorText error_text(const Error *err);

/* The same on one line, as for a log: "line 3:42: message. Hint." */
ErrorText error_line(const Error *err);
