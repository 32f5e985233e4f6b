#!/bin/bash
# pack.sh ARCHIVE PROGRAM...: packs programs and modules with every library of theirs but glibc's.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
root=$folder/besteffort-bundle
mkdir -p "$root"/{bin,lib}
install "$(dirname "$0")/run.sh" "$root/run"

for file in "${@:2}"; do
    if [[ $file == *.so ]]; then install -s "$file" "$root/lib"; else install -s "$file" "$root/bin"; fi
done
ldd "${@:2}" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|pthread|rt)\.so/ { print $1, $3 }' | sort -u |
    while read -r name path; do
        if [[ $name == libicudata.so.* ]]; then
            # libxml2 links ICU, whose 30 MB of tables it needs only for encodings that iconv lacks.
            echo "const char icudt${name##*.}_dat[64];" | cc -shared -fPIC -x c - -o "$root/lib/$name"
        else
            install -s "$path" "$root/lib/$name"
        fi
    done
tar -C "$folder" --owner=0 --group=0 -czf "$1" besteffort-bundle
echo "$1: $(du -m "$1" | cut -f 1) MB. Unpack it anywhere, and start besteffort-bundle/run."
