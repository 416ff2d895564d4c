/* conventions.h: how a file writes the values that can be read in more than one way. A flag settles
 * each question. Failing that, the file's own values do: 25/03 shows what 03/04 means. */
#pragma once

#include "base/error.h"
#include "base/time_zone.h"
#include "base/utf8.h"

typedef enum Reading {
    READING_NONE,
    READING_POINT,
    READING_COMMA,
    READING_DAY_FIRST,
    READING_MONTH_FIRST,
    READING_YEAR_FIRST,
    READING_COUNT,
} Reading;

/* As the flags name them. */
extern const char *const reading_names[READING_COUNT];

/* A value in the file. A zero line means that there is none. */
typedef struct Sighting {
    int64_t line;
    Utf8Excerpt text;
} Sighting;

typedef struct Question {
    const char *flag;
    const char *doubt; /* What is not known of an ambiguous value. */
    const char *remedy;
    Reading answers[2];
    Reading given;     /* By the flag. */
    Sighting proof[2]; /* The first value that allows only this answer. */
    Sighting ambiguous;
    Reading usual; /* What the ambiguous values mean if the file shows nothing. */
    Reading used;
} Question;

/* What a bare number counts in a column of dates or times. */
typedef enum Epoch {
    EPOCH_UNKNOWN,
    EPOCH_SECONDS,
    EPOCH_MILLIS,
    EPOCH_MICROS,
    EPOCH_EXCEL,
} Epoch;

typedef struct Conventions {
    Question decimal_mark;
    Question date_order;
    bool has_semicolons; /* Such files come from where the decimal mark is a comma. */
    Epoch epoch;
    int64_t first_year; /* Of the hundred that a two-digit year may be, or 0. */
    TimeZone zone;
    int64_t line;        /* Of the row being read. */
    Sighting finer_time; /* The first time that lost digits beyond the millisecond. */
} Conventions;

Conventions conventions_new(void);

/* Notes a value that only `reading` can read. False if the flag says otherwise. */
bool question_prove(Question *question, Reading reading, int64_t line, Bytes text);

/* How to read a value that both answers can. `usual` may be READING_NONE. The choice is good only
 * if conventions_check then passes. */
Reading question_choose(Question *question, Reading usual, int64_t line, Bytes text);

/* What the flag or the file says so far, or READING_NONE. */
Reading question_answer(const Question *question);

/* Fails if a value so far is ambiguous, or later ones have shown that it was misread. */
Status conventions_check(const Conventions *conventions, Error *err);

/* Keeps what the file has shown, and forgets choices that were made before it had. */
void conventions_end_survey(Conventions *conventions);
