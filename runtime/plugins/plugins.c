#include "runtime/plugins/plugins.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>

#include "base/check.h"
#include "base/logging.h"
#include "base/utf8.h"
#include "runtime/functions/functions.h"
#include "runtime/plugins/native.h"

static struct {
    Arena arena;
    FunctionList functions;
    VECTOR(const Plugin *) suppliers; /* For each function. */
} loaded;

FunctionList plugins_functions(void)
{
    return loaded.functions;
}

const FunctionDef *plugins_find_function(const char *name)
{
    return function_list_find(loaded.functions, name);
}

const Plugin *plugins_supplier(const FunctionDef *function)
{
    size_t i = 0;
    while (loaded.functions.items[i] != function)
        CHECK(++i < loaded.functions.count);
    return loaded.suppliers.items[i];
}

static Status check_name_is_free(const char *name, Error *err)
{
    const FunctionDef *holder = plugins_find_function(name);
    if (holder != NULL)
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s has a function named %s already",
                   plugins_supplier(holder)->file_name, holder->name);
    else if (function_table_find(functions_built_in(), name) != NULL ||
             strcmp(name, "CHANGES") == 0)
        error_fill(err, ERROR_REQUEST, (Span){0}, "weir has a function named %s built in", name);
    else
        return STATUS_OK;
    return error_hint(err, "Rename the function, or take a plug-in out of the directory.");
}

static Status add_function(const Plugin *plugin, const WeirFunction *described, Error *err)
{
    const FunctionDef *function;
    TRY(native_function_new(described, plugin->name, &loaded.arena, &function, err));
    TRY(check_name_is_free(function->name, err));
    VECTOR_PUSH_IN(&loaded.arena, &loaded.functions, function);
    VECTOR_PUSH_IN(&loaded.arena, &loaded.suppliers, plugin);
    return STATUS_OK;
}

static Status check_version(uint32_t version, Error *err)
{
    if (version >= 1 && version <= WEIR_PLUGIN_VERSION)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0},
               "it is for version %" PRIu32
               " of the plug-in interface, and this weir has version %d",
               version, WEIR_PLUGIN_VERSION);
    return error_hint(err, "Build it again with this weir's weir_plugin.h%s.",
                      version > WEIR_PLUGIN_VERSION ? ", or upgrade weir" : "");
}

static Status add_plugin(const WeirPlugin *described, const char *file_name, Error *err)
{
    TRY(check_version(described->version, err));
    if (described->name == NULL || described->functions == NULL)
        return error_set(err, ERROR_REQUEST, "its WEIR_PLUGIN needs a name and functions");
    Plugin *plugin = ARENA_NEW(&loaded.arena, Plugin);
    *plugin = (Plugin){
        .name = native_text(described->name, &loaded.arena),
        .release = native_text(described->release, &loaded.arena),
        .file_name = native_text(file_name, &loaded.arena),
    };
    size_t count = 0;
    for (; described->functions[count] != NULL; count++) {
        const WeirFunction *function = described->functions[count];
        if (add_function(plugin, function, err) != STATUS_OK)
            return error_wrap(err, "function %zu, \"%s\"", count + 1,
                              native_text(function->signature, &loaded.arena));
    }
    const char *problem = described->start != NULL ? described->start() : NULL;
    if (problem != NULL)
        return error_set(err, ERROR_REQUEST, "it did not start: %s",
                         native_text(problem, &loaded.arena));
    LOG_INFO("loaded the plug-in '%s' from %s, with %zu functions", plugin->name, plugin->file_name,
             count);
    return STATUS_OK;
}

static Status load_file(const char *path, const char *file_name, Error *err)
{
    /* Binding at once finds a missing symbol now, rather than in the middle of a query. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "it is not a shared library that can be used: %s",
                   dlerror());
        return error_hint(err, "Build it with cc -shared -fPIC, or take it out of the directory.");
    }
    const WeirPlugin *described = dlsym(library, "weir_plugin");
    if (described != NULL)
        return add_plugin(described, file_name, err);
    error_fill(err, ERROR_REQUEST, (Span){0}, "it is a shared library, but no plug-in for weir");
    return error_hint(err, "A plug-in defines WEIR_PLUGIN, as weir_plugin.h shows. Keep other "
                           "libraries out of the directory.");
}

static bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL && strcmp(dot, suffix) == 0;
}

static Status load_entry(const char *directory, const char *name, Error *err)
{
    const char *path = arena_format(&loaded.arena, "%s/%s", directory, name);
    if (has_suffix(name, ".jar"))
        LOG_WARNING("%s is passed over: weir loads native plug-ins, not Java's", path);
    if (name[0] == '.' || !has_suffix(name, ".so") || load_file(path, name, err) == STATUS_OK)
        return STATUS_OK;
    err->kind = ERROR_REQUEST;
    err->span = (Span){0};
    return error_wrap(err, "cannot load the plug-in %s", path);
}

Status plugins_load(const char *directory, Error *err)
{
    if (directory == NULL)
        return STATUS_OK;
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, alphasort);
    if (count < 0)
        return error_set(err, ERROR_REQUEST, "cannot read the extension directory %s: %s",
                         directory, strerror(errno));
    Status status = STATUS_OK;
    for (int i = 0; i < count; i++) {
        if (status == STATUS_OK)
            status = load_entry(directory, entries[i]->d_name, err);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}
