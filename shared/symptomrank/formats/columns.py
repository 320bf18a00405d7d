"""Which column, or JSON key, plays which role in a file of writings."""

from collections.abc import Iterator, Mapping

from symptomrank.errors import InputError
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.tables import Roles
from symptomrank.formats.writings import Origin, ready_sentence, sentences_of, with_context
from symptomrank.records import Sentence

USUAL_NAMES = {
    "text": "text body selftext content full_text message comment tweet sentence post_text post response entry",
    "writer": "writer writer_id author author_id author_name user_id username user screen_name subject_id"
    " participant_id participant patient_id subject",
    "id": "id post_id writing_id comment_id message_id tweet_id doc_id",
    "title": "title post_title headline",
    "docno": "docno sentence_id",
    "pre": "pre",
    "post": "post",
}


def roles(columns: Mapping[str, str]) -> Roles:
    """A column that the user named plays that role alone."""
    if unknown := columns.keys() - USUAL_NAMES.keys():
        raise InputError(f"No column has the role {min(unknown)}. The roles are {', '.join(USUAL_NAMES)}.")
    usual = {role: names.split() for role, names in USUAL_NAMES.items()}
    if "text" not in columns:
        # A Reddit export has the text of comments in `body`, and that of posts beside it.
        usual["selftext"] = ["selftext"]
    return Roles(usual, columns)


def missing(role: str, columns: Mapping[str, str]) -> str:
    if role in columns:
        return f"there is no column named {columns[role]}, which was given for the {role}."
    return f"no column has a usual name for the {role}. Name one with --column {role}=NAME."


def row_sentences(row: Mapping[str, str], origin: Origin) -> Iterator[Sentence]:
    text, writer = row.get("text") or row.get("selftext", ""), _whole(row.get("writer", ""))
    if "docno" in row:
        yield ready_sentence(row["docno"], text, row.get("pre", ""), row.get("post", ""), writer)
    else:
        writer = tidy(writer) or origin.writer
        yield from with_context(sentences_of(writer, text, row.get("title", ""), _whole(row.get("id", ""))))


def _whole(name: str) -> str:
    """pandas writes 12 as 12.0 in a column that has a gap."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name
