"""Token ids as vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.config import Config
from silstm.model.features import vocabulary
from silstm.model.spec import Spec
from silstm.text.numerals import read_integer, spell_digits
from silstm.text.pinyin import syllable

_SOUND_ROWS = 1024
_LETTER_SIZE, _LETTER_GAIN = 24, 0.2  # the gain brings the responses to the other vectors' size
_SCALE = 0.1  # of the initial vectors: a row that training never reaches stays close to nothing


def table(rows: int, size: int, scale: float = _SCALE) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.randn(rows, size) * scale, freeze=False)  # type: ignore[no-any-return]


class CharacterTable(nn.Module):
    """A character's own vector, with those of its sound and its kind."""

    traits: Tensor

    def __init__(
        self, size: int, *, spelling: bool, extra_rows: int = 0, scale: float = _SCALE
    ) -> None:
        super().__init__()
        self.table = table(vocabulary.CHARACTER_ROWS + extra_rows, size, scale)
        self.sounds = table(_SOUND_ROWS, size) if spelling else None
        self.register_buffer("traits", _traits(), persistent=False)

    def look_up(self, characters: Tensor, shown: Tensor | None) -> Tensor:
        """A character that is not `shown` still has its sound."""
        if torch.onnx.is_in_onnx_export():  # one table, which the export folds to a constant
            whole = self._vectors(torch.arange(vocabulary.CHARACTER_ROWS), None)
            return functional.embedding(characters, whole)
        return self._vectors(characters, shown)

    def _vectors(self, characters: Tensor, shown: Tensor | None) -> Tensor:
        vectors: Tensor = self.table(characters)
        if shown is not None:
            vectors = vectors * shown
        return vectors + self.sounds(self.traits[characters]).sum(-2) if self.sounds else vectors


class CharacterEmbedding(CharacterTable):
    """Characters, and if the config asks, their jieba words, all learned from the data alone."""

    def __init__(self, config: Config, spec: Spec) -> None:
        size, segments = config.network.embedding, (vocabulary.SEGMENT_ROWS + 4) * spec.jieba
        super().__init__(
            size,
            spelling=config.features.spelling,
            extra_rows=segments,
            scale=config.network.embedding_scale,
        )
        self.dropout = config.network.token_dropout
        self.jieba = spec.jieba
        self.size = size * (1 + spec.jieba)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        ids = inputs["ids"]
        characters = ids[..., 0] if self.jieba else ids
        shown = None
        if self.training:
            shown = torch.rand(*characters.shape, 1, device=ids.device) >= self.dropout
        vectors = self.look_up(characters, shown)
        if self.jieba:
            words = self.table(ids[..., 1])
            if self.training:  # a word is often a whole name, so it is hidden far more often
                words = words * (torch.rand_like(words[:, :1, :1]) >= 5 * self.dropout)
            return torch.cat([vectors, words + self.table(ids[..., 2])], -1)
        return vectors


def _traits() -> Tensor:
    """For each character row, the rows of its syllable and of its kind."""
    other, latin, digit, numeral, han = range(5)
    traits = [(other, other)] * vocabulary.CHARACTER_ROWS
    for row in vocabulary.LATIN_ROWS:
        traits[row] = (latin, latin)
    for row, character in enumerate(vocabulary.common_characters(), 1):
        if character.isascii() and not character.isdigit():
            traits[row] = (latin, latin) if character.isalpha() else (other, other)
            continue
        kind = digit if character.isascii() else han if read_integer(character) is None else numeral
        sound = syllable(spell_digits(character) if kind == digit else character)
        traits[row] = (5 + vocabulary.checksum(sound) % (_SOUND_ROWS - 5), kind)
    return torch.tensor(traits)


class LetterCNN(nn.Module):
    """A word's largest response to each filter over three letters (Ma and Hovy, 2016)."""

    def __init__(self, filters: int) -> None:
        super().__init__()
        self.table = nn.Embedding(256, _LETTER_SIZE)
        self.filters = nn.Linear(3 * _LETTER_SIZE, filters)

    def forward(self, letters: Tensor) -> Tensor:
        """From bytes [turns, tokens, letters]."""
        vectors = self.table(letters)
        windows = torch.cat([vectors[:, :, :-2], vectors[:, :, 1:-1], vectors[:, :, 2:]], -1)
        return self.filters(windows).amax(2).float() * _LETTER_GAIN  # type: ignore[no-any-return]


class WordEmbedding(nn.Module):
    """A spaced word's own vector, the sum of its prefixes, suffixes and shape, and its letters'."""

    def __init__(self, config: Config, spec: Spec) -> None:
        super().__init__()
        self.dropout = config.network.token_dropout
        self.spelling = config.features.spelling
        rows = vocabulary.WordRows(spec.vocabulary, spec.letters).size
        self.table = table(rows, config.network.embedding, config.network.embedding_scale)
        self.letters = LetterCNN(config.features.letters) if spec.letters else None
        self.size = config.network.embedding * (1 + self.spelling) + config.features.letters

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        ids = inputs["ids"].long()
        words, spelling = ids[..., 0], ids[..., 1:]
        if self.training:  # row 1 is the unknown word; one in four of those loses its spelling too
            chance = torch.rand(words.shape, device=ids.device)
            words = words.masked_fill(chance < self.dropout, 1)
            spelling = spelling.masked_fill(chance.unsqueeze(-1) < self.dropout / 4, 0)
        vectors = [self.table(words)]
        if self.spelling:
            vectors.append(self.table(spelling[..., : vocabulary.SPELLING_COLUMNS]).sum(2) / 2)
        if self.letters:
            vectors.append(self.letters(spelling[..., vocabulary.SPELLING_COLUMNS :]))
        return torch.cat(vectors, -1)


def build_embedding(config: Config, spec: Spec) -> CharacterEmbedding | WordEmbedding:
    return (WordEmbedding if spec.tokens == "words" else CharacterEmbedding)(config, spec)
