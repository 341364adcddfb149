"""`annoscore check`: whether a file would be accepted. It needs no test labels."""

from argparse import Namespace

from ..loading import load_catalog
from ..reading import read_predictions
from ..scorer import check
from .output import print_json, print_notices


def run(options: Namespace) -> None:
    catalog, protocol = load_catalog(options.benchmark, options.protocol)
    predictions = read_predictions(options.file, catalog)
    notices = check(predictions, protocol.key, options.threshold).notices
    if options.json:
        print_json({"images": len(catalog.images), "ranked": predictions.ranked, "notices": notices})
        return
    print(f"{options.file} is valid: it has predictions for all {len(catalog.images):,} test images.")
    print_notices(notices)
