/* files.h: whole files and directory trees. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends a text file that a person wrote, or standard input for "-", as text_reader.h
 * reads it. */
Status files_read_text(const char *path, Buffer *text, Error *err);

/* Creates the directory and any missing parents. */
Status files_make_directory(const char *path, Error *err);

/* Creates a private directory under TMPDIR. The caller frees *path. */
Status files_make_temporary_directory(char **path, Error *err);

/* The disk space of the files below the path. What is missing or unreadable counts for nothing. */
uint64_t files_tree_bytes(const char *path);

/* Removes the path and all below it, following no links. A missing path is no error. */
Status files_remove_tree(const char *path, Error *err);
