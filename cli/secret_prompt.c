#include "cli/secret_prompt.h"

#include <fcntl.h>
#include <unistd.h>

Status secret_prompt(const char *prompt, Buffer *secret, Error *err)
{
    /* Without a terminal getpass would take a line of standard input, which may be a script. */
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return error_set(err, ERROR_REQUEST, "there is no terminal on which to ask for a password");
    close(terminal);
    char *typed = getpass(prompt);
    if (typed == NULL)
        return error_set(err, ERROR_REQUEST, "cannot read the password");
    buffer_append_text(secret, typed);
    explicit_bzero(typed, strlen(typed));
    return STATUS_OK;
}
