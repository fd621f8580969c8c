"""JSON files that people may read."""

import json
import re
from pathlib import Path

from tuneit.batch.files import write_atomically

NUMBER_LIST = re.compile(r"\[\n[-\d.e,\s]+\]")


def write_json(path: Path, content: object) -> None:
    text = NUMBER_LIST.sub(lambda match: json.dumps(json.loads(match[0])), json.dumps(content, indent=1))
    write_atomically(path, f"{text}\n".encode())
