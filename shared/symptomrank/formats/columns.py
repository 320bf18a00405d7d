"""Which column, or JSON key, plays which role in a file of writings. Faults are raised as ValueErrors."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symptomrank.errors import InputError
from symptomrank.filters import NO_WRITERS
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.export_columns import HIT_FIELDS
from symptomrank.formats.reading import Origin
from symptomrank.formats.tables import Places, Roles, name_key
from symptomrank.language.first_person import has_first_person_pronoun

USUAL_NAMES = {
    "text": "text body selftext content full_text message comment tweet sentence post_text post response entry"
    " comment_text comment_body",
    "writer": "writer writer_id author author_id author_name user_id username user screen_name subject_id"
    " participant_id participant patient_id speaker subject",
    "id": "id post_id writing_id comment_id message_id tweet_id doc_id",
    "title": "title post_title headline",
    "docno": "docno sentence_id",
    "pre": "pre",
    "post": "post",
    "date": "date created_utc created_at timestamp datetime created recorded_date",
    "group": "group subreddit meta.subreddit forum community study_arm arm",
}

_TEXTS = [name_key(name) for name in USUAL_NAMES["text"].split()]
_PERSONS = {name_key(name) for name in USUAL_NAMES["writer"].split()} - {"subject"}
_OF_A_PERSON = re.compile(
    r"(?:author|user|speaker|writer)(?:id|name|fullname|screenname|username|idstr)|.*author"
)
_POST_TEXTS = {"selftext", "posttext", "post", "postbody"}
_COMMENT_TEXTS = {"comment", "commenttext", "commentbody"}
_LIKE_A_NAME = re.compile(r"(?:[^\W\d]|#)[\w.()/#:-]*(?: [\w.()/#:-]+){0,2}(?<!\.)")
_SHOWN_NAMES = 40


class Layout(NamedTuple):
    names: Sequence[str]
    places: Places
    """Beside the roles: `selftext`, `comment id` and `retweet id`, which tell whose words a row holds."""
    kept: Places
    fields: Places
    """The columns that the filters ask about."""
    is_export: bool
    bare_na: bool
    """Whether the reader has emptied R's bare NA, so that one which is left is a name."""
    is_twarc: bool
    """twarc's CSV has a line break as the two characters `\\n`."""
    may_change: bool = False
    """Whether the next row can have other columns."""

    def used(self) -> set[int]:
        return {*self.places.values(), *self.kept.values(), *self.fields.values()}


def roles(columns: Mapping[str, str]) -> Roles:
    """A column that the user named plays that role alone. An empty name means that none does."""
    if unknown := columns.keys() - USUAL_NAMES.keys():
        raise InputError(f"No column has the role {min(unknown)}. The roles are {', '.join(USUAL_NAMES)}.")
    usual = {role: names.split() for role, names in USUAL_NAMES.items() if columns.get(role) != ""}
    return Roles(usual, {role: name for role, name in columns.items() if name})


def layout_of(names: Sequence[str], origin: Origin, bare_na: bool = False) -> Layout:
    """A role that the user named may be absent: see `require`."""
    columns, keys = origin.columns, [name_key(name) for name in names]
    places = roles(columns).places(names)
    is_export = {name.casefold() for name in names} >= set(HIT_FIELDS)
    if is_export:
        _fit_export(keys, places)
    if "docno" not in places:
        for role in {"pre", "post"} - columns.keys():
            places.pop(role, None)
        _fit_writings(names, keys, places, columns)
        if "writer" not in places and "writer" not in columns:
            unused = ["" if place in places.values() else name for place, name in enumerate(names)]
            places |= Roles({"writer": origin.options.writer_columns}, {}).places(unused)
    if "writer" in places and "writer" not in columns and keys[places["writer"]] == "subject":
        name = names[places["writer"]]
        raise ValueError(
            f"the column {name} may hold a participant or a title. "
            f"Say which, with --column writer={name} or --column title={name}."
        )
    if "group" in places:
        _refuse_person(names[places["group"]], is_writer=False)
    stored_anyway = {"date", "group"} & places.keys()
    kept = _find([name for name in origin.options.keep if name_key(name) not in stored_anyway], names, places)
    fields = _find(list(origin.asked), names, places)
    return Layout(names, places, kept, fields, is_export, bare_na, bare_na and "author.username" in names)


