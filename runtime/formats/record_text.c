#include "runtime/formats/record_text.h"

#include <inttypes.h>
#include <math.h>

#include "base/text_number.h"
#include "base/utf8.h"
#include "runtime/formats/framed.h"
#include "runtime/formats/recognize.h"
#include "runtime/formats/window_key.h"

/* The year 2527. Larger numbers at the end of a key are not taken for a window. */
#define LATEST_WINDOW_MS (INT64_C(1) << 44)

/* Of those that fit, the first is shown. */
typedef enum Reading {
    READING_REGISTERED,
    READING_JSON,
    READING_DELIMITED,
    READING_STRING,
    READING_INT,
    READING_BIGINT,
    READING_DOUBLE,
    READING_FRAMED, /* With no schema that reads it. */
    READING_PROTOBUF,
    READING_BYTES,
    READING_COUNT,
} Reading;

#define BIT(reading) (1U << (reading))

enum {
    NUMBERS = BIT(READING_INT) | BIT(READING_BIGINT) | BIT(READING_DOUBLE),
    TEXTS = BIT(READING_JSON) | BIT(READING_DELIMITED) | BIT(READING_STRING),
    /* Too much fits these for them to be kept from one record to the next. */
    LAST_RESORTS = BIT(READING_FRAMED) | BIT(READING_PROTOBUF) | BIT(READING_BYTES),
};

static const char *const reading_names[READING_COUNT] = {
    [READING_JSON] = "JSON",
    [READING_DELIMITED] = "DELIMITED",
    [READING_STRING] = "KAFKA_STRING",
    [READING_INT] = "KAFKA_INT",
    [READING_BIGINT] = "KAFKA_BIGINT",
    [READING_DOUBLE] = "KAFKA_DOUBLE",
    [READING_PROTOBUF] = "PROTOBUF_NOSR",
    [READING_BYTES] = "KAFKA_BYTES",
};

/* One key or value, tried against one guess. */
typedef struct Attempt {
    const RecordText *text;
    bool is_declared;
    Bytes bytes; /* Without the window. */
    Window window;
    const char *framed_format;
    Buffer *out; /* A format with documents appends one as it is found to fit. */
    Error *err;
    bool has_failed;
} Attempt;

static const FormatSpec *declared_spec(const RecordText *text)
{
    return text->role == COLUMN_KEY ? &text->source->key_format : &text->source->value_format;
}

static Reading declared_reading(const FormatDef *format, TypeKind first_column)
{
    static const Reading of_kafka[] = {
        [TYPE_INT] = READING_INT,       [TYPE_BIGINT] = READING_BIGINT,
        [TYPE_DOUBLE] = READING_DOUBLE, [TYPE_STRING] = READING_STRING,
        [TYPE_BYTES] = READING_BYTES,
    };
    if (format == &format_kafka)
        return of_kafka[first_column];
    if (format == &format_json)
        return READING_JSON;
    if (format == &format_delimited)
        return READING_DELIMITED;
    return format == &format_protobuf_nosr ? READING_PROTOBUF : READING_REGISTERED;
}

static FormatGuess declared_guess(const RecordText *text)
{
    Schema columns = text->source != NULL ? source_part(text->source, text->role) : (Schema){0};
    if (columns.count == 0)
        return (FormatGuess){0};
    Reading reading = declared_reading(declared_spec(text)->format, columns.columns[0].type->kind);
    return (FormatGuess){BIT(reading),
                         text->role == COLUMN_KEY ? text->source->window_kind : WINDOW_NONE};
}

static bool is_text(Bytes bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            return false;
    }
    return utf8_is_valid(bytes);
}

static bool has_common_delimiter(Bytes bytes)
{
    for (const char *delimiter = ",;\t|"; *delimiter != '\0'; delimiter++) {
        if (memchr(bytes.data, *delimiter, bytes.length) != NULL)
            return true;
    }
    return false;
}

static bool read_registered(Attempt *attempt)
{
    if (!recognize_frame(attempt->bytes))
        return false;
    if (framed_print_document(attempt->text->schemas, attempt->bytes, attempt->out,
                              &attempt->framed_format, attempt->err) == STATUS_OK)
        return true;
    /* Most BIGINTs start with a zero too, and need no registry. */
    attempt->has_failed = attempt->err->kind == ERROR_UNAVAILABLE &&
                          (attempt->is_declared || attempt->bytes.length != sizeof(int64_t));
    return false;
}

static bool read_declared_protobuf(const Attempt *attempt)
{
    const RecordText *text = attempt->text;
    return format_protobuf_nosr.ops->print_document(
        declared_spec(text), source_part(text->source, text->role), attempt->bytes, attempt->out);
}

static bool fits(Attempt *attempt, Reading reading)
{
    Bytes bytes = attempt->bytes;
    switch (reading) {
    case READING_REGISTERED:
        return read_registered(attempt);
    case READING_JSON:
        return format_json.ops->print_document(NULL, (Schema){0}, bytes, attempt->out);
    case READING_DELIMITED:
        return is_text(bytes) &&
               (attempt->is_declared || (has_common_delimiter(bytes) && !recognize_json(bytes)));
    case READING_STRING:
        return is_text(bytes);
    case READING_INT:
        return bytes.length == sizeof(int32_t);
    case READING_BIGINT:
    case READING_DOUBLE:
        return bytes.length == sizeof(int64_t);
    case READING_FRAMED:
        attempt->framed_format = recognize_frame(bytes) ? recognize_framed_format(bytes) : NULL;
        return attempt->framed_format != NULL;
    case READING_PROTOBUF:
        return attempt->is_declared ? read_declared_protobuf(attempt) : recognize_protobuf(bytes);
    default:
        return true;
    }
}

