#include "server/access/gate.h"

#include <strings.h>

#include "base/base64.h"
#include "base/utf8.h"
#include "server/access/origins.h"
#include "server/access/users.h"
#include "server/http/reply.h"

struct Gate {
    Users *users; /* NULL if there is no authentication. */
    char *origins;
    char *challenge;
};

/* A password file is enough to turn authentication on, so that it is never off by an oversight. */
static Status check_method(const Settings *settings, Error *err)
{
    const char *method = settings_text(settings, SETTING_AUTHENTICATION_METHOD);
    bool has_file = settings_text(settings, SETTING_PASSWORD_FILE)[0] != '\0';
    if (strcmp(method, has_file ? "NONE" : "BASIC") != 0)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "%s is %s, but %s is %s",
               setting_name(SETTING_AUTHENTICATION_METHOD), method,
               setting_name(SETTING_PASSWORD_FILE), has_file ? "set" : "not set");
    return error_hint(err, "BASIC needs a file of the lines that `weir password NAME` prints, and "
                           "NONE takes none.");
}

Status gate_open(const Settings *settings, Gate **gate, Error *err)
{
    const char *origins = settings_text(settings, SETTING_ALLOWED_ORIGINS);
    const char *path = settings_text(settings, SETTING_PASSWORD_FILE);
    if (origins_check_list(origins, err) != STATUS_OK)
        return error_wrap(err, "%s", setting_name(SETTING_ALLOWED_ORIGINS));
    TRY(check_method(settings, err));
    Users *users = NULL;
    size_t half_the_threads = (size_t)settings_number(settings, SETTING_HTTP_MAX_THREADS) / 2;
    if (path[0] != '\0')
        TRY(users_open(path, half_the_threads, &users, err));
    *gate = MEMORY_NEW(Gate);
    **gate = (Gate){
        .users = users,
        .origins = memory_copy_text(origins),
        .challenge = memory_format("Basic realm=\"%s\", charset=\"UTF-8\"",
                                   settings_text(settings, SETTING_AUTHENTICATION_REALM)),
    };
    return STATUS_OK;
}

void gate_close(Gate *gate)
{
    users_close(gate->users);
    free(gate->origins);
    free(gate->challenge);
    free(gate);
}

const char *gate_warning(const Gate *gate, bool is_loopback, bool is_secure)
{
    if (is_loopback)
        return NULL;
    if (gate->users == NULL)
        return "there is no authentication, so anyone who can reach it can run any statement. Set "
               "weir.authentication.file.";
    return is_secure ? NULL : "there is no TLS, so passwords cross the network in the clear.";
}

static bool refuse(HttpResponse *response, ReplyCode code, const Error *err)
{
    reply_error_as(response, code, err, BYTES_ABSENT);
    return false;
}

static bool read_credentials(const char *header, Arena *arena, const char **name,
                             const char **password)
{
    static const char scheme[] = "Basic ";
    if (header == NULL || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return false;
    const char *encoded = header + strlen(scheme);
    Bytes pair;
    if (!base64_decode(bytes_of(encoded + strspn(encoded, " ")), arena, &pair))
        return false;
    const char *colon = memchr(pair.data, ':', pair.length);
    if (colon == NULL || memchr(pair.data, '\0', pair.length) != NULL)
        return false;
    size_t name_length = (size_t)(colon - pair.data);
    *name = arena_copy_bytes(arena, (Bytes){pair.data, name_length}).data;
    *password = arena_copy_bytes(arena, bytes_after(pair, name_length + 1)).data;
    return true;
}

static bool admit_user(Gate *gate, Access access, const HttpRequest *request,
                       HttpResponse *response, Arena *arena, Admission *admission)
{
    const char *name = NULL;
    const char *password = NULL;
    Account account = {0};
    bool has_credentials =
        read_credentials(http_header(request, "Authorization"), arena, &name, &password);
    SignIn outcome =
        has_credentials ? users_sign_in(gate->users, name, password, &account) : SIGN_IN_REFUSED;
    Error err;
    if (outcome == SIGN_IN_BUSY) {
        error_fill(&err, ERROR_UNAVAILABLE, (Span){0}, "too many passwords are being checked");
        http_add_header(response, "Retry-After", "1");
        return refuse(response, CODE_TOO_MANY_REQUESTS, &err);
    }
    if (outcome == SIGN_IN_REFUSED) {
        error_fill(&err, ERROR_REQUEST, (Span){0}, "%s",
                   has_credentials ? "the user or the password is wrong"
                                   : "this server needs a user and a password");
        http_add_header(response, "WWW-Authenticate", gate->challenge);
        return refuse(response, CODE_UNAUTHENTICATED, &err);
    }
    admission->pass = (Pass){gate, account.serial, access};
    if (account.role == ROLE_ADMIN)
        return true;
    admission->reader = name;
    if (access == ACCESS_READ)
        return true;
    error_fill(&err, ERROR_FORBIDDEN, (Span){0}, "the user %s may only read", name);
    return refuse(response, CODE_FORBIDDEN, &err);
}

bool gate_admit(Gate *gate, Access access, const HttpRequest *request, HttpResponse *response,
                Arena *arena, Admission *admission)
{
    *admission = (Admission){0};
    if (!origins_admit(gate->origins, gate->users != NULL, request, response)) {
        Error err;
        error_fill(&err, ERROR_FORBIDDEN, (Span){0}, "pages from %s may not call this server",
                   utf8_excerpt(bytes_of(http_header(request, "Origin"))).text);
        error_fill_hint(&err, "Add that origin to %s.", setting_name(SETTING_ALLOWED_ORIGINS));
        return refuse(response, CODE_FORBIDDEN, &err);
    }
    if (origins_answer_preflight(request, response))
        return false;
    return gate->users == NULL || access == ACCESS_OPEN ||
           admit_user(gate, access, request, response, arena, admission);
}

Status pass_check(const Pass *pass, Error *err)
{
    if (pass->gate == NULL)
        return STATUS_OK;
    Role role;
    if (!users_find_role(pass->gate->users, pass->account_serial, &role))
        return error_set(err, ERROR_FORBIDDEN, "the user has been removed, or has a new password");
    if (pass->access == ACCESS_ADMIN && role != ROLE_ADMIN)
        return error_set(err, ERROR_FORBIDDEN, "the user may now only read");
    return STATUS_OK;
}
