"""Writes each node's help page and docs/nodes.md's table from the schemas of a running ComfyUI.

Run it after changing a node: python tools/node_help.py http://127.0.0.1:8188
"""

import json
import sys
import urllib.request
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
TABLE_HEADING = "## All nodes\n"


def _title(schema: dict[str, Any]) -> str:
    return str(schema["display_name"]).removesuffix(" (MotionFormer)")


def _page(schema: dict[str, Any]) -> str:
    lines = [
        f"# {_title(schema)}",
        "",
        schema["description"],
        "",
        "| Input | Type | Default | Meaning |",
        "|---|---|---|---|",
    ]
    for group in ("required", "optional"):
        for name, (kind, options) in schema["input"].get(group, {}).items():
            default = "optional" if group == "optional" else options.get("default", "")
            lines.append(f"| `{name}` | {kind} | {default} | {options['tooltip']} |")
    if schema["output"]:
        lines += ["", "| Output | Type | Meaning |", "|---|---|---|"]
        outputs = zip(schema["output_name"], schema["output"], schema["output_tooltips"], strict=True)
        lines += [f"| `{name}` | {kind} | {tooltip} |" for name, kind, tooltip in outputs]
    return "\n".join([*lines, ""])


def write_help(schemas: dict[str, Any]) -> None:
    rows = ["", "| Node | Group | What it does |", "|---|---|---|"]
    for name, schema in schemas.items():
        if name.startswith("MotionFormer"):
            (ROOT / f"web/docs/{name}.md").write_text(_page(schema), "utf-8")
            rows.append(
                f"| [{_title(schema)}](../web/docs/{name}.md) | {schema['category']} | {schema['description']} |"
            )
    manual = ROOT / "docs/nodes.md"
    manual.write_text(
        manual.read_text("utf-8").split(TABLE_HEADING)[0] + TABLE_HEADING + "\n".join([*rows, ""]), "utf-8"
    )


if __name__ == "__main__":
    with urllib.request.urlopen(f"{sys.argv[1]}/object_info") as response:
        write_help(json.load(response))
