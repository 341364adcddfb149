"""`annoscore check`: whether a file would be accepted. It needs no test labels."""

from argparse import Namespace

from ..loading import load_catalog
from ..metrics.choice import choose_best
from ..notices import about_file
from ..reading import read_predictions
from .output import print_json, print_notices


def run(options: Namespace) -> None:
    catalog = load_catalog(options.folder, options.protocol)
    predictions = read_predictions(options.file, catalog)
    notices = about_file(predictions, choose_best(predictions.scores))
    if options.json:
        print_json({"images": len(catalog.images), "ranked": predictions.ranked, "notices": notices})
        return
    print(f"{options.file} is valid: it has predictions for all {len(catalog.images):,} test images.")
    print_notices(notices)
