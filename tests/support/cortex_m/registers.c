/* The core's registers, as exception logic and a debugger reach them: whatever the privilege. */
#include <stdio.h>
#include <stdlib.h>

#include "chip.h"

enum {
    SELECT_PC = 15,
    SELECT_XPSR = 16,
    SELECT_MSP = 17,
    SELECT_PSP = 18,
    SELECT_MASKS = 20,
    SELECT_FPSCR = 33,
    SELECT_S0 = 64
};

void must(uc_err error)
{
    if (error != UC_ERR_OK) {
        fprintf(stderr, "the simulated Cortex-M failed: %s\n", uc_strerror(error));
        abort();
    }
}

uint32_t get_register(core *self, int number)
{
    uint32_t value = 0;
    must(uc_reg_read(self->engine, number, &value));
    return value;
}

void set_register(core *self, int number, uint32_t value)
{
    must(uc_reg_write(self->engine, number, &value));
}

/* Unicorn treats these as MRS and MSR, so the core is put in a handler for the moment. */
uint32_t get_special(core *self, int number)
{
    uint32_t exception = get_register(self, UC_ARM_REG_IPSR);
    set_register(self, UC_ARM_REG_IPSR, SVCALL);
    uint32_t value = get_register(self, number);
    set_register(self, UC_ARM_REG_IPSR, exception);
    return value;
}

void set_special(core *self, int number, uint32_t value)
{
    uint32_t exception = get_register(self, UC_ARM_REG_IPSR);
    set_register(self, UC_ARM_REG_IPSR, SVCALL);
    set_register(self, number, value);
    set_register(self, UC_ARM_REG_IPSR, exception);
}

void set_mode(core *self, uint32_t xpsr, uint32_t control)
{
    /* SPSEL can be written only in privileged thread mode. */
    set_special(self, UC_ARM_REG_CONTROL, 0);
    set_register(self, UC_ARM_REG_IPSR, 0);
    set_register(self, UC_ARM_REG_CONTROL, control);
    set_register(self, UC_ARM_REG_XPSR_NZCVQG, xpsr);
    /* Of the writes that change nothing, this one makes Unicorn notice the new mode. */
    set_register(self, UC_ARM_REG_APSR_NZCV, xpsr);
}

/* Unicorn takes the Thumb bit from the address. */
void set_pc(core *self, uint32_t address)
{
    bool thumb = (get_register(self, UC_ARM_REG_XPSR) & XPSR_THUMB) != 0;
    set_register(self, UC_ARM_REG_PC, (address & ~1U) | thumb);
}

static int selected_register(uint32_t selector)
{
    static const int after_r12[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_PC, UC_ARM_REG_XPSR};
    if (selector <= 12)
        return UC_ARM_REG_R0 + (int)selector;
    if (selector <= SELECT_XPSR)
        return after_r12[selector - 13];
    if (selector >= SELECT_S0 && selector < SELECT_S0 + 32)
        return UC_ARM_REG_S0 + (int)(selector - SELECT_S0);
    return selector == SELECT_FPSCR ? UC_ARM_REG_FPSCR : UC_ARM_REG_INVALID;
}

uint32_t read_selected(core *self, uint32_t selector)
{
    if (selector == SELECT_MSP || selector == SELECT_PSP)
        return get_special(self, selector == SELECT_MSP ? UC_ARM_REG_MSP : UC_ARM_REG_PSP);
    if (selector == SELECT_MASKS)
        return (get_register(self, UC_ARM_REG_CONTROL) & 7) << 24 |
               get_special(self, UC_ARM_REG_FAULTMASK) << 16 |
               get_special(self, UC_ARM_REG_BASEPRI) << 8 | get_special(self, UC_ARM_REG_PRIMASK);
    int number = selected_register(selector);
    return number == UC_ARM_REG_INVALID ? 0 : get_register(self, number);
}

void write_selected(core *self, uint32_t selector, uint32_t value)
{
    if (selector == SELECT_PC) {
        set_pc(self, value);
    } else if (selector == SELECT_XPSR) {
        set_mode(self, value, get_register(self, UC_ARM_REG_CONTROL));
    } else if (selector == SELECT_MSP || selector == SELECT_PSP) {
        set_special(self, selector == SELECT_MSP ? UC_ARM_REG_MSP : UC_ARM_REG_PSP, value & ~3U);
    } else if (selector == SELECT_MASKS) {
        set_special(self, UC_ARM_REG_PRIMASK, value & 1);
        set_special(self, UC_ARM_REG_BASEPRI, value >> 8 & 0xFF);
        set_special(self, UC_ARM_REG_FAULTMASK, value >> 16 & 1);
        set_mode(self, get_register(self, UC_ARM_REG_XPSR), value >> 24);
    } else if (selected_register(selector) != UC_ARM_REG_INVALID) {
        set_register(self, selected_register(selector), value);
    }
}
