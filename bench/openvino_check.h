// OpenVINO's C API, for programs that end at its first error.
#pragma once

#include <openvino/c/openvino.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(ov_status_e status) {
    if (status != OK) {
        fprintf(stderr, "OpenVINO: %s\n", ov_get_last_err_msg());
        exit(1);
    }
}
