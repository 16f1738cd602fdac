#!/bin/sh
# Builds firmware for a Cortex-R5, runs it on QEMU, and prints what it printed.
#   measure.sh [COMPILER_OPTION...] SOURCE...
# What it builds stays in ./gate-build for the next run.
set -eu
root=$(cd -P "$(dirname "$0")/../.." && pwd)
boards=$root/examples/boards

cmake -S "$root" -B gate-build -DPMUKIT_CHIP=cortex-r5 \
    -DCMAKE_TOOLCHAIN_FILE="$root/examples/cmake_firmware/cortex-r5.cmake" >/dev/null
cmake --build gate-build >/dev/null

arm-none-eabi-gcc -mcpu=cortex-r5 -mthumb -O2 -ffreestanding -nostdlib \
    -I"$root/include" -I"$root/examples" -T "$boards/ram.ld" -Wl,--defsym=ram_start=0 \
    -Wl,--gc-sections,--no-warn-rwx-segments "$boards/start_arm.S" "$boards/semihosting.c" "$@" \
    gate-build/libpmukit.a -lgcc -o gate-build/firmware.elf

# QEMU counts instructions only with -icount.
timeout 120 qemu-system-arm -M none -cpu cortex-r5 -m 16M -icount shift=0 \
    -device loader,file=gate-build/firmware.elf,cpu-num=0 \
    -display none -monitor none -serial none -nic none \
    -chardev stdio,id=console -semihosting-config enable=on,chardev=console </dev/null
