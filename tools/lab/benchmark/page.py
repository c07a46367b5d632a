"""The benchmark's page of the manual."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from jinja2 import StrictUndefined, Template

from tools.lab.benchmark.audio import Audio
from tools.lab.benchmark.contenders import ContenderRole
from tools.lab.benchmark.contest import Standings

TEMPLATE = Path(__file__).with_name("page.md.jinja")
TARGETS = {
    ContenderRole.SPIKE: ("At most", 0.6),
    ContenderRole.WHISPER_SMALL: ("At most", 0.25),
}  # our processor time over theirs
INSTRUCTIONS = {"avx2": "AVX2", "avx_vnni": "AVX-VNNI", "avx512_vnni": "AVX-512 VNNI", "asimddp": "dotprod"}


def page(standings: Standings, audio: Audio, command: str, plot: str, sections: str) -> str:
    packages = {
        name: version(name) for part in standings.results for name in standings.entered[part].packages
    }
    template = Template(TEMPLATE.read_text(), trim_blocks=True, undefined=StrictUndefined)
    text = template.render(
        audio=audio,
        command=command,
        plot=plot,
        processor=processor(Path("/proc/cpuinfo").read_text()),
        cores=len(os.sched_getaffinity(0)),
        rows=[_row(part, standings, audio.seconds) for part in standings.entered],
        ratios=_ratios(standings),
        sections=sections.strip(),
        versions=", ".join(map(" ".join, packages.items())),
    )
    return text.rstrip() + "\n"


def processor(cpuinfo: str) -> str:
    """A virtual machine's may have a vague name, so this adds the family and the int8 instructions."""
    fields = dict(re.findall(r"^(\S.*?)\s*: (.*)", cpuinfo, re.MULTILINE))
    flags = fields.get("flags", fields.get("Features", "")).split()
    details = [f"{key} {fields[key]}" for key in ("cpu family", "model", "CPU part") if key in fields]
    details += [name for flag, name in INSTRUCTIONS.items() if flag in flags]
    if "avx2" in flags and not any("vnni" in flag for flag in flags):
        details.append("no VNNI")
    return f"{fields.get('model name', platform.machine())} ({', '.join(details)})"


def _row(part: ContenderRole, standings: Standings, seconds: float) -> list[str]:
    contender = standings.entered[part]
    if part in standings.failures:
        return [contender.name, f"No result: {standings.failures[part].replace('|', '/')}", *[""] * 7]
    result = standings.results[part]
    figures = (
        (result.wer, ".2f"),
        (result.term_miss, ".1f"),
        (result.delay_p50, ".2f"),
        (result.delay_p95, ".2f"),
        (result.processor_s, ",.1f"),
        (result.processor_s / seconds, ".3f"),
        (result.peak_gb, ".2f"),
    )
    return [contender.name, contender.given, *("" if n is None else format(n, form) for n, form in figures)]


def _ratios(standings: Standings) -> list[list[str]]:
    rows, results = [], standings.results
    for part, (bound, target) in TARGETS.items():
        if {ContenderRole.TELECAPTION, part} <= results.keys():
            ratio = results[ContenderRole.TELECAPTION].processor_s / results[part].processor_s
            verdict = "Met" if ratio <= target else "Missed"
            rows.append([standings.entered[part].name, f"{ratio:.3f}", f"{bound} {target}", verdict])
    return rows
