"""The shorter names by which people ask for an entry: a file's title, a place less its rank."""

import re

_EXTENSION = re.compile(
    r"(?:.*[/\\])?(.+)\.(?:mp[34]|flac|wav|m4[ab]|aac|ogg|opus|ape|wma|aiff?|dsf|mkv|avi|mov)",
    re.IGNORECASE,
)
_TRACK_NUMBER = re.compile(
    r"^(?:\d{1,3} ?(?:[.．、_)）]| - )(?!\d)|0\d{1,2}[ -]|\d{1,3}-(?![ -~]))\s*"
)
_ASIDE = re.compile(r"[(（\[【][^()（）\[\]【】]*[)）\]】]| (?:feat|ft)\. [^-]*", re.IGNORECASE)
# A hyphen with no spaces is part of a Latin name, as in A-Lin.
_DASH = re.compile(r" [-–—－|]+ |[《》]|(?<![ -~])[-–—－_]+|[-–—－_]+(?![ -~])")
_LONGEST = 200

_PEOPLES = "壮|回|维吾尔|蒙古|藏|苗|彝|侗|瑶|白|傣|黎|满|羌|畲|土家|朝鲜|布依|哈尼|哈萨克|傈僳|景颇"
# 州, 旗 and 盟 alone are left out, since they end people's names too: 王红旗 is not 王红.
_RANKED = re.compile(
    f"(..+?)(?:(?:(?:{_PEOPLES})族?)*自治[区州县旗]|特别行政区|新区|地区|街道|[省市县区镇乡村])"
)
_LAST_OF_A_RANK = frozenset("省市县区镇乡村州旗道")

_PRONOUNS = "我你您他她咱俺"
POSSESSIVE = f"(?:[{_PRONOUNS}]们?家?的?)"
_RELATION = re.compile(
    f"{POSSESSIVE}((?:[老大小二三]?[爸妈爹娘哥姐弟妹爷奶姥舅叔姑姨伯婶嫂]{{1,2}}|姐夫|妹夫|阿姨"
    "|[父母]亲|外[公婆]|公公|婆婆|岳[父母]|丈[人夫]|丈母娘|[表堂][哥姐弟妹]|儿子|女儿|闺女"
    "|老[公婆伴板师]|媳妇儿?|妻子|爱人|对象|[男女]朋友|领导|经理|秘书|助理|司机|师傅|房东))"
)
_INTRODUCED = re.compile(f"{POSSESSIVE}(?:同事|同学|好?朋友|客户|老板|领导|邻居|室友)(..+)")
_is_for_people = re.compile("contact|person|recipient|callee|receiver|人", re.IGNORECASE).search


def titles(name: str) -> list[str]:
    """The name without its track number, extension, bracketed notes or performer.

    Either side of a dash may be the title. The barest forms come last.
    """
    if name.isalnum() or len(name) > _LONGEST:
        return []
    file = _EXTENSION.fullmatch(name)
    whole = _TRACK_NUMBER.sub("", file[1] if file else name)
    bare = _ASIDE.sub("", whole).strip()
    sides = _DASH.split(whole)
    found = [whole, *(sides if bare == whole else sides[-1:]), bare, *_DASH.split(bare)]
    stripped = [title.strip() for title in reversed(found)]
    return [title for title in dict.fromkeys(stripped) if title and title != name][::-1]


def is_credited(name: str) -> bool:
    """Whether a name may hold a performer, and so leaves open which part is the title."""
    return bool(_DASH.search(_TRACK_NUMBER.sub("", name)))


def without_rank(key: str) -> str | None:
    """A place without its administrative suffix: 义乌 for 义乌市."""
    if key[-1:] not in _LAST_OF_A_RANK or len(key) > _LONGEST:
        return None
    ranked = _RANKED.fullmatch(key)
    return ranked[1] if ranked else None


def relations(slot: str, key: str) -> list[str]:
    """How an address book may list someone who is asked for as "my mother": 妈妈 for 我妈."""
    if key[:1] not in _PRONOUNS:
        return []
    if introduced := _INTRODUCED.fullmatch(key):
        return [introduced[1]] if _is_for_people(slot) else []
    relation = _RELATION.fullmatch(key)
    # 我的父亲 is also a title, and another one than 父亲.
    if not relation or ("的" in key and not _is_for_people(slot)):
        return []
    name = relation[1]
    return [name, name * 2] if len(name) == 1 else [name]
