/* Turns the text of a pattern into items. */
#include "base/time_pattern/internal.h"
#include "base/vector.h"

enum {
    PATTERN_MAX_BYTES = 1024, /* It also bounds how deeply sections nest. */
    NUMBER_MAX_DIGITS = 19,
};

/* Describes a run of `count` letters. False if the letter does not come in that number. */
typedef bool LetterRule(PatternItem *item, size_t count);

static bool as_number(PatternItem *item, size_t least, size_t most, SignRule sign)
{
    item->kind = ITEM_NUMBER;
    item->least = least;
    item->most = most;
    item->sign = sign;
    return least <= most;
}

static bool signed_number(PatternItem *item, size_t count)
{
    return as_number(item, count, NUMBER_MAX_DIGITS, SIGN_IF_NEGATIVE);
}

static bool long_number(PatternItem *item, size_t count)
{
    return as_number(item, count, NUMBER_MAX_DIGITS, SIGN_NEVER);
}

static bool one_digit(PatternItem *item, size_t count)
{
    return as_number(item, count, 1, SIGN_NEVER);
}

static bool two_digits(PatternItem *item, size_t count)
{
    return count == 1 ? signed_number(item, count) : as_number(item, count, 2, SIGN_NEVER);
}

static bool three_digits(PatternItem *item, size_t count)
{
    return count == 1 ? signed_number(item, count) : as_number(item, count, 3, SIGN_NEVER);
}

static bool year(PatternItem *item, size_t count)
{
    if (count != 2)
        return as_number(item, count, NUMBER_MAX_DIGITS,
                         count < 4 ? SIGN_IF_NEGATIVE : SIGN_IF_WIDE);
    item->kind = ITEM_SHORT_YEAR;
    item->least = item->most = count;
    return true;
}

static bool fraction(PatternItem *item, size_t count)
{
    item->kind = ITEM_FRACTION;
    item->least = item->most = count;
    return count <= FRACTION_DIGITS;
}

static bool name(PatternItem *item, size_t count)
{
    item->kind = ITEM_NAME;
    if (count > 3)
        item->style = count == 4 ? NAME_FULL : NAME_NARROW;
    return count <= 5;
}

static bool short_name(PatternItem *item, size_t count)
{
    return count == 1 && name(item, count);
}

static bool number_or_name(PatternItem *item, size_t count)
{
    return count <= 2 ? two_digits(item, count) : name(item, count);
}

static bool digit_or_name(PatternItem *item, size_t count)
{
    return count <= 2 ? one_digit(item, count) : name(item, count);
}

/* +HH[mm], +HHmm, +HH:mm, +HHmm[ss] and +HH:mm[:ss]. */
static bool offset(PatternItem *item, size_t count)
{
    item->kind = ITEM_OFFSET;
    item->least = count == 1 ? 1 : 2;
    item->most = count <= 3 ? 2 : 3;
    item->has_colons = count == 3 || count == 5;
    return count <= 5;
}

static bool offset_or_z(PatternItem *item, size_t count)
{
    item->zero_is_z = true;
    return offset(item, count);
}

static bool gmt_offset(PatternItem *item, size_t count)
{
    item->kind = ITEM_GMT_OFFSET;
    item->style = count == 1 ? NAME_SHORT : NAME_FULL;
    item->least = count == 1 ? 1 : 2;
    item->most = 3;
    item->has_colons = true;
    return count == 1 || count == 4;
}

static bool mail_offset(PatternItem *item, size_t count)
{
    if (count < 4)
        return offset(item, 2);
    return count == 4 ? gmt_offset(item, count) : offset_or_z(item, count);
}

static bool zone_id(PatternItem *item, size_t count)
{
    item->kind = ITEM_ZONE_ID;
    return count == 2;
}

static bool zone_name(PatternItem *item, size_t count)
{
    item->kind = ITEM_ZONE_NAME;
    item->style = count < 4 ? NAME_SHORT : NAME_FULL;
    return count <= 4;
}

