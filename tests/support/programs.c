#include "tests/support/programs.h"

#include "ir_reader/writer.h"
#include "tests/support/testing.h"

#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int scratch_enter(void **state) {
    char *folder = strdup(P_tmpdir "/ovrun-test-XXXXXX");
    *state = folder;
    return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int scratch_leave(void **state) {
    const int failed = chdir("/") || nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

static FILE *create(const char *name, const char *extension) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", name, extension);
    FILE *file = fopen(path, "wb");
    CHECK(file);
    return file;
}

void save_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = create(path, "");
    const size_t written = fwrite(bytes, 1, size, file);
    CHECK(fclose(file) == 0 && written == size);
}

void save_text(const char *path, const char *text) {
    save_bytes(path, text, strlen(text));
}

void save_model(const char *name, Model *model) {
    Error error;
    FILE *xml = create(name, ".xml"), *bin = create(name, ".bin");
    CHECK_OK(ir_write(model, xml, bin, &error));
    fclose(xml);
    fclose(bin);
    model_release(model);
}

static void read_and_close(FILE *file, char *text, size_t room) {
    rewind(file);
    text[fread(text, 1, room - 1, file)] = '\0';
    fclose(file);
}

pid_t start_program(const char *command, int out, int err) {
    char line[4096], program[sizeof line + sizeof PROGRAM_DIR], *words[64] = {0};
    snprintf(line, sizeof line, "%s", command);
    char *rest = line;
    for (int i = 0; rest && i + 1 < COUNT_OF(words); i++)
        words[i] = strsep(&rest, " ");
    CHECK(!rest);
    snprintf(program, sizeof program, PROGRAM_DIR "/%s", line);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    pid_t child;
    CHECK(posix_spawn(&child, program, &actions, NULL, words, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

int wait_for_program(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const Outcome *run_program(const char *format, ...) {
    static Outcome outcome;
    char command[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    FILE *out = tmpfile(), *err = tmpfile();
    CHECK(out && err);
    outcome.exit_status = wait_for_program(start_program(command, fileno(out), fileno(err)));
    read_and_close(out, outcome.out, sizeof outcome.out);
    read_and_close(err, outcome.err, sizeof outcome.err);
    return &outcome;
}

const Outcome *check_program(const char *command, int exit_status, const char *words,
                             const char *file, int line) {
    const Outcome *outcome = run_program("%s", command);
    if (outcome->exit_status != exit_status ||
        !strstr(exit_status == 2 ? outcome->err : outcome->out, words))
        test_fail(file, line, "%s\nshould exit with %d and print \"%s\", but gave %d:\n%s%s",
                  command, exit_status, words, outcome->exit_status, outcome->out, outcome->err);
    return outcome;
}