def require(layout: Layout, origin: Origin) -> None:
    """Every column that the command names, but those to keep, which some other file may have."""
    for role in sorted(
        {"text", *(role for role, name in origin.columns.items() if name)} - layout.places.keys()
    ):
        raise ValueError(missing(role, origin.columns, layout.names))
    for name in sorted(origin.asked.keys() - layout.fields.keys()):
        advice = " Name it with --column group=NAME." if name == "group" else ""
        raise ValueError(f"there is no column {name} to filter by.{advice} {_there_are(layout.names)}")
    if origin.asks_date and "date" not in layout.places:
        raise ValueError(missing("date", origin.columns, layout.names))


def missing(role: str, columns: Mapping[str, str], names: Sequence[str]) -> str:
    if columns.get(role):
        return (
            f"there is no column named {columns[role]}, which was given for the {role}. {_there_are(names)}"
        )
    return (
        f"no column has a usual name for the {role}. {_there_are(names)} Name one with --column {role}=NAME."
    )


def _there_are(names: Sequence[str]) -> str:
    """The line may be no header at all, and then what it holds must not reach a log."""
    shown = [
        name
        if len(name) <= 40 and _LIKE_A_NAME.fullmatch(name) and not has_first_person_pronoun(name)
        else "…"
        for name in map(tidy, names[:_SHOWN_NAMES])
    ]
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return f"The columns are: {', '.join(shown)}{more}."


def _fit_export(keys: list[str], places: Places) -> None:
    """Read in any other way, it would put sentences under another name, out of `forget`'s reach."""
    if "writer" not in keys:
        raise ValueError(
            "this is an exported ranking with no writer column. Keep it out of the corpus, or export it again."
        )
    if places.get("docno") != keys.index("id") or places.get("writer") != keys.index("writer"):
        raise ValueError(
            "this is an exported ranking. Keep it out of the corpus, or take it with --column docno=id alone."
        )
    if "writing" in keys:
        places["id"] = keys.index("writing")


def _fit_writings(names: Sequence[str], keys: list[str], places: Places, columns: Mapping[str, str]) -> None:
    """A row of a thread can hold two people's words: a post's, and a comment's."""
    others = {place for role, place in places.items() if role in columns}
    at = {key: place for place, key in reversed(list(enumerate(keys))) if place not in others}
    if "text" not in columns and "text" in places:
        places["text"] = _only_text(names, at)
        if keys[places["text"]] in ("text", "body") and "selftext" in at:
            places["selftext"] = at["selftext"]
    text = keys[places["text"]] if "text" in places else "selftext"
    if text not in _POST_TEXTS:
        if "commentid" in at and places.get("id") in (None, at.get("postid"), at["commentid"], at.get("id")):
            places["comment id"] = at["commentid"]
        if "commentauthor" in at and text in _COMMENT_TEXTS and "writer" not in columns:
            places["writer"] = at["commentauthor"]
        if "title" in places and "title" not in columns:
            is_the_posts = keys[places["title"]] == "posttitle" and "selftext" not in places
            if is_the_posts or text in _COMMENT_TEXTS:
                del places["title"]
    if "referencedtweetsretweetedid" in at:
        places["retweet id"] = at["referencedtweetsretweetedid"]


def _only_text(names: Sequence[str], at: Places) -> int:
    found = [key for key in _TEXTS if key in at]
    has_comment = not _COMMENT_TEXTS.isdisjoint(found)
    if is_thread := has_comment and ("commentid" in at or "commentauthor" in at):
        found = [key for key in found if key not in _POST_TEXTS]
    is_plain = found[0] in ("text", "body") or (found[0] == "selftext" and not has_comment)
    if found[1:] and (is_thread or not is_plain):
        flags = " or ".join(f"--column text={names[at[key]]}" for key in found)
        raise ValueError(f"more than one column may hold the text. Say which, with {flags}.")
    return at[found[0]]


def _find(wanted: Sequence[str], names: Sequence[str], places: Places) -> Places:
    """Columns to keep or to filter by, where `group` and `date` mean the roles."""
    found = {}
    for name in wanted:
        key = name_key(name)
        place = places.get(key) if key in ("group", "date") else None
        if place is None:
            place = Roles({}, {name: name}).places(names).get(name)
        _refuse_person(name, place is not None and place == places.get("writer"))
        if place is not None and place == places.get("text"):
            raise ValueError(f"the column {name} holds the text, so it is no field to keep or filter by.")
        if place is not None:
            found[name] = place
    return found


def _refuse_person(name: str, is_writer: bool) -> None:
    if is_writer or name_key(name) in _PERSONS or _OF_A_PERSON.fullmatch(name_key(name)):
        raise ValueError(
            f"the column {name} names the writer, so it is no field to keep or filter by: {NO_WRITERS}"
        )
