// What ovconvert tells of its work.
#pragma once

#include "transforms/compress.h"

typedef struct Conversion {
    const char *source, *xml_path, *bin_path;
    int source_version; // 0 for a Kaldi model
    bool from_kaldi;
    const char *left_context, *right_context; // of a Kaldi model
    ElementType data_type;                    // OVR_UNDEFINED if types stay
    int64_t old_bytes, new_bytes;             // of the weights
    CompressionReport compression;
} Conversion;

// Without `list_all`, constants that were compressed and lost no value are only counted.
void print_conversion(const Conversion *conversion, bool list_all);
Status print_conversion_json(const Conversion *conversion, Error *error);
