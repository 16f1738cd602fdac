/* The little of QEMU's plugin interface that is used here, declared from its manual. QEMU's
 * executable provides these functions. Its objects are opaque, and its enumerations are ints. */
#ifndef PMK_PLUGIN_QEMU_API_H
#define PMK_PLUGIN_QEMU_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct qemu_block qemu_block;
typedef struct qemu_instruction qemu_instruction;
typedef struct qemu_scoreboard qemu_scoreboard;

typedef struct qemu_facts {
    const char *target_name;
    int oldest_interface, interface;
    bool is_system;
    int cores, most_cores;
} qemu_facts;

/* A 64-bit counter for each core. */
typedef struct qemu_counter {
    qemu_scoreboard *board;
    size_t offset;
} qemu_counter;

enum {
    QEMU_NO_REGISTERS = 0,
    QEMU_ADD = 0,
    QEMU_LOADS_AND_STORES = 3,
    QEMU_COPIES_CODE = 3, /* from this interface on, qemu_plugin_insn_data() fills a buffer */
    QEMU_MIXES_CORES = 4
};

typedef void qemu_on_run(unsigned core, void *user);
typedef void qemu_on_access(unsigned core, uint32_t details, uint64_t address, void *user);
typedef size_t qemu_code_copier(const qemu_instruction *of, void *to, size_t size);
typedef const void *qemu_code_getter(const qemu_instruction *of);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*call)(uint64_t, qemu_block *));
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*call)(uint64_t, void *), void *user);
void qemu_plugin_register_vcpu_tb_exec_cb(qemu_block *on, qemu_on_run *call, int flags, void *user);
void qemu_plugin_register_vcpu_insn_exec_cb(qemu_instruction *on, qemu_on_run *call, int flags,
                                            void *user);
void qemu_plugin_register_vcpu_mem_cb(qemu_instruction *on, qemu_on_access *call, int flags,
                                      int accesses, void *user);
size_t qemu_plugin_tb_n_insns(const qemu_block *of);
qemu_instruction *qemu_plugin_tb_get_insn(const qemu_block *of, size_t index);
uint64_t qemu_plugin_insn_vaddr(const qemu_instruction *of);
size_t qemu_plugin_insn_size(const qemu_instruction *of);
void qemu_plugin_insn_data(void); /* a qemu_code_getter or a qemu_code_copier */

/* Before QEMU 9. */
__attribute__((weak)) void qemu_plugin_register_vcpu_insn_exec_inline(qemu_instruction *on,
                                                                      int operation, void *counter,
                                                                      uint64_t value);

/* From QEMU 9. */
__attribute__((weak)) void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(qemu_instruction *on,
                                                                               int operation,
                                                                               qemu_counter counter,
                                                                               uint64_t value);
__attribute__((weak)) qemu_scoreboard *qemu_plugin_scoreboard_new(size_t size);
__attribute__((weak)) void *qemu_plugin_scoreboard_find(qemu_scoreboard *in, unsigned core);

/* What QEMU looks for in a plugin. */
__attribute__((visibility("default"))) extern int qemu_plugin_version;
__attribute__((visibility("default"))) int
qemu_plugin_install(uint64_t plugin, const qemu_facts *facts, int count, char **arguments);

#endif
