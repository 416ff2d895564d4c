#include "cli/load/numbers.h"

#include "base/text_number.h"
#include "cli/load/spelling.h"
#include "runtime/formats/field.h"

enum {
    GROUP_DIGITS = 3,
    SHORTENED_EXPONENT = 11, /* From here on, a spreadsheet saves 123456789012 as 1.23457E+11. */
};

static const char *const minus_signs[] = {"-", "\u2212", NULL};
static const char *const currencies[] = {"$", "€", "£", "¥", "₹", NULL};

typedef struct Numeral {
    bool is_negative;
    const char *currency;
    Bytes digits;   /* With their separators. */
    Bytes exponent; /* With its E; may be empty. */
} Numeral;

static size_t take_digits(Bytes *text)
{
    size_t count = 0;
    while (count < text->length && text_is_digit(text->data[count]))
        count++;
    *text = bytes_after(*text, count);
    return count;
}

static bool take_sign(Bytes *text, Numeral *numeral)
{
    numeral->is_negative = spelling_take_first(text, minus_signs) != NULL;
    return numeral->is_negative || spelling_take_first(text, SPELLINGS("+")) != NULL;
}

static Bytes take_ornaments(Bytes text, Numeral *numeral)
{
    bool has_sign = take_sign(&text, numeral);
    numeral->currency = spelling_take_first(&text, currencies);
    if (numeral->currency == NULL)
        numeral->currency = spelling_take_last(&text, currencies);
    text = spelling_trim(text);
    if (has_sign || take_sign(&text, numeral))
        return text;
    if (text.length > 2 && text.data[0] == '(' && text.data[text.length - 1] == ')') {
        numeral->is_negative = true;
        text = (Bytes){text.data + 1, text.length - 2};
        if (numeral->currency == NULL)
            numeral->currency = spelling_take_first(&text, currencies);
        if (numeral->currency == NULL)
            numeral->currency = spelling_take_last(&text, currencies);
    } else {
        numeral->is_negative = spelling_take_last(&text, minus_signs) != NULL;
    }
    return spelling_trim(text);
}

static Numeral split(Bytes text)
{
    Numeral numeral = {0};
    if (!text_is_digit(text.data[0]) || !text_is_digit(text.data[text.length - 1]))
        text = take_ornaments(text, &numeral);
    size_t length = 0;
    while (length < text.length && (text.data[length] | 0x20) != 'e')
        length++;
    numeral.digits = (Bytes){text.data, length};
    numeral.exponent = bytes_after(text, length);
    return numeral;
}

/* Whether the digits make a number with this decimal mark. Groups are of three digits, or as in
 * India of two before the last. */
static bool fits_mark(Bytes digits, char mark)
{
    const char *const separators[] = {mark == '.' ? "," : ".", " ", "'", "\u2019",
                                      SPELLING_WIDE_SPACES,    NULL};
    Bytes rest = digits;
    size_t count = take_digits(&rest);
    if (rest.length > 0 && rest.data[0] != mark) {
        const char *separator = spelling_take_first(&rest, separators);
        if (separator == NULL || count == 0 || count > GROUP_DIGITS || digits.data[0] == '0')
            return false;
        bool has_more;
        do {
            count = take_digits(&rest);
            has_more = spelling_take_first(&rest, SPELLINGS(separator)) != NULL;
        } while (has_more && (count == GROUP_DIGITS || (count == 2 && separator[0] == ',')));
        if (has_more || count != GROUP_DIGITS)
            return false;
    }
    if (rest.length > 0 && rest.data[0] == mark) {
        rest = bytes_after(rest, 1);
        count += take_digits(&rest);
    }
    return rest.length == 0 && count > 0;
}

