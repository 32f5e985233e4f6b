#!/bin/bash
# The bundle, on a machine that has only glibc and a shell.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

test_the_bundle_runs_with_only_glibc_and_a_shell() {
    need_speed
    mkdir -p root/{bin,work}
    # A user who is not root gets a namespace in which to be.
    local enter=(chroot) library modules
    mapfile -t modules < <(compgen -G "$BUILD_DIR/plugins/opencl.so")
    ((EUID == 0)) || enter=(unshare --map-root-user chroot)
    "${enter[@]}" / true || skip 'chroot is not allowed'
    bash "$SOURCE_DIR/tests/bench/bundle/pack.sh" bundle.tar.gz "$BUILD_DIR"/{besteffort,tests/bench/bundle/survey} \
        "$BUILD_DIR"/templates/{kmeans,mf,skipgram,svm} "${modules[@]}"
    (($(stat -c %s bundle.tar.gz) < 15000000))
    tar -C root/work -xf bundle.tar.gz
    mv root/work/besteffort-bundle 'root/work/any where'
    cp -L /bin/sh root/bin/sh
    for library in $(ldd /bin/sh "$BUILD_DIR/besteffort" | grep -oE '/[^ ]*/(libc|libm|libtinfo|ld-linux[^ /]*)\.so[.0-9]*'); do
        cp -L --parents "$library" root
    done
    "${enter[@]}" root /bin/sh -c 'cd /work && "any where/run" --quick'
    expect_in root/work/report.md 'There is no OpenCL driver'
    expect_equal "$(grep -c ' same |$' root/work/report.md)" 11
    expect_equal "$(ls root/work)" $'any where\nreport.md'
    if besteffort info --json | jq -e '.devices["opencl:0"]' >/dev/null; then
        cc -D_GNU_SOURCE -shared -fPIC "$SOURCE_DIR/tests/cli/pretend_driver.c" -o driver.so -ldl
        PRETEND=single LD_PRELOAD=$PWD/driver.so 'root/work/any where/run' --quick
        expect_in report.md '--bins 4 -o` | agrees |'
        expect_in report.md '--nodata 77 -o` | **not checked**'
    fi
}

run_tests
