# Firmware for QEMU's Cortex-R5, laid out as project generators do: all objects in one folder.
BUILD_DIR = build
CC = arm-none-eabi-gcc
MCU = -mcpu=cortex-r5 -mthumb
C_SOURCES = ../first_region.c ../boards/semihosting.c
C_INCLUDES = -I..

PMUKIT_CHIP = cortex-r5
include ../../pmukit.mk
C_SOURCES += $(PMUKIT_SOURCES)
C_INCLUDES += $(PMUKIT_INCLUDES)
C_DEFS += $(PMUKIT_DEFINES)

CFLAGS = $(MCU) $(C_DEFS) $(C_INCLUDES) -Os -Wall -ffreestanding -ffunction-sections -fdata-sections
LDFLAGS = $(MCU) -nostdlib -T../boards/ram.ld -Wl,--gc-sections,--defsym=ram_start=0
OBJECTS = $(addprefix $(BUILD_DIR)/,$(notdir $(C_SOURCES:.c=.o)))
vpath %.c $(sort $(dir $(C_SOURCES)))

$(BUILD_DIR)/firmware.elf: ../boards/start_arm.S $(OBJECTS)
	$(CC) $(LDFLAGS) $^ -lgcc -o $@

$(BUILD_DIR)/%.o: %.c Makefile | $(BUILD_DIR)
	$(CC) -c $(CFLAGS) $< -o $@

$(BUILD_DIR):
	mkdir -p $@
