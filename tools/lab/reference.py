"""Writes docs/config.md from the code that reads the config: python -m tools.lab.reference"""

import json
from collections.abc import Iterator

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from daemon.config import Config, section_of
from hw.device import choices_of
from hw.video.band import Look

INTRODUCTION = """\
# The config file

TOML, at version 1, given with `--config FILE`. Start from [the sample](../systemd/config.toml).
Every section is optional. Repeat a `[[section]]` for each device of its kind. Keys may be in any case,
and an unknown one is an error. [The room and its captions](room.md) says what the devices do.
"""
HEADER = "| Key | Default | Values | Meaning |\n|---|---|---|---|"


def reference() -> str:
    return "\n".join([INTRODUCTION, *_sections()])


def _sections() -> Iterator[str]:
    for key, field in Config.model_fields.items():
        if key == "version":
            continue
        section = section_of(key)
        has_look = issubclass(section, Look)
        own = {
            name: each
            for name, each in section.model_fields.items()
            if not has_look or name not in Look.model_fields
        }
        more = " It also takes the keys of [the look](#the-look)." if has_look else ""
        title = f"`[[{key}]]`" if field.title else f"`[{key}]`"
        yield _table(title, f"{section.__doc__}{more}", own)
    yield _table("The look", "How captions are drawn.", Look.model_fields)


def _table(title: str, about: str, fields: dict[str, FieldInfo]) -> str:
    rows = (
        f"| `{key}` | {_default(each)} | {_values(each)} | {each.description} |"
        for key, each in fields.items()
    )
    return "\n".join([f"## {title}", "", about, "", HEADER, *rows, ""])


def _default(field: FieldInfo) -> str:
    if field.is_required() or field.default is None:
        return "required" if field.is_required() else "unset"
    return f"`{json.dumps(to_jsonable_python(field.default))}`"


def _values(field: FieldInfo) -> str:
    limits = [
        f"{word} {getattr(each, name):g}"
        for name, word in (("ge", "from"), ("le", "to"))
        for each in field.metadata
        if hasattr(each, name)
    ]
    choices = [f"`{each}`" for each in choices_of(field.annotation)]
    return " ".join(limits) or (", ".join(choices) if len(choices) > 1 else "")


if __name__ == "__main__":
    print(reference(), end="")
