#!/bin/sh
# Checks and measures this machine, and writes report.md in the working folder. It needs nothing but
# glibc and a shell. With --quick, its inputs are tiny and its times mean nothing.
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
here=$(CDPATH='' cd -- "$here" && pwd) || exit
export PATH="$here/bin${PATH:+:$PATH}" BESTEFFORT_PLUGIN_PATH="$here/lib"
export LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}:/usr/local/nvidia/lib64"

# Containers often have NVIDIA's driver without the file that names it.
for named in /etc/OpenCL/vendors/*nvidia*.icd; do :; done
for driver in /usr/local/nvidia/lib64/libnvidia-opencl.so.1 /usr/lib64/libnvidia-opencl.so.1 \
    /usr/lib/*-linux-gnu/libnvidia-opencl.so.1; do
    [ ! -e "$driver" ] || [ -e "$named" ] || export OCL_ICD_VENDORS="${OCL_ICD_VENDORS:-$driver}"
done
exec survey "$@"
