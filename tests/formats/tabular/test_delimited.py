import os
import threading

import pytest

from silstm.errors import DataError
from silstm.formats import read_corpus, read_turns
from silstm.types import Span

CLEAN = (
    "7\t放红斗\tplay\t放<song>红斗||红豆</song>\n8\t上一首\tprev\t上一首\n7\t取消\tpause\t取消\n"
)
EXPECTED = [
    ("7", "放红斗", ("play",), (Span("song", 1, 3, "红豆"),)),
    ("8", "上一首", ("prev",), ()),
    ("7", "取消", ("pause",), ()),
]
HEADER = "session_id\ttext\tintent\tmarkup\n"
ROWS = [line.split("\t") for line in CLEAN.splitlines()]


def fields(examples):
    return [(e.session, e.text, e.intents, e.spans) for e in examples]


def turns(path):
    return [(e.session, e.text) for e in read_turns(path)]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_read_alike(save, encoding, end):
    assert fields(read_turns(save("a.txt", CLEAN.replace("\n", end), encoding))) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
def test_a_file_longer_than_the_encoding_sample_reads_whole(save, encoding):
    path = save("a.txt", "7\t上海的上一首\n" * 20_000, encoding)
    assert turns(path) == [("7", "上海的上一首")] * 20_000


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "一月的对话\n\n" + CLEAN),
        ("a.txt", "一月的对话\t\t\t\n" + CLEAN + "\t\t\t\n"),
        ("a.txt", HEADER + CLEAN),
        ("a.txt", CLEAN.replace("\n", "\n\n").replace("7\t", " 7 \t")),
        ("a.txt", CLEAN.replace("\t", ",")),
        ("a.txt", CLEAN.replace("7", "７", 1)),
        ("a.txt", "".join('"' + '"\t"'.join(row) + '"\n' for row in ROWS)),
        ("a.csv", CLEAN.replace("\t", ",")),
        ("a.csv", (HEADER + CLEAN).replace("\t", ", ")),
        ("a.csv", "sep=;\n" + (HEADER + CLEAN).replace("\t", ";")),
        ("a.csv", ("导出\t一月\n\n会话ID\t文本\t意图\t标注\n" + CLEAN).replace("\t", ",")),
        ("a.csv", (HEADER + CLEAN.replace("8\t", HEADER + "8\t")).replace("\t", ",")),
        (
            "a.csv",
            "ID,Markup,Intent,Note,Text,Session ID\n"
            + "".join(f"{n},{m},{i},x,{t},{s}\n" for n, (s, t, i, m) in enumerate(ROWS)),
        ),
        ("a.csv", "session,intent,markup\n" + "".join(f"{s},{i},{m}\n" for s, _, i, m in ROWS)),
        ("a.csv", "session,intent,text\n" + "".join(f"{s},{i},{m}\n" for s, _, i, m in ROWS)),
    ],
)
def test_files_as_people_save_them_read_as_the_clean_one(save, name, text):
    assert fields(read_corpus([save(name, text)]).examples) == EXPECTED


def test_without_ids_a_blank_line_ends_a_session(save):
    path = save("a.txt", "\n你好,导航去机场\n取消\n\n \n下一首")
    assert turns(path) == [("1", "你好,导航去机场"), ("1", "取消"), ("2", "下一首")]


def test_a_tab_among_plain_turns_stays_text(save):
    assert turns(save("a.txt", "你好\n播放\t红豆\n取消\n"))[1] == ("1", "播放\t红豆")


def test_a_row_without_an_id_continues_the_session_above(save):
    path = save("a.csv", "session_id,text\na,打电话\n,林小舟\nb,取消\n")
    assert [session for session, _ in turns(path)] == ["a", "a", "b"]


def test_an_empty_turn_keeps_its_place(save):
    assert turns(save("a.txt", "1\t\n1\t取消\n")) == [("1", ""), ("1", "取消")]


def test_ids_may_be_words(save):
    path = save("a.txt", "张三\thello\n张三\t下一首\n李四\t取消\n")
    assert turns(path) == [("张三", "hello"), ("张三", "下一首"), ("李四", "取消")]


def test_a_word_among_numbered_ids_is_not_a_header(save):
    assert turns(save("a.txt", "guest\t开灯\n1\t下一首\n2\t取消\n"))[0] == ("guest", "开灯")


def test_text_that_looks_like_markup_stays_text(save):
    assert turns(save("a.txt", "1\t放<song>a||b</song>\n")) == [("1", "放<song>a||b</song>")]
    path = save("a.csv", "text,intent\n<script>alert(1)</script>,x\n=1+1,y\n")
    assert [e.text for e in read_turns(path)] == ["<script>alert(1)</script>", "=1+1"]


def test_an_empty_intent_column_is_not_a_label(save):
    path = save("a.csv", "session_id,text,intent\n1,取消,\n")
    assert [e.intents for e in read_turns(path)] == [None]


