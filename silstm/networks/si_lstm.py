"""SI-LSTM: a CRF tagger whose soft tags feed a CNN→LSTM intent classifier."""

import torch
from torch import Tensor, nn

from silstm.config import Config
from silstm.model.features.featuriser import match_columns
from silstm.model.spec import Spec
from silstm.networks.layers import Pointwise, Window, largest, last, mean
from silstm.networks.network import Encoded, IntentScores, Network, TagScores
from silstm.networks.ngrams import NGrams

# Of `classifier.ngrams`, for a TF-IDF vote. It knows unfamiliar wording better than the network.
_REFUSAL_GAIN, _CHOICE_GAIN = 5.3, 4.0
_JOINT_GAIN = 2.0  # where out of scope is one more intent


class SILSTM(Network):
    def __init__(self, config: Config, spec: Spec) -> None:
        super().__init__(config, spec)
        filters, hidden = config.classifier.filters, config.classifier.hidden
        self.reads_vectors = config.classifier.reads == "vectors"
        size = self.encoder.vector_size if self.reads_vectors else self.encoder.size
        self.emissions = Pointwise(self.encoder.size, self.tag_count)
        self.tag_vectors = Pointwise(self.tag_count, size, bias=False)
        self.cnn = Window(size, filters)
        self.lstm = nn.LSTM(filters, hidden, batch_first=True)
        self.fits_weight = 0 if self.refuses else config.classifier.fits
        self.pools = config.classifier.pooling
        self.summarise = nn.Linear(hidden + filters + 2 * size * self.pools, self.head_size)
        if config.classifier.ngrams and spec.tokens == "characters" and not spec.jieba:
            tfidf = self.refuses or config.classifier.tfidf
            self.ngrams = NGrams(len(spec.intents), match_columns(spec), tfidf=tfidf)

    def encode(self, inputs: dict[str, Tensor], mask: Tensor | None) -> Encoded:
        vectors, states = self.encoder(inputs, mask)
        emissions = self.emissions(states)
        read = (vectors if self.reads_vectors else states) + self.tag_vectors(emissions.softmax(-1))
        maps = self.dropout(self.cnn(read, mask))  # Eq. 3-4
        steps, (final, _) = self.lstm(maps)  # Eq. 7-13: the feature maps, in order
        sequence = final[0] if mask is None else last(steps, mask)
        pooled = [mean(read, mask), largest(read, mask)] if self.pools else []
        summary = self.summarise(torch.cat([sequence, largest(maps, mask), *pooled], -1))
        values, follow_up, garbled = self.heads(states, mask)
        if self.ngrams and not self.training:
            votes = self.ngrams(inputs, mask)
            if self.fits_weight and self.follow_ups and follow_up is not None:
                votes = votes + self.fits_weight * self.follow_ups.fits(follow_up)
            summary = torch.cat([summary, votes], -1)
        boundaries = self.boundaries(read, mask) if self.boundaries else None
        return Encoded(summary, emissions, boundaries, values, follow_up, garbled)

    def intents(self, summary: Tensor, memory: Tensor) -> IntentScores:
        if not self.ngrams or self.training:
            return super().intents(summary, memory)
        own, votes = summary.split([self.head_size, self.intent_output.out_features], 1)
        votes = votes + nn.functional.embedding(memory, self.ngrams.cells)
        if self.refuses:  # the vote to refuse is the lead of out of scope over the best intent
            choices = votes[:, 1:]
            refusal = votes[:, :1] - choices.amax(1, keepdim=True)
            votes = torch.cat([_REFUSAL_GAIN * refusal, _CHOICE_GAIN * choices], 1)
        elif self.ngrams.tfidf:
            votes = _JOINT_GAIN * votes
        scores = super().intents(own, memory)
        return scores._replace(logits=scores.logits + votes)

    def tags(self, states: Tensor, chosen: Tensor, mask: Tensor | None) -> TagScores:
        return TagScores(self.rectified(states, chosen))
