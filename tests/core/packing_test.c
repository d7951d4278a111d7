// The layouts of the types whose elements cross bytes. The bytes are OpenVINO 2026.5's.
#include "tests/support/testing.h"

#include <string.h>

static void check_nine_ones(ElementType type, const uint8_t *expected, size_t size) {
    uint8_t bytes[8] = {0};
    Tensor tensor = {type, SHAPE(9), bytes};
    CHECK(tensor_bytes(&tensor) == size);
    for (int i = 0; i < 9; i++)
        tensor_set_int(&tensor, i, -1);
    for (int i = 8; i >= 0; i--) {
        CHECK(tensor_get_int(&tensor, i) == (1 << type_bits(type)) - 1);
        tensor_set_int(&tensor, i, 1);
    }
    CHECK(memcmp(bytes, expected, size) == 0);
}

static void u3_and_u6_are_streams_of_bits(void **state) {
    (void)state;
    check_nine_ones(OVR_U3, (uint8_t[]){73, 146, 36, 1}, 4);
    check_nine_ones(OVR_U6, (uint8_t[]){65, 16, 4, 65, 16, 4, 1}, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(u3_and_u6_are_streams_of_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
