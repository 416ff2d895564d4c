#include "cli/shell/embedded.h"

#include "base/files.h"
#include "base/logging.h"
#include "runtime/plugins/plugins.h"
#include "server/server.h"

struct Embedded {
    Server *server;
    char *temporary_directory; /* NULL if the data is kept. */
};

static Status start_server(const char *directory, Server **server, Error *err)
{
    Settings *settings = settings_new();
    Status status = settings_set(settings, SETTING_LEVEL_SERVER, setting_name(SETTING_LISTENERS),
                                 "http://127.0.0.1:0", err);
    if (status == STATUS_OK)
        status = settings_set(settings, SETTING_LEVEL_SERVER, setting_name(SETTING_DATA_DIRECTORY),
                              directory, err);
    if (status == STATUS_OK)
        status = server_start(settings, server, err);
    settings_free(settings);
    return status;
}

static void release(Embedded *embedded)
{
    Error error;
    if (embedded->temporary_directory != NULL &&
        files_remove_tree(embedded->temporary_directory, &error) != STATUS_OK)
        LOG_WARNING("%s", error.message);
    free(embedded->temporary_directory);
    free(embedded);
}

Status embedded_start(const char *directory, const char *extension_directory, Embedded **embedded,
                      Error *err)
{
    logging_set_level(LOGGING_WARNING); /* The log shares the user's terminal. */
    TRY(plugins_load(extension_directory, err));
    char *temporary_directory = NULL;
    if (directory == NULL)
        TRY(files_make_temporary_directory(&temporary_directory, err));
    Embedded *started = MEMORY_NEW(Embedded);
    started->temporary_directory = temporary_directory;
    if (start_server(directory != NULL ? directory : temporary_directory, &started->server, err) !=
        STATUS_OK) {
        release(started);
        return error_wrap(err, "cannot start the embedded server");
    }
    *embedded = started;
    return STATUS_OK;
}

const char *embedded_url(const Embedded *embedded)
{
    return server_url(embedded->server);
}

void embedded_stop(Embedded *embedded)
{
    server_stop(embedded->server);
    release(embedded);
}
