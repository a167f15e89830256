"""The part of a reply that is meant: 爸爸, of 嗯，爸爸吧 and of 不是妈妈是爸爸."""

import re
from typing import NamedTuple

from silstm.text.clauses import split_clauses
from silstm.text.function_words import COURTESIES, HESITATIONS, any_of
from silstm.text.tokens import Tokens

# The patterns are over a reply's symbols, with a comma for each pause.
_HESITATION = f"(?:{any_of(HESITATIONS)},|(?:嗯|呃|那个|那就|就是),?)"
_NOT = "(?:不是|不要|不[用想]?[去打给]|别[去打给]|没说)"  # rules out what follows
_WRONG = "(?:不对|说错了|错了(?=,|是|$)|不是?(?=,|$))"  # takes back what came before
_BUT = "(?P<but>,?(?:而是|我说的是|应该是|我要|(?<!不)[是要])|,(?:去|打给))"
_MEANT = f"(?!.*(?:{_NOT}|{_WRONG}))(?P<meant>.+)"
_DENIALS = [
    re.compile(form)
    for form in (
        f".*{_NOT}[^,]+?(?:{_BUT}|,){_MEANT}",  # 不是妈妈是爸爸
        f".*{_WRONG}(?:{_BUT}|,?+){_MEANT}",  # 妈妈，不对，爸爸
        # 是爸爸不是妈妈
        f"{_HESITATION}*+(?!{_NOT}|{_WRONG})(?:(?P<but>[是要])|(?=[^,]+,{_NOT}))"
        f"(?P<meant>[^,]+?),?{_NOT}[^,]+",
        # 不是妈妈; 妈妈，不对
        f"(?:{_HESITATION}*+(?:{_WRONG},?)?我?{_NOT}.+|.+{_WRONG})(?P<meant>)(?P<but>)",
    )
]
_PARTICLE = "(?:(?<![酒网])吧|[啊呀呗])"  # 吧 is also a bar
_PADDED = re.compile(
    f"{_HESITATION}*+(?:是|就(?=.+吧))?(.+?){_PARTICLE}?(?:,{any_of(COURTESIES)})?"
)


class Reply(NamedTuple):
    meant: Tokens  # empty if it only denies
    denies: bool = False  # it rules something out
    corrects: bool = False  # and it says, with a word such as 是, what stands in its place


def split_reply(text: str, tokens: Tokens) -> Reply:
    said = ",".join(clause.symbols for clause in split_clauses(text, tokens))
    denial = next(filter(None, (form.fullmatch(said) for form in _DENIALS)), None)
    start, end = denial.span("meant") if denial else (0, len(said))
    if padded := _PADDED.fullmatch(said, start, end):
        start, end = padded.span(1)
    meant = tokens.part(start - said.count(",", 0, start), end - said.count(",", 0, end))
    return Reply(meant, bool(denial), bool(denial and denial["but"]))
