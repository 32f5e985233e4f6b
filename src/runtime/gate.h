/* Where workers wait for each other's work to finish.
 *
 * A waiter spins briefly, then sleeps. Sleepers are woken only while there are CPUs for them, so
 * more threads than cores costs little. That is safe because a waiter holds no work: whatever it
 * would have done, a worker who is awake will do. */
#ifndef BE_RUNTIME_GATE_H
#define BE_RUNTIME_GATE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct be_gate {
    size_t cpus;
    atomic_size_t awake, asleep;
    atomic_bool ended;
    size_t wakeups; /* Granted and not yet taken. */
    pthread_mutex_t mutex;
    pthread_cond_t woken;
} be_gate;

void be_gate_init(be_gate *gate, size_t cpus);
void be_gate_destroy(be_gate *gate);

/* Each worker calls this before it waits for the first time. */
void be_gate_enter(be_gate *gate);

/* Returns once `*counter` has reached `value`, or the gate has ended. It may return late. */
void be_gate_wait(be_gate *gate, const atomic_size_t *counter, size_t value);

/* Follows a sequentially consistent change of a counter that someone may be waiting on. */
void be_gate_signal(be_gate *gate);

/* There is no more work to take: sends every waiter home. */
void be_gate_end(be_gate *gate);

static inline bool be_gate_ended(const be_gate *gate) {
    return atomic_load_explicit(&gate->ended, memory_order_relaxed);
}

/* One pause of a wait for work that is running: a spin at first, and later a yield or a nap, since
 * its thread may have lost its core. */
void be_back_off(size_t tries);

static inline bool be_row_try_lock(unsigned char *lock) {
    return !__atomic_load_n(lock, __ATOMIC_RELAXED) &&
           !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE);
}

/* A callback that fails may never unlock its row. So this thread stops waiting for locks once the
 * flag is set. Returns the flag that it followed before, or NULL. */
const atomic_bool *be_give_up_locks_on(const atomic_bool *has_failed);

static inline void be_spin_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
