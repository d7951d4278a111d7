// What libFuzzer calls, and what every target checks.
#pragma once

#include "core/tensor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed);
// libFuzzer's own mutations.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// Aborts, which libFuzzer reports with the input, if a promise is broken.
void expect(bool holds, const char *promise);
// Whether the status is OVR_OK. A failure must come with words.
bool succeeded(Status status, const Error *error);
// Reads both ends of the data and of each string, for AddressSanitizer to check.
void touch_tensor(const Tensor *tensor);
