"""Public files, downloaded once and checksummed."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from absakit.errors import AbsaError
from absakit.storage import cache_folder, file_digest


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str
    terms: str

    def fetch(self) -> Path:
        """The file, from the folder `ABSA_DATA` or the cache if it is there."""
        name, cache = self.url.rsplit("/", 1)[1], cache_folder("downloads")
        for folder in filter(None, [os.environ.get("ABSA_DATA"), cache]):
            path = Path(folder) / name
            if path.is_file() and file_digest(path) == self.sha256:
                return path

        import pooch

        logging.getLogger("absakit").warning("Downloading %s. %s", name, self.terms)
        try:
            return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", name, cache))
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if isinstance(error, ValueError) else "it failed"
            raise AbsaError(
                f"Can't use the download of {name}: {cause} ({type(error).__name__}). "
                f"Save {self.url} in a folder, and set ABSA_DATA to that folder."
            ) from error
