#include "cli/load/conventions.h"

#include <inttypes.h>

const char *const reading_names[READING_COUNT] = {
    [READING_POINT] = "point",     [READING_COMMA] = "comma",    [READING_DAY_FIRST] = "dmy",
    [READING_MONTH_FIRST] = "mdy", [READING_YEAR_FIRST] = "ymd",
};

Conventions conventions_new(void)
{
    return (Conventions){
        .decimal_mark = {.flag = "--decimal",
                         .doubt = "may have a decimal mark or a thousands separator",
                         .remedy =
                             "Give --decimal point for 1,234.5 or --decimal comma for 1.234,5.",
                         .answers = {READING_POINT, READING_COMMA}},
        .date_order = {.flag = "--date-order",
                       .doubt = "may have the day or the month first",
                       .remedy = "Give --date-order dmy or --date-order mdy.",
                       .answers = {READING_DAY_FIRST, READING_MONTH_FIRST}},
    };
}

bool question_prove(Question *question, Reading reading, int64_t line, Bytes text)
{
    if (question->given != READING_NONE)
        return question->given == reading;
    Sighting *proof = &question->proof[reading == question->answers[1]];
    if (proof->line == 0)
        *proof = (Sighting){line, utf8_excerpt(text)};
    return true;
}

Reading question_answer(const Question *question)
{
    if (question->given != READING_NONE)
        return question->given;
    bool has_first = question->proof[0].line > 0;
    bool has_second = question->proof[1].line > 0;
    if (has_first == has_second)
        return has_first ? READING_NONE : question->usual;
    /* One stray 1,5 must not turn every 1.234 into a thousand. */
    Reading shown = question->answers[has_second];
    return question->usual == READING_NONE || question->usual == shown ? shown : READING_NONE;
}

Reading question_choose(Question *question, Reading usual, int64_t line, Bytes text)
{
    if (question->given != READING_NONE)
        return question->given;
    if (question->ambiguous.line == 0 || (usual == READING_NONE && question->usual != usual)) {
        question->ambiguous = (Sighting){line, utf8_excerpt(text)};
        question->usual = usual;
    }
    Reading answer = question_answer(question);
    if (question->used == READING_NONE)
        question->used = answer;
    return answer != READING_NONE ? answer : question->answers[0];
}

static Status check_question(const Question *question, Error *err)
{
    const Sighting *ambiguous = &question->ambiguous;
    const Sighting *proof = question->proof;
    Reading answer = question_answer(question);
    if (ambiguous->line == 0 ||
        (answer != READING_NONE && (question->used == READING_NONE || question->used == answer)))
        return STATUS_OK;
    Buffer text = {0};
    buffer_append_format(&text, "line %" PRId64 ": '%s' %s", ambiguous->line, ambiguous->text.text,
                         question->doubt);
    if (question->used != READING_NONE)
        buffer_append_format(&text, "; such values were read as by %s %s", question->flag,
                             reading_names[question->used]);
    for (size_t i = 0; i < COUNT_OF(question->proof); i++) {
        if (proof[i].line > 0)
            buffer_append_format(&text, "; '%s' on line %" PRId64 " needs %s %s",
                                 proof[i].text.text, proof[i].line, question->flag,
                                 reading_names[question->answers[i]]);
    }
    error_fill(err, ERROR_REQUEST, (Span){0}, "%s", buffer_text(&text));
    buffer_free(&text);
    return error_hint(err, "%s", question->remedy);
}

Status conventions_check(const Conventions *conventions, Error *err)
{
    TRY(check_question(&conventions->decimal_mark, err));
    return check_question(&conventions->date_order, err);
}

void conventions_end_survey(Conventions *conventions)
{
    conventions->decimal_mark.used = READING_NONE;
    conventions->date_order.used = READING_NONE;
}
