"""A benchmark's files, in a folder or an archive or as one file of labels, put together into a benchmark."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from ..benchmarks.model import FEEDBACK, HELD_BACK, Benchmark, Indices, Labels
from ..benchmarks.stored import (
    CATEGORIES,
    FILE_NAMES,
    IGNORED,
    PARTS,
    TEST,
    TEST_CATEGORIES,
    TRAIN,
    WORDS,
    labels_of_pairs,
)
from ..errors import BenchmarkError, InputError
from .containers import read_file_for_each_word, read_table
from .containers.archives import Member, is_litter, unwrap
from .containers.lines import is_skipped, open_text
from .expected import Expected
from .labels import Faults, LabelFile, read_labels, sort_order
from .limits import LABEL_LIMITS, MAX_FOLDER_BYTES
from .matching import Axis, repeats
from .names import Names, fold, image_spellings
from .table import Column, Table
from .wording import quote, unquoted

_VOC_FILE = re.compile(r"(?P<folder>.*/)?(?P<word>[^/]+)_(?P<split>train|val|trainval|test)\.txt")
_WHERE_TO_LOOK = ("*", "*/*", "ImageSets/Main/*", "*/ImageSets/Main/*", "*/*/ImageSets/Main/*")
_PUBLIC = (WORDS, TRAIN, CATEGORIES)


def read_folder(path: Path) -> tuple[Benchmark, tuple[str, ...]]:
    """The benchmark, which may have no test labels, and sentences that say how its files were read."""
    with ExitStack() as files:
        with _refusing(""):
            members = _members(path, files)
        return _Folder(members).read()


def _members(path: Path, files: ExitStack) -> list[Member]:
    if path.is_file():
        content, _ = unwrap(files.enter_context(path.open("rb")), LABEL_LIMITS, files)
        return content if isinstance(content, list) else [Member("", 0, lambda: content)]

    def found(pattern: str) -> list[Member]:
        named = ((each.relative_to(path).as_posix(), each) for each in sorted(path.glob(pattern)))
        real = ((name, each) for name, each in named if each.is_file() and not is_litter(name))
        return [Member(name, each.stat().st_size, partial(each.open, "rb")) for name, each in real]

    def has_labels(members: list[Member]) -> bool:
        return any(
            _standard(each.name) in (TEST, WORDS) or _VOC_FILE.fullmatch(each.name) for each in members
        )

    return next(filter(has_labels, map(found, _WHERE_TO_LOOK)), None) or found("*")


def _standard(name: str) -> str:
    return PurePosixPath(name).name.lower().replace("_", "-")


@contextmanager
def _refusing(file: str, public: bool = False) -> Iterator[None]:
    """Name the file in its refusals, and take out whatever they quote of it, unless it is public."""
    try:
        yield
    except InputError as error:
        problems = error.problems if public else map(unquoted, error.problems)
        raise BenchmarkError(*(f"{file}: {each}" if file else each for each in problems)) from None


class _Folder:
    def __init__(self, members: list[Member]) -> None:
        self.problems: list[str] = []
        self.notices: list[str] = []
        self.members = {name: each for each in members if (name := _standard(each.name)) in FILE_NAMES}
        self.titles = {name: name for name in FILE_NAMES}
        """What messages call each file."""
        self.tables: dict[str, Callable[[Expected], Table]] = {}
        """How to read each file of labels that the benchmark has."""
        self._check_names(members)
        for name in self.members.keys() - {WORDS}:
            self.tables[name] = partial(self._read_member, self.members[name])
        others = [each for each in members if _standard(each.name) not in FILE_NAMES]
        if TEST not in self.tables and not self._find_voc_files(others):
            if len(others) != 1:
                raise BenchmarkError(
                    f"{TEST} is missing. Give a folder or an archive with it, or one file of labels."
                )
            self.tables[TEST], self.titles[TEST] = (
                partial(self._read_member, others[0]),
                others[0].name or "The file",
            )
        if TEST_CATEGORIES in self.tables and CATEGORIES not in self.tables:
            raise BenchmarkError(f"{CATEGORIES} is missing, which {TEST_CATEGORIES} needs.")

    def _check_names(self, members: list[Member]) -> None:
        present = [_standard(each.name) for each in members]
        problems = [
            f"There is more than one {name}. Keep one benchmark."
            for name in self.members
            if present.count(name) > 1
        ]
        is_voc = any(_VOC_FILE.fullmatch(each.name) for each in members) and TEST not in present
        for name in () if is_voc else set(FILE_NAMES) - {TEST, *present}:
            # Training labels that went unnoticed would change which words are evaluated.
            if len(members) > 1 and any(other.startswith(name.partition(".")[0] + ".") for other in present):
                problems.append(f"A file is called like {name} but ends differently. Save it as {name}.")
        if sum(each.size for each in self.members.values()) > MAX_FOLDER_BYTES:
            problems.append(
                f"The files are above the limit of {MAX_FOLDER_BYTES // 10**6} MB. {LABEL_LIMITS.cure}"
            )
        if problems:
            raise BenchmarkError(*problems)

    def _read_member(self, member: Member, expected: Expected) -> Table:
        with member.open() as file:
            return read_table(file, expected)[0]

    def _find_voc_files(self, members: list[Member]) -> bool:
        """Pascal VOC's ImageSets/Main has a file such as dog_test.txt for each word and split."""
        matches = [(match, each) for each in members if (match := _VOC_FILE.fullmatch(each.name))]
        matches = [
            (match, each) for match, each in matches if (match["folder"] or "").endswith("Main/")
        ] or matches
        splits = {match["split"] for match, _ in matches}
        if not splits & {"test", "val"}:
            return False
        chosen = {TEST: "test", TRAIN: "trainval"} if "test" in splits else {TEST: "val", TRAIN: "train"}
        for name, split in chosen.items():
            if files := sorted(
                ((match["word"], each) for match, each in matches if match["split"] == split),
                key=lambda pair: pair[0],
            ):
                self.tables[name] = partial(read_file_for_each_word, *zip(*files, strict=True))
                self.titles[name] = f"VOC's {split} set"
        return True

    def read(self) -> tuple[Benchmark, tuple[str, ...]]:
        words = self._read_words() if WORDS in self.members else ()
        listed = Names(words, "word")
        files = {
            name: self._read_labels(name, Names((), "category" if name == CATEGORIES else "image"), listed)
            for name in (TEST, TRAIN, CATEGORIES)
            if name in self.tables
        }
        vocabulary = listed or Names(self._vocabulary_of(files), "word")
        labels = {name: self._labels(name, file, vocabulary, ~file.ignored) for name, file in files.items()}
        test, categories = labels[TEST], labels.get(CATEGORIES)
        images = Names(test.names, "image", image_spellings)
        benchmark = Benchmark(tuple(vocabulary.official), test, labels.get(TRAIN), categories)
        ignored = (
            [self._labels(TEST, files[TEST], vocabulary, files[TEST].ignored)]
            if files[TEST].ignored.any()
            else []
        )
        self._refuse_if_wrong()
        if IGNORED in self.tables:
            ignored.append(self._labels_of_test_images(IGNORED, images, vocabulary))
        if ignored:
            rows, columns = (
                np.concatenate(each) for each in zip(*((it.rows, it.words) for it in ignored), strict=True)
            )
            benchmark = replace(benchmark, ignored=labels_of_pairs(test.names, rows, columns))
        if PARTS in self.tables:
            parts = self._one_each(
                PARTS, images, Names((HELD_BACK, FEEDBACK), "part"), f"of {FEEDBACK} and {HELD_BACK}"
            )
            benchmark = replace(benchmark, feedback=parts == 1)
        if categories is not None and TEST_CATEGORIES in self.tables:
            known = Names(categories.names, "category")
            benchmark = replace(
                benchmark,
                test_categories=self._one_each(TEST_CATEGORIES, images, known, f"category from {CATEGORIES}"),
            )
        self._refuse_if_wrong()
        return benchmark, tuple(self.notices)

    def _refuse_if_wrong(self) -> None:
        if self.problems:
            raise BenchmarkError(*dict.fromkeys(self.problems))

    def _faults(self, name: str) -> Faults:
        return Faults(self.titles[name], self.problems)

    def _read_words(self) -> tuple[str, ...]:
        nothing = Expected(Names((), "image"), Names((), "word"), LABEL_LIMITS)
        with _refusing(WORDS, public=True), self.members[WORDS].open() as file, open_text(file) as stream:
            lines = {}
            for number, line in enumerate(stream, 1):
                LABEL_LIMITS.check_names(number)
                if not is_skipped(line.strip(), nothing):
                    word = line.strip().rstrip(",;").strip()
                    lines[number] = (
                        word[1:-1].strip() if len(word) > 2 and word[0] == word[-1] == '"' else word
                    )
        if not lines:
            raise BenchmarkError(f"{WORDS} is empty. List the vocabulary, one word a line.")
        numbers = list(lines)
        return self._distinct_words(WORDS, Axis(list(lines.values()), lambda at: f"line {numbers[at]}"))

    def _distinct_words(self, name: str, axis: Axis) -> tuple[str, ...]:
        self._faults(name).check_text(axis)
        again, before = repeats(Column.of(map(fold, axis.names)).codes)
        places = (
            f"{axis.place(at)} ({quote(axis.names[at])}, as on {axis.place(first)})"
            for at, first in zip(again.tolist(), before.tolist(), strict=True)
        )
        self._faults(name).add("the word is repeated", places, len(again))
        self._faults(name).add_rows(
            "a word is empty", axis, [at for at, word in enumerate(axis.names) if not word.strip()]
        )
        self._refuse_if_wrong()
        return tuple(axis.names)

    def _vocabulary_of(self, files: dict[str, LabelFile]) -> Sequence[str]:
        """Never in the order of first appearance, which would tell the first images' labels."""
        if files[TEST].declares_vocabulary:
            self.notices.append("The vocabulary is the file's own, in its order.")
            words = self._distinct_words(TEST, files[TEST].words)
        else:
            self.notices.append("The vocabulary is every word that occurs, in alphabetical order.")
            found = [word for file in files.values() for word in file.words.names]
            words = tuple({fold(found[at]): found[at] for at in sort_order(found)}.values())
        return [" ".join(word.split()) for word in words]

    def _read_labels(self, name: str, images: Names, words: Names) -> LabelFile:
        expected = Expected(images, words, LABEL_LIMITS)
        with _refusing(self.titles[name], public=name in _PUBLIC):
            labels = read_labels(self.tables[name](expected), expected, self._faults(name))
        if name in (TEST, TRAIN):
            self.notices += [f"{self.titles[name]} was read as {labels.notices[0]}.", *labels.notices[1:]]
        return labels

    def _labels(self, name: str, file: LabelFile, words: Names, chosen: np.ndarray) -> Labels:
        found, axis = words.find_all(file.words.names), file.words
        unknown = np.flatnonzero(found < 0).tolist()
        places = (
            axis.place(at)
            + (f" ({quote(axis.names[at])}{words.suggestion(axis.names[at])})" if name in _PUBLIC else "")
            for at in unknown
        )
        where = (
            f"{WORDS}; add it there or correct it"
            if WORDS in self.members
            else "the vocabulary of the test labels"
        )
        self._faults(name).add(f"a word is not in {where}", places, len(unknown))
        known = chosen & (found[file.columns] >= 0)
        return labels_of_pairs(file.images.names, file.rows[known], found[file.columns[known]])

    def _test_rows(self, name: str, file: LabelFile, images: Names) -> Indices:
        found = images.find_all(file.images.names)
        self._faults(name).add_rows(f"the image is not in {TEST}", file.images, np.flatnonzero(found < 0))
        return found

    def _labels_of_test_images(self, name: str, images: Names, words: Names) -> Labels:
        file = self._read_labels(name, images, words)
        labels = self._labels(name, file, words, ~file.ignored)
        return Labels(tuple(images.official), self._test_rows(name, file, images)[labels.rows], labels.words)

    def _one_each(self, name: str, images: Names, choices: Names, what: str) -> Indices:
        """Each test image's choice, from a file that has a line for every one."""
        file, faults = self._read_labels(name, images, choices), self._faults(name)
        rows, found = self._test_rows(name, file, images), choices.find_all(file.words.names)[file.columns]
        counts = np.bincount(file.rows, np.where(found < 0, 2, 1), len(rows))
        faults.add_rows(f"the image needs exactly one {what}", file.images, np.flatnonzero(counts != 1))
        faults.add_rows("the image is repeated", file.images, repeats(rows)[0])
        missing = np.setdiff1d(np.arange(len(images)), rows)
        faults.add(
            "this image has no line", (f"image number {at + 1} of {TEST}" for at in missing), len(missing)
        )
        chosen = np.zeros(len(images), np.intp)
        chosen[rows[file.rows]] = found
        return chosen
