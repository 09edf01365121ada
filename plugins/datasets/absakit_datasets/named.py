"""The named data sets. Each gives its training file and its test file."""

from collections.abc import Callable
from pathlib import Path

from absakit.progress import notice
from absakit_datasets.downloads import Download

SOURCE = (
    "https://raw.githubusercontent.com/howardhsu/ABSA_preprocessing/"
    "2e62b4664e8c8dfa67191906cdf83642b6009c84/dataset/SemEval/"
)
TERMS = "It was labelled by SemEval's annotators (Pontiki et al.); the organisers' terms apply."


def sample() -> tuple[Path, Path]:
    notice(
        "Using the bundled sample, which is model-written and model-labelled. "
        "For real data, pass --data semeval2016 or --train FILE."
    )
    folder = Path(__file__).with_name("sample")
    return folder / "train.csv", folder / "test.csv"


def _semeval(folder: str, checksums: dict[str, str]) -> Callable[[], tuple[Path, ...]]:
    return lambda: tuple(
        Download(SOURCE + folder + name, sha256, TERMS).fetch()
        for name, sha256 in checksums.items()
    )


semeval2016 = _semeval(
    "16/rest/",
    {
        "ABSA16_Restaurants_Train_SB1_v2.xml": (
            "4ad20d6e7b3db590f038aae0de5d010c2e93e8c3028d7b821242fd4d69d2030d"
        ),
        "EN_REST_SB1_TEST.xml.gold": (
            "0a9a22375424fd7dd305abd4a5b8b7c1955f05382c5b6a0b75f85a8152043175"
        ),
    },
)
semeval2015 = _semeval(
    "15/rest/",
    {
        "ABSA-15_Restaurants_Train_Final.xml": (
            "813c3bf02cfdce98e1eccac93eca46e0123ebd8a2848a506d18bd3c1be9037df"
        ),
        "ABSA15_Restaurants_Test.xml": (
            "9a9570bebda154204bd1261ac53454cefafbd321b541fcc82d663f35b1fb3882"
        ),
    },
)
laptops = _semeval(
    "14/laptop/",
    {
        "Laptop_Train_v2.xml": ("efec2ed73b4efb83b47c697114d800149c558118884afa80362a6e975ba7248c"),
        "Laptops_Test_Gold.xml": (
            "aa3a30c9dd7e0eacf9b69e898eb4118a36c1b4f391a30a08dfc41a38d8b8745b"
        ),
    },
)
restaurants = _semeval(
    "14/rest/",
    {
        "Restaurants_Train_v2.xml": (
            "223601da1bded6caa4ef9cf91a7007578141ca6d8ed50d5a5c217565f89d2fc5"
        ),
        "Restaurants_Test_Gold.xml": (
            "f21509cfa37e16534cd5b2da043be487355b64ef48fe8d6aaacaeca6b49cc0fb"
        ),
    },
)
