"""Turns what `ptxas -v` prints into an expected file. The argument names the tool."""

import json
import re
import sys

kernels = []
for name, stores, loads in re.findall(r"properties for (\S+)\n.* (\d+) bytes spill stores, (\d+) bytes", sys.stdin.read()):
    spills = {"spill_store_bytes": int(stores), "spill_load_bytes": int(loads)}
    kernels.append({"name": name, "resources": spills, "code": spills})
print(json.dumps({"_oracle": sys.argv[1], "modules": [{"format": "cubin", "kernels": kernels}]}))
