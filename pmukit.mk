# The library's firmware sources, for a project that GNU Make builds. Set these, then include it:
#
#   PMUKIT_CHIP     The chip, such as cortex-m4. Required.
#   PMUKIT_LEAN     The most events in a set, for the lean build.
#   PMUKIT_BASEPRI  On a Cortex-M, masks interrupts by this priority instead of all of them.
#   PMUKIT_UNITS    The kinds given to pmk_add_unit(): arm-pmu, dmc620, iop310-pmon, qoriq.
#   PMUKIT_COMPAT   The compatibility libraries to add: mon, iop310.
#
# It gives PMUKIT_SOURCES, and PMUKIT_INCLUDES and PMUKIT_DEFINES for all of the project's sources.
# If one of those has the name of one of the library's, such as clock.c, link PMUKIT_OBJECTS in
# place of compiling PMUKIT_SOURCES: they are built in PMUKIT_BUILD_DIR with CC and CFLAGS.

PMUKIT_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
PMUKIT_BUILD_DIR ?= build/pmukit

# ---- What each chip needs besides src/core; tests/builds/test_makefile_projects.py checks it ----

pmukit_arm := catalogue/arm_common catalogue/arm_portable drivers/arm_check drivers/arm_emulator \
  drivers/arm_plan drivers/arm_pmu drivers/arm_probe drivers/arm_registers
pmukit_arm32 := $(pmukit_arm) routes/native/arm32 routes/native/lean_arm
pmukit_arm64 := $(pmukit_arm32) routes/native/aarch64
pmukit_e500 := catalogue/e500_events drivers/e500 drivers/freescale routes/native/powerpc

pmukit_unit_arm_pmu := catalogue/arm $(pmukit_arm)
pmukit_unit_dmc620 := catalogue/dmc620_events drivers/dmc620
pmukit_unit_iop310_pmon := catalogue/iop310 drivers/iop310_pmon drivers/xscale
pmukit_unit_qoriq := catalogue/qoriq_events drivers/freescale drivers/qoriq

pmukit_chips :=
pmukit_row = $(eval pmukit_chips += $1)$(foreach chip,$1,$(eval pmukit_chip_$(chip) := $2))

$(call pmukit_row,arm,catalogue/arm $(pmukit_arm64))
$(call pmukit_row,cortex_r4 cortex_r5,catalogue/cortex_r4_r5 $(pmukit_arm32))
$(call pmukit_row,cortex_r7 cortex_r8,catalogue/cortex_r7_r8 $(pmukit_arm32))
$(call pmukit_row,cortex_r52,catalogue/cortex_r52 $(pmukit_arm32))
$(call pmukit_row,cortex_r52plus cortex_a5 cortex_a8 cortex_a17 cortex_a32, \
  catalogue/arm_other_cores $(pmukit_arm32))
$(call pmukit_row,cortex_r82 cortex_a35,catalogue/arm_other_cores $(pmukit_arm64))
$(call pmukit_row,cortex_a7,catalogue/cortex_a7_a53 $(pmukit_arm32))
$(call pmukit_row,cortex_a9,catalogue/cortex_a9 $(pmukit_arm32))
$(call pmukit_row,cortex_a15,catalogue/cortex_a15 $(pmukit_arm32))
$(call pmukit_row,cortex_a53,catalogue/cortex_a7_a53 $(pmukit_arm64))
$(call pmukit_row,cortex_a55,catalogue/cortex_a55 $(pmukit_arm64))
$(call pmukit_row,cortex_a57 cortex_a72,catalogue/cortex_a57_a72 $(pmukit_arm64))
$(call pmukit_row,cortex_a76 neoverse_n1,catalogue/neoverse_n1_a76 $(pmukit_arm64))
$(call pmukit_row,cortex_m cortex_m3 cortex_m4 cortex_m7 cortex_m33, \
  catalogue/cortex_m_events drivers/dwt routes/native/cortex_m routes/native/lean_dwt)
$(call pmukit_row,cortex_m_systick cortex_m0 cortex_m0plus cortex_m23, \
  catalogue/cortex_m0_m23 drivers/systick drivers/systick_timer routes/native/cortex_m \
  routes/native/lean_systick)
$(call pmukit_row,cortex_m55 cortex_m85, \
  catalogue/cortex_m55_m85 $(pmukit_arm) routes/native/cortex_m)
$(call pmukit_row,riscv riscv_sscofpmf qemu_riscv qemu_riscv_sscofpmf, \
  catalogue/riscv_events drivers/riscv routes/native/riscv_csr routes/native/lean_riscv)
