"""The public benchmarks: where their labels are, pinned, and how they convert."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import httpx

from leaderboard.core.errors import Refusal
from scoring.benchmarks.model import Benchmark
from scoring.loading import labels_from

ORIGIN = "https://raw.githubusercontent.com"
MULAN = "tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label"
INRIA_SPLITS = (
    "parham1998/Improving-Loss-Function-for-Deep-CNN-based-AIA/"
    "e91d5c78854de225ad08c77b5c45a63527cd72d2/datasets"
)
BLOBS = 499


def from_arff(test: str, train: str) -> Benchmark:
    """Corel5k as sparse ARFF: region clusters first, then the words. Images have no names, only rows."""
    words = re.findall(r"^@attribute (\S+)", test, re.MULTILINE)[BLOBS:]

    def labels(text: str, prefix: str) -> dict[str, list[str]]:
        rows = re.findall(r"^\{(.*)\}", text, re.MULTILINE)
        return {
            f"{prefix}{number}": [
                words[int(i) - BLOBS] for i in re.findall(r"(\d+) 1", row) if int(i) >= BLOBS
            ]
            for number, row in enumerate(rows, 1)
        }

    return Benchmark(
        tuple(words), labels_from(labels(test, ""), words), labels_from(labels(train, "train-"), words)
    )


def from_json(test: str, train: str, vocabulary: str) -> Benchmark:
    words = vocabulary.split()

    def labels(text: str) -> dict[str, list[str]]:
        return {
            PurePosixPath(row["image_name"]).stem: row["image_labels"] for row in json.loads(text)["samples"]
        }

    return Benchmark(tuple(words), labels_from(labels(test), words), labels_from(labels(train), words))


@dataclass(frozen=True)
class Source:
    board: str
    edition: str
    local_folder: str
    remote_folder: str
    convert: Callable[..., Benchmark]
    checksums: dict[str, str]
    """By file name, in the order in which `convert` takes the files."""

    def download(self, origin: str) -> Benchmark:
        def read(name: str) -> bytes:
            url = f"{origin}/{self.remote_folder}/{name}"
            try:
                return httpx.get(url, timeout=httpx.Timeout(20, connect=4)).raise_for_status().content
            except httpx.HTTPError as error:
                raise Refusal(
                    f"Could not download {url} ({type(error).__name__}).\nCheck the connection, or get the "
                    "files elsewhere (--list prints their addresses) and pass their folder with --from DIR."
                ) from error

        return self._checked(read)

    def read(self, folder: Path) -> Benchmark:
        def read(name: str) -> bytes:
            path = folder / self.local_folder / name
            if not path.is_file():
                raise Refusal(f"{path} is missing; --list prints each file's address and place.")
            return path.read_bytes()

        return self._checked(read)

    def _checked(self, read: Callable[[str], bytes]) -> Benchmark:
        texts = []
        for name, checksum in self.checksums.items():
            content = read(name)
            if hashlib.sha256(content).hexdigest() != checksum:
                raise Refusal(
                    f"{self.local_folder}/{name} does not have the pinned SHA-256. Get a fresh copy."
                )
            texts.append(content.decode())
        return self.convert(*texts)


SOURCES = (
    Source(
        "corel5k",
        "eccv2002",
        "corel5k-eccv2002",
        f"{MULAN}/corel5k",
        from_arff,
        {
            "Corel5k-test-sparse.arff": "e8f8e9cd052c43ba7bdfdf99d242f461fc8c2a03163466d921e576887b51d8a7",
            "Corel5k-train-sparse.arff": "19eb253c447144bea74ffa86b4731a56022addae2ba7d0aab72ad07fdc02e9b3",
        },
    ),
    Source(
        "corel5k",
        "inria",
        "corel5k-inria",
        f"{INRIA_SPLITS}/Corel-5k",
        from_json,
        {
            "test.json": "f6f4017669ecc9d208fed37cbce78df2fabaf5c27d088f88b405d50c4c80ed97",
            "train.json": "bacb8333700eb1b508774de8092953235a7acc3104b4b637934133f182b00082",
            "corel5k_vocabulary.txt": "705bdcb9e59a4dcd98c95ac59fc06efb510fef52af4a1f6fe1e34bf565c53f19",
        },
    ),
    Source(
        "iaprtc12",
        "inria",
        "iaprtc12",
        f"{INRIA_SPLITS}/IAPR-TC-12",
        from_json,
        {
            "test.json": "1042b653f157ff4d2b7a19f95c12c66bfd42dab0712f28a460e23ca4c230dd65",
            "train.json": "40e0d6c8d56541d7b321aa9fb886b8a6733992d0439d9ec6890f3cad8e535cff",
            "iaprtc12_vocabulary.txt": "9ee69ba4fa572a5fce79f823ed510ddcca2afec769d952f9f0bae2dd583771ea",
        },
    ),
    Source(
        "espgame",
        "inria",
        "espgame",
        f"{INRIA_SPLITS}/ESP-Game",
        from_json,
        {
            "test.json": "8515a71a95aa98f29b65cdb01d6961f36554fb14194cd488138d9c76f3706484",
            "train.json": "398a9fdb7a1756306a5ef09d5aa5449b74de955bbd57c1cc3209dbbd1d316e4e",
            "espgame_vocabulary.txt": "e0b39880ad7a53f838617bce2fb40357b01906ba8db24b7092b050eeb5ab3259",
        },
    ),
)
