#include "kernels/choice.h"

#include "kernels/int8/kernels.h"

#include <strings.h>

// Some caps differ only for 8-bit integers.
static const char *float_cap(const char *cap) {
    const Int8Kernels *int8;
    for (int i = 0; (int8 = int8_kernels_at(i)); i++)
        if (strcasecmp(cap, int8->isa) == 0)
            return int8->float_isa;
    return cap;
}

int kernels_index(const char *isa) {
    int index = 0;
    while (kernels_at(index) && strcasecmp(isa, kernels_at(index)->isa) != 0)
        index++;
    return index;
}

const Kernels *kernels_up_to(const char *cap) {
    int index = cap && *cap ? kernels_index(float_cap(cap)) : 0;
    while (kernels_at(index) && !kernels_can_run(kernels_at(index)))
        index++;
    return kernels_at(index);
}
