#!/usr/bin/env python3
"""Prints the result and the name of each test in Meson's testlog.json."""
import json
import sys

with open(sys.argv[1], encoding="utf-8") as log:
    for line in log:
        test = json.loads(line)
        print(test["result"], test["name"])
