/* numbers.h: numbers as people and spreadsheets write them: "1.234,50 €", "(1,200)", "1 000". */
#pragma once

#include "base/value.h"
#include "cli/load/conventions.h"

/* Reads trimmed text as an INT, BIGINT, DOUBLE or DECIMAL. *currency starts as NULL, and holds the
 * one sign that the values of a column may carry. A failure is ERROR_RECORD. */
Status number_read(Conventions *conventions, Bytes text, const Type *type, const char **currency,
                   Arena *scratch, Value *value, Error *err);
