/* Rings that firmware wrote to its log, as records of the scope "ring". */
#ifndef PMK_RING_LOG_H
#define PMK_RING_LOG_H

#include "results/record.h"
#include "ring/trace.h"

typedef struct ring_log ring_log;

/* For what pmk_trace_report_records() wrote. It needs no ELF file. The reader must outlive it. */
ring_log *ring_log_of_trace(trace_reader *reader);

/* For the rings of the kind that the sink takes. */
ring_log *ring_log_new(ring_sink sink);

/* Whether pmk_trace_report_records() wrote the record, or pmk_sampler_report_records(). */
bool record_is_of_trace_ring(const record *found);
bool record_is_of_sample_ring(const record *found);

/* Give it each record of a log in turn, from read_record_file(); it passes over those that are not
 * its own. Damaged and missing lines become gaps. Returns 0 or -1. */
int ring_log_take(ring_log *self, const record *found, pmk_problem *problem);

/* Decodes what is left, and frees the log. Fails if it had ring records, and none could be used.
 * Unless it is null, *incomplete gets the number of reports that lack a line. */
int ring_log_finish(ring_log *self, size_t *incomplete, pmk_problem *problem);

#endif
