/* gate.h: decides whether a request may reach its route, by its origin and its credentials.
 *
 * Threading: any thread, until gate_close. */
#pragma once

#include "base/arena.h"
#include "base/settings.h"
#include "server/http/http.h"

typedef struct Gate Gate;

/* Who may use a route. One that does not say is for administrators alone. */
typedef enum Access {
    ACCESS_ADMIN,
    ACCESS_READ, /* The read-only role too. The route must itself refuse whatever is a change. */
    ACCESS_OPEN, /* It needs no credentials. */
} Access;

/* Copies what it needs of the settings, and reads the password file. */
Status gate_open(const Settings *settings, Gate **gate, Error *err);
void gate_close(Gate *gate);

/* What to warn of when listening there, or NULL. It is static text. */
const char *gate_warning(const Gate *gate, bool is_loopback, bool is_secure);

/* If it returns false it has replied. Otherwise *reader is the name, in the arena, of a user who
 * may only read, or else NULL. */
bool gate_admit(Gate *gate, Access access, const HttpRequest *request, HttpResponse *response,
                Arena *arena, const char **reader);
