"""A heard value's nearest entries, and the numbers on which the gate judges each of them."""

from collections.abc import Callable
from functools import cache
from math import log, log1p
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein, Postfix, Prefix

from silstm.correction.paper import similarities
from silstm.lexicon.forms import key_of, names_of, profiles, titles_of
from silstm.lexicon.index import LEAST_WEIGHT, Index, make_query
from silstm.lexicon.numbers import changes_a_number, has_number
from silstm.lexicon.thesaurus import Thesaurus
from silstm.text.pinyin import split_fuzzily, tables
from silstm.types import Entry

MOST_CANDIDATES = 5
_MOST_READINGS = 4
_FURTHEST_BEHIND = 4  # one edit: an entry further behind the nearest is no candidate
_WEIGHT_OF_A_REQUEST = 3
_STRONGEST_PRIOR = 5.0
_UNSEEN_RANK = 8000
_GENERAL_TEXT = 300  # the weight, in characters, of general Chinese in a list's statistics
_SOUNDS = 250  # about how many fuzzy syllables are in use

# The columns of `features`, in order. Rename one when its meaning changes.
INPUTS = (
    # The paper's three similarities, and the same over fuzzy sounds.
    "congruent_similarity",
    "character_similarity",
    "pinyin_similarity",
    "sound_similarity",
    # Edit distances.
    "profile_edit_rate",
    "character_edits",
    "tone_edits",
    "syllable_edits",
    "sound_edits",
    "sounds_the_same",
    "letter_edits",
    "letter_edit_rate",
    "letter_edits_per_sound_edit",
    "initial_edits",
    "final_edits",
    # Lengths and overlap.
    "log_length",
    "has_two_characters",
    "entry_longer_by",
    "entry_shorter_by",
    "heard_sounds_unmatched",
    "entry_sounds_unmatched",
    "common_prefix",
    "common_suffix",
    "heard_inside_entry",
    "entry_inside_heard",
    # How far the entry stands out.
    "shared_sound_information",
    "margin_over_rival",
    "entry_prior",
    # The characters that only one side has.
    "heard_only_log_count_in_list",
    "heard_only_rarest_log_rank",
    "heard_only_commonest_log_rank",
    "entry_only_log_count_in_list",
    "entry_only_rarest_log_rank",
    "entry_only_commonest_log_rank",
    # The list, and how well the heard value fits it. These are the same for every entry.
    "log_list_size",
    "log_near_entries",
    "ascii_share",
    "sound_pairs_mean_log_count",
    "sound_pairs_least_log_count",
    "character_pairs_mean_log_count",
    "character_pairs_least_log_count",
    "unseen_character_pairs",
    "first_character_log_count",
    "last_character_log_count",
)


class Near(NamedTuple):
    distance: int
    entry: Entry
    key: str  # of the entry's value
    prior: float  # the log of how much likelier than usual it is to be asked for
    requests: int
    source: Index
    profile: str
    heard: str  # the profile of the reading that comes closest


class Neighbours(NamedTuple):
    nearest: list[Near]
    crowd: int  # how many entries are about as near as the first
    sound_pairs: list[int]  # how many names hold each adjacent pair of the heard sounds
    character_pairs: list[int]

    def likely(self) -> list[Near]:
        """Those worth judging: close behind the first, and at most half changed unless popular."""
        first = self.nearest[:MOST_CANDIDATES]
        half = 2 * (len(self.sound_pairs) - 1)
        return [near for near in first if _cost(near) <= min(half, _cost(first[0]) + 3)]


def _prior(entry: Entry, index: Index, requests: int) -> float:
    prior = log1p(_WEIGHT_OF_A_REQUEST * requests)
    if entry.weight is not None:
        # Both measure popularity, so they do not add up.
        weighed = log(entry.weight + LEAST_WEIGHT) - index.usual_log_weight
        prior = max(prior, weighed) if requests else weighed
    return max(-_STRONGEST_PRIOR, min(_STRONGEST_PRIOR, prior))


def _is_barred(thesaurus: Thesaurus, key: str, near: Near) -> bool:
    """Whether it says another number, or is a version of a title that is listed by itself."""
    meant = near.key
    titles = titles_of(near.entry)
    if titles or near.entry.aliases:
        own = [key_of(name) for name in names_of(near.entry)]
        meant = next(k for k in (*own, *map(key_of, titles)) if near.profile in profiles(k))
        if meant not in own and thesaurus.named(meant):
            return True
    return bool(has_number(key + meant)) and changes_a_number(key, meant)


def neighbours(
    thesaurus: Thesaurus, key: str, requests: Callable[[str], int] | None = None
) -> Neighbours:
    """The nearest entries, each value once, less those that would change a number.

    `requests` tells how often the training data asked for the entry with a given key.
    """
    readings = profiles(key)[:_MOST_READINGS]
    if not readings:
        return Neighbours([], 0, [], [])
    query = make_query(readings)
    furthest = min(3 * query.length, 2 * query.length + 5)
    found, pair_counts = [], []
    for place, part in enumerate(thesaurus.parts):
        shortlist = part.segment.index.shortlist(query)
        pair_counts.append(shortlist.pair_counts)
        for heard in readings if shortlist.profiles else ():
            for profile, distance, row in process.extract(
                heard,
                shortlist.profiles,
                scorer=Levenshtein.distance,
                score_cutoff=furthest,
                limit=None,
            ):
                if (number := shortlist.entries[row]) not in part.removed:
                    found.append((int(distance), place, number, profile, heard))
    found.sort()
    best: dict[str, Near] = {}
    for distance, place, number, profile, heard in found:
        if distance > furthest or len(best) == 3 * MOST_CANDIDATES:
            break
        segment = thesaurus.parts[place].segment
        entry = segment.entries[number]
        # Two spellings of one name, such as Yes and yes, are not rivals.
        name = key_of(entry.value)
        count = requests(name) if requests else 0
        prior = _prior(entry, segment.index, count)
        near = Near(distance, entry, name, prior, count, segment.index, profile, heard)
        if name in best:
            if distance == best[name].distance and near.prior > best[name].prior:
                best[name] = near
        elif not _is_barred(thesaurus, key, near):
            best[name] = near
            furthest = min(furthest, distance + _FURTHEST_BEHIND)
    counts = (
        pair_counts[0] if len(pair_counts) == 1 else [*map(sum, zip(*pair_counts, strict=True))]
    )
    return Neighbours(sorted(best.values(), key=_cost), len(best), *query.adjacent(counts))


