import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from visual.cases import notice

from donegate.errors import GateError
from donegate.visual import evidence


def test_scan_reports_each_file_and_exits_with_the_worst(shoot, donegate, tmp_path):
    shoot(notice()).save(tmp_path / "good.png")
    shoot(notice(gap=-48)).save(tmp_path / "bad.png")
    result = donegate("scan", "--json", "good.png", "absent.png", "bad.png")
    assert [each["verdict"] for each in result.objects] == ["clean", "failed", "overlap"]
    assert result.returncode == 1 and "absent.png does not exist" in result.stderr
    crop = Path(result.objects[2]["flags"][0]["crop"])
    assert not crop.is_relative_to(tmp_path) and Image.open(crop).format == "PNG"
    assert donegate("scan", "good.png", "bad.png").returncode == 3


def test_a_screenshot_becomes_flags_with_crops(shoot, tmp_path):
    shoot(notice(gap=-48)).save(tmp_path / "-a shôt.png")
    found = evidence.screenshot(str(tmp_path / "-a shôt.png"), str(tmp_path / "crops"))
    (flag,) = found.flags
    assert (found.verdict, flag.kind) == ("overlap", "overlap")
    assert [Path(flag.crop)] == list((tmp_path / "crops").iterdir())


def test_a_bad_screenshot_is_an_error(tmp_path):
    (tmp_path / "shot.png").write_text("no picture")
    with pytest.raises(GateError, match="not a PNG"):
        evidence.screenshot(str(tmp_path / "shot.png"), str(tmp_path / "crops"))


def test_the_report_holds_one_flag_for_one_cause(donegate, tmp_path, monkeypatch):
    report = str(tmp_path / "report")
    monkeypatch.setenv(evidence.REPORT_VARIABLE, report)
    (tmp_path / "a.html").write_text(notice(gap=-48))
    (tmp_path / "blank.html").write_text("<body>")
    assert donegate("page", "a.html", "--screenshot", "a.png").returncode == 0
    assert donegate("scan", "a.png").returncode == 0
    blank = donegate("page", "blank.html", "--viewport", "400x300")
    assert blank.returncode == 1 and "unreadable" in blank.stdout

    found = evidence.from_report(report, str(tmp_path / "crops"))
    assert {key: each.verdict for key, each in found.items()} == {
        str(tmp_path / "a.png"): "overlap",
        "blank.html 400x300": "unreadable",
    }
    (flag,) = found[str(tmp_path / "a.png")].flags
    assert "Return tickets" in flag.message
    assert Path(flag.crop).parent == tmp_path / "crops" and Image.open(flag.crop).width > 300


def test_without_the_extra_the_install_command_is_given():
    source = Path(evidence.__file__).parents[2]
    bare_python = [sys.executable, "-S", "-m", "donegate", "scan", "shot.png"]  # no site-packages
    result = subprocess.run(bare_python, cwd=source, capture_output=True, text=True)
    assert result.returncode == 4 and 'pip install ".[visual]"' in result.stderr


def test_the_gates_import_loads_nothing_heavy():
    code = "import sys, donegate.visual.evidence; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "PIL", "playwright", "onnxruntime", "dataclasses"} & set(loaded)
