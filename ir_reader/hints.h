// How a layer's <rt_info> spells the hints on a node.
#pragma once

#include "core/graph.h"

typedef struct HintSpelling {
    const char *name;
    unsigned hint;
} HintSpelling;

// The first name of each hint is the one that is written.
static const HintSpelling HINT_SPELLINGS[] = {
    {"decompression", HINT_DECOMPRESSION},
    {"precise", HINT_PRECISE},
    {"disable_fp16_compression", HINT_PRECISE},
    {"DisablePrecisionConversion", HINT_PRECISE},
    // Ours, which OpenVINO skips. It lets a v10 file with f16 inputs compute as before in v11.
    {"ovrun_no_rounding", HINT_NO_ROUNDING},
};
