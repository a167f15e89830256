"""What a recogniser writes that nobody said: its own tokens, times, speakers and noise captions."""

import re

from silstm.text.script import simplified_character

_CLOCK = r"(?:\d{1,2}:){1,2}\d\d"
_TIME = rf"(?:{_CLOCK}(?:[.,]\d{{1,3}})?|\d{{1,6}}(?:\.\d{{1,3}})?(?:m?s)?)"
_EXACT_TIME = rf"(?:{_CLOCK}[.,]\d{{1,3}}|\d{{1,5}}\.\d{{1,3}}s|\d{{1,5}}\.\d{{2,3}})"
_SPEAKER = r"(?:speaker|spk|[说說][话話]人|[讲講][话話]人|[发發]言人|[说說][话話]者)"
_WHO = r"[ _-]?(?:\d{1,3}|[a-z]|unknown)"
_TOKEN = (
    "unk|unknown|oov|sil|silence|sp|spn|nsn|eps|blank|blk|pad|sos|eos|bos|sos/eos|space|cls|sep"
    "|mask|fil|ens|nps|sonant|noise|(?:spoken|vocalized)[_-]noise|music|laugh|laughter|cough"
    "|other|speaker_turn"
)
_EVENTS = "🎼👏😀😭🤧😷😊😔😡😰🤢😮❓"  # SenseVoice's tokens, once FunASR has rewritten them
_MARKER = re.compile(
    "|".join(
        [
            r"<\|[^|<>]{1,32}\|>",  # SenseVoice and Whisper: <|zh|>, <|1.50|>
            rf"</?(?:{_TOKEN}|s|context|v)>|\[(?:{_TOKEN}|[*+])\]|!sil\b",  # Kaldi and its heirs
            r"\[_[a-z]{2,12}_[a-z\d_]{0,16}\]",  # whisper.cpp: [_BEG_], [_extra_token_50360]
            rf"^ *{_EXACT_TIME} ?(?:--|--?>) ?{_TIME}(?: ?[:：](?!\d)|(?=\s))",  # sherpa-onnx
            f"[{_EVENTS}]",
            r"@@ (?=[a-z])",  # the joint of two word pieces
            # A subtitle's cue, with its number or its file's header.
            rf"(?:^(?:webvtt|\d{{1,5}})\s+)?{_CLOCK}(?:[.,]\d{{1,3}})? ?--?> ?{_TIME}",
            rf"[\[(] ?{_TIME} ?--?> ?{_TIME} ?[\])]|\[{_TIME} ?[,~–-] ?{_CLOCK}\]",
            rf"[\[(<]{_EXACT_TIME}(?: ?[,~–-] ?{_TIME})?[\])>]",
            r"\[\d{1,5}\.\d ?[,~–-] ?\d{1,5}\.\d\]|\[\d{1,7}, ?\d{3,7}\]",
            rf"^[\[(（【](?:[\d-]{{10}}[ t])?{_CLOCK}[\])）】]|\[\d\d:\d\d:\d\d\]",
            rf"^(?:{_CLOCK}[.,]\d{{3}}|00:\d\d:\d\d)(?=\s+\S)",
            rf"[\[(<（【](?:{_SPEAKER}{_WHO}|s\d\d?)[\])>）】][:：]?|<v [^<>]{{1,32}}>",
            rf"(?<![^\W\d]){_SPEAKER}(?:{_WHO})?(?: ?\(?{_CLOCK}\)? ?[:：]?| ?[:：])",
            r"\bspeaker_\d\d\b",
            r"[♪♫][^♪♫]{0,200}[♪♫]",  # words that were sung
        ]
    ),
    re.IGNORECASE | re.MULTILINE,
)

_BRACKETED = re.compile(
    r"[\[(（［【]([^\[\]()（）［］【】]{1,60})[\])）］】]|[*<]([^*<>]{1,30})[*>]"
)
# Wherever they stand, these are captions.
_NOISE = re.compile(
    "(?:正在)?(?:播放)?(?:背景)?(?:音乐|噪音|噪声|杂音)声?(?:播放)?(?:中|响起|结束|停止|渐弱)?"
    "|(?:观众|众人)?(?:掌声|鼓掌|[大轻苦]?笑声?|咳嗽?声?|欢呼声?)"
    "|静音|无声|沉默|停顿|叹气|叹息|呼吸|喘气|喷嚏|清嗓子?|背景音|音效|听不清楚?|无法识别|字幕.*"
    "|blank.audio|no.(?:speech|audio)|silence|pause|inaudible|unintelligible|indistinct.*|crosstalk"
    "|applause|noise|static|music(?: play(?:s|ing))?|clears throat|(?:speaking )?(?:in )?foreign.*"
    "|(?:laugh|cough|sigh|beep|sniff|breath|clapp)(?:s|ing|ter)?"
)
# These describe a sound, but may be a title too.
_SOUND = re.compile(
    ".{0,10}(?:声|声音|音乐|噪音|提示音|响|响起|鸣笛|轰鸣)"
    "|.{0,20} (?:music|noises?|sounds?|playing|ringing|rings|beeping|honking|revving|chatter)"
)
_VERSION = re.compile(".*(?:[原女男童和人美]声|立体声|[纯轻]音乐|交响)|(?:手机)?铃声")
_ASKS_FOR = re.compile(r"(?:[放听聽首的搜索找去到给給]|\bplay) ?$")

_may_have_markers = re.compile(rf"[<\[(（［【*♪♫:：!_@{_EVENTS}]|-[->]").search
_has_words = re.compile(r"[^\W_]").search


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _is_caption(match: re.Match[str]) -> bool:
    inside = (match[1] or match[2]).strip().lower().encode(errors="replace").decode()
    inside = "".join(map(simplified_character, inside))
    if _NOISE.fullmatch(inside):
        return True
    if not _SOUND.fullmatch(inside):
        return False
    before = match.string[: match.start()]
    return not (_has_words(before) and (_VERSION.fullmatch(inside) or _ASKS_FOR.search(before)))


def _blank_aside(match: re.Match[str]) -> str:
    return _blank(match) if match[0][0] in "[(（［" else match[0]


def blank_markers(text: str) -> str:
    """The turn with spaces in place of its markers and captions, so that offsets hold."""
    if not _may_have_markers(text):
        return text
    text = _MARKER.sub(_blank, text)
    text = _BRACKETED.sub(lambda match: _blank(match) if _is_caption(match) else match[0], text)
    # No recogniser puts speech in brackets, so a turn with nothing outside them is a caption.
    outside = _BRACKETED.sub(_blank_aside, text)
    return text if _has_words(outside) else outside


def without_markers(text: str, start: int, end: int) -> str:
    """A stretch of a turn, closed up where it had markers. Latin words stay apart."""
    blanked = blank_markers(text)
    if blanked[start:end] == text[start:end]:
        return text[start:end]

    def close(gap: re.Match[str]) -> str:
        first, last = start + gap.start(), start + gap.end()
        if gap[0] == (written := text[first:last]):
            return written
        sides = text[first - 1 : first] + text[last : last + 1]
        is_between_words = sides.isascii() and (" " in written or not sides.isdigit())
        return " " if is_between_words and written != "@@ " else ""

    return re.sub(r"\s+", close, blanked[start:end]).strip()