$(call pmukit_row,esp32_c2 esp32_c3 esp32_c6 esp32_h2, \
  catalogue/esp32 drivers/espressif routes/native/espressif_csr routes/native/lean_espressif)
$(call pmukit_row,ppc750 rad750,catalogue/ppc750_events drivers/ppc750 routes/native/powerpc)
$(call pmukit_row,e500 e500v1 e500v2,$(pmukit_e500))
$(call pmukit_row,mpc8540,catalogue/mpc8540 $(pmukit_e500) $(pmukit_unit_qoriq))
$(call pmukit_row,p1013 p1022,catalogue/p1022 $(pmukit_e500) $(pmukit_unit_qoriq))
$(call pmukit_row,iop310,$(pmukit_unit_iop310_pmon) routes/native/xscale_cp14)
$(call pmukit_row,dmc620,$(pmukit_unit_dmc620) routes/native/arm32 routes/native/aarch64)

# ---- The project's choice ----

pmukit_chip := $(subst -,_,$(strip $(PMUKIT_CHIP)))
pmukit_units := $(subst -,_,$(PMUKIT_UNITS))

ifeq ($(pmukit_chip_$(pmukit_chip)),)
$(error pmukit has no chip '$(strip $(PMUKIT_CHIP))'. Before including pmukit.mk, set PMUKIT_CHIP \
  to one of: $(subst _,-,$(sort $(pmukit_chips))))
endif
$(foreach unit,$(pmukit_units),$(if $(pmukit_unit_$(unit)),, \
  $(error pmukit has no unit '$(unit)'. PMUKIT_UNITS takes: arm-pmu dmc620 iop310-pmon qoriq)))
$(foreach name,$(filter-out mon iop310,$(PMUKIT_COMPAT)), \
  $(error pmukit has no firmware library '$(name)'. PMUKIT_COMPAT takes: mon iop310))

pmukit_files := routes/native/chip routes/native/memory $(pmukit_chip_$(pmukit_chip)) \
  $(foreach unit,$(pmukit_units),$(pmukit_unit_$(unit))) \
  $(if $(filter iop310,$(PMUKIT_COMPAT)),drivers/iop310_pmon) \
  $(if $(and $(filter mon,$(PMUKIT_COMPAT)),$(filter %/powerpc,$(pmukit_chip_$(pmukit_chip)))), \
    drivers/ppc750)

pmukit_sources := $(sort $(pmukit_files:%=$(PMUKIT_DIR)/src/%.c) \
  $(wildcard $(PMUKIT_DIR)/src/core/*.c $(PMUKIT_COMPAT:%=$(PMUKIT_DIR)/src/compat/%/*.c)))

# A generated Makefile has listed C_SOURCES by now, and puts all objects in one folder. The linker's
# complaint about two of one name would not tell the cause, so the first use of the sources does.
pmukit_clashes := $(filter $(notdir $(pmukit_sources)), \
  $(notdir $(filter-out $(pmukit_sources),$(C_SOURCES))))
pmukit_warn = $(if $(pmukit_clashes),$(warning pmukit also has a source named $(pmukit_clashes). \
  If objects share a folder, link PMUKIT_OBJECTS in place of compiling PMUKIT_SOURCES) \
  $(eval pmukit_clashes :=))

PMUKIT_SOURCES = $(strip $(pmukit_warn) $(pmukit_sources))
PMUKIT_INCLUDES := -I$(PMUKIT_DIR)/include -I$(PMUKIT_DIR)/src \
  $(PMUKIT_COMPAT:%=-I$(PMUKIT_DIR)/include/compat/%)
PMUKIT_DEFINES := -DPMUKIT_CHIP=$(pmukit_chip) \
  $(foreach name,PMUKIT_LEAN PMUKIT_BASEPRI,$(addprefix -D$(name)=,$($(name))))
PMUKIT_OBJECTS := $(pmukit_sources:$(PMUKIT_DIR)/src/%.c=$(PMUKIT_BUILD_DIR)/%.o)

# A pattern rule, so that it never becomes the project's default goal.
$(PMUKIT_BUILD_DIR)/%.o: $(PMUKIT_DIR)/src/%.c $(MAKEFILE_LIST)
	mkdir -p $(@D)
	$(CC) -c $(CFLAGS) $(PMUKIT_DEFINES) $(PMUKIT_INCLUDES) $< -o $@
