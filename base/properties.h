/* properties.h: reads a file in Java's .properties format. */
#pragma once

#include "base/error.h"

/* The name and the value are borrowed for the call. */
typedef Status PropertyTaker(void *context, const char *name, const char *value, Error *err);

/* Hands over each property in order. An error, the taker's too, names the file and the line. */
Status properties_read_file(const char *path, PropertyTaker *take, void *context, Error *err);