static const struct {
    TimeField field;
    LetterRule *rule;
} letters['z' + 1] = {
    ['G'] = {FIELD_ERA, name},
    ['y'] = {FIELD_YEAR_OF_ERA, year},
    ['u'] = {FIELD_YEAR, year},
    ['Q'] = {FIELD_QUARTER, number_or_name},
    ['q'] = {FIELD_QUARTER, number_or_name},
    ['M'] = {FIELD_MONTH, number_or_name},
    ['L'] = {FIELD_MONTH, number_or_name},
    ['d'] = {FIELD_DAY_OF_MONTH, two_digits},
    ['D'] = {FIELD_DAY_OF_YEAR, three_digits},
    ['g'] = {FIELD_MODIFIED_JULIAN_DAY, signed_number},
    ['E'] = {FIELD_DAY_OF_WEEK, name},
    ['e'] = {FIELD_DAY_OF_WEEK, number_or_name},
    ['c'] = {FIELD_DAY_OF_WEEK, digit_or_name},
    ['Y'] = {FIELD_WEEK_BASED_YEAR, year},
    ['w'] = {FIELD_WEEK_OF_YEAR, two_digits},
    ['W'] = {FIELD_WEEK_OF_MONTH, one_digit},
    ['F'] = {FIELD_ALIGNED_DAY_OF_WEEK, one_digit},
    ['H'] = {FIELD_HOUR, two_digits},
    ['k'] = {FIELD_CLOCK_HOUR, two_digits},
    ['a'] = {FIELD_HALF_DAY, short_name},
    ['K'] = {FIELD_HOUR_OF_HALF_DAY, two_digits},
    ['h'] = {FIELD_CLOCK_HOUR_OF_HALF_DAY, two_digits},
    ['m'] = {FIELD_MINUTE, two_digits},
    ['s'] = {FIELD_SECOND, two_digits},
    ['S'] = {FIELD_NANOSECOND, fraction},
    ['n'] = {FIELD_NANOSECOND, long_number},
    ['A'] = {FIELD_MILLISECOND_OF_DAY, long_number},
    ['N'] = {FIELD_NANOSECOND_OF_DAY, long_number},
    ['X'] = {FIELD_OFFSET_SECONDS, offset_or_z},
    ['x'] = {FIELD_OFFSET_SECONDS, offset},
    ['Z'] = {FIELD_OFFSET_SECONDS, mail_offset},
    ['O'] = {FIELD_OFFSET_SECONDS, gmt_offset},
    ['V'] = {FIELD_OFFSET_SECONDS, zone_id},
    ['z'] = {FIELD_OFFSET_SECONDS, zone_name},
};

typedef struct Compiler {
    Arena *arena;
    Bytes rest;
    VECTOR(PatternItem) items;
    /* Whether the last items are numbers with nothing between them, and which leads them. */
    bool in_numbers;
    size_t leading_number;
} Compiler;

static bool next_is_letter(const Compiler *compiler)
{
    return compiler->rest.length > 0 && (uint8_t)((compiler->rest.data[0] | ' ') - 'a') < 26;
}

static Bytes take(Compiler *compiler, size_t length)
{
    Bytes taken = {compiler->rest.data, length};
    compiler->rest = bytes_after(compiler->rest, length);
    return taken;
}

static bool take_byte(Compiler *compiler, char byte)
{
    bool found = compiler->rest.length > 0 && compiler->rest.data[0] == byte;
    take(compiler, found);
    return found;
}

static size_t take_run(Compiler *compiler, char letter)
{
    size_t count = 0;
    while (take_byte(compiler, letter))
        count++;
    return count;
}

/* In "yyyyMMdd", the year takes the digits that the month and the day leave. */
static void add_item(Compiler *compiler, PatternItem item)
{
    bool is_number = item.padded_width == 0 && item.kind >= ITEM_NUMBER && item.kind < ITEM_NAME;
    if (is_number && compiler->in_numbers && item.least == item.most && item.sign == SIGN_NEVER)
        compiler->items.items[compiler->leading_number].reserved_digits += item.most;
    else
        compiler->leading_number = compiler->items.count;
    compiler->in_numbers = is_number;
    VECTOR_PUSH_IN(compiler->arena, &compiler->items, item);
}

