// time_process PROGRAM [ARGUMENT ...]
//
// Prints the milliseconds from starting a program to its first output, and its peak memory in MiB.
// Python cannot do this itself: a child's peak starts at its parent's.
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

int main(int argc, char **argv) {
    int output[2];
    posix_spawn_file_actions_t actions;
    if (argc < 2 || pipe(output) != 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO) != 0)
        return 2;

    struct timespec start, answered;
    pid_t child;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (posix_spawn(&child, argv[1], &actions, NULL, argv + 1, environ) != 0)
        return 2;
    close(output[1]);
    char text[4096];
    const ssize_t first = read(output[0], text, sizeof text);
    clock_gettime(CLOCK_MONOTONIC, &answered);
    while (read(output[0], text, sizeof text) > 0)
        continue;

    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0 || first <= 0)
        return 1;
    printf("%f %f\n",
           (double)(answered.tv_sec - start.tv_sec) * 1e3 +
               (double)(answered.tv_nsec - start.tv_nsec) * 1e-6,
           (double)usage.ru_maxrss / 1024);
    return 0;
}
