#!/bin/bash
# The NEON kernels against their references, under qemu-user.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

test_the_neon_kernels_match_the_reference() {
    for tool in aarch64-linux-gnu-gcc qemu-aarch64; do
        command -v $tool >/dev/null || skip "$tool is not installed"
    done
    aarch64-linux-gnu-gcc -E -include stdio.h - </dev/null >/dev/null || skip 'the C library for aarch64 is not installed'
    if is_sanitized; then skip 'this does not use the build'; fi
    local compile=(aarch64-linux-gnu-gcc -std=c11 -O2 -ffp-contract=off -D_GNU_SOURCE -Wall -Wextra -Werror
        -include "$BUILD_DIR/config.h" -I"$SOURCE_DIR"/{src/include,tests/cross} -iquote "$SOURCE_DIR/src")
    "${compile[@]}" -Wconversion -c "$SOURCE_DIR"/src/{kernels/*.c,base/{cgroup,error,memory,number}.c} "$SOURCE_DIR/tests/cross/main.c"
    for name in kernels embedding_kernels integer_kernels dense_kernels row_kernels; do
        "${compile[@]}" -static "$SOURCE_DIR/tests/unit/$name.c" ./*.o -lm -o $name
        qemu-aarch64 $name | tee out
        grep -q '^neon: [1-9]' out
    done

    # Training at 16 bits ends in this machine's bytes. The linker drops all that needs a library.
    rm main.o
    "${compile[@]}" -static -idirafter /usr/include -ffunction-sections -Wl,--gc-sections ./*.o \
        "$SOURCE_DIR"/{tests/cross/{train_basic,one_thread},src/ssi/{basic,basic_fixed,task},src/runtime/{,integer_}batch}.c \
        -lm -o train_basic
    qemu-aarch64 train_basic | tee out
    grep -q '^[1-9][0-9]* writes, saturated 0' out
    "$BUILD_DIR/tests/cross/train_basic" | cmp - out
}

run_tests
