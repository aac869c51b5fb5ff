"""Turns the untrusted outputs of a cell into nbformat's."""

import base64
import binascii
from typing import Any

from autograder.base.faults import Fault
from autograder.base.text import clean_text

TEXTS = ("text/plain", "text/html", "text/markdown", "text/latex")
IMAGES = ("image/png", "image/jpeg")
OVERHEAD = 100  # bytes that even an empty output takes in a notebook


def read_outputs(items: Any, room: int) -> tuple[list[dict[str, Any]], int]:
    """The well-formed outputs that fit in `room` bytes, and the room that is left."""
    outputs = []
    for item in items if isinstance(items, list) else []:
        output: dict[str, Any]
        match item:
            case ["stdout" | "stderr" as name, str(text)]:
                output = {"output_type": "stream", "name": name, "text": clean_text(text)}
                size = len(text)
            case ["display", dict(bundle)] if data := _known_types(bundle):
                output = {"output_type": "display_data", "data": data, "metadata": {}}
                size = sum(map(len, data.values()))
            case _:
                continue
        room -= size + OVERHEAD
        if room < 0:
            break
        outputs.append(output)
    return outputs, max(room, 0)


def _known_types(bundle: dict[str, Any]) -> dict[str, str]:
    data = {}
    for mime, content in bundle.items():
        if isinstance(content, str) and mime in TEXTS:
            data[mime] = clean_text(content)
        elif isinstance(content, str) and mime in IMAGES:
            try:
                data[mime] = base64.b64encode(base64.b64decode(content)).decode()
            except (binascii.Error, ValueError):
                continue
    return data


def error_output(fault: Fault) -> dict[str, Any]:
    lines = [line for line in (fault.where, fault.message or str(fault)) if line]
    return {"output_type": "error", "ename": fault.kind, "evalue": str(fault), "traceback": lines}
