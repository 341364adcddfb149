"""The label files of the public benchmarks, as their publishers wrote them, converted to benchmarks.

The files are pinned by their checksums, so each function reads exactly one form.
"""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np

from .model import Benchmark, Labels
from .stored import labels_of_pairs

COREL_BLOBS = 499
COCO_WORDS = (
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,"
    "parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,"
    "tie,suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,"
    "tennis racket,bottle,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,"
    "hot dog,pizza,donut,cake,chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,"
    "keyboard,cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,"
    "hair drier,toothbrush"
)
VOC_PRESENT, VOC_DIFFICULT = "1", "0"


def from_mulan(test: str, train: str) -> Benchmark:
    """Corel5k as sparse ARFF: region clusters first, then the words. Images have no names, only rows."""
    attributes = re.findall(r"^@attribute (\S+)", test, re.MULTILINE)
    words = attributes[COREL_BLOBS:]

    def labels(text: str, prefix: str) -> Labels:
        rows = [map(int, re.findall(r"(\d+) 1", row)) for row in re.findall(r"^\{(.*)\}", text, re.MULTILINE)]
        lists = ([attributes[column] for column in row if column >= COREL_BLOBS] for row in rows)
        return _labels({f"{prefix}{number}": each for number, each in enumerate(lists, 1)}, words)

    return Benchmark(tuple(words), labels(test, ""), labels(train, "train-"))


def from_inria(test: str, train: str, vocabulary: str) -> Benchmark:
    words = vocabulary.split()

    def labels(text: str) -> Labels:
        samples = json.loads(text)["samples"]
        return _labels({_image(sample["image_name"]): sample["image_labels"] for sample in samples}, words)

    return Benchmark(tuple(words), labels(test), labels(train))


def from_coco(test: str) -> Benchmark:
    """The file numbers the words alphabetically. The benchmark has COCO's own order, and its images by id."""
    words = COCO_WORDS.split(",")
    alphabetical = sorted(words)
    images = sorted(json.loads(test), key=lambda image: image["file_name"])
    lists = {_image(image["file_name"]): [alphabetical[n] for n in image["labels"]] for image in images}
    return Benchmark(tuple(words), _labels(lists, words))


def from_voc(test: str, train: str) -> Benchmark:
    words = test.splitlines()[0].split(",")[1:]

    def labels(text: str, wanted: str) -> Labels:
        lists = {
            image: [word for word, mark in zip(words, marks, strict=True) if mark == wanted]
            for image, *marks in csv.reader(text.splitlines()[1:])
        }
        return _labels(lists, words)

    return Benchmark(
        tuple(words),
        labels(test, VOC_PRESENT),
        labels(train, VOC_PRESENT),
        ignored=labels(test, VOC_DIFFICULT),
    )


def from_open_images(test: str, vocabulary: str) -> Benchmark:
    words = vocabulary.splitlines()
    lists = {_image(image): tags for image, *tags in csv.reader(test.splitlines())}
    return Benchmark(tuple(words), _labels(lists, words))


def _image(path: str) -> str:
    return PurePosixPath(path).stem


def _labels(lists: Mapping[str, Iterable[str]], words: Sequence[str]) -> Labels:
    column = {word: number for number, word in enumerate(words)}
    pairs = np.array([(row, column[word]) for row, each in enumerate(lists.values()) for word in each])
    return labels_of_pairs(list(lists), pairs[:, 0], pairs[:, 1])
