#include "check.h"
#include "kernels/kernels.h"

void add_tests(TCase *tests);

int main(void) {
    TCase tests = {0};
    add_tests(&tests);
    printf("%s: %d passed\n", be_kernels_active()->name, tests.passed);
    return EXIT_SUCCESS;
}
