#include "cli/report/samples.h"

#include "profile/sources.h"

static int start(report_samples *self, pmk_problem *problem)
{
    self->elf = elf_open_at(self->elf_path, self->elf_offset, problem);
    code_image *image = self->elf != NULL ? code_image_of_elf(self->elf, problem) : NULL;
    if (image == NULL)
        return -1;
    facts_set(&self->stacks.facts.name, self->elf_path);
    stacks_add_image(&self->stacks, image);
    self->log = ring_log_new(sample_reader_start(&self->reader, &self->stacks, self->elf));
    return 0;
}

int report_samples_take(report_samples *self, const record *found, pmk_problem *problem)
{
    self->were_found = true;
    if (self->elf_path == NULL)
        return 0;
    if (self->log == NULL && start(self, problem) != 0)
        return -1;
    return ring_log_take(self->log, found, problem);
}

int report_samples_finish(report_samples *self, profile_set *profiles, bool has_others,
                          pmk_problem *problem)
{
    static const char needs_elf[] = "the input has samples from firmware, which need the names of "
                                    "its functions: add --elf FILE";
    if (self->elf_path == NULL) {
        if (self->were_found && !has_others)
            return pmk_fail(problem, PMK_BAD_INPUT, "%s", needs_elf);
        if (self->were_found)
            note("%s", needs_elf);
        return 0;
    }
    ring_log *log = self->log;
    size_t incomplete = 0;
    self->log = NULL;
    if (log != NULL && ring_log_finish(log, &incomplete, problem) != 0)
        return -1;
    if (incomplete > 0)
        facts_note(&self->stacks.facts,
                   "the log lacks lines of %zu of the ring's reports, so samples may be missing: "
                   "it may be cut off or damaged",
                   incomplete);
    if (self->stacks.total.samples == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "the input has no samples, which --elf is for: %s",
                        self->were_found ? "check that the sampler's interrupt comes, and calls "
                                           "pmk_sample()"
                                         : "have the firmware call pmk_sampler_report_records()");
    profile made;
    profile_resolve(&made, &self->stacks);
    profile_read_sources(&made, &self->stacks);
    profile_set_add(profiles, &made);
    return 0;
}

void report_samples_free(report_samples *gone)
{
    pmk_problem ignored;
    if (gone->log != NULL)
        (void)ring_log_finish(gone->log, NULL, &ignored);
    sample_reader_free(&gone->reader);
    stacks_free(&gone->stacks);
    elf_close(gone->elf);
}
