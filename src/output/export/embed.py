#!/usr/bin/env python3
"""embed.py OUTPUT FILE...: joins the files of page/ into the C strings of embedded.h.

The scripts stay separate ES modules: an import map gives each one's name a data: URL, so no bundler is needed.
"""

import base64
import json
import sys
from pathlib import Path


def c_string(name: str, text: str) -> str:
    def quote(line: str) -> str:
        return "".join(chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in line.encode())

    lines = "".join(f'\n    "{quote(line)}"' for line in text.splitlines(keepends=True))
    return f"\nconst char {name}[] ={lines};\n"


def main() -> None:
    output, *inputs = map(Path, sys.argv[1:])
    files = {path.name: path.read_text(encoding="utf-8") for path in inputs}
    page, style, svg_script = files.pop("index.html"), files.pop("style.css"), files.pop("svg_script.js")
    modules = {
        name: "data:text/javascript;base64," + base64.b64encode(f"{text}//# sourceURL={name}\n".encode()).decode()
        for name, text in files.items()
    }
    head, tail = page.replace("@STYLE@", style).replace("@MODULES@", json.dumps({"imports": modules})).split("@DATA@")
    strings = {"rs_embedded_page_head": head, "rs_embedded_page_tail": tail, "rs_embedded_svg_script": svg_script}
    output.write_text('#include "output/export/embedded.h"\n' + "".join(c_string(*item) for item in strings.items()))


if __name__ == "__main__":
    main()
