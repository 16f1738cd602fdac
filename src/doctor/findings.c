#include "doctor/findings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"

#define FORMAT_VERSION 1
#define LAST_RESORT "check --target, --chip and --pmu, and that the unit has power and a clock"

static const char *const severity_names[] = {"ok", "note", "warning", "problem"};

void found(diagnosis *into, enum severity severity, const char *check, const char *unit,
           const char *fix, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t index = 0; index < into->count; index++) {
        if (same_text(into->findings[index].text, text) &&
            same_text(into->findings[index].unit, unit))
            return;
    }
    into->findings = reallocate(into->findings, into->count + 1, sizeof *into->findings);
    into->findings[into->count++] =
        (finding){severity, check, copy_string(unit), copy_string(text), copy_string(fix)};
}

void found_sentence(diagnosis *into, enum severity severity, const char *check, const char *unit,
                    const char *subject, const char *sentence)
{
    const char *remedy = NULL;
    for (const char *at = sentence; (at = strstr(at, ": ")) != NULL; at++)
        remedy = at;
    found(into, severity, check, unit, remedy != NULL ? remedy + 2 : LAST_RESORT, "%s%s%.*s",
          subject != NULL ? subject : "", subject != NULL ? ": " : "",
          (int)(remedy != NULL ? (size_t)(remedy - sentence) : strlen(sentence)), sentence);
}

bool diagnosis_can_count(const diagnosis *of)
{
    for (size_t index = 0; index < of->count; index++) {
        if (of->findings[index].severity == SEVERITY_PROBLEM)
            return false;
    }
    return true;
}

void diagnosis_write_text(const diagnosis *of, buffer *to)
{
    buffer_put(to, "Target: ");
    buffer_sanitized(to, of->target);
    if (of->chip != NULL) {
        buffer_put(to, of->emulated ? ", an emulated " : ", chip ");
        buffer_sanitized(to, of->chip);
    }
    buffer_put(to, "\n\n");
    for (size_t index = 0; index < of->count; index++) {
        const finding *each = &of->findings[index];
        buffer_print(to, "  %-7s  ", severity_names[each->severity]);
        if (each->unit != NULL) {
            buffer_sanitized(to, each->unit);
            buffer_put(to, ": ");
        }
        buffer_sanitized(to, each->text);
        if (each->fix != NULL) {
            buffer_put(to, "\n           fix: ");
            buffer_sanitized(to, each->fix);
        }
        buffer_put(to, "\n");
    }
    buffer_print(to, "\nHardware events %s count.\n", diagnosis_can_count(of) ? "can" : "cannot");
}

void diagnosis_write_json(const diagnosis *of, buffer *to)
{
    pmk_writer writer;
    pmk_writer_start(&writer, buffer_write, to);
    writer.fresh = true;
    pmk_json_open(&writer, NULL, '{');
    pmk_json_unsigned(&writer, "pmukit_doctor", FORMAT_VERSION);
    pmk_json_string(&writer, "target", of->target);
    pmk_json_string(&writer, "chip", of->chip);
    if (of->emulated)
        pmk_json_literal(&writer, "emulated", "true");
    pmk_json_literal(&writer, "can_count", diagnosis_can_count(of) ? "true" : "false");
    pmk_json_open(&writer, "findings", '[');
    for (size_t index = 0; index < of->count; index++) {
        const finding *each = &of->findings[index];
        pmk_json_open(&writer, NULL, '{');
        pmk_json_string(&writer, "severity", severity_names[each->severity]);
        pmk_json_string(&writer, "check", each->check);
        pmk_json_string(&writer, "pmu", each->unit);
        pmk_json_string(&writer, "text", each->text);
        pmk_json_string(&writer, "fix", each->fix);
        pmk_json_close(&writer, '}');
    }
    pmk_json_close(&writer, ']');
    pmk_json_close(&writer, '}');
    buffer_put(to, "\n");
}

void diagnosis_free(diagnosis *gone)
{
    for (size_t index = 0; index < gone->count; index++) {
        free(gone->findings[index].unit);
        free(gone->findings[index].text);
        free(gone->findings[index].fix);
    }
    free(gone->findings);
    free(gone->chip);
}
