#include "tools/common/random.h"

// SplitMix64.
static uint64_t next_bits(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static ovr_string random_word(uint64_t bits) {
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyz";
    return (ovr_string){LETTERS + bits % 16, 1 + bits / 16 % 8};
}

Status random_tensor(Tensor *tensor, uint64_t seed, Arena *arena, Error *error) {
    REQUIRE(shape_is_static(&tensor->shape), error, "cannot make up data of the dynamic shape %s",
            shape_text(&tensor->shape).text);
    TRY(tensor_allocate(tensor, arena, error));
    const ElementType type = tensor->type;
    const uint64_t mask = type_is_integer(type) && type_bits(type) <= 8 ? 0xFF : 1;
    for (int64_t i = 0, count = tensor_count(tensor); i < count; i++) {
        const uint64_t bits = next_bits(&seed);
        if (type == OVR_STRING)
            ((ovr_string *)tensor->data)[i] = random_word(bits);
        else if (type_is_float(type))
            tensor_set_float(tensor, i, (double)(bits >> 40) * 0x1p-24);
        else
            tensor_set_int(tensor, i, (int64_t)(bits & mask));
    }
    return OVR_OK;
}