static bool take_window(Attempt *attempt, WindowKind kind)
{
    if (kind == WINDOW_NONE)
        return true;
    const Source guessed = {.window_kind = kind};
    const Window *window = &attempt->window;
    if (!window_key_split(attempt->is_declared ? attempt->text->source : &guessed, &attempt->bytes,
                          &attempt->window))
        return false;
    return attempt->is_declared ||
           (attempt->bytes.length > 0 && window->start_ms >= 0 &&
            window->start_ms <= window->end_ms && window->end_ms < LATEST_WINDOW_MS);
}

/* What remains of the guess. */
static FormatGuess narrow(Attempt *attempt, FormatGuess guess)
{
    FormatGuess left = {.window = guess.window};
    if (!take_window(attempt, guess.window))
        return left;
    for (Reading reading = 0; reading < READING_COUNT; reading++) {
        if ((guess.readings & BIT(reading)) != 0 && fits(attempt, reading))
            left.readings |= BIT(reading);
    }
    return left;
}

static void print_number(Buffer *out, Bytes bytes, unsigned readings)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < bytes.length; i++)
        bits = bits << 8 | (uint8_t)bytes.data[i];
    Value value = value_integer(readings == BIT(READING_INT) ? (int32_t)bits : (int64_t)bits);
    /* The bits of an everyday DOUBLE make a far from everyday BIGINT. */
    bool is_everyday = fabs(value.real) > 1e-9 && fabs(value.real) < 1e15;
    if (readings == BIT(READING_DOUBLE) || ((readings & BIT(READING_DOUBLE)) != 0 && is_everyday))
        text_double_print(out, value.real);
    else
        text_integer_print(out, value.integer);
}

static void print_window(const Attempt *attempt, WindowKind kind)
{
    buffer_append_format(attempt->out, "@%" PRId64 "/", attempt->window.start_ms);
    if (kind == WINDOW_SESSION || attempt->is_declared)
        text_integer_print(attempt->out, attempt->window.end_ms);
    else
        buffer_append_byte(attempt->out, '-');
    buffer_append_byte(attempt->out, ']');
}

static void name_formats(const Attempt *attempt, FormatGuess guess, const char *window,
                         Buffer *names)
{
    for (Reading reading = 0; reading < READING_COUNT; reading++) {
        if ((guess.readings & BIT(reading)) == 0)
            continue;
        const char *name = reading_names[reading];
        buffer_append_format(
            names, "%s%s%s%s%s%s", names->length > 0 ? " or " : "", window,
            *window != '\0' ? "(" : "", name != NULL ? name : attempt->framed_format,
            reading == READING_FRAMED ? " with no known schema" : "", *window != '\0' ? ")" : "");
    }
}

static void keep_guess(RecordText *text, const Attempt *attempt, FormatGuess guess)
{
    static const char *const windows[] = {[WINDOW_NONE] = "",
                                          [WINDOW_TUMBLING] = "TUMBLING",
                                          [WINDOW_HOPPING] = "HOPPING",
                                          [WINDOW_SESSION] = "SESSION",
                                          [WINDOW_SLIDING] = "SLIDING"};
    text->guess = (guess.readings & LAST_RESORTS) == 0 ? guess : (FormatGuess){0};
    text->formats.length = 0;
    /* Their keys are alike. */
    if (guess.window == WINDOW_TUMBLING && !attempt->is_declared)
        name_formats(attempt, guess, windows[WINDOW_HOPPING], &text->formats);
    name_formats(attempt, guess, windows[guess.window], &text->formats);
}

/* Appends nothing unless some of the guess fits. */
static bool try_guess(RecordText *text, Attempt *attempt, FormatGuess guess)
{
    Buffer *out = attempt->out;
    size_t start = out->length;
    buffer_append_text(out, guess.window != WINDOW_NONE ? "[" : "");
    size_t document_start = out->length;
    guess = narrow(attempt, guess);
    if (guess.readings == 0) {
        out->length = start;
        return false;
    }
    if ((guess.readings & ~NUMBERS) == 0)
        print_number(out, attempt->bytes, guess.readings);
    else if (out->length == document_start)
        utf8_print_escaped(out, attempt->bytes);
    if (guess.window != WINDOW_NONE)
        print_window(attempt, guess.window);
    keep_guess(text, attempt, guess);
    return true;
}

Status record_text_print(RecordText *text, Bytes bytes, Buffer *out, Error *err)
{
    if (bytes.data == NULL) {
        buffer_append_text(out, "<null>");
        return STATUS_OK;
    }
    const FormatGuess guesses[] = {
        declared_guess(text),
        text->guess,
        {BIT(READING_REGISTERED), WINDOW_NONE},
        {TEXTS | NUMBERS, WINDOW_NONE},
        {BIT(READING_REGISTERED), WINDOW_SESSION},
        {BIT(READING_REGISTERED), WINDOW_TUMBLING},
        {TEXTS | NUMBERS, WINDOW_SESSION},
        {TEXTS | NUMBERS, WINDOW_TUMBLING},
        {BIT(READING_FRAMED), WINDOW_NONE},
        {BIT(READING_PROTOBUF), WINDOW_NONE},
        {BIT(READING_BYTES), WINDOW_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        if (guesses[i].window != WINDOW_NONE && text->role != COLUMN_KEY)
            continue;
        Attempt attempt = {text, .is_declared = i == 0, .bytes = bytes, .out = out, .err = err};
        if (try_guess(text, &attempt, guesses[i]))
            break;
        if (attempt.has_failed)
            return STATUS_ERROR;
    }
    return STATUS_OK;
}
