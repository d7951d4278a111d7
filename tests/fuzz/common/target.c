#include "tests/fuzz/common/target.h"

#include <stdio.h>
#include <stdlib.h>

void expect(bool holds, const char *promise) {
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

bool succeeded(Status status, const Error *error) {
    expect(status == OVR_OK || error->message[0], "a failure has a message");
    return status == OVR_OK;
}

static void touch(const char *bytes, size_t size) {
    if (size == 0)
        return;
    const volatile char *ends = bytes;
    (void)ends[0];
    (void)ends[size - 1];
}

void touch_tensor(const Tensor *tensor) {
    expect(shape_is_static(&tensor->shape), "a tensor has a whole shape");
    touch(tensor->data, tensor_bytes(tensor));
    const ovr_string *strings = tensor->data;
    for (int64_t i = 0; tensor->type == OVR_STRING && i < tensor_count(tensor); i++)
        touch(strings[i].bytes, strings[i].size);
}
