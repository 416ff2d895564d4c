#include "runtime/functions/matcher.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <xxhash.h>

#include "base/check.h"
#include "base/thread.h"
#include "base/utf8.h"

/* PCRE2's own limit on steps starts afresh at each place in the text, so it bounds nothing for a
 * long one. Each place therefore gets only its share of the whole. Where that is too little, the
 * search goes on with a slower form of the pattern that reports every step, and may spend them
 * anywhere. */
enum {
    FREE_STEPS = 20000000,
    STEPS_PER_BYTE = 100,
    BYTES_SCANNED_PER_STEP = 32,
};

enum {
    CACHE_SETS = 64,
    CACHE_WAYS = 4,
    MOST_HEAP_KIBIBYTES = 16 * 1024,
    FIRST_STACK_BYTES = 32 * 1024,
    MOST_STACK_BYTES = 8 * 1024 * 1024,
};

struct CompiledPattern {
    Buffer source;
    pcre2_code *code;          /* NULL in a free slot. */
    pcre2_code *counting_code; /* NULL until it is needed. */
    pcre2_match_data *match;
};

typedef struct Cache {
    CompiledPattern sets[CACHE_SETS][CACHE_WAYS];
    size_t evictions;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack; /* NULL where PCRE2 has no JIT. */
} Cache;

static _Thread_local Cache *thread_cache;

static void forget(CompiledPattern *pattern)
{
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    pcre2_code_free(pattern->counting_code);
    buffer_free(&pattern->source);
    *pattern = (CompiledPattern){0};
}

static void release_cache(void *context)
{
    Cache *cache = context;
    for (size_t set = 0; set < CACHE_SETS; set++) {
        for (size_t way = 0; way < CACHE_WAYS; way++)
            forget(&cache->sets[set][way]);
    }
    pcre2_match_context_free(cache->limits);
    pcre2_jit_stack_free(cache->stack);
    free(cache);
}

static Cache *get_cache(void)
{
    if (thread_cache != NULL)
        return thread_cache;
    Cache *cache = MEMORY_NEW(Cache);
    cache->limits = pcre2_match_context_create(NULL);
    CHECK(cache->limits != NULL);
    CHECK(pcre2_set_heap_limit(cache->limits, MOST_HEAP_KIBIBYTES) == 0);
    cache->stack = pcre2_jit_stack_create(FIRST_STACK_BYTES, MOST_STACK_BYTES, NULL);
    pcre2_jit_stack_assign(cache->limits, NULL, cache->stack);
    thread_on_exit(release_cache, cache);
    thread_cache = cache;
    return cache;
}

static bool fail(EvalContext *context, const char *problem, Bytes pattern, int code)
{
    PCRE2_UCHAR reason[160];
    if (pcre2_get_error_message(code, reason, sizeof reason) == PCRE2_ERROR_BADDATA)
        reason[0] = '\0';
    eval_fail(context, "the regular expression '%s' %s: %s", utf8_excerpt(pattern).text, problem,
              (const char *)reason);
    return false;
}

/* The options bring in Java's \uXXXX and its line ends, and keep a match from cutting a character.
 */
static pcre2_code *compile_code(Buffer *source, uint32_t extra_options, int *failure)
{
    pcre2_compile_context *options = pcre2_compile_context_create(NULL);
    CHECK(options != NULL && pcre2_set_newline(options, PCRE2_NEWLINE_ANYCRLF) == 0);
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)buffer_text(source), source->length,
                      PCRE2_UTF | PCRE2_ALT_BSUX | PCRE2_NEVER_BACKSLASH_C | extra_options, failure,
                      &offset, options);
    pcre2_compile_context_free(options);
    if (code != NULL)
        (void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* Else it is interpreted. */
    return code;
}

static bool compile(CompiledPattern *pattern, Bytes source, EvalContext *context)
{
    buffer_append_bytes(&pattern->source, source);
    int failure;
    pattern->code = compile_code(&pattern->source, 0, &failure);
    if (pattern->code == NULL)
        return fail(context, "is not valid", source, failure);
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    CHECK(pattern->match != NULL);
    return true;
}

