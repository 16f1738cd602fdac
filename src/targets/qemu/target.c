/* The target qemu: an emulator that pmukit starts itself, with its plugin. */
#include "targets/qemu/launch.h"

static int attach(target *self, const char *address, pmk_problem *problem)
{
    if (*address != '\0')
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--target qemu takes no address: give QEMU's command line after --, or "
                        "reach a running QEMU with --target gdb:%s",
                        address);
    self->context->config.emulated = true;
    return 0;
}

const target_scheme qemu_scheme = {
    .name = "qemu", .attach = attach, .prepare_emulator = qemu_prepare};
