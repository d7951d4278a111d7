// Streams utterances through a speech model, and writes a row of scores for each frame.
#pragma once

#include "tools/ovrun/run.h"

OptionGroup speech_option_group(SpeechOptions *options);
// Whether any input is a file of utterances.
bool is_speech_run(const Options *options);
Status speech_run(Run *run, Error *error);
