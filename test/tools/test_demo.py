import json
import subprocess
import sys


def test_the_supervised_boat_beats_the_papers_gain(tmp_path):
    command = [sys.executable, "-m", "usv_dnn_supervisor", "demo", "--time-warp=25"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "mean error (m)" in done.stdout

    results = json.loads((tmp_path / "out/demo/results.json").read_text())
    alone, supervised = results["unsupervised"], results["supervised"]
    assert supervised["mean_error_m"] < 0.81 * alone["mean_error_m"]
    assert results["trimmed"]["mean_error_m"] < 0.9 * supervised["mean_error_m"]
    assert alone["updates"] == 0 < supervised["updates"]
    assert any("settings" in turn for turn in supervised["turns"])
    for boat in (supervised, results["paper"]):
        assert boat["turns"][0]["waypoint"] == 0
        assert all("reason" in turn for turn in boat["turns"])
    assert "<svg" in (tmp_path / "out/demo/report.html").read_text()
