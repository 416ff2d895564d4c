#include "cli/password/password.h"

#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/exit_status.h"
#include "cli/secret_prompt.h"
#include "server/access/password_file.h"

static const char help[] =
    "Usage: weir password NAME [--read-only] >> FILE\n"
    "\n"
    "Prints a line for the file that the server's weir.authentication.file names. It asks\n"
    "for the password, or takes the first line of standard input if that is not a terminal.\n"
    "\n"
    "  --read-only  the user may query and describe, but change nothing\n";

static Status ask_twice(Buffer *password, Error *err)
{
    Buffer again = {0};
    Status status = secret_prompt("Password: ", password, err);
    if (status == STATUS_OK)
        status = secret_prompt("Again: ", &again, err);
    if (status == STATUS_OK && !bytes_equal(buffer_bytes(password), buffer_bytes(&again)))
        status = error_set(err, ERROR_REQUEST, "the passwords differ");
    buffer_free(&again);
    return status;
}

static Status make_entry(const char *name, Role role, Buffer *password, Buffer *line, Error *err)
{
    TRY(password_check_name(name, err));
    TRY(isatty(STDIN_FILENO) ? ask_twice(password, err) : files_read_text("-", password, err));
    password->length = strcspn(buffer_text(password), "\r\n");
    TRY(password_entry_print(line, name, buffer_text(password), role, err));
    if (fputs(buffer_text(line), stdout) < 0 || fflush(stdout) != 0)
        return error_set(err, ERROR_INTERNAL, "cannot write the line");
    return STATUS_OK;
}

int password_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"read-only", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Role role = ROLE_ADMIN;
    int option;
    while ((option = getopt_long(argc, argv, ":h", options, NULL)) == 'r')
        role = ROLE_READ_ONLY;
    if (option == 'h')
        return fputs(help, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILED;
    if (option != -1 || optind != argc - 1) {
        fputs(help, stderr);
        return EXIT_REFUSED;
    }
    Buffer password = {0};
    Buffer line = {0};
    Error err;
    Status status = make_entry(argv[optind], role, &password, &line, &err);
    if (status != STATUS_OK)
        fprintf(stderr, "weir password: %s\n", error_text(&err).text);
    buffer_free(&password);
    buffer_free(&line);
    return status == STATUS_OK ? EXIT_SUCCESS : EXIT_REFUSED;
}
