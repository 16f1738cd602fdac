#include "core/text.h"

size_t pmk_length_of(const char *string)
{
    size_t length = 0;
    /* Volatile, or the compiler turns the loop into a call to strlen. */
    while (((const volatile char *)string)[length] != '\0')
        length++;
    return length;
}

const char *pmk_nth_string(const char *strings, unsigned index)
{
    while (index > 0)
        index -= *strings++ == '\0';
    return strings;
}

pmk_text pmk_text_of(const char *string)
{
    pmk_text text = {string, pmk_length_of(string)};
    return text;
}

char pmk_name_letter(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return (char)(letter - 'A' + 'a');
    return (char)(letter == '_' || letter == '.' ? '-' : letter);
}

bool pmk_same_text(pmk_text one, pmk_text other)
{
    if (one.length != other.length)
        return false;
    for (size_t at = 0; at < one.length; at++) {
        if (pmk_name_letter(one.at[at]) != pmk_name_letter(other.at[at]))
            return false;
    }
    return true;
}

bool pmk_same_name(pmk_text text, const char *name)
{
    return pmk_same_text(text, pmk_text_of(name));
}

bool pmk_skip_prefix(pmk_text *text, const char *prefix)
{
    pmk_text wanted = pmk_text_of(prefix);
    pmk_text front = {text->at, wanted.length};
    if (text->length < wanted.length || !pmk_same_text(front, wanted))
        return false;
    text->at += wanted.length;
    text->length -= wanted.length;
    return true;
}

bool pmk_parse_unsigned(pmk_text text, unsigned base, uint64_t *value)
{
    uint32_t high = 0;
    uint32_t low = 0;
    if (base != 10 && pmk_skip_prefix(&text, "0x"))
        base = 16;
    if (text.length == 0)
        return false;
    if (base == 0)
        base = text.at[0] == '0' ? 8 : 10;
    for (size_t at = 0; at < text.length; at++) {
        char letter = pmk_name_letter(text.at[at]);
        unsigned digit = letter >= 'a' ? (unsigned)(letter - 'a') + 10 : (unsigned)(letter - '0');
        if (digit >= base || (letter > '9' && letter < 'a'))
            return false;
        uint64_t bottom = (uint64_t)low * base + digit;
        uint64_t top = (uint64_t)high * base + (bottom >> 32);
        if (top > UINT32_MAX)
            return false;
        high = (uint32_t)top;
        low = (uint32_t)bottom;
    }
    *value = (uint64_t)high << 32 | low;
    return true;
}
