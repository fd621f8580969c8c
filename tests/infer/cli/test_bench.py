import json

from tuneit.analysis.networks import NETWORKS


def test_bench_reports_every_network_and_stage(cli):
    report = json.loads(cli("bench", "--seconds", 1, "--threads", 1, "--device", "cpu", "--json").ok().out)
    assert report["provider"] == "CPUExecutionProvider"
    assert {row["network"] for row in report["networks"]} == {"band", "ensemble", "cnn", "mlp", *NETWORKS}
    times = {row["stage"]: row["mean_ms"] for row in report["stages"]}
    assert all(times[stage] > 0 for stage in ("melody", "bars", "chords", "reharmonise", "place", "voice", "perform"))
    for row in report["networks"]:
        shown = [
            row[name]
            for name, runs in (("p50_ms", 5), ("p95_ms", 40), ("p99_ms", 200))
            if row[name] or row["runs"] >= runs
        ]
        assert shown == sorted(shown) and len(shown) == sum(row["runs"] >= runs for runs in (5, 40, 200))
    assert all(report["song"][f"{stage}_ms"] > 0 for stage in ("read", "encode", "infer", "decode", "write"))
