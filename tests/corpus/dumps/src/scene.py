"""Writes the blocks of scene.frag, by the rules of std140 and std430."""
from pathlib import Path
from struct import pack

# In both matrices, the element in column c and row r is 10 * (c + 1) + r.
scene = pack("<f12x3f4x", 0.75, 1, 2, 3)
scene += pack("<3f4x3f4x", 10, 11, 12, 20, 21, 22)
scene += pack("<2f8x2f8x2f8x", 10, 20, 11, 21, 12, 22)
scene += b"".join(pack("<f12x", index / 4) for index in range(12))
scene += pack("<2i", 1920, -1080)
Path("launch/scene.bin").write_bytes(scene)
Path("launch/cloud.bin").write_bytes(pack("<I12x" + "3f4x" * 3, 3, *range(1, 10)))
Path("launch/push.bin").write_bytes(pack("<2f", 0.5, -8))
