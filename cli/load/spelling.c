#include "cli/load/spelling.h"

#include "runtime/formats/field.h"

static bool is_at(const char *at, const char *choice, size_t length)
{
    return (*at | 0x20) == (*choice | 0x20) && strncasecmp(at, choice, length) == 0;
}

const char *spelling_take_first(Bytes *text, const char *const *choices)
{
    for (; *choices != NULL; choices++) {
        size_t length = strlen(*choices);
        if (length <= text->length && is_at(text->data, *choices, length)) {
            *text = bytes_after(*text, length);
            break;
        }
    }
    return *choices;
}

const char *spelling_take_last(Bytes *text, const char *const *choices)
{
    for (; *choices != NULL; choices++) {
        size_t length = strlen(*choices);
        if (length <= text->length && is_at(text->data + text->length - length, *choices, length)) {
            text->length -= length;
            break;
        }
    }
    return *choices;
}

bool spelling_is_one_of(Bytes text, const char *const *choices)
{
    for (; *choices != NULL; choices++) {
        if (strlen(*choices) == text.length && is_at(text.data, *choices, text.length))
            return true;
    }
    return false;
}

Bytes spelling_trim(Bytes text)
{
    static const char *const blanks[] = {SPELLING_WIDE_SPACES, "\u200B", "\uFEFF", NULL};
    for (;;) {
        text = field_trim(text);
        if (text.length == 0 || ((text.data[0] | text.data[text.length - 1]) & 0x80) == 0)
            return text;
        if (spelling_take_first(&text, blanks) == NULL && spelling_take_last(&text, blanks) == NULL)
            return text;
    }
}
