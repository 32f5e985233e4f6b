/* A fork and join inside one call of be_team_run: a leader runs straight-line code, and posts loops
 * that its helpers join.
 *
 * Helpers are never needed. The leader takes every task that none has started, so it only ever
 * waits for one that is running. */
#ifndef BE_RUNTIME_CREW_H
#define BE_RUNTIME_CREW_H

#include "runtime/gate.h"
#include "runtime/meter.h"

typedef struct be_member {
    size_t worker;
    void *scratch;
    be_meter *meter;
} be_member;

typedef be_status be_crew_fn(size_t task, const be_member *member, void *user);

typedef struct be_crew {
    be_member leader;
    size_t helpers;
    /* The latest loop. A member reads these only while it holds one of its tasks. */
    alignas(BE_APART) be_crew_fn *body;
    void *user;
    size_t count;
    atomic_size_t posts, unclaimed;
    alignas(BE_APART) atomic_size_t done;
    alignas(BE_APART) atomic_int status;
    char message[BE_MESSAGE_SIZE];
    be_gate gate;
} be_crew;

void be_crew_init(be_crew *crew, size_t helpers);
void be_crew_destroy(be_crew *crew);

/* Takes tasks until the crew is dismissed. A leader must have begun, or this could wait for ever.
 */
void be_crew_help(be_crew *crew, const be_member *member);
void be_crew_dismiss(be_crew *crew);

/* For the leader: runs `count` tasks, and returns the first failure with its message. */
be_status be_crew_for(be_crew *crew, size_t count, be_crew_fn *body, void *user);

/* Runs `lead` on one of the run's threads, with `workers` less one as its helpers. */
typedef be_status be_lead_fn(be_crew *crew, void *user);
struct be_run;
be_status be_run_with_crew(struct be_run *run, size_t workers, be_lead_fn *lead, void *user);

#endif
