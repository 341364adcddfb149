"""`annoscore check`: whether a file would be accepted. It needs no test labels."""

from argparse import Namespace

from ..benchmarks.public import named
from ..loading import load_catalog
from ..protocols import protocol_named
from ..reading import read_predictions
from ..scorer import check
from .output import print_json, print_notices


def run(options: Namespace) -> None:
    public = named(options.benchmark)
    protocol = protocol_named(options.protocol or (public.protocol if public else None))
    catalog = load_catalog(options.benchmark, protocol.key)
    predictions = read_predictions(options.file, catalog)
    notices = check(predictions, protocol.key, options.threshold).notices
    if options.json:
        print_json({"images": len(catalog.images), "ranked": predictions.ranked, "notices": notices})
        return
    print(f"{options.file} is valid: it has predictions for all {len(catalog.images):,} test images.")
    print_notices(notices)
