#!/bin/sh
# Runs logger.elf on an emulated Cortex-R5, with any further options for QEMU.
# -icount makes QEMU count instructions, and do the same in every run.
exec qemu-system-arm -M none -cpu cortex-r5 -m 16M -device loader,file=logger.elf,cpu-num=0 \
    -icount shift=0,sleep=off -display none -monitor none -serial none -nic none \
    -semihosting-config enable=on,target=native "$@"
