"""Prints assembly for a kernel that holds nearly every opcode of a target once: opcodes.py TARGET"""

import re
import sys

from amd_probes import table

# The kernel runs straight through, and holds nothing of which the matrix says that the target lacks it.
LEFT_OUT = re.compile("ld_scale|illegal|code_end|endpgm|s_branch|s_(set|swap|add)_?pc|s_call|s_rfe|dual_dot2acc")

print('.include "kernel.inc"\nbegin every_opcode')
for _, _, opcode in table(sys.argv[1]):
    if not LEFT_OUT.search(opcode.mnemonic):
        words = (f"{opcode.sample >> 8 * at & 0xFFFFFFFF:#x}" for at in range(0, opcode.size, 4))
        print(f".long {', '.join(words)} // {opcode.mnemonic}")
print("s_endpgm\nfinish every_opcode")
