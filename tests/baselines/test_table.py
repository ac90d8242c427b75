import subprocess
import sys

import pytest

pytestmark = pytest.mark.baselines


def test_the_table_scores_the_rows_asked_for_and_marks_the_rest(tmp_path):
    small = [
        "--questions=10",
        "--split=8:1:1",
        "--size=32",
        "--steps=1",
        "--jobs=1",
        "--backbone=resnet10t",
    ]
    command = [sys.executable, "-m", "benchmarks.baselines", f"--out={tmp_path}", *small]
    printed = subprocess.check_output([*command, "--only=hard/isometric.*blind"], text=True)
    rows = [line for line in printed.splitlines() if line.startswith("| ")][2:]
    (scored,) = [row for row in rows if "| not run |" not in row]
    assert len(rows) == 20 + 19 + 3 + 1
    assert "| hard | isometric-to-pose | resnet10t, classification, blind | 32 | 1 | 1 |" in scored
    assert "%) | 25.0% |" in scored
