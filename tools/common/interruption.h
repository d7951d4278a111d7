// Lets a program end tidily at Ctrl-C, `kill`, a hang-up or a closed pipe.
#pragma once

#include <stdbool.h>

// From now on the first such signal is only noted. A second one ends the process at once.
void interruption_watch(void);
bool is_interrupted(void);
// Ends the process by the signal that was noted, if any, so that a calling script stops too.
void interruption_deliver(void);