def test_a_sheet_may_use_rasas_notation_and_several_intents(save):
    [example] = read_corpus([save("a.csv", "文本,意图\n关[灯](device),off#dim\n")]).examples
    assert fields([example]) == [(None, "关灯", ("off", "dim"), (Span("device", 1, 2, "灯"),))]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "开灯\tlight_on\n关灯\tlight_off\n", "line 1: .*text and intent"),
        ("a.csv", "开灯,打开\n把灯打开,打开\n", "line 1: .*text and intent"),
        ("a.txt", CLEAN + "9\t放歌\tplay\t放<song>歌\n", "line 4: <song> is never closed"),
        ("a.txt", CLEAN + "9\t放歌\tplay\t放<song>曲</song>\n", "line 4: the markup reads"),
        ("a.txt", CLEAN + "9 放歌\n", "line 4: .*no text column"),
        ("a.txt", "1 导航去机场\n1 取消\n", "line 1: spaces separate"),
        ("a.txt", '1\t"导航\n去机场"\tgo\n2\t取消\tstop\n', "line 1: a quoted cell runs"),
        ("a.txt", '1\t"导航\t去机场"\n2\t取消\n', "line 1: a quoted cell holds a tab"),
        ("a.csv", "1,导航\n1,你好,世界\n2,取消\n", "line 2: 3 columns"),
        ("a.csv", 'session_id,text\n1,"导航\n2,取消\n', "line 2: broken quoting"),
        ("a.csv", "session_id,said,intent\n1,取消,stop\n", "line 1: the header has no text"),
    ],
)
def test_an_ambiguous_or_broken_file_names_the_line_and_the_cause(save, name, text, message):
    with pytest.raises(DataError, match=f"{name}, {message}"):
        list(read_turns(save(name, text)))


def test_bytes_that_are_not_text_get_a_message(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\x89PNG\xff\xff\x80\n" * 9)
    with pytest.raises(DataError, match="save it as UTF-8"):
        list(read_turns(tmp_path / "a.txt"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_yields_each_line_before_the_next_is_written(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    answered = threading.Semaphore(0)
    in_time = []

    def speak():
        with pipe.open("wb", buffering=0) as stream:
            for line in ("1\t下一首\n", "2\t取消\n"):
                stream.write(line.encode())
                in_time.append(answered.acquire(timeout=10))

    speaker = threading.Thread(target=speak)
    speaker.start()
    for _ in read_turns(pipe):
        answered.release()
    speaker.join()
    assert in_time == [True, True]


LOG = [("a7", "导航去机场"), ("b8", "下一首"), ("a7", "取消")]


def lines(pattern):
    return "".join(pattern.format(*turn, n=n) + "\n" for n, turn in enumerate(LOG))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", lines('{{"id": {n}, "user_id": "{0}", "text": "{1}"}}')),
        ("a.csv", "call_id,asr_result\n" + lines("{0},{1}")),
        ("a.txt", lines("{0}\t2027-01-02 08:00:0{n}\t{1}")),
        ("a.txt", lines("2027/1/2 8:0{n}\t{0}\t{1}")),
        ("a.txt", lines("{0}\t{1}\t2027-01-02T08:00:0{n}Z")),
        ("a.csv", lines("{0},08:00:0{n},{1}")),
        ("a.txt", lines("\ufeff{0}\t{1}")),
        ("a.jsonl", lines('\ufeff{{"sid": "{0}", "text": "{1}"}}')),
        ("a.csv", lines("\ufeff会话,文本\n{0},{1}")),
        ("a.csv", "id,text\na7,导航去机场\n\ufefftext,id\n下一首,b8\n取消,a7\n"),
        ("a.txt", "a7\t导航去机场\nb8\t下一首\nsession_id\ttext\na7\t取消\n"),
    ],
)
def test_logs_as_systems_write_them_keep_their_sessions_and_texts(save, name, text):
    assert [(e.session, e.text, e.intents) for e in read_turns(save(name, text))] == [
        (*turn, None) for turn in LOG
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("caller\tsaid\n" + lines("{0}\t{1}"), "'caller, said' looks like a header"),
        (lines("{0}\t179887680{n}\t{1}"), "column 2 .* does not look like the text"),
        (lines("{0}\tuser\t{1}"), "column 2 .* does not look like the text"),
    ],
)
def test_a_column_that_cannot_be_placed_is_named(save, text, message):
    with pytest.raises(DataError, match=message):
        turns(save("a.txt", text))


@pytest.mark.parametrize("damage", ["8\t取消".encode()[:-1], "8\t导航去机场".encode("gbk")])
@pytest.mark.parametrize("before", [3, 30_000])
def test_damaged_utf_8_is_refused_at_its_line(tmp_path, damage, before):
    (tmp_path / "a.txt").write_bytes("7\t下一首\n".encode() * before + damage + b"\n")
    with pytest.raises(DataError, match=f"line {before + 1}: .*--encoding"):
        turns(tmp_path / "a.txt")
