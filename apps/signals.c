#include "signals.h"

#include "support.h"

#include <stdatomic.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;
static atomic_bool is_deferring;

/* Further signals change nothing: `timeout` and `make` send two, and the save is quick. */
static void on_signal(int number) {
    if (is_deferring) {
        __atomic_store_n(&interrupted, 1, __ATOMIC_RELAXED);
        return;
    }
    /* A shell stops its script only for a child that died of the signal. The first process of a
     * container cannot die of one, and so exits. */
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

const volatile sig_atomic_t *catch_signals(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < LENGTH(SIGNALS); i++) {
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NODEFER};
        struct sigaction before;
        sigaction(SIGNALS[i], NULL, &before);
        if (SIGNALS[i] != SIGHUP || before.sa_handler != SIG_IGN) /* nohup ignores it. */
            sigaction(SIGNALS[i], &action, NULL);
    }
    return &interrupted;
}

void defer_signals(void) {
    is_deferring = true;
}
