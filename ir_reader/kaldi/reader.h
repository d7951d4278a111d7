// Kaldi's nnet3 models, to a stateful graph whose inputs and output are [frames, dimension].
//
// The graph is a causal filter. Fed an utterance with its first frame repeated for the left context
// and its last for the right context, it gives that many rows to discard, and then the scores.
#pragma once

#include "core/model.h"

// Where rt_info holds the two contexts, in frames.
#define LEFT_CONTEXT_INFO "speech/left_context"
#define RIGHT_CONTEXT_INFO "speech/right_context"

// Goes by the file's first bytes.
bool kaldi_is_model_file(const char *path);
// Reads a .raw or .mdl file, text or binary. Errors name the file, the node and the cause.
Status kaldi_read_file(const char *path, Model **model, Error *error);
// The model does not point into the bytes.
Status kaldi_read_memory(const void *bytes, size_t size, Model **model, Error *error);
