#include "server/http/print_reply.h"

#include "base/clock.h"
#include "server/http/reply.h"
#include "server/topic_printer.h"

enum {
    BLANK_LINE_MS = 1000
};

typedef struct PrintStream {
    HttpStream base;
    TopicPrinter *printer;
    /* ksqlDB's CLI needs blank lines from an idle topic, to notice that its user has given up. */
    bool sends_blank_lines;
    Pass pass;
} PrintStream;

static HttpFlow break_with(const Error *failure, Buffer *out)
{
    buffer_append_format(out, "PRINT failed: %s\n", failure->message);
    return HTTP_BREAK;
}

static HttpFlow read_lines(HttpStream *base, Buffer *out)
{
    PrintStream *stream = (PrintStream *)base;
    size_t start = out->length;
    Error err;
    if (pass_check(&stream->pass, &err) != STATUS_OK)
        return break_with(&err, out);
    ResultState state = topic_printer_read(stream->printer, out, &err);
    if (state == RESULT_FAILED)
        return break_with(&err, out);
    if (state == RESULT_LIMIT_REACHED)
        return HTTP_END;
    int64_t now_ms = clock_monotonic_ms();
    if (stream->sends_blank_lines && out->length == start && now_ms >= base->wake_ms)
        buffer_append_byte(out, '\n');
    if (stream->sends_blank_lines && out->length > start)
        base->wake_ms = now_ms + BLANK_LINE_MS;
    return state == RESULT_WAIT ? HTTP_WAIT : HTTP_MORE;
}

static void close_lines(HttpStream *base)
{
    topic_printer_close(((PrintStream *)base)->printer);
    free(base);
}

void reply_with_print(const Call *call, const SqlRequest *request, bool is_v1, FramingKind accepted)
{
    HttpResponse *response = call->response;
    Error err;
    if (!is_v1 && accepted != FRAMING_DELIMITED) {
        error_fill(&err, ERROR_REQUEST, (Span){0}, "PRINT is sent only as " MEDIA_DELIMITED);
        reply_error_as(response, CODE_NOT_ACCEPTABLE, &err, request->sql);
        return;
    }
    TopicPrinterOptions options = {is_v1, call->request->waker};
    TopicPrinter *printer;
    if (topic_printer_open(call->engine, request->sql, request->settings, options, &printer,
                           &err) != STATUS_OK) {
        reply_statement_error(response, &err, request->sql);
        return;
    }
    PrintStream *stream = MEMORY_NEW(PrintStream);
    *stream = (PrintStream){{read_lines, close_lines}, printer, is_v1, call->admission.pass};
    if (is_v1)
        stream->base.wake_ms = clock_monotonic_ms() + BLANK_LINE_MS;
    response->is_line_framed = !is_v1;
    response->status = 200;
    response->content_type = is_v1 ? MEDIA_JSON : MEDIA_DELIMITED;
    response->stream = &stream->base;
}
