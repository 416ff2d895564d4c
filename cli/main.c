/* main.c: picks the subcommand. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "cli/exit_status.h"
#include "cli/load/load.h"
#include "cli/password/password.h"
#include "cli/server/server.h"
#include "cli/shell/shell.h"
#include "cli/test/test.h"
#include "cli/top/top.h"
#include "cli/version.h"
#include "storage/libraries.h"

typedef struct Subcommand {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} Subcommand;

static const Subcommand subcommands[] = {
    {"server", "Run the server, on Kafka or on the embedded log", server_main},
    {"shell", "Run SQL against a server, at a prompt or from a script", shell_main},
    {"load", "Send a CSV, TSV or JSON file into a stream or table", load_main},
    {"top", "Watch a server's queries live: rate, lag, errors and state size", top_main},
    {"test", "Test SQL against given records, with no broker and no server", test_main},
    {"password", "Hash a user's password, for the server's password file", password_main},
};

static void print_usage(FILE *out)
{
    fputs("weir: streaming SQL for Apache Kafka\n\nUsage: weir COMMAND [OPTION]...\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(out, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\nTo begin:\n"
          "  weir shell --embedded                            SQL, with no Kafka\n"
          "  weir server --bootstrap-servers localhost:9092   a server on a cluster\n\n"
          "'weir help COMMAND' lists its options; 'weir --version' gives the version.\n",
          out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_REFUSED;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        static char help_option[] = "--help";
        argv[1] = argv[2];
        argv[2] = help_option;
    }
    const char *name = argv[1];
    if (strcmp(name, "help") == 0 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "version") == 0 || strcmp(name, "--version") == 0) {
        puts("weir " WEIR_VERSION);
        libraries_print_versions(stdout);
        return EXIT_SUCCESS;
    }

    signal(SIGPIPE, SIG_IGN); /* A peer that goes away is an error on the write, not a death. */
    signal(SIGXFSZ, SIG_IGN); /* So is a file that may not grow. */
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (strcmp(name, subcommands[i].name) == 0)
            return subcommands[i].run(argc - 1, argv + 1);
        suggestion_offer(&suggestion, subcommands[i].name);
    }
    fprintf(stderr, "weir: there is no command '%s'\n", name);
    if (suggestion.best != NULL)
        fprintf(stderr, "Did you mean %s?\n", suggestion.best);
    else
        print_usage(stderr);
    return EXIT_REFUSED;
}
