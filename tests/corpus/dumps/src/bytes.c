// The bytes that every dump in this folder holds. The zeros make the tools fold repeated lines.
#include <stdio.h>
_Alignas(16) unsigned char bytes[104] = {
    0x00, 0x10, 0x00, 0x44, 0x3a, 0x7f, 0x00, 0x00, 0x00, 0x00, 0xc0, 0x3f, 0xfe, 0xff, 0xff, 0xff,
    '|', ' ', ' ', 'a', 'b', ' ', '\'', '"', '\\', '\n', '>', '<', '{', ':', '*', '#',
    [96] = 'c', 'a', 'f', 'e', ' ', ' ', '1', '2',
};
int main(void) { return fwrite(bytes, sizeof bytes, 1, stdout) != 1; }
