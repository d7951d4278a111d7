#include "kernels/choice.h"

#include <strings.h>

const Kernels *kernels_up_to(const char *cap) {
    bool is_allowed = !cap || !*cap;
    const Kernels *kernels;
    for (int i = 0; (kernels = kernels_at(i)); i++) {
        is_allowed = is_allowed || strcasecmp(cap, kernels->isa) == 0;
        if (is_allowed && kernels_can_run(kernels))
            break;
    }
    return kernels;
}
