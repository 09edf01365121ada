"""From a file to opinions, and back. Plugins import these names from here."""

from absakit.data.account import Account
from absakit.data.destinations import output_file, output_folder
from absakit.data.files import Data, read
from absakit.data.labels import SIGNS, spelling
from absakit.data.languages import foreign
from absakit.data.offsets import inside_word
from absakit.data.records import ABOVE_HEADER, FIELDS, MAX_TEXT, NO_ASPECT, Record, Row, fields
from absakit.data.sentences import focus
from absakit.data.sentences import sentences as sentence_spans
from absakit.data.sources import MAX_FILE, StrPath, existing, opened, refuse_ignored
from absakit.data.splits import Examples, review_numbers, rng_for
from absakit.data.writing import Choosable, beside, check_output, write

__all__ = [
    "ABOVE_HEADER",
    "FIELDS",
    "MAX_FILE",
    "MAX_TEXT",
    "NO_ASPECT",
    "SIGNS",
    "Account",
    "Choosable",
    "Data",
    "Examples",
    "Record",
    "Row",
    "StrPath",
    "beside",
    "check_output",
    "existing",
    "fields",
    "focus",
    "foreign",
    "inside_word",
    "opened",
    "output_file",
    "output_folder",
    "read",
    "refuse_ignored",
    "review_numbers",
    "rng_for",
    "sentence_spans",
    "spelling",
    "write",
]
