"""`annoscore fetch`: put the labels of public benchmarks in the cache."""

from argparse import Namespace

from ..benchmarks.public import PUBLIC_BENCHMARKS, cache_folder
from ..errors import InputError


def run(options: Namespace) -> None:
    if unknown := [name for name in options.names if name not in PUBLIC_BENCHMARKS]:
        known = ", ".join(PUBLIC_BENCHMARKS)
        raise InputError(f"There is no public benchmark {' or '.join(unknown)}. There are {known}.")
    for name in options.names or PUBLIC_BENCHMARKS:
        public = PUBLIC_BENCHMARKS[name]
        if options.list:
            print(
                *(f"{name}/{file} {url}" for file, url in public.addresses(options.mirror).items()), sep="\n"
            )
            continue
        benchmark = public.load(options.source, options.mirror)
        size = f"{len(benchmark.test.names):,} test images, {len(benchmark.words):,} words"
        print(f"{name}: {size}, {public.protocol}")
    if not options.list:
        print(f"The labels are in {cache_folder()}.")
