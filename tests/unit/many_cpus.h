/* Makes the runtime believe in more CPUs than the machine has, so that crews really have helpers.
 * Link with --wrap=be_team_cpus. */
#ifndef BE_TESTS_MANY_CPUS_H
#define BE_TESTS_MANY_CPUS_H

#include <besteffort/team.h>

size_t many_cpus(const be_team *team) __asm__("__wrap_be_team_cpus");

size_t many_cpus(const be_team *team) {
    return be_team_size(team);
}

#endif
