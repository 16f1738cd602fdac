#!/bin/bash
# Runs clang-tidy on one file, as the build compiles it or else as the firmware that it is.
set -u -o pipefail
build=$1
file=$2

firmware() {
    flags=(-- "--target=$1" "-DPMUKIT_CHIP=$2" "${@:3}" -std=c99 -ffreestanding -Iinclude -Isrc
        -Iexamples -Itests)
}

case $file in
src/routes/native/memory.c | examples/boards/host.c) flags=(-p "$build") ;;
src/routes/native/*aarch64*) firmware aarch64-none-elf cortex_a53 ;;
examples/freertos/* | tests/rtos/kernel/* | tests/rtos/mon_tasks.c | tests/rtos/report_and_exit.c)
    firmware thumbv6m-none-eabi cortex_m0 -Iexamples/freertos -Itests/rtos/kernel -Iinclude/compat/mon
    ;;
src/routes/native/lean_espressif.c) firmware riscv32-none-elf esp32_c3 -DPMUKIT_LEAN=1 ;;
src/routes/native/lean_riscv.c) firmware riscv32-none-elf riscv -DPMUKIT_LEAN=2 ;;
src/routes/native/lean_systick.c) firmware thumbv6m-none-eabi cortex_m0 -DPMUKIT_LEAN=1 ;;
src/routes/native/espressif* | tests/firmware/espressif.c) firmware riscv32-none-elf esp32_c3 ;;
src/drivers/systick*.c) firmware thumbv6m-none-eabi cortex_m0 ;;
src/routes/native/*riscv*) firmware riscv32-none-elf riscv ;;
src/routes/native/*powerpc*) firmware powerpc-none-eabi ppc750 ;;
src/routes/native/*xscale*) firmware armv5te-none-eabi iop310 ;;
src/core/trace.c | bench/firmware/rings.c) firmware thumbv7em-none-eabi cortex_m4 ;;
src/routes/native/*cortex_m* | tests/firmware/cortex_m*) firmware thumbv7em-none-eabi cortex_m4 ;;
examples/load_riscv.c) firmware riscv32-none-elf riscv ;;
examples/compat/iop310.c | tests/firmware/iop310*) firmware armv5te-none-eabi iop310 -Iinclude/compat/iop310 ;;
tests/qemu/cores.c) firmware riscv64-none-elf riscv -Dnoipa=noinline ;;
tests/qemu/* | bench/firmware/mixed_work.c)
    firmware thumbv7em-none-eabi cortex_m4 -Dnoipa=noinline -DSCENE=recursion -DSIZE=1
    ;;
tests/promise/freertos_tasks.c)
    firmware thumbv7em-none-eabi cortex_m4 -std=c11 -Iexamples/freertos -Itests/rtos/kernel
    ;;
tests/promise/memory.c) firmware armv7a-none-eabi cortex_a15 '-DEVENTS="cycles"' ;;
tests/firmware/mon.c) firmware armv7a-none-eabi cortex_a15 -Iinclude/compat/mon ;;
src/routes/native/* | examples/boards/* | examples/firmware/* | examples/gate/* | */firmware/*)
    firmware armv7a-none-eabi cortex_a15
    ;;
tests/fuzz/* | tests/preload/*) flags=(-- -std=c11 -D_GNU_SOURCE -Iinclude -Isrc -I.) ;;
*) flags=(-p "$build") ;;
esac
clang-tidy --quiet "$file" "${flags[@]}" 2>&1 | { grep -Ev '^[0-9]+ warnings? generated' || true; }
