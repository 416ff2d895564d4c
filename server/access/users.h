/* users.h: who may sign in, according to a password file that may change while the server runs.
 *
 * A password that has matched its slow hash is remembered as a keyed SHA-256 digest, so that later
 * requests cost a fraction of a microsecond. Slow checks take turns: wrong passwords can occupy one
 * core at most, and only `most_waiting` threads, so they do not hold up those who have signed in.
 *
 * Threading: any thread, until users_close. */
#pragma once

#include "server/access/password_file.h"

typedef struct Users Users;

/* Fails if the file cannot be read, has a bad line or names nobody. When it is read again later, a
 * bad line is only logged and left out, so that a slip cannot keep another user from being removed.
 */
Status users_open(const char *path, size_t most_waiting, Users **users, Error *err);

/* NULL is allowed. */
void users_close(Users *users);

typedef enum SignIn {
    SIGN_IN_REFUSED,
    SIGN_IN_BUSY, /* Too many others are waiting for a slow check. */
    SIGN_IN_ACCEPTED,
} SignIn;

typedef struct Account {
    uint64_t serial; /* Stands for a name with one password, for as long as the file has both. */
    Role role;
} Account;

/* Sets *account if it accepts. It may block for a few seconds. */
SignIn users_sign_in(Users *users, const char *name, const char *password, Account *account);

/* False if the user has been removed or given another password. Otherwise sets the present role. */
bool users_find_role(Users *users, uint64_t serial, Role *role);
