"""Finds what one Verilog file names and defines, without preprocessing it."""

import re
from dataclasses import dataclass

_COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
VERILOG_TOKEN = re.compile(
    rf'{_COMMENT}|`include\s*"(?P<header>[^"\n]+)"'
    # The names of files that the design writes are none of its inputs.
    r'|\$(?:dumpfile|writemem[bh])\s*\(\s*"[^"\n]*"|\$fopen\s*\(\s*"[^"\n]*"\s*(?:\)|,\s*"[wa]b?")'
    r'|"(?P<string>(?:[^"\\\n]|\\.)*)"'
)
_DEFINITION = re.compile(r"\b(?:module|interface|primitive)\s+(?:automatic\s+)?(\w+)")
_INSTANCE = re.compile(r"\b([A-Za-z_]\w*)\b(?=\s*#|\s+\w+\s*(?:\[[^\]\n]*\]\s*)?\()")
_OUTLINE = re.compile(
    r"`ifndef\s+(?P<guard>\w+)(?=\s+`define\s+(?P=guard)\b)|`(?P<branch>ifn?def|else|elsif|endif)\b"
    r"|`define\b(?:.*\\\n)*.*"
    r"|\n[ \t]*module\s+(?:automatic\s+)?(?P<module>\w+)"
)


@dataclass(frozen=True)
class VerilogFile:
    text: str
    # Its includes, and the strings that may name a file, each with the line that it ends on.
    references: list[tuple[re.Match[str], int]]
    defined: set[str]
    # The modules that it defines outside every `ifdef; an include guard does not count as one.
    always_defined: list[str]
    # Whatever looks like the module of an instance; some are other words.
    used: set[str]


def scan_verilog(text: str) -> VerilogFile:
    references = []
    line, counted = 1, 0

    def blank(token: re.Match[str]) -> str:
        nonlocal line, counted
        if token["header"] or token["string"]:
            line, counted = line + text.count("\n", counted, token.end()), token.end()
            references.append((token, line))
        return " "

    code = VERILOG_TOKEN.sub(blank, text)
    defined, used = set(_DEFINITION.findall(code)), set(_INSTANCE.findall(code))
    return VerilogFile(text, references, defined, _unconditional_modules(code), used)


def _unconditional_modules(code: str) -> list[str]:
    modules = []
    are_guards: list[bool] = []
    for mark in _OUTLINE.finditer(f"\n{code}"):
        if mark["guard"] or mark["branch"] in ("ifdef", "ifndef"):
            are_guards.append(bool(mark["guard"]))
        elif mark["branch"]:
            are_guards[-1:] = [] if mark["branch"] == "endif" else [False]
        elif mark["module"] and all(are_guards):
            modules.append(mark["module"])
    return modules
