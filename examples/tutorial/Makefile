# Builds the tutorial's firmware for QEMU's Cortex-R5, and the same program for Linux.

BOARDS = ../boards

logger.elf: logger.c
	@arm-none-eabi-gcc -mcpu=cortex-r5 -marm -O2 -g -ffreestanding -nostdlib -I.. \
	  -T $(BOARDS)/ram.ld -Wl,--defsym=ram_start=0 -z separate-code \
	  $(BOARDS)/start_arm.S $(BOARDS)/semihosting.c $< -lgcc -o $@

logger: logger.c
	@$(CC) -O2 -g -fno-omit-frame-pointer -DMESSAGES=200000 -I.. $(BOARDS)/host.c $< -o $@
