import json

import pytest

import scoring
from tests.support.needs import ROOT, SHARED, needs_shared

EXAMPLES = ROOT / "examples"


def cases(folder):
    return [
        case for listing in sorted(folder.glob("expected*.json")) for case in json.loads(listing.read_text())
    ]


def check(base, case):
    benchmark = scoring.load_benchmark(base / case["benchmark"])
    metrics = scoring.score(
        benchmark, base / case["predictions"], case["protocol"], threshold=case.get("threshold")
    ).metrics
    assert metrics == pytest.approx(case["metrics"], abs=1e-9)
    assert [(key, type(value)) for key, value in metrics.items()] == [
        (key, type(value)) for key, value in case["metrics"].items()
    ]


@pytest.mark.parametrize("case", cases(EXAMPLES), ids=lambda case: case["predictions"])
def test_the_bundled_examples_score_as_expected(case):
    check(ROOT, case)


@needs_shared
@pytest.mark.parametrize("case", cases(SHARED / "examples"), ids=lambda case: case["predictions"])
def test_real_predictions_match_the_reference_results(case):
    check(SHARED, case)
