#include "server/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>
#include <sys/random.h>

#include "base/check.h"
#include "base/clock.h"

enum {
    /* Leaves room for the service id and an operator's id in Kafka's 249 characters. */
    LONGEST_NAME_IN_QUERY_ID = 100
};

uint64_t names_random_id(void)
{
    uint64_t id;
    CHECK(getentropy(&id, sizeof id) == 0);
    return id >> 1;
}

const char *names_command_topic(Arena *arena, const char *service_id)
{
    return arena_format(arena, INTERNAL_TOPIC_PREFIX "%s_command_topic", service_id);
}

const char *names_roster_group(Arena *arena, const char *service_id)
{
    return arena_format(arena, INTERNAL_TOPIC_PREFIX "%sservers", service_id);
}

const char *names_application_id(Arena *arena, const char *service_id, const char *query_id)
{
    return arena_format(arena, INTERNAL_TOPIC_PREFIX "%squery_%s", service_id, query_id);
}

/* Only what an unquoted identifier and a topic's name may both hold. */
static const char *query_id(Arena *arena, const char *prefix, const Source *source, int64_t number)
{
    char name[LONGEST_NAME_IN_QUERY_ID + 1] = "";
    for (size_t i = 0; i < LONGEST_NAME_IN_QUERY_ID && source->name[i] != '\0'; i++) {
        int byte = (unsigned char)source->name[i];
        name[i] = (char)(byte < 0x80 && isalnum(byte) ? toupper(byte) : '_');
    }
    return arena_format(arena, "%s_%s_%" PRId64, prefix, name, number);
}

const char *names_persistent_query(Arena *arena, const Source *created, int64_t number)
{
    if (created == NULL)
        return arena_format(arena, "INSERTQUERY_%" PRId64, number);
    if (created->read_only)
        return query_id(arena, "CST", created, number);
    return query_id(arena, created->kind == SOURCE_TABLE ? "CTAS" : "CSAS", created, number);
}

const char *names_client_query(Arena *arena, const Plan *plan)
{
    if (plan->purpose == PLAN_TABLE_PULL)
        return arena_format(arena, "query_%" PRId64, clock_wall_ms());
    return query_id(arena, "transient", plan->sources[0], (int64_t)names_random_id());
}

bool names_is_client_query(const char *id)
{
    return strncasecmp(id, "transient_", strlen("transient_")) == 0;
}

const char *names_source_keyword(SourceKind kind)
{
    return kind == SOURCE_TABLE ? "TABLE" : "STREAM";
}

Status names_refuse_internal_topic(const char *topic, const char *action, Error *err)
{
    if (!topic_is_internal(topic))
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST,
                     "cannot %s the topic '%s': it is reserved for internal use", action, topic);
}
