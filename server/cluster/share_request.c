#include "server/cluster/share_request.h"

#include "base/base64.h"
#include "runtime/formats/json_document.h"
#include "server/document.h"
#include "server/query_options.h"

const char *share_describe_columns(Schema schema, Arena *arena)
{
    Buffer text = {0};
    for (size_t i = 0; i < schema.count; i++) {
        type_print(&text, schema.columns[i].type);
        buffer_append_byte(&text, ';');
    }
    const char *copy = arena_copy_text(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

void share_print_partitions(Buffer *out, const PullClaim *claim)
{
    for (size_t i = 0; i < claim->partition_count; i++)
        buffer_append_byte(out, claim->unmet[i] ? '1' : '0');
}

bool share_follow_partitions(Bytes text, const PullClaim *claim)
{
    if (text.length != claim->partition_count)
        return false;
    for (size_t i = 0; i < text.length; i++)
        claim->unmet[i] &= text.data[i] == '1';
    return true;
}

static void put_settings(json_object *request, const Settings *settings, const Settings *server)
{
    json_object *properties = document_put_object(request, "properties");
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (query_setting_is_overridden(settings, server, id))
            document_put_text(properties, setting_name(id), settings_text(settings, id));
    }
    json_object *variables = document_put_object(request, "sessionVariables");
    for (size_t i = 0; i < settings_variable_count(settings); i++)
        document_put_text(variables, settings_variable_name(settings, i),
                          settings_variable_value(settings, i));
}

json_object *share_request_write(const PullOrigin *origin, const PullShare *share,
                                 const Settings *server, int64_t sequence_number)
{
    json_object *request = document_object();
    Buffer text = {0};
    if (origin->sql != NULL) {
        document_put_text(request, "sql", origin->sql);
        put_settings(request, origin->settings, server);
    } else {
        base64_encode(&text, origin->key);
        document_put_text(request, "table", origin->table);
        document_put_text(request, "key", buffer_text(&text));
    }
    document_put_number(request, "commandSequenceNumber", sequence_number);
    document_put_number(request, "tableVersion", share->table_version);
    document_put_text(request, "columns", share->columns);
    text.length = 0;
    share_print_partitions(&text, &share->claim);
    document_put_text(request, "partitions", buffer_text(&text));
    if (share->claim.takes_standbys)
        document_put_number(request, "standbyLag", share->claim.most_lag);
    buffer_free(&text);
    return request;
}

Status share_request_read(json_object *document, Arena *arena, PullOrigin *origin, PullShare *share,
                          Error *err)
{
    const char *partitions = json_document_text(document, "partitions");
    const char *key = json_document_text(document, "key");
    json_object *lag = json_object_object_get(document, "standbyLag");
    origin->sql = json_document_text(document, "sql");
    origin->table = json_document_text(document, "table");
    origin->share = share;
    *share = (PullShare){
        .table_version = json_object_get_int64(json_object_object_get(document, "tableVersion")),
        .columns = json_document_text(document, "columns"),
        .claim = {.takes_standbys = lag != NULL, .most_lag = json_object_get_int64(lag)},
    };
    bool has_key =
        origin->table != NULL && key != NULL && base64_decode(bytes_of(key), arena, &origin->key);
    if (partitions == NULL || share->columns == NULL || (origin->sql == NULL && !has_key)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "this is not a request that weir has forwarded");
        return error_hint(err, "Send queries to /query or /query-stream.");
    }
    PullClaim *claim = &share->claim;
    claim->partition_count = strlen(partitions);
    claim->unmet = ARENA_ARRAY(arena, bool, claim->partition_count);
    for (size_t i = 0; i < claim->partition_count; i++)
        claim->unmet[i] = partitions[i] == '1';
    return STATUS_OK;
}
