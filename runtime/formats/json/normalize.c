#include "runtime/formats/json/normalize.h"

#include "base/check.h"
#include "base/vector.h"
#include "runtime/formats/json/writer.h"

/* Nothing gets longer when it is normalised, so `end` needs no bound. */
typedef struct Normalizer {
    char *end;
    Arena *arena;
} Normalizer;

typedef struct Member {
    Bytes name;
    JsonToken value;
} Member;

static bool write_token(Normalizer *normalizer, JsonToken token);

static void write_string(Normalizer *normalizer, Bytes text)
{
    char *end = normalizer->end;
    *end++ = '"';
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            end = json_write_escape(end, byte);
        else
            *end++ = (char)byte;
    }
    *end++ = '"';
    normalizer->end = end;
}

static bool write_array(Normalizer *normalizer, JsonScanner *scanner)
{
    *normalizer->end++ = '[';
    for (bool is_first = true; json_scan_element(scanner, is_first); is_first = false) {
        JsonToken element;
        CHECK(json_scan_value(scanner, &element));
        if (!is_first)
            *normalizer->end++ = ',';
        if (!write_token(normalizer, element))
            return false;
    }
    *normalizer->end++ = ']';
    return true;
}

/* By name, and members of one name as they were written. */
static int compare_members(const void *left, const void *right)
{
    const Member *a = left;
    const Member *b = right;
    int order = bytes_compare(a->name, b->name);
    if (order != 0)
        return order;
    return (a->value.text.data > b->value.text.data) - (a->value.text.data < b->value.text.data);
}

static bool write_object(Normalizer *normalizer, JsonScanner *scanner)
{
    VECTOR(Member) members = {0};
    for (JsonToken name; json_scan_member(scanner, members.count == 0, &name);) {
        Member member;
        CHECK(json_scan_value(scanner, &member.value));
        if (!json_token_string(name, normalizer->arena, &member.name))
            return false;
        VECTOR_PUSH_IN(normalizer->arena, &members, member);
    }
    if (members.count > 1)
        qsort(members.items, members.count, sizeof(Member), compare_members);
    *normalizer->end++ = '{';
    for (size_t i = 0; i < members.count; i++) {
        bool is_last = i + 1 == members.count;
        if (!is_last && bytes_equal(members.items[i].name, members.items[i + 1].name))
            continue;
        write_string(normalizer, members.items[i].name);
        *normalizer->end++ = ':';
        if (!write_token(normalizer, members.items[i].value))
            return false;
        if (!is_last)
            *normalizer->end++ = ',';
    }
    *normalizer->end++ = '}';
    return true;
}

static bool write_token(Normalizer *normalizer, JsonToken token)
{
    JsonScanner scanner = json_scanner(token.text);
    if (json_scan_open(&scanner, '['))
        return write_array(normalizer, &scanner);
    if (json_scan_open(&scanner, '{'))
        return write_object(normalizer, &scanner);
    Bytes text;
    if (!token.has_escapes)
        normalizer->end = mempcpy(normalizer->end, token.text.data, token.text.length);
    else if (json_token_string(token, normalizer->arena, &text))
        write_string(normalizer, text);
    else
        return false;
    return true;
}

bool json_normalize(JsonToken token, Arena *arena, Bytes *text)
{
    char *start = arena_allocate(arena, token.text.length);
    Normalizer normalizer = {start, arena};
    if (!write_token(&normalizer, token))
        return false;
    *text = (Bytes){start, (size_t)(normalizer.end - start)};
    return true;
}
