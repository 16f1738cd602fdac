#!/bin/sh
# Counts a Linux command, then a function in firmware on a QEMU Cortex-R5, and profiles that
# firmware.
# Usage: demo.sh BUILD_FOLDER
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$(cd "$1" && pwd):$PATH
work=$(mktemp -d)
qemu=
status=0

# shellcheck disable=SC2317 # the trap calls it
finish() {
    if [ -n "$qemu" ]; then
        kill "$qemu" 2>/dev/null || true
        wait "$qemu" || true
    fi
    rm -rf "$work"
}
trap finish EXIT
trap 'exit 130' INT TERM HUP
cd "$work"

# One part's failure, such as a kernel that forbids counting, must not hide the other.
show() {
    printf '\n$ %s\n' "$*"
    "$@" 2>&1 || status=$?
}

seq 200000 >some.file
show pmukit stat -e task-clock,page-faults,instructions -r 5 -- gzip -k -f some.file

boards=$root/examples/boards
arm-none-eabi-gcc -mcpu=cortex-r5 -marm -O2 -g -ffreestanding -nostdlib -I"$root/examples" \
    -T "$boards/ram.ld" -Wl,--defsym=ram_start=0 "$boards/start_arm.S" "$boards/semihosting.c" \
    "$root/examples/firmware/fir.c" -lgcc -o fw.elf 2>build.log || { cat build.log >&2 && exit 1; }

set -- qemu-system-arm -M none -cpu cortex-r5 -m 16M -device loader,file=fw.elf,cpu-num=0 \
    -icount shift=0 -display none -monitor none -serial none -nic none

# A socket of its own, as port 1234 may be somebody's debugging session.
timeout 120 "$@" -gdb unix:qemu.sock,server=on,wait=off </dev/null >qemu.log 2>&1 &
qemu=$!
until [ -S qemu.sock ]; do
    kill -0 "$qemu" 2>/dev/null || { cat qemu.log >&2 && exit 1; }
    sleep 0.05
done
show pmukit stat --target gdb:qemu.sock --elf fw.elf --function fir --calls 20 -e instructions
show pmukit profile --target qemu --elf fw.elf --duration 2s -- "$@"
exit "$status"
