"""Public files, downloaded once and checksummed."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path

from absakit import AbsaError
from absakit.progress import notice
from absakit.storage import cache_folder, file_digest


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str
    terms: str

    def fetch(self) -> Path:
        """The file, from the cache or from under `ABSA_DATA` if it is there."""
        name, cache = f"{self.sha256[:8]}-{self._name}", cache_folder("downloads")
        # Names repeat between data sets, so the checksum decides.
        for folder in filter(None, [os.environ.get("ABSA_DATA"), cache]):
            for path in Path(folder).rglob(f"*{glob.escape(self._name)}"):
                if path.is_file() and file_digest(path) == self.sha256:
                    return path

        import pooch

        notice(f"Downloading {self._name}. {self.terms}")
        pooch.get_logger().setLevel("WARNING")
        try:
            return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", name, cache))
        except (OSError, ValueError) as error:
            cause = "it failed" if isinstance(error, OSError) else "its checksum is wrong"
            raise AbsaError(
                f"Can't use the download of {self._name}: {cause} ({type(error).__name__}). Check "
                f"the network and any proxy, or save {self.url} under the folder in ABSA_DATA."
            ) from error

    @property
    def _name(self) -> str:
        return self.url.rsplit("/", 1)[1]
