import json
from typing import Annotated

import typer

import tuneit
from tuneit.cli.shell import DeviceOption, JsonOption, ModelOption
from tuneit.cli.tables import markdown_table
from tuneit.music.text import printable


def bench(
    model: ModelOption = None,
    device: DeviceOption = "auto",
    threads: Annotated[int, typer.Option(min=0, help="Threads for ONNX Runtime; 0 is one a core.")] = 0,
    seconds: Annotated[float, typer.Option(min=0, help="Roughly how long to measure for.")] = 8.0,
    as_json: JsonOption = False,
) -> None:
    """Measure each network's latency and throughput, and the stages of one whole song."""
    from tuneit.bench.report import measure

    report = measure(tuneit.load_model(model, device, threads), seconds)
    if as_json:
        print(json.dumps(report))
        return
    for name in ("hardware", "provider", "threads", "onnxruntime"):
        print(printable(f"{name:12} {report[name]}"))
    print(f"cold start   {report['cold_start_ms']} ms for a new process to load the model and every network")
    for rows in filter(None, (report["networks"], report["song"] and [report["song"]], report["stages"])):
        cells = [["" if value is None else value for value in row.values()] for row in rows]
        print("\n" + markdown_table([name.replace("_", " ") for name in rows[0]], cells))