def _cost(near: Near) -> float:
    return near.distance - 0.8 * near.prior


@cache
def _letters() -> dict[int, str]:
    """A table from a syllable to its fuzzy spelling."""
    return {ord(code): "".join(split_fuzzily(name)) for code, name in tables().spellings.items()}


@cache
def _log_ranks() -> dict[str, float]:
    common = "etaoinsrhldcumfpgwybvkxjqz" + tables().common[:_UNSEEN_RANK]
    return {character: log(rank) for rank, character in enumerate(common, 10)}


def features(
    thesaurus: Thesaurus, found: Neighbours, chosen: list[Near], m: float
) -> list[list[float]]:
    """One row of `INPUTS` for each chosen entry. After any change here, refit the default gate."""
    pinyin, log_ranks, unseen = tables(), _log_ranks(), log(_UNSEEN_RANK)
    indexes = [part.segment.index for part in thesaurus.parts]
    total = sum([index.characters for index in indexes]) + _GENERAL_TEXT
    log_size = log(max(thesaurus.size, 50))

    def count(symbol: str) -> int:
        return sum([index.counts.get(symbol, 0) for index in indexes])

    def strangeness(characters: list[str]) -> tuple[float, float, float]:
        """Of the characters that one side lacks: the rarest's count here, and general rarity."""
        if not characters:
            return 0.0, 0.0, 0.0
        rarity = [log_ranks.get(c, unseen) for c in characters]
        return log1p(min(map(count, characters))), max(rarity), min(rarity)

    characters, syllables, _ = found.nearest[0].heard.split("|", 2)
    sound_pairs, character_pairs = found.sound_pairs, found.character_pairs
    steps = len(sound_pairs)
    surprisal = {
        sound: log(total / (count(sound) + _GENERAL_TEXT / _SOUNDS))
        for sound in syllables.translate(pinyin.sounds)
    }
    shared = [
        log_size,
        log(found.crowd),
        sum(map(str.isascii, characters)) / len(characters),
        sum(map(log1p, sound_pairs)) / steps,
        log1p(min(sound_pairs)),
        sum(map(log1p, character_pairs)) / steps,
        log1p(min(character_pairs)),
        min(character_pairs.count(0), 4),
        log1p(character_pairs[0]),
        log1p(character_pairs[-1]),
    ]
    rows = []
    distance = Levenshtein.distance
    for near in chosen:
        characters, syllables, initials, finals = near.heard.split("|")
        their_characters, their_syllables, their_initials, their_finals = near.profile.split("|")
        sounds, their_sounds = (
            syllables.translate(pinyin.sounds),
            their_syllables.translate(pinyin.sounds),
        )
        n, their_n = len(characters), len(their_characters)
        edits, syllable_edits = (
            distance(characters, their_characters),
            distance(syllables, their_syllables),
        )
        sound_edits = distance(sounds, their_sounds)
        letters = syllables.translate(_letters())
        letter_edits = distance(letters, their_syllables.translate(_letters()))
        common = LCSseq.similarity(characters, their_characters)
        common_sounds = LCSseq.similarity(sounds, their_sounds)
        rival = next((other for other in found.nearest if other is not near), None)
        tone_edits = distance(
            characters.translate(pinyin.tones), their_characters.translate(pinyin.tones)
        )
        # The log of how many entries would share these sounds by chance, negated.
        information = sum([surprisal.get(s, 0.0) for s in sounds if s in their_sounds]) - log_size
        rows.append(
            [
                *similarities(n, common, edits, n, syllable_edits, m),
                1 - sound_edits / n,
                near.distance / n,
                min(edits, 5),
                min(tone_edits, 5),
                min(syllable_edits, 5),
                min(sound_edits, 5),
                sound_edits == 0,
                min(letter_edits, 10),
                letter_edits / len(letters),
                letter_edits / max(sound_edits, 1),
                min(distance(initials, their_initials), 5),
                min(distance(finals, their_finals), 5),
                log(min(n, 16)),
                n == 2,
                min(max(their_n - n, 0), 5),
                min(max(n - their_n, 0), 5),
                min(n - common_sounds, 5),
                min(their_n - common_sounds, 5),
                min(Prefix.similarity(characters, their_characters), 2),
                min(Postfix.similarity(characters, their_characters), 2),
                characters in their_characters,
                their_characters in characters,
                min(information, 30.0),
                min(_cost(rival) - _cost(near), _FURTHEST_BEHIND + 1)
                if rival
                else _FURTHEST_BEHIND + 1,
                near.prior,
                *strangeness([c for c in characters if c not in their_characters]),
                *strangeness([c for c in their_characters if c not in characters]),
                *shared,
            ]
        )
    return rows
