#!/bin/bash
# ./bootstrap, on a mock of a Debian release that lacks some packages.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

# mock_release PACKAGE...: nothing is installed, and these cannot be.
mock_release() {
    mkdir mocks build
    cp "$SOURCE_DIR/bootstrap" . && touch configure build/Makefile
    printf '%s\n' "$@" >lacking
    printf '#!/bin/sh\n%s\n' 'exit 1' >mocks/dpkg-query
    printf '#!/bin/sh\n%s\n' 'exec "$@"' >mocks/sudo
    printf '#!/bin/sh\n%s\n' 'echo "$@" >>made' >mocks/make
    printf '#!/bin/sh\n%s\n' 'echo "$@" | grep -qwFf lacking && exit 100; echo "$@" >>installed' >mocks/apt-get
    mkdir -p build/python/bin && cp mocks/apt-get build/python/bin/python
    chmod +x configure mocks/* build/python/bin/python
    PATH=$PWD/mocks:$PATH
}

test_check_and_bench_go_on_without_an_optional_package() {
    mock_release oclgrind python3-gensim bm25s
    bash bootstrap check 2>err
    bash bootstrap bench 2>>err
    for package in oclgrind python3-gensim; do expect_in err "going on without $package;"; done
    expect_in err 'going on without bm25s'
    for package in libtbb-dev qemu-user python3-opencv pytrec-eval-terrier; do expect_in installed $package; done
    expect_in made ' check '
    expect_in made ' bench '
}

test_a_package_that_the_build_needs_is_not_optional() {
    mock_release libtbb-dev
    expect_failure 100 '' sh -c 'echo >&2 && bash bootstrap check'
    [[ ! -e made ]]
}

test_a_failure_beside_the_compiler_is_not_lost() {
    mock_release shellcheck
    MORE_PACKAGES=shellcheck expect_failure 100 '' sh -c 'echo >&2 && bash bootstrap build'
    [[ -e made ]]
}

run_tests
