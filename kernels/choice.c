#include "kernels/choice.h"

#include "kernels/int8/kernels.h"

#include <strings.h>

// Some caps differ only for 8-bit integers.
static const char *float_cap(const char *cap) {
    const Int8Kernels *int8;
    for (int i = 0; cap && (int8 = int8_kernels_at(i)); i++)
        if (strcasecmp(cap, int8->isa) == 0)
            return int8->float_isa;
    return cap;
}

const Kernels *kernels_up_to(const char *cap) {
    cap = float_cap(cap);
    bool is_allowed = !cap || !*cap;
    const Kernels *kernels;
    for (int i = 0; (kernels = kernels_at(i)); i++) {
        is_allowed = is_allowed || strcasecmp(cap, kernels->isa) == 0;
        if (is_allowed && kernels_can_run(kernels))
            break;
    }
    return kernels;
}
