#include "runtime/gate.h"

#include "base/clock.h"
#include "runtime/meter.h"

#include <besteffort/view.h>

#include <sched.h>

enum { SPINS_BETWEEN_CHECKS = 64 };
/* Longer than a sleep and a wake take, and far shorter than a time slice. */
static const double SPIN_SECONDS = 300e-6;

void be_gate_init(be_gate *gate, size_t cpus) {
    *gate = (be_gate){
        .cpus = cpus, .mutex = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER};
}

void be_gate_destroy(be_gate *gate) {
    pthread_cond_destroy(&gate->woken);
    pthread_mutex_destroy(&gate->mutex);
}

void be_gate_enter(be_gate *gate) {
    gate->awake++;
}

static bool spin(const be_gate *gate, const atomic_size_t *counter, size_t value) {
    double deadline = 0;
    while (gate->awake <= gate->cpus) {
        for (int i = 0; i < SPINS_BETWEEN_CHECKS; i++) {
            if (*counter >= value || be_gate_ended(gate))
                return true;
            be_spin_pause();
        }
        double now = be_now();
        if (deadline == 0)
            deadline = now + SPIN_SECONDS;
        if (now > deadline)
            break;
    }
    return false;
}

static void sleep_until(be_gate *gate, const atomic_size_t *counter, size_t value) {
    pthread_mutex_lock(&gate->mutex);
    /* Announced before the last look at the counter, so that a signal cannot slip between them. */
    gate->asleep++;
    gate->awake--;
    bool sleeps = *counter < value;
    while (sleeps && gate->wakeups == 0 && !gate->ended)
        pthread_cond_wait(&gate->woken, &gate->mutex);
    if (sleeps && gate->wakeups > 0) {
        gate->wakeups--; /* The signaller has counted us as awake. */
    } else {
        gate->asleep--;
        gate->awake++;
    }
    pthread_mutex_unlock(&gate->mutex);
}

void be_gate_wait(be_gate *gate, const atomic_size_t *counter, size_t value) {
    if (*counter >= value)
        return;
    be_wait_begin();
    if (!spin(gate, counter, value))
        sleep_until(gate, counter, value);
    be_wait_end();
}

void be_gate_signal(be_gate *gate) {
    if (gate->asleep == 0 || gate->awake >= gate->cpus)
        return;
    size_t granted = 0;
    pthread_mutex_lock(&gate->mutex);
    for (; gate->asleep > 0 && gate->awake < gate->cpus; granted++) {
        gate->asleep--;
        gate->awake++;
    }
    gate->wakeups += granted;
    pthread_mutex_unlock(&gate->mutex);
    while (granted-- > 0)
        pthread_cond_signal(&gate->woken);
}

void be_gate_end(be_gate *gate) {
    pthread_mutex_lock(&gate->mutex);
    gate->ended = true;
    pthread_mutex_unlock(&gate->mutex);
    pthread_cond_broadcast(&gate->woken);
}

void be_back_off(size_t tries) {
    enum { SPINS = 256, YIELDS = 4096, NAP_NANOSECONDS = 50000 };
    if (tries < SPINS)
        be_spin_pause();
    else if (tries < SPINS + YIELDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static _Thread_local const atomic_bool *run_has_failed;

const atomic_bool *be_give_up_locks_on(const atomic_bool *has_failed) {
    const atomic_bool *before = run_has_failed;
    run_has_failed = has_failed;
    return before;
}

void be_row_lock_wait(unsigned char *lock) {
    if (!lock || be_row_try_lock(lock))
        return;
    be_wait_begin();
    for (size_t tries = 0; !be_row_try_lock(lock) && !(run_has_failed && *run_has_failed); tries++)
        be_back_off(tries);
    be_wait_end();
}
