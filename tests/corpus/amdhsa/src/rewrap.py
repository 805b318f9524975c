"""rewrap.py VERSION zlib|zstd < bundle > compressed: forms that clang 22 reads but no longer writes."""

import hashlib
import struct
import subprocess
import sys
import zlib


def compress(plain: bytes, method: str) -> bytes:
    if method == "zlib":
        return zlib.compress(plain)
    command = ["zstd", "-c", "--no-check", f"--stream-size={len(plain)}"]
    return subprocess.run(command, input=plain, capture_output=True, check=True).stdout


def wrap(plain: bytes, version: int, method: str) -> bytes:
    body = compress(plain, method)
    total = b"" if version == 1 else struct.pack("<I", 24 + len(body))
    start = b"CCOB" + struct.pack("<HH", version, method == "zstd")
    return start + total + struct.pack("<I", len(plain)) + hashlib.md5(plain).digest()[:8] + body


if __name__ == "__main__":
    sys.stdout.buffer.write(wrap(sys.stdin.buffer.read(), int(sys.argv[1]), sys.argv[2]))
