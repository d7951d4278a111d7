// Timing a stateful language model: a prompt, and then one token at a time.
#pragma once

#include "core/tensor.h"
#include "tools/ovbench/profile.h"
#include "tools/ovbench/timing.h"

typedef struct TokenCounts {
    int64_t batch, prompt, decoded;
} TokenCounts;

// Feeds a request with made-up tokens.
typedef struct Feeder {
    const ovr_model *model;
    ovr_request *request;
    TokenCounts counts;
    Tensor *inputs;
    int64_t length; // of the text so far
} Feeder;

typedef struct TokenTimes {
    Latencies prompts, tokens;
} TokenTimes;

// Whether it has the inputs by which optimum-intel's stateful exports are known.
bool is_language_model(const ovr_model *model);
// Refuses a model with an input that it cannot make up.
Status feeder_open(Feeder *feeder, const ovr_model *model, ovr_request *request, TokenCounts counts,
                   Arena *arena, Error *error);
// Starts a new text.
Status feed_prompt(Feeder *feeder, Error *error);
// Each iteration is a prompt and the tokens after it.
Status time_tokens(Feeder *feeder, Budget budget, Arena *arena, TokenTimes *times, Error *error);
// Of the tokens that follow a prompt, or of the prompt if there are none.
Status profile_tokens(Feeder *feeder, Arena *arena, Profile *profile, Error *error);
