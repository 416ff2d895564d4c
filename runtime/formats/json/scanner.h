/* scanner.h: a cursor over JSON text that checks it against RFC 8259, UTF-8 included, as it moves.
 * It builds nothing, and never reads outside the text.
 *
 * Ownership: tokens borrow from the text. */
#pragma once

#include <endian.h>
#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/arena.h"
#include "base/utf8.h"

enum {
    JSON_DEPTH_MAX = 512 /* Enough for a column of the deepest type. */
};

typedef enum JsonKind {
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonKind;

typedef struct JsonToken {
    JsonKind kind;
    bool has_escapes; /* Of a string. */
    Bytes text;       /* As written, with its quotes or brackets. */
} JsonToken;

typedef struct JsonScanner {
    const char *at;
    const char *end;
    int depth;
    const char *problem; /* Once set, says what is wrong at `at`, and scanning must stop. */
} JsonScanner;

/* Steps over a byte order mark. */
static inline JsonScanner json_scanner(Bytes text)
{
    return (JsonScanner){.at = utf8_without_mark(text).data, .end = text.data + text.length};
}

/* Steps over white space, and returns the next byte without taking it, or -1 at the end. */
static inline int json_scan_peek(JsonScanner *scanner)
{
    for (; scanner->at < scanner->end; scanner->at++) {
        uint8_t byte = (uint8_t)*scanner->at;
        if (byte > ' ' || (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t'))
            return byte;
    }
    return -1;
}

/* Enters an array or an object, if `bracket` comes next and the depth allows. If not, nothing is
 * taken, and json_scan_value tells what is there. */
static inline bool json_scan_open(JsonScanner *scanner, char bracket)
{
    if (json_scan_peek(scanner) != bracket || scanner->depth == JSON_DEPTH_MAX)
        return false;
    scanner->at++;
    scanner->depth++;
    return true;
}

/* Each moves to the next value of the array or object that was entered. False once it has been
 * left, or on a problem. */
bool json_scan_element(JsonScanner *scanner, bool is_first);
bool json_scan_member(JsonScanner *scanner, bool is_first, JsonToken *name);

/* Takes one value, with all that is nested in it. False on a problem. */
bool json_scan_value(JsonScanner *scanner, JsonToken *token);

/* False, with a problem, if anything but white space is left. */
bool json_scan_finish(JsonScanner *scanner);

/* A string token's text: a slice of the token, or a copy in the arena if it has escapes. False if
 * an escape is half a surrogate pair, which UTF-8 cannot hold. */
bool json_token_string(JsonToken token, Arena *arena, Bytes *text);

#define JSON_EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Eight bytes, the first in the lowest bits. */
static inline uint64_t json_load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* How many of the word's bytes json_skip_plain would pass. */
static inline int json_count_plain(uint64_t word)
{
    /* A subtraction sets the top bit of a byte that matches, and disturbs only later ones. */
    uint64_t found = word | (word - JSON_EVERY_BYTE(' ')) |
                     ((word ^ JSON_EVERY_BYTE('"')) - JSON_EVERY_BYTE(1)) |
                     ((word ^ JSON_EVERY_BYTE('\\')) - JSON_EVERY_BYTE(1));
    found &= JSON_EVERY_BYTE(0x80);
    return found != 0 ? __builtin_ctzll(found) / 8 : 8;
}

/* Finds the first quote, backslash, control character or byte beyond ASCII, or else `end`. */
static inline __attribute__((always_inline)) const char *json_skip_plain(const char *at,
                                                                         const char *end)
{
#ifdef __SSE2__
    for (; end - at >= 16; at += 16) {
        __m128i block = _mm_loadu_si128((const __m128i *)at);
        __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8('"')),
                                     _mm_cmpeq_epi8(block, _mm_set1_epi8('\\')));
        /* The comparison is signed, so bytes beyond ASCII are below the space too. */
        marks = _mm_or_si128(marks, _mm_cmplt_epi8(block, _mm_set1_epi8(' ')));
        int found = _mm_movemask_epi8(marks);
        if (found != 0)
            return at + __builtin_ctz((unsigned)found);
    }
#endif
    for (; end - at >= 8; at += 8) {
        int plain = json_count_plain(json_load_word(at));
        if (plain < 8)
            return at + plain;
    }
    if (end - at >= 4) { /* Two halves that overlap cover the rest. */
        uint32_t halves[2];
        memcpy(&halves[0], at, sizeof *halves);
        memcpy(&halves[1], end - sizeof *halves, sizeof *halves);
        int plain = json_count_plain(le32toh(halves[0]) | (uint64_t)le32toh(halves[1]) << 32);
        return plain < 4 ? at + plain : end - (8 - plain);
    }
    while (at < end && (int8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}