static CompiledPattern *find_or_compile(Bytes source, EvalContext *context)
{
    Cache *cache = get_cache();
    CompiledPattern *set = cache->sets[XXH3_64bits(source.data, source.length) % CACHE_SETS];
    CompiledPattern *slot = NULL;
    for (size_t way = 0; way < CACHE_WAYS; way++) {
        if (set[way].code == NULL)
            slot = &set[way];
        else if (bytes_equal(buffer_bytes(&set[way].source), source))
            return &set[way];
    }
    if (slot == NULL)
        slot = &set[cache->evictions++ % CACHE_WAYS];
    forget(slot);
    return compile(slot, source, context) ? slot : NULL;
}

bool matcher_open(Matcher *matcher, Bytes pattern, Bytes text, EvalContext *context)
{
    *matcher = (Matcher){
        .pattern = find_or_compile(pattern, context),
        .text = text.data != NULL ? text : bytes_of(""),
        .steps_left = FREE_STEPS + STEPS_PER_BYTE * (int64_t)text.length,
        .context = context,
    };
    if (matcher->pattern == NULL)
        return false;
    matcher->group_count = pcre2_get_ovector_count(matcher->pattern->match) - 1;
    return true;
}

static int count_step(pcre2_callout_block *step, void *context)
{
    Matcher *matcher = context;
    size_t offset = step->current_position;
    size_t scanned = offset > matcher->counted_offset ? offset - matcher->counted_offset : 0;
    matcher->counted_offset = offset;
    matcher->steps_left -= 1 + (int64_t)(scanned / BYTES_SCANNED_PER_STEP);
    return matcher->steps_left >= 0 ? 0 : PCRE2_ERROR_MATCHLIMIT;
}

static int run_code(Matcher *matcher, const pcre2_code *code, size_t steps_per_place)
{
    pcre2_match_context *limits = get_cache()->limits;
    CHECK(pcre2_set_match_limit(limits, (uint32_t)steps_per_place) == 0);
    CHECK(pcre2_set_callout(limits, matcher->is_counting ? count_step : NULL, matcher) == 0);
    return pcre2_match(code, (PCRE2_SPTR)matcher->text.data, matcher->text.length,
                       matcher->next_offset, PCRE2_NO_UTF_CHECK, matcher->pattern->match, limits);
}

/* Returns what pcre2_match does. */
static int search(Matcher *matcher)
{
    CompiledPattern *pattern = matcher->pattern;
    if (!matcher->is_counting) {
        size_t share = STEPS_PER_BYTE + FREE_STEPS / (matcher->text.length + 1);
        int outcome = run_code(matcher, pattern->code, share);
        if (outcome != PCRE2_ERROR_MATCHLIMIT)
            return outcome;
        matcher->is_counting = true;
    }
    int too_large;
    if (pattern->counting_code == NULL)
        pattern->counting_code = compile_code(&pattern->source, PCRE2_AUTO_CALLOUT, &too_large);
    if (pattern->counting_code == NULL)
        return PCRE2_ERROR_MATCHLIMIT;
    return run_code(matcher, pattern->counting_code, UINT32_MAX);
}

bool matcher_find(Matcher *matcher)
{
    Bytes text = matcher->text;
    CompiledPattern *pattern = matcher->pattern;
    if (matcher->next_offset > text.length)
        return false;
    int code = search(matcher);
    if (code == PCRE2_ERROR_NOMATCH)
        return false;
    if (code < 0)
        return fail(matcher->context, "gave up", buffer_bytes(&pattern->source), code);

    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
    matcher->next_offset = bounds[1];
    if (bounds[0] >= bounds[1]) { /* After an empty match, go on from the next character. */
        uint32_t code_point;
        size_t length = utf8_decode(bytes_after(text, bounds[1]), &code_point);
        matcher->next_offset += length > 0 ? length : 1;
    }
    return true;
}

Bytes matcher_group(const Matcher *matcher, size_t number)
{
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(matcher->pattern->match) + 2 * number;
    if (bounds[0] == PCRE2_UNSET)
        return BYTES_ABSENT;
    return (Bytes){matcher->text.data + bounds[0], bounds[1] - bounds[0]};
}

int matcher_group_number(const Matcher *matcher, Bytes name)
{
    Bytes terminated = arena_copy_bytes(matcher->context->scratch, name);
    int number =
        pcre2_substring_number_from_name(matcher->pattern->code, (PCRE2_SPTR)terminated.data);
    return number >= 0 ? number : -1;
}
