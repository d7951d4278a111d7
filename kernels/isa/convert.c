// Conversion between types, by way of f32 if either is a float and else of i64. The loops have a
// fixed length, so that the compiler vectorises them.
#include "kernels/simd.h"

#include <string.h>

enum { RUN = CONVERT_RUN };

// Constants may lie at any address.
typedef float AnyFloat __attribute__((aligned(1), may_alias));
typedef int32_t AnyInt __attribute__((aligned(1), may_alias));
typedef int64_t AnyLong __attribute__((aligned(1), may_alias));

// Few instruction sets convert whole vectors of wider integers, and most values fit in 32 bits.
static void read_longs_as_floats(AnyFloat *restrict to, const AnyLong *restrict from) {
    uint64_t excess = 0;
    for (int i = 0; i < RUN; i++) {
        to[i] = (float)(int32_t)from[i];
        excess |= (uint64_t)from[i] - INT32_MIN;
    }
    if (excess >> 32)
        for (int i = 0; i < RUN; i++)
            to[i] = (float)from[i];
}

static void read_floats(AnyFloat *restrict to, const void *restrict from, NumberType type) {
    switch (type) {
    case NUMBER_F32: break;
    case NUMBER_F16: KERNEL(widen)((void *)to, from, RUN); break;
    case NUMBER_I64: read_longs_as_floats(to, from); break;
    case NUMBER_I32:
        for (int i = 0; i < RUN; i++)
            to[i] = (float)((const AnyInt *)from)[i];
        break;
    case NUMBER_I8:
        for (int i = 0; i < RUN; i++)
            to[i] = ((const int8_t *)from)[i];
        break;
    case NUMBER_U8:
        for (int i = 0; i < RUN; i++)
            to[i] = ((const uint8_t *)from)[i];
        break;
    case NUMBER_BOOLEAN:
        for (int i = 0; i < RUN; i++)
            to[i] = (float)(((const uint8_t *)from)[i] != 0);
        break;
    }
}

// Few instruction sets convert whole vectors to wider integers.
static bool fit_in_32_bits(const float *floats) {
    Vec largest = vec_zero();
    for (int i = 0; i < RUN; i += LANES)
        largest = vec_max(largest, vec_abs(vec_load(floats + i)));
    return !vec_positive_lanes(largest - 0x1p30F);
}

static void write_floats(void *restrict to, const AnyFloat *restrict from, NumberType type) {
    // The top of a wide type is no float. The float below it lacks only the low bits.
    static const float LIMITS[][2] = {[NUMBER_I64] = {-0x1p63F, 0x1.fffffep62F},
                                      [NUMBER_I32] = {-0x1p31F, 0x1.fffffep30F},
                                      [NUMBER_I8] = {INT8_MIN, INT8_MAX},
                                      [NUMBER_U8] = {0, UINT8_MAX}};
    if (type == NUMBER_BOOLEAN) {
        for (int i = 0; i < RUN; i++)
            ((uint8_t *)to)[i] = from[i] != 0;
        return;
    }
    const float low = LIMITS[type][0], high = LIMITS[type][1];
    float bounded[RUN];
    for (int i = 0; i < RUN; i += LANES) {
        const Vec x = vec_load(from + i);
        if (type == NUMBER_F16)
            vec_store_f16((char *)to + 2 * i, x);
        else
            vec_store(bounded + i,
                      vec_if_nan(x, vec_zero(), vec_clamp(x, vec_splat(low), vec_splat(high))));
    }
    if (type == NUMBER_I64 && fit_in_32_bits(bounded))
        for (int i = 0; i < RUN; i++)
            ((AnyLong *)to)[i] = (int32_t)bounded[i];
    else if (type == NUMBER_I64)
        for (int i = 0; i < RUN; i++)
            ((AnyLong *)to)[i] = (int64_t)bounded[i] | (from[i] > high ? INT64_MAX : 0);
    else if (type == NUMBER_I32)
        for (int i = 0; i < RUN; i++)
            ((AnyInt *)to)[i] = (int32_t)bounded[i] | (from[i] > high ? INT32_MAX : 0);
    else if (type != NUMBER_F16)
        for (int i = 0; i < RUN; i++)
            ((uint8_t *)to)[i] = (uint8_t)(int32_t)bounded[i];
}

static void read_longs(AnyLong *restrict to, const void *restrict from, NumberType type) {
    switch (type) {
    case NUMBER_I32:
        for (int i = 0; i < RUN; i++)
            to[i] = ((const AnyInt *)from)[i];
        break;
    case NUMBER_I8:
        for (int i = 0; i < RUN; i++)
            to[i] = (int64_t)((const int8_t *)from)[i];
        break;
    case NUMBER_U8:
        for (int i = 0; i < RUN; i++)
            to[i] = ((const uint8_t *)from)[i];
        break;
    default:
        for (int i = 0; i < RUN; i++)
            to[i] = ((const uint8_t *)from)[i] != 0;
    }
}

static void write_longs(void *restrict to, const AnyLong *restrict from, NumberType type) {
    if (type == NUMBER_I32)
        for (int i = 0; i < RUN; i++)
            ((AnyInt *)to)[i] = (int32_t)from[i];
    else if (type == NUMBER_BOOLEAN)
        for (int i = 0; i < RUN; i++)
            ((uint8_t *)to)[i] = from[i] != 0;
    else
        for (int i = 0; i < RUN; i++)
            ((uint8_t *)to)[i] = (uint8_t)from[i];
}

static __attribute__((noinline)) void convert_run(void *to, NumberType to_type, const void *from,
                                                  NumberType from_type) {
    const NumberType via =
        to_type <= NUMBER_F16 || from_type <= NUMBER_F16 ? NUMBER_F32 : NUMBER_I64;
    int64_t room[RUN];
    if (from_type != via) {
        void *between = to_type == via ? to : room;
        if (via == NUMBER_F32)
            read_floats(between, from, from_type);
        else
            read_longs(between, from, from_type);
        from = between;
    }
    if (to_type != via && via == NUMBER_F32)
        write_floats(to, from, to_type);
    else if (to_type != via)
        write_longs(to, from, to_type);
}

// Floats round to f16. To integers they truncate and saturate, and NaN gives 0. Integers wrap.
void KERNEL(convert)(void *to, NumberType to_type, const void *from, NumberType from_type,
                     int64_t count) {
    const int64_t to_size = number_size(to_type), from_size = number_size(from_type);
    char *out = to;
    const char *in = from;
    for (; count >= RUN; count -= RUN, out += RUN * to_size, in += RUN * from_size)
        convert_run(out, to_type, in, from_type);
    if (count) {
        int64_t given[RUN] = {0};
        int64_t converted[RUN];
        memcpy(given, in, count * from_size);
        convert_run(converted, to_type, given, from_type);
        memcpy(out, converted, count * to_size);
    }
}
