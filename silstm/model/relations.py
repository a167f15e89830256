"""How a request stands to the one before it.

A request names a thing and an action, and a follow-up leaves out one or both. The encoder's
`follow_up` output has each relation's probability, then that of a repair, then for each intent how
well the words that were said fit it. The intent graph's `kinship` has how far each intent shares
the last one's thing, and then its action, from 0 to `FULL_KINSHIP`.
"""

from enum import IntEnum

FULL_KINSHIP = 255


class Relation(IntEnum):
    WHOLE = 0  # 打开副驾车窗
    OPEN = 1  # 调到二十度: it names no thing, but may also stand alone
    SAME_THING = 2  # 把它关掉, 副驾也打开
    SAME_ACTION = 3  # 天窗也是
    SAME_BOTH = 4  # 副驾呢, 再来点
    LABELLED = 5  # like a follow-up of the data's conversations, from which the memory cell learns


REPAIRS = len(Relation)  # the place of that probability
