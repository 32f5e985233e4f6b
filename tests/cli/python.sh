#!/bin/bash
# Runs tests/python with pytest, on the package put together from this build's library.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

test_the_package_passes_its_tests() {
    [[ -e $BUILD_DIR/.libs/libbesteffort.so ]] || skip 'built without the shared library'
    if is_sanitized; then skip 'Python is linked without the sanitizers'; fi
    find_python 'cffi, pandas, pytest, sklearn, tqdm'
    "$FOUND_PYTHON" "$SOURCE_DIR/src/python/assemble.py" "$BUILD_DIR" package
    PYTHONPATH=$PWD/package "$FOUND_PYTHON" -m pytest -q -p no:cacheprovider "$SOURCE_DIR/tests/python" |
        tee "$BUILD_DIR/tests/cli/pytest.out"
}

run_tests
