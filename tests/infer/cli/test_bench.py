import json


def test_bench_reports_every_network_and_stage(cli):
    report = json.loads(cli("bench", "--seconds", 1, "--threads", 1, "--device", "cpu", "--json").ok().out)
    assert report["provider"] == "CPUExecutionProvider"
    assert {row["network"] for row in report["networks"]} == {"band", "ensemble", "cnn", "mlp"}
    assert all(0 < row["p50_ms"] <= row["p95_ms"] <= row["p99_ms"] for row in report["networks"])
    assert all(report["song"][f"{stage}_ms"] > 0 for stage in ("read", "encode", "infer", "decode", "write"))
