/* A program's own options. */
#include "base/number.h"
#include "base/option.h"

#include <besteffort/options.h>

#include <string.h>

static be_status set(const be_parameter *parameter, const char *value) {
    if (!parameter->count == !parameter->real || !(parameter->least <= parameter->most) ||
        (parameter->count && !(parameter->least >= 0 && parameter->most < 0x1p64)))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "the parameter %s needs a range, and one place for its value",
                       parameter->name);
    if (!value)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s needs a value", parameter->name);
    if (parameter->count)
        return be_option_count(parameter->name, value, (size_t)parameter->least,
                               (size_t)parameter->most, parameter->count);
    double real;
    if (!be_parse_real(value, strlen(value), &real) || real < parameter->least ||
        real > parameter->most)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s takes a number from %g to %g, not '%s'",
                       parameter->name, parameter->least, parameter->most, value);
    *parameter->real = real;
    return BE_OK;
}

static const be_parameter *find(const be_parameter *parameters, const char *word) {
    if (strncmp(word, "--", 2) != 0)
        return NULL;
    size_t length = strcspn(word + 2, "=");
    for (; parameters->name; parameters++)
        if (strlen(parameters->name) == length && memcmp(parameters->name, word + 2, length) == 0)
            return parameters;
    return NULL;
}

be_status be_parameters_parse(const be_parameter *parameters, int *argc, char **argv) {
    BE_REQUIRE(parameters, argc, argv);
    int kept = *argc > 0;
    for (int i = 1; i < *argc; i++) {
        const be_parameter *parameter = find(parameters, argv[i]);
        const char *equals = strchr(argv[i], '=');
        if (!parameter)
            argv[kept++] = argv[i];
        else
            BE_TRY(set(parameter, equals ? equals + 1 : i + 1 < *argc ? argv[++i] : NULL));
    }
    if (kept < *argc)
        argv[kept] = NULL;
    *argc = kept;
    return BE_OK;
}
