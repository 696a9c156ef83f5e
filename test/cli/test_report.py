import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

NAME = "<script>console.log(1)</script><img src=x.png>"
COMMANDS = [
    ["score", "run.alog"],
    ["plan", "mission.bhv"],
    ["simulate", "mission.moos", "--supervisor", "default"],
]


@pytest.fixture
def hostile(shell):
    shell.take("alpha-slow-updates")
    for file in ("run.alog", "mission.bhv"):
        shell.edit(file, ("waypt_survey", NAME))
    return shell


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_the_page_leads_with_the_answer_and_names_stay_text(hostile, command):
    answer = hostile.run(*command, "--report", "out/page.html").splitlines()[0]
    page = Path("out/page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|<img|https?:|\bnan\b", page)
    figure = re.search(r"[\d.]+ m", answer)[0]
    assert page.index(figure) < page.index("<svg") < page.index("worst first")


def test_the_chart_alone_is_to_scale(hostile):
    hostile.run("plan", "mission.bhv", "--report", "chart.svg")
    circles = ET.parse("chart.svg").iter("{http://www.w3.org/2000/svg}circle")
    xs, ys = zip(*((float(c.get("cx")), float(c.get("cy"))) for c in circles), strict=True)
    assert len(xs) == 5
    assert max(xs) - min(xs) == pytest.approx(max(ys) - min(ys), abs=0.2)  # 120 m each way


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_it_opens_with_no_console_message_and_no_request(hostile, tmp_path):
    hostile.run(*COMMANDS[2], "--report", "page.html")
    options = [
        *("--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"),
        *("--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'browser'}"),
        *("--enable-logging=stderr", "--log-net-log=net.json", "--dump-dom"),
    ]
    browser = subprocess.run(
        ["chromium", *options, (tmp_path / "page.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )
    assert "&lt;script&gt;" in browser.stdout
    assert "CONSOLE" not in browser.stderr
    # The browser's own requests have no origin; those of a local page have the origin "null".
    requests = [
        event.get("params", {}) for event in json.loads(Path("net.json").read_text())["events"]
    ]
    assert not [request for request in requests if request.get("initiator") == "null"]
