#include "server/access/origins.h"

#include <strings.h>

#include "base/utf8.h"

#define SEPARATORS ", \t"
#define ANY_ORIGIN "*"

static bool next_item(const char **list, Bytes *item)
{
    *list += strspn(*list, SEPARATORS);
    *item = (Bytes){*list, strcspn(*list, SEPARATORS)};
    *list += item->length;
    return item->length > 0;
}

static bool is_spelt(Bytes item, const char *text)
{
    return item.length == strlen(text) && strncasecmp(item.data, text, item.length) == 0;
}

static bool is_listed(const char *list, const char *origin)
{
    for (Bytes item; next_item(&list, &item);) {
        if (is_spelt(item, origin))
            return true;
    }
    return false;
}

static bool is_origin(Bytes item)
{
    const char *mark = memmem(item.data, item.length, "://", strlen("://"));
    if (mark == NULL || mark == item.data)
        return false;
    Bytes host = bytes_after(item, (size_t)(mark - item.data) + strlen("://"));
    return host.length > 0 && strcspn(host.data, "/*" SEPARATORS) == host.length;
}

Status origins_check_list(const char *allowed, Error *err)
{
    for (Bytes item; next_item(&allowed, &item);) {
        if (is_spelt(item, ANY_ORIGIN) || is_origin(item))
            continue;
        error_fill(err, ERROR_REQUEST, (Span){0}, "'%s' is not an origin", utf8_excerpt(item).text);
        return error_hint(err, "Write each as https://HOST or https://HOST:PORT, with no path or "
                               "pattern, or give * for all.");
    }
    return STATUS_OK;
}

static bool is_address_or_localhost(const char *host)
{
    Bytes name = {host, strcspn(host, ":")};
    return host[0] == '[' || strspn(host, "0123456789.") == name.length ||
           is_spelt(name, "localhost");
}

/* WebSocket libraries give the server's own URL as their origin. But so does a foreign page whose
 * owner has pointed its name at this server, so a name counts only if passwords stand behind it. */
static bool is_own(const char *origin, bool has_passwords, const HttpRequest *request)
{
    const char *scheme = request->is_secure ? "https://" : "http://";
    const char *host = http_header(request, "Host");
    return host != NULL && strncasecmp(origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(origin + strlen(scheme), host) == 0 &&
           (has_passwords || is_address_or_localhost(host));
}

bool origins_admit(const char *allowed, bool has_passwords, const HttpRequest *request,
                   HttpResponse *response)
{
    const char *origin = http_header(request, "Origin");
    if (origin == NULL)
        return true;
    if (is_listed(allowed, origin) && strcmp(origin, ANY_ORIGIN) != 0) {
        http_add_header(response, "Access-Control-Allow-Origin", origin);
        http_add_header(response, "Access-Control-Allow-Credentials", "true");
    } else if (is_listed(allowed, ANY_ORIGIN)) {
        http_add_header(response, "Access-Control-Allow-Origin", ANY_ORIGIN);
    } else {
        return is_own(origin, has_passwords, request);
    }
    http_add_header(response, "Access-Control-Expose-Headers", "*");
    http_add_header(response, "Vary", "Origin");
    return true;
}

bool origins_answer_preflight(const HttpRequest *request, HttpResponse *response)
{
    if (strcmp(request->method, "OPTIONS") != 0 || http_header(request, "Origin") == NULL ||
        http_header(request, "Access-Control-Request-Method") == NULL)
        return false;
    response->status = 200;
    http_add_header(response, "Access-Control-Allow-Methods", "GET, POST");
    http_add_header(response, "Access-Control-Allow-Headers",
                    "Accept, Authorization, Content-Type, X-Requested-With");
    http_add_header(response, "Access-Control-Max-Age", "600");
    return true;
}