static void add_literal(Compiler *compiler, Bytes literal)
{
    add_item(compiler, (PatternItem){.kind = ITEM_LITERAL, .literal = literal});
}

static Status compile_letters(Compiler *compiler, Error *err)
{
    PatternItem item = {.padded_width = take_run(compiler, 'p')};
    if (!next_is_letter(compiler))
        return error_set(err, ERROR_RECORD, "the padding letter p has no field after it");
    uint8_t letter = (uint8_t)compiler->rest.data[0];
    size_t count = take_run(compiler, (char)letter);
    if (letters[letter].rule == NULL) {
        error_fill(err, ERROR_RECORD, (Span){0}, "weir does not support the letter %c", letter);
        return error_hint(err, "Put text that stands for itself in single quotes.");
    }
    item.field = letters[letter].field;
    if (!letters[letter].rule(&item, count))
        return error_set(err, ERROR_RECORD, "the letter %c cannot come in a run of %zu", letter,
                         count);
    add_item(compiler, item);
    return STATUS_OK;
}

/* After the opening quote. Two quotes stand for one, inside quotes or outside. */
static Status compile_quoted(Compiler *compiler, Error *err)
{
    size_t first = compiler->items.count;
    for (;;) {
        const char *quote = memchr(compiler->rest.data, '\'', compiler->rest.length);
        if (quote == NULL)
            return error_set(err, ERROR_RECORD, "a quote is not closed");
        Bytes text = take(compiler, (size_t)(quote - compiler->rest.data));
        take(compiler, 1);
        bool is_doubled = take_byte(compiler, '\'');
        if (is_doubled || (text.length == 0 && compiler->items.count == first))
            text.length++;
        add_literal(compiler, text);
        if (!is_doubled)
            return STATUS_OK;
    }
}

static Status compile_items(Compiler *compiler, bool in_section, Error *err);

static Status compile_section(Compiler *compiler, Error *err)
{
    size_t index = compiler->items.count;
    add_item(compiler, (PatternItem){.kind = ITEM_SECTION});
    TRY(compile_items(compiler, true, err));
    compiler->items.items[index].section_length = compiler->items.count - index - 1;
    compiler->in_numbers = false;
    return STATUS_OK;
}

/* The end of the pattern closes any section. */
static Status compile_items(Compiler *compiler, bool in_section, Error *err)
{
    while (compiler->rest.length > 0) {
        char next = compiler->rest.data[0];
        if (next_is_letter(compiler))
            TRY(compile_letters(compiler, err));
        else if (take_byte(compiler, '\''))
            TRY(compile_quoted(compiler, err));
        else if (take_byte(compiler, '['))
            TRY(compile_section(compiler, err));
        else if (take_byte(compiler, ']'))
            return in_section ? STATUS_OK : error_set(err, ERROR_RECORD, "a ] has no [ before it");
        else if (next == '{' || next == '}' || next == '#')
            return error_set(err, ERROR_RECORD, "the character %c must be in quotes", next);
        else
            add_literal(compiler, take(compiler, 1));
    }
    return STATUS_OK;
}

Status time_pattern_compile(Bytes text, Arena *arena, const TimePattern **pattern, Error *err)
{
    if (text.length > PATTERN_MAX_BYTES)
        return error_set(err, ERROR_RECORD, "the time pattern '%s' is longer than %d bytes",
                         utf8_excerpt(text).text, PATTERN_MAX_BYTES);
    TimePattern *compiled = ARENA_NEW(arena, TimePattern);
    compiled->text = arena_copy_bytes(arena, text);
    Compiler compiler = {.arena = arena, .rest = compiled->text};
    if (compile_items(&compiler, false, err) != STATUS_OK)
        return error_wrap(err, "invalid time pattern '%s'", utf8_excerpt(text).text);
    compiled->items = compiler.items.items;
    compiled->item_count = compiler.items.count;
    *pattern = compiled;
    return STATUS_OK;
}
