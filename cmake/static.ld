/* The static command throws nothing and cancels no thread, so it needs none of libc's unwind
 * tables, which are a tenth of it. The start-up files keep theirs, as they refer to them. */
SECTIONS
{
    /DISCARD/ : { *libc.a:*(.eh_frame) *libm*.a:*(.eh_frame) }
}
INSERT AFTER .text;
