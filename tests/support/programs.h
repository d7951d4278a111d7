// Running the built programs as a user would, in a scratch folder.
#pragma once

#include "core/model.h"

#include <sys/types.h>

// cmocka fixtures: the first makes an empty folder the current one, and the second removes it.
int scratch_enter(void **state);
int scratch_leave(void **state);
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

// These fail the running test if they cannot do their job.
void save_bytes(const char *path, const void *bytes, size_t size);
void save_text(const char *path, const char *text);
// Writes NAME.xml and NAME.bin, and releases the model.
void save_model(const char *name, Model *model);

typedef struct Outcome {
    int exit_status;
    char out[1 << 16], err[1 << 12]; // what was printed
} Outcome;

// The command line is split at spaces, with no shell. Its first word is a program in PROGRAM_DIR.
// The outcome lasts until the next call.
const Outcome *run_program(const char *format, ...) PRINTF_LIKE(1);
// The same in two halves, printing to the descriptors given. A signal's status is 128 + its number.
pid_t start_program(const char *command, int out, int err);
int wait_for_program(pid_t child);

#define CHECK_CONTAINS(text, words)                                                                \
    (strstr(text, words) ? (void)0 : FAIL("\"%s\" is not in:\n%s", words, text))
// The command must exit with 0, and print `words` to standard output.
#define CHECK_PRINTS(command, words) check_program(command, 0, words, __FILE__, __LINE__)
// The command must exit with 2, and print `words` to standard error.
#define CHECK_REFUSES(command, words) check_program(command, 2, words, __FILE__, __LINE__)
const Outcome *check_program(const char *command, int exit_status, const char *words,
                             const char *file, int line);
