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

/* What a request that stays open keeps of its admission. It may be copied. */
typedef struct Pass {
    Gate *gate; /* NULL if no credentials were needed. */
    uint64_t account_serial;
    Access access;
} Pass;

typedef struct Admission {
    const char *reader; /* The name of a user who may only read, or else NULL. */
    Pass pass;
} Admission;

/* If it returns false it has replied. Otherwise it sets *admission, which borrows the arena. */
bool gate_admit(Gate *gate, Access access, const HttpRequest *request, HttpResponse *response,
                Arena *arena, Admission *admission);

/* Fails once the user has been removed, or has lost the password or the role that was needed. */
Status pass_check(const Pass *pass, Error *err);
