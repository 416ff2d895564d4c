/* password_file.h: the text of the password file. Each line is "name:hash:role", where the hash is
 * libcrypt's. Blank lines and those that start with "#" are passed over. Safe on any thread. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef enum Role {
    ROLE_READ_ONLY,
    ROLE_ADMIN,
} Role;

typedef struct PasswordEntry {
    const char *name;
    const char *hash;
    Role role;
} PasswordEntry;

/* Cuts `line` into the entry's parts. The error never quotes it, since it may hold a password. */
Status password_entry_parse(char *line, PasswordEntry *entry, Error *err);

Status password_check_name(const char *name, Error *err);

/* Appends a line for the user, hashed with a new salt by the method that libcrypt prefers. */
Status password_entry_print(Buffer *out, const char *name, const char *password, Role role,
                            Error *err);

/* Slow by design: tens of milliseconds. */
bool password_matches(const char *password, const char *hash);

/* Takes as long wherever they differ. */
bool secrets_equal(const void *a, const void *b, size_t length);
