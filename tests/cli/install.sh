#!/bin/bash
# What 'make install' gives, in a prefix that the build was not configured for.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

PREFIX=$(mktemp -d)
trap 'rm -rf "$PREFIX"' EXIT
export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
unset BESTEFFORT_PLUGIN_PATH

install_once() {
    [[ -e $BUILD_DIR/.libs/libbesteffort.so ]] || skip 'built without the shared library'
    [[ -e $PREFIX/bin ]] || MAKEFLAGS='' make -C "$BUILD_DIR" install prefix="$PREFIX" DESTDIR= >/dev/null
}

test_the_installed_command_runs_and_finds_its_modules() {
    install_once
    make_documents
    PATH=$PREFIX/bin:$PATH
    besteffort corpus build text --links links.tsv -o c
    besteffort ssi train c --dim 16 -o model
    besteffort ssi search model c comet --top 1 | grep 'Page 0[45]'
    besteffort info >out
    for module in "$BUILD_DIR"/plugins/*.so; do
        [[ ! -e $module ]] || [[ -e $PREFIX/lib/besteffort/${module##*/} && $(<out) != *"${module##*/} is not"* ]]
    done
}

test_the_libraries_are_versioned_and_export_only_their_own_names() {
    install_once
    objdump -p "$PREFIX/lib/libbesteffort.so" | grep 'SONAME *libbesteffort\.so\.[0-9]'
    nm -D --defined-only --format=just-symbols "$PREFIX/lib/libbesteffort.so" | LC_ALL=C sort >exported
    expect_equal "$(list_released symbols | LC_ALL=C comm -23 - exported)" ''
    sed -nE 's/^BE_API [^(]*\b(be_[a-z0-9_]+)\(.*/\1/p' "$PREFIX"/include/besteffort/*.h | LC_ALL=C sort |
        diff - exported
    nm -g --defined-only "$PREFIX/lib/libbesteffort.a" | awk '$2 ~ /[TDBR]/ && tolower($3) !~ /^be_/' >foreign
    [[ ! -s foreign ]] || fail "$(cat foreign)"
}

test_each_header_compiles_alone_as_c_and_as_cpp() {
    install_once
    for header in "$SOURCE_DIR"/src/include/besteffort/*.h; do
        echo "#include <besteffort/${header##*/}>" >alone
        cc -x c -std=c11 -Wall -Wextra -Werror -fsyntax-only -I"$PREFIX/include" alone
        c++ -x c++ -std=c++11 -Wall -Wextra -Werror -fsyntax-only -I"$PREFIX/include" alone
    done
}

test_the_templates_build_with_pkg_config_alone() {
    install_once
    make_points
    read -ra shared < <(pkg-config --cflags --libs besteffort)
    for name in svm kmeans mf skipgram reciprocal; do
        cc "$PREFIX/share/doc/besteffort/templates/$name.c" "${shared[@]}" -o $name
    done
    ./svm points | cmp - <(svm points)
    ./kmeans points 3 | cmp - <(kmeans points 3)
    read -ra static < <(pkg-config --cflags --libs --static besteffort | sed 's/-lbesteffort/-l:libbesteffort.a/')
    cc "$SOURCE_DIR/templates/svm.c" "${static[@]}" -o static
    ./static points | cmp - <(svm points)
    if [[ -e $BUILD_DIR/plugins/mpi.so ]]; then ./svm points --backend mpi | cmp - <(svm points); fi
}

# Each archive holds a release's headers and some of its templates.
test_the_programs_of_every_release_give_the_weights_that_they_gave() {
    install_once
    make_points
    for release in "$SOURCE_DIR"/tests/released/*/; do
        rm -rf include templates && tar xf "$release/programs.tar.gz"
        for source in templates/*.c; do
            cc -O2 -ffp-contract=off -Iinclude "$source" -L"$PREFIX/lib" -lbesteffort -lm -o "$(basename "$source" .c)"
        done
        LD_LIBRARY_PATH=$PREFIX/lib bash "$release/programs.sh" | diff - "$release/programs.txt"
    done
}

test_every_command_has_a_man_page_and_completes() {
    install_once
    expect_equal "$(find "$PREFIX/share/man/man1" -name '*.1' | wc -l)" $(($(list_commands | wc -l) + 1))
    expect_in "$PREFIX/share/man/man1/besteffort-ssi-train.1" '.B \&\-\-drop\-read=X'
    expect_in "$PREFIX/share/man/man1/besteffort-study.1" '\-\-from'
    # shellcheck source=apps/completion.sh
    . "$PREFIX/share/bash-completion/completions/besteffort"
    completions() {
        COMP_WORDS=(besteffort "$@") COMP_CWORD=$#
        _besteffort
        echo "${COMPREPLY[*]}"
    }
    expect_equal "$(completions gl)/$(completions ssi tr)" glvq/train
    expect_equal "$(completions ssi train c --drop-r)/$(completions rerank --vo)" --drop-read/--votes
    expect_equal "$(completions ssi train c --mode re)" relaxed
}

run_tests
