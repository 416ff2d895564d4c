/* COUNT_DISTINCT, in bounded space. The state is BYTES: at first the values' sorted hashes, which
 * count exactly; past MOST_HASHES, the registers of a HyperLogLog sketch. */
#include <math.h>
#include <xxhash.h>

#include "base/wire.h"
#include "runtime/expr/text_builder.h"
#include "runtime/formats/binary.h"
#include "runtime/functions/aggregate_state.h"
#include "runtime/functions/families.h"

enum {
    INDEX_BITS = 14,
    REGISTER_COUNT = 1 << INDEX_BITS,
    RANK_BITS = 64 - INDEX_BITS,
    HASH_BYTES = 8,
    MOST_HASHES = 1024, /* They stay shorter than the registers, which is how to tell the two. */
};

static bool is_sketch(Value state)
{
    return state.length == REGISTER_COUNT;
}

static uint64_t hash_at(Value hashes, size_t index)
{
    uint64_t big_endian;
    memcpy(&big_endian, hashes.data + index * HASH_BYTES, HASH_BYTES);
    return be64toh(big_endian);
}

static uint8_t rank_of(uint64_t hash)
{
    uint64_t rest = hash << INDEX_BITS;
    return (uint8_t)(rest != 0 ? __builtin_clzll(rest) + 1 : RANK_BITS + 1);
}

static void raise_register(uint8_t *registers, size_t index, uint8_t rank)
{
    if (rank > registers[index])
        registers[index] = rank;
}

static void add_to_registers(uint8_t *registers, Value state)
{
    for (size_t i = 0; is_sketch(state) && i < REGISTER_COUNT; i++)
        raise_register(registers, i, (uint8_t)state.data[i]);
    for (size_t i = 0; !is_sketch(state) && i < state.length / HASH_BYTES; i++)
        raise_register(registers, hash_at(state, i) >> RANK_BITS, rank_of(hash_at(state, i)));
}

static Value union_of_hashes(Value a, Value b, EvalContext *context)
{
    size_t a_count = a.length / HASH_BYTES;
    size_t b_count = b.length / HASH_BYTES;
    Buffer *out = text_begin();
    for (size_t i = 0, j = 0; i < a_count || j < b_count;) {
        bool from_a = j == b_count || (i < a_count && hash_at(a, i) <= hash_at(b, j));
        uint64_t hash = from_a ? hash_at(a, i++) : hash_at(b, j++);
        j += from_a && j < b_count && hash_at(b, j) == hash;
        wire_put_u64(out, hash);
    }
    return text_finish(out, context);
}

static void merge(const BoundCall *call, Value *state, const Value *other, EvalContext *context)
{
    (void)call;
    if (!is_sketch(state[0]) && !is_sketch(other[0])) {
        Value hashes = union_of_hashes(state[0], other[0], context);
        if (hashes.length / HASH_BYTES <= MOST_HASHES) {
            state[0] = hashes;
            return;
        }
    }
    uint8_t *registers = ARENA_ARRAY(context->scratch, uint8_t, REGISTER_COUNT);
    add_to_registers(registers, state[0]);
    add_to_registers(registers, other[0]);
    state[0] = value_from_bytes((Bytes){(const char *)registers, REGISTER_COUNT});
}

static void add(const BoundCall *call, Value *state, const Value *arguments, EvalContext *context)
{
    if (!arguments[0].present)
        return;
    Column column = {.name = "", .type = call->arguments[0]->type};
    Buffer *encoded = text_begin();
    binary_key_encode(encoded, (Schema){&column, 1}, arguments);
    uint64_t hash = XXH64(encoded->data, encoded->length, 0);
    if (is_sketch(state[0]) && (uint8_t)state[0].data[hash >> RANK_BITS] >= rank_of(hash))
        return;
    uint64_t big_endian = htobe64(hash);
    Value single = value_from_bytes((Bytes){(const char *)&big_endian, HASH_BYTES});
    merge(call, state, &single, context);
}

/* What the empty registers add to the harmonic mean in Otmar Ertl's estimator, which needs no table
 * of corrections. `share` of the registers are empty. */
static double empty_register_weight(double share)
{
    double sum = share;
    double before = 0;
    for (int doubling = 0; sum != before; doubling++) {
        before = sum;
        share *= share;
        sum += ldexp(share, doubling);
    }
    return sum;
}

static Value estimate(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)call;
    (void)context;
    if (!is_sketch(state[0]))
        return value_integer(state[0].length / HASH_BYTES);
    unsigned with_rank[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        with_rank[(uint8_t)state[0].data[i]]++;
    const double registers = REGISTER_COUNT;
    double sum = registers * empty_register_weight(with_rank[0] / registers);
    for (int rank = 1; rank <= RANK_BITS + 1; rank++)
        sum += ldexp(with_rank[rank], -rank);
    return value_integer(llround(registers * registers / (2 * M_LN2 * sum)));
}

static const AggregateOps ops = {state_start_at_zero, add, NULL, merge, estimate};

const FunctionDef count_distinct_functions[] = {
    {
        .name = "COUNT_DISTINCT",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The number of distinct values that are not NULL: exact up to 1024, and "
                       "then an estimate with a standard error of 0.8%.",
        .example = {"COUNT_DISTINCT('a')", "1"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"value", "ANY"}}, .result = "BIGINT", .aggregate = &ops, .state = {"BYTES"}}),
    },
    {.name = NULL},
};
