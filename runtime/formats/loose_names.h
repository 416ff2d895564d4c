/* loose_names.h: finds the fields of a registered schema by names in any letter case, in time that
 * grows only as the schema does. */
#pragma once

#include "base/hash_index.h"
#include "runtime/formats/json_document.h"

/* For a HashIndex. Names share it if they differ only in letter case, or in '.', '-' and '_'. */
uint64_t loose_name_hash(const char *name);

typedef bool NamesAreAlike(const char *given, const char *field_name);
bool loose_names_differ_only_in_case(const char *given, const char *field_name);

typedef struct MatchedMember {
    bool is_found;
    json_object *json;
} MatchedMember;

/* For each field, the object's member of its name. Failing that, the first whose name is alike and
 * is not another field's own. */
const MatchedMember *loose_names_match_members(const NameIndex *fields, json_object *object,
                                               NamesAreAlike *are_alike, Arena *arena);
