# Builds main.c for QEMU's mps2-an385, with the kernel that you name. docs/rtos.md has the command.
#
#   KERNEL_SOURCES   The kernel's .c files, with those of its port and its heap
#   KERNEL_INCLUDES  Its folders of headers, as -I options

BUILD_DIR = build
CPU = cortex-m3
LIBS = -lc
BOARDS = ../boards

# QEMU has no DWT. On a real Cortex-M4, this would be cortex-m4.
PMUKIT_CHIP = cortex-m-systick
include ../../pmukit.mk

CC = arm-none-eabi-gcc
CFLAGS = -Os -g -Wall

# It is always built anew, so that a changed option, such as PMUKIT_LEAN=1, takes effect.
.PHONY: app
app:
	$(if $(KERNEL_SOURCES),,$(error set KERNEL_SOURCES and KERNEL_INCLUDES, as docs/rtos.md shows))
	@mkdir -p $(BUILD_DIR)
	@$(CC) -mcpu=$(CPU) -mthumb $(CFLAGS) -ffunction-sections -fdata-sections \
	  -I. $(KERNEL_INCLUDES) $(PMUKIT_INCLUDES) $(PMUKIT_DEFINES) \
	  main.c $(BOARDS)/start_cortex_m.S $(BOARDS)/semihosting.c $(KERNEL_SOURCES) $(PMUKIT_SOURCES) \
	  -nostdlib -T $(BOARDS)/ram.ld -Wl,--defsym=ram_start=0,--gc-sections $(LIBS) -lgcc \
	  -o $(BUILD_DIR)/app.elf
	@echo "built $(BUILD_DIR)/app.elf"
