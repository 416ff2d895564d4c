#include "runtime/formats/loose_names.h"

#include <strings.h>

#include "base/hash.h"

static char folded(char character)
{
    if (character == '.' || character == '-')
        return '_';
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

uint64_t loose_name_hash(const char *name)
{
    uint64_t hash = 0;
    while (*name != '\0') {
        char piece[64];
        size_t length = 0;
        while (*name != '\0' && length < sizeof piece)
            piece[length++] = folded(*name++);
        hash = hash_bytes((Bytes){piece, length}, hash);
    }
    return hash;
}

bool loose_names_differ_only_in_case(const char *given, const char *field_name)
{
    return strcasecmp(given, field_name) == 0;
}

const MatchedMember *loose_names_match_members(const NameIndex *fields, json_object *object,
                                               NamesAreAlike *are_alike, Arena *arena)
{
    const char *const *names = fields->names.items;
    MatchedMember *matches = ARENA_ARRAY(arena, MatchedMember, fields->names.count);
    HashIndex unmatched = {0};
    VECTOR(size_t) unmatched_fields = {0};
    for (size_t i = 0; i < fields->names.count; i++) {
        matches[i].is_found = json_object_object_get_ex(object, names[i], &matches[i].json);
        if (matches[i].is_found)
            continue;
        hash_index_add(arena, &unmatched, loose_name_hash(names[i]));
        VECTOR_PUSH_IN(arena, &unmatched_fields, i);
    }
    if (unmatched_fields.count == 0)
        return matches;
    JSON_DOCUMENT_EACH_MEMBER(object, member) {
        if (name_index_find(fields, member.key) >= 0)
            continue;
        uint64_t hash = loose_name_hash(member.key);
        for (int i = -1; (i = hash_index_next(&unmatched, hash, i)) >= 0;) {
            size_t field = unmatched_fields.items[i];
            if (!matches[field].is_found && are_alike(member.key, names[field]))
                matches[field] = (MatchedMember){true, member.val};
        }
    }
    return matches;
}
