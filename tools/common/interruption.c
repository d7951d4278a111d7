#include "tools/common/interruption.h"

#include "core/integer.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_int noted_signal; // a handler has nowhere else to put it

static void note_signal(int number) {
    noted_signal = number;
}

static void install_handler(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = note_signal,
                                     .sa_flags = SA_RESETHAND | SA_RESTART};
    for (int i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction old;
        if (sigaction(SIGNALS[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) // as under nohup
            sigaction(SIGNALS[i], &action, NULL);
    }
}

void interruption_watch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT; // or a second signal would only be noted too
    pthread_once(&once, install_handler);
}

bool is_interrupted(void) {
    return noted_signal != 0;
}

void interruption_deliver(void) {
    if (noted_signal)
        raise(noted_signal);
}
