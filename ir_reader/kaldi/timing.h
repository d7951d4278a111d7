// When each node of an nnet3 network can be computed, if frames arrive one after another.
//
// Step s brings the frame of time s - left_context. A node with latency d then computes its value
// for time s - left_context - d. That value is the one Kaldi defines from step `left + d` on.
#pragma once

#include "ir_reader/kaldi/nnet.h"

// The context of something that needs no frame. It is below every other.
enum { NO_CONTEXT = INT32_MIN };

typedef struct Timing {
    int64_t left;    // how many earlier frames the node cannot do without
    int64_t right;   // and how many later ones
    int64_t latency; // `right`, counting what IfDefined reads. NO_CONTEXT if time does not matter.
    int group;       // from 1, or 0 if the output does not need the node
    bool read_by_other_groups;
} Timing;

// One node, or all the nodes of one recurrence, which share a latency.
typedef struct Group {
    const NnetNode **nodes; // in an order that computes one frame
    int count;
    bool is_recurrent;
} Group;

typedef struct Timetable {
    const Nnet *nnet;
    Timing *timings;
    Group *groups; // each after those that it reads
    int group_count;
    int64_t left_context, right_context;
    bool has_context;
} Timetable;

Status timetable_make(const Nnet *nnet, const NnetNode *output, Arena *arena, Timetable *table,
                      Error *error);
Timing *timing_of(const Timetable *table, const NnetNode *node);
// What a descriptor needs, leaving the right context and latency of the group `ignored` aside.
Timing descriptor_timing(const Timetable *table, const Descriptor *descriptor, int ignored);
