#!/bin/sh
# Runs build/app.elf on an emulated Cortex-M3, with a GDB server on the socket build/gdb.sock.
# -icount gives each instruction 64 ns, which is 1.6 cycles of the board's 25 MHz clock.
exec qemu-system-arm -M mps2-an385 -kernel build/app.elf -icount shift=6 \
    -gdb unix:build/gdb.sock,server=on,wait=off -semihosting-config enable=on,target=native \
    -display none -monitor none -serial none -nic none "$@"
