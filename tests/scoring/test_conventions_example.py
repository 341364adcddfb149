import subprocess
import sys

from tests.support.needs import ROOT, SHARED, needs_shared


@needs_shared
def test_the_docs_show_what_it_prints_for_the_example_file():
    files = SHARED / "benchmarks/voc2007", SHARED / "examples/voc2007-detector.csv.gz"
    command = [sys.executable, "-X", "utf8", ROOT / "examples/conventions.py", *files]
    table = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "| mAP | interpolated precision | 81.9 |" in table
    assert table in (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
