/* origins.h: which web pages may call the server. A browser names the page's origin in a header,
 * and without this check any site could run statements on a server that its visitor can reach.
 * Safe on any thread. */
#pragma once

#include "base/error.h"
#include "server/http/http.h"

/* `allowed` has origins with commas between, such as "https://a.example:8443", or "*" for all. */
Status origins_check_list(const char *allowed, Error *err);

/* False if the request comes from a page that is not allowed. Adds the CORS headers for one that
 * is. `has_passwords` if the server asks for them. */
bool origins_admit(const char *allowed, bool has_passwords, const HttpRequest *request,
                   HttpResponse *response);

/* Answers, and returns true, if this is a browser asking what its page may send. */
bool origins_answer_preflight(const HttpRequest *request, HttpResponse *response);
