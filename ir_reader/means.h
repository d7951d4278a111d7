// The means that a file's <pre-process> subtracts from an input.
#pragma once

#include "ir_reader/reading.h"
#include "ir_reader/xml.h"

// Of one channel: a number, or a plane in the .bin.
typedef struct ChannelMean {
    bool is_plane;
    double value;
    int64_t offset, size;
} ChannelMean;

typedef struct InputMeans {
    int line;
    const char *input_name; // "" for the first input of rank 4
    ElementType plane_type; // OVR_UNDEFINED for the input's own
    ChannelMean *channels;
    int channel_count; // 0 if there is nothing to subtract
} InputMeans;

// Takes NULL for a file without <pre-process>.
Status parse_means(const Element *pre_process, InputMeans *means, const Reading *reading);
// Adds the nodes to a graph that is otherwise complete.
Status subtract_means(const InputMeans *means, const Reading *reading);
