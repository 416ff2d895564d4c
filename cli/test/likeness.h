/* likeness.h: whether a record that was written is the one that a test expects, both as JSON. The
 * rules are those that ksqlDB's published tests are written to. */
#pragma once

#include <json.h>

#include "planner/source.h"

/* - A missing key or value is null, and missing headers are none. A missing timestamp or window
 *   matches any.
 * - An expected field name also matches its upper case.
 * - Numbers match to within 0.000001. If the source has DECIMAL columns and no DOUBLE ones, they
 *   must be equal and have the same scale. A DECIMAL may be expected as a string.
 * - If the source has BYTES columns, an expected null also matches empty bytes. */
bool records_alike(const Source *source, json_object *expected, json_object *actual);