/* READING_NONE if the text is no number. */
static Reading choose_mark(Conventions *conventions, Bytes text, Numeral numeral, const Type *type)
{
    bool has_point = memchr(numeral.digits.data, '.', numeral.digits.length) != NULL;
    bool has_comma = memchr(numeral.digits.data, ',', numeral.digits.length) != NULL;
    bool is_scientific = numeral.exponent.length > 0; /* These have no thousands separators. */
    bool fits_point = !(is_scientific && has_comma) && fits_mark(numeral.digits, '.');
    if (!has_point && !has_comma)
        return fits_point ? READING_POINT : READING_NONE;
    bool fits_comma = !(is_scientific && has_point) && fits_mark(numeral.digits, ',');
    Question *question = &conventions->decimal_mark;
    if (fits_point && fits_comma) {
        bool is_plain = has_point && !conventions->has_semicolons && !field_is_integer(type->kind);
        return question_choose(question, is_plain ? READING_POINT : READING_NONE, conventions->line,
                               text);
    }
    Reading reading = fits_point ? READING_POINT : READING_COMMA;
    if ((fits_point || fits_comma) && question_prove(question, reading, conventions->line, text))
        return reading;
    return READING_NONE;
}

static Bytes plain_text(Numeral numeral, char mark, Arena *scratch)
{
    char *plain = arena_allocate(scratch, 1 + numeral.digits.length + numeral.exponent.length);
    size_t length = 0;
    if (numeral.is_negative)
        plain[length++] = '-';
    for (size_t i = 0; i < numeral.digits.length; i++) {
        char byte = numeral.digits.data[i];
        if (text_is_digit(byte) || byte == mark)
            plain[length++] = (char)(byte == mark ? '.' : byte);
    }
    memcpy(plain + length, numeral.exponent.data, numeral.exponent.length);
    return (Bytes){plain, length + numeral.exponent.length};
}

static bool was_shortened(Numeral numeral)
{
    int64_t exponent;
    return numeral.exponent.length > 0 &&
           text_integer_parse(bytes_after(numeral.exponent, 1), SHORTENED_EXPONENT, INT32_MAX,
                              &exponent) &&
           (int64_t)numeral.digits.length - 2 < exponent;
}

static bool read_special(Bytes text, Arena *scratch, Value *value)
{
    const char *name = NULL;
    if (spelling_is_one_of(text, SPELLINGS("nan")))
        name = "NaN";
    else if (spelling_is_one_of(text, SPELLINGS("inf", "+inf", "infinity", "+infinity")))
        name = "Infinity";
    else if (spelling_is_one_of(text, SPELLINGS("-inf", "-infinity")))
        name = "-Infinity";
    return name != NULL && field_parse(bytes_of(name), type_simple(TYPE_DOUBLE), scratch, value);
}

Status number_read(Conventions *conventions, Bytes text, const Type *type, const char **currency,
                   Arena *scratch, Value *value, Error *err)
{
    Numeral numeral = split(text);
    Reading mark = choose_mark(conventions, text, numeral, type);
    if (mark == READING_NONE ||
        !field_parse(plain_text(numeral, mark == READING_POINT ? '.' : ',', scratch), type, scratch,
                     value)) {
        if (type->kind == TYPE_DOUBLE && read_special(text, scratch, value))
            return STATUS_OK;
        field_fill_mismatch(err, text, type);
        Reading given = conventions->decimal_mark.given;
        if (given != READING_NONE)
            return error_wrap(err, "with --decimal %s", reading_names[given]);
        return STATUS_ERROR;
    }
    if (type->kind != TYPE_DOUBLE && was_shortened(numeral))
        return error_set(err, ERROR_RECORD,
                         "%s may have lost digits in a spreadsheet; write the number in full",
                         utf8_excerpt(text).text);
    if (*currency == NULL)
        *currency = numeral.currency;
    if (numeral.currency != NULL && numeral.currency != *currency)
        return error_set(err, ERROR_RECORD, "%s is not in %s, as earlier values are",
                         utf8_excerpt(text).text, *currency);
    return STATUS_OK;
}
