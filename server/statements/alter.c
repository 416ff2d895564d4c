/* alter.c: ALTER STREAM and ALTER TABLE, which declare a source again with more columns. */
#include <strings.h>

#include "planner/refusal.h"
#include "server/document.h"
#include "server/names.h"
#include "server/statements/handlers.h"

static bool adds_values(const AstStatement *alter)
{
    for (size_t i = 0; i < alter->columns.count; i++) {
        if (alter->columns.items[i].role == AST_COLUMN_VALUE)
            return true;
    }
    return false;
}

static Status check_additions(const AstStatement *alter, const Source *source, Error *err)
{
    if ((alter->source_kind == AST_TABLE) != (source->kind == SOURCE_TABLE)) {
        error_fill(err, ERROR_STATEMENT, alter->name.span, "%s is a %s", source->name,
                   source_kind_name(source->kind));
        return error_hint(err, "Use ALTER %s.", names_source_keyword(source->kind));
    }
    if (source->value_format.schema_id != 0 && adds_values(alter))
        return refuse(err, alter->name.span, "Use CREATE OR REPLACE with a newer schema's id.",
                      "the columns of %s come from its VALUE_SCHEMA_ID", source->name);
    for (size_t i = 0; i < alter->columns.count; i++) {
        AstName name = alter->columns.items[i].name;
        if (schema_find(source->schema, name.text) >= 0)
            return error_at(err, name.span, "%s already has a column named %s", source->name,
                            name.text);
    }
    return STATUS_OK;
}

/* The topic's shape is the log's to tell, and only a lone value has a wrapping to state. */
static bool still_holds(const AstProperty *property, const AstStatement *alter)
{
    const char *name = property->name.text;
    if (strcasecmp(name, "WRAP_SINGLE_VALUE") == 0)
        return !adds_values(alter);
    return strcasecmp(name, "PARTITIONS") != 0 && strcasecmp(name, "REPLICAS") != 0;
}

static Status declare_with_additions(const AstStatement *alter, const Source *source, Arena *arena,
                                     AstStatement *create, Error *err)
{
    const AstStatement *declared;
    TRY(parse_statement(bytes_of(source_sql(source, arena)), arena, &declared, err));
    *create = *declared;
    create->name = alter->name;
    for (size_t i = 0; i < alter->columns.count; i++)
        VECTOR_PUSH_IN(arena, &create->columns, alter->columns.items[i]);
    create->properties = (AstPropertyList){0};
    for (size_t i = 0; i < declared->properties.count; i++) {
        if (still_holds(&declared->properties.items[i], alter))
            VECTOR_PUSH_IN(arena, &create->properties, declared->properties.items[i]);
    }
    return STATUS_OK;
}

Status run_alter_source(Execution *execution, Error *err)
{
    const AstStatement *alter = execution->statement;
    Entry *entry;
    TRY(execution_find_source(execution, &entry, err));
    const Source *source = entry->source;
    TRY(check_additions(alter, source, err));
    AstStatement create;
    TRY(declare_with_additions(alter, source, &execution->arena, &create, err));

    execution->statement = &create;
    Status status = create_or_replace_source(execution, err);
    execution->statement = alter;
    if (status != STATUS_OK) {
        err->span = alter->name.span; /* It may have been in the declaration's text. */
        return STATUS_ERROR;
    }
    document_put_text(execution->entity, "statementText", alter->text);
    document_put_text(execution->entity, "commandId",
                      arena_format(&execution->arena, "%s/%s/alter", source_kind_name(source->kind),
                                   source->name));
    document_put_text(json_object_object_get(execution->entity, "commandStatus"), "message",
                      arena_format(&execution->arena, "%s %s altered.",
                                   source->kind == SOURCE_TABLE ? "Table" : "Stream",
                                   source->name));
    return STATUS_OK;
}
