"""The cases are model-written. Spaces separate them, and _ stands for a space inside one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import silstm
from silstm.runtime.dialog.answers import read_answer
from silstm.runtime.dialog.answers.words import word_lists


def cases(text):
    return [case.replace("_", " ") for case in text.split()]


YES = cases("""
赶紧的 你倒是打呀 麻烦你了 对你没听错 一点问题都没有 好，把它删了 确认支付 这样就行
别废话了快打 不是他还能是谁 好的，知道了 行，依你 是啊，不然呢 嗯，拨出去吧
对 对的 嗯对 对对对 是 是的 是啊 好 好的 好啊 好吧 好嘞 行 行啊 行吧 行行行 可以 可以啊 嗯 嗯嗯
嗯呐 没问题 没错 不错 没毛病
确定 确认 当然 当然可以 必须的 同意 要 要的 要得 中 成 妥了 得嘞 阔以 冇问题 系啊 OK ok啦 Okay yes
Yes,_please sure no_problem
打吧 拨吧 赶紧打 快打吧 去吧 走吧 发吧 那就打吧 好的，打过去吧 对，就是他 就是这个 就这样吧
就这么办 嗯，可以，谢谢 呃那个好的 是的没错
好的麻烦你了 行，那就这样 对啊就是她 可以可以 好的开始导航 对，打电话给他 没事，打吧 没关系你打吧
我确定 我同意 没意见 我不反对 也行 为什么不呢
那还用说 有何不可 好了，打吧 對 沒問題 好_的
没_问题 市的 雀定 号的 可已 美问题
太好了 挺好的 说得对 完全正确 一点没错 确认拨打
是这个 是他 继续 好呀好呀 哦，对 好的！ 嗯。
""")
NO = cases("""
可以不打吗 好啥好 打个锤子 我什么时候说要打了 等我到家再打 明天吧 已经打了 去过了 可以但不是现在
没叫你 退下吧 我开玩笑的 太麻烦你了
打什么打 谁让你打了 先别急着打 并非如此 门都没有
不 不不不 不是 不是的 不对 不对不对 不是不是 不行 不行不行 不要 不要不要 不用 不用了 不用不用 不了
不了谢谢 不好 不可以 不太可以 不太行 不太对 不是很想 不怎么样
别 别别别 别打 别打了 先别打 千万别 算了 算了吧 还是算了 要不算了吧 取消 取消吧 取消拨打 停 没有
否 错了 打错了 搞错了 你听错了 不需要 不必了 没必要 用不着
甭打了 莫打 不中 要不得 不得行 唔使 唔好 拉倒吧 得了吧 免了 no No,_thanks nope not_ok don't cancel
不OK 不同意 我不同意 我不想打 不打了 不去了 不确认
暂时不用 先不了 现在不要 下次吧 改天再说 待会再打 我自己打 好的不用了 好，算了 对，啊不对
是的，哦不是 行，等等，别打了 嗯不用 嗯，不是 可以不打 好个屁 对才怪
当然不 当然不行 肯定不是 绝对不可以 确定不要 是不对 对不起不是 不好意思，不用了 不，错了
不，可以了 没，不是他 好像不对 恐怕不行 不是他 不是这个 不_可以 不_对
部队 不适 布行 步要 蒜了 曲消 不删 别删了 不订了 不保存 太晚了，别打了 这个号码不对 他在开会别打了
别打了好吗 不用了，就这样吧 我没说要打 我没让你打 谁让你打了，不要
好的，我还是自己来吧，不用了 不，谢谢 不是，打给李明 不对导航去西湖 不要打给林小舟 都不是 换一个
有问题 不是不是不是 對不起，不對 可不行 可不要 可不是他 万万不可 没这个必要 好了好了别打了
行了不用了 号码不是这个 找错人了 是错的
""")
NEITHER = cases("""
打还是不打呢 是的话就好了 可以的话放首歌
呃 啊 哦 嗯…… 嗯那个 嗯？ 啊？ 什么 你说什么 是吗 对吗 好吗 可以吗 行不行 对不对 是不是 要不要
好不好 行不 对吧 真的吗 确定？ 不是吗 不行吗 打给谁
也许吧 可能吧 大概是 好像是 应该可以吧 不知道 不确定 不太确定 我不清楚 不一定 不好说 随便 都行
无所谓 看情况 还没想好 没听清 再说一遍 maybe not_sure
等一下 稍等 我想想 好，等一下 等一下打 可以是可以，但是 是不是他 不是不行 不能不打 好了好了 行了
算了还是打吧 对了，导航去西湖 好，改成李明 对，但是换成李明
下一首 播放不能说的秘密 播放好日子 导航去别克4S店 别克4S店 莫干山 取消导航 开始导航 来首歌 打电话
打给李明 好热啊 行程怎么样 对面有加油站 可以打开空调吗 今天天气不好
是谁打来的 好久不见 要下雨了 没电了 确定一下时间 别忘了买菜 你好 你确定 我走了 开快点 打给他还是她
中山路 成都 十 去我家 打开 放首歌 继续播放
""")

NOT_ONLY_CONSENT = cases("""
等他确认 我得先确认 好，我看一下 对，十分钟后 对，号码是旧的 去去去 走走走 需要确认 请确认 他同意了
好，我打 好，发给我 好，马上 好是好 要是要 没问题吧 是这个吧 没问题就提交 可以就好 可以，转一百
我要打电话 关系 是他要发
好的，那个 好的…… 确定？好吧 可疑 统一 关了吧 对了，导航吧 对，打给林小舟 好的，另外把金额改了
""")

PEOPLE = ["林小舟", "林小周"]
THREE = ["张伟", "周敏", "曾小满"]
PLACES = ["上海虹桥国际机场", "上海浦东国际机场", "上海南站", "复旦大学"]
NUMBERS = ["138 0000 8866", "139-1111-2233", "林小舟 15088661234 (手机)"]
LINES = ["12号线", "3号线", "2号线"]
HOSPITALS = ["第二人民医院", "第一人民医院"]
SONGS = ["周杰伦 - 不能说的秘密", "晚风", "晚风吹", "Let It Go", "算了吧"]
ROUTES = [
    "高速优先 1小时5分钟 90公里 45元",
    "不走高速 95分钟 82.5公里 0元",
    "走国道 80分钟 85公里 10元",
]
PICKS = [
    (["右边车窗", "左边车窗"], 1, "左边的 左边那个 左侧的 第二个"),
    (["后排", "前排"], 1, "前面的 前边那个 后者"),
    (["右后车窗", "天窗"], None, "左边的"),
    (["上海虹桥", "上海浦东"], 0, "上面的"),
    (HOSPITALS, 1, "第一那个 第一的"),
    (["国航 1,200元", "东航 900元"], 1, "便宜的 价格最低的"),
    (["两千块", "1.5万元"], 0, "最便宜的"),
    (["1小时50分", "100分钟"], 1, "最快的"),
    (["1.2km", "800米"], 1, "最近的"),
    (["原价900元 现价500元", "600元"], None, "便宜的"),
    (["王丽", "李明"], None, "不要打给王丽 别打给王丽 不打给王丽 不要给王丽打 先不要王丽"),
    (["王丽", "李明"], 1, "不要王丽 不要打给王丽，打给李明"),
    (["开封", "洛阳"], 1, "不是开封"),
    (PEOPLE, 1, """不是第一个 不要林小舟 除了第一个 第一个不对 林小舟不是 不是小舟的舟 周末那个周
        打第二个试试 第二个就是我要找的"""),
    (PEOPLE, None, """是不是第一个 要不要第一个 不是第一个吗 不是第一个，我再想想 第一个不要了
        第一个不用 第一个，等等 不打给林小舟了 不用打给林小舟 最近的"""),
    (THREE, 0, "不是第二个也不是第三个 后两个都不是 周敏和曾小满都不要 你先说的那个"),
    (ROUTES, 0, "走高速 方案一 第一条路 最快的 时间短的那条"),
    (ROUTES, 1, "不走高速 路线二 最便宜的 最近的 近一点的"),
    (ROUTES, 2, "走国道 八十分钟那条"),
    (ROUTES, None, "去最近的加油站"),
    (PEOPLE, 0, """第一个 第1个 头一个 前者 前面那个 前一个 上面的 一号 1 一 左边的 林小舟 小舟
        就第一个吧 地一个 first"""),
    (PEOPLE, 1, """第二个 第2个 第二 二号 2 后者 后面那个 最后一个 下面那个 林小周 打给林小周
        给林小周打电话 嗯，第二个，谢谢 第二个第二个
        第二个林小周 林小周林小周 周末的周 周杰伦的那个周 不是第一个，是第二个 不是第一个是第二个
        第一个，不对，第二个 第一个啊不第二个
        要第二个不要第一个 不是林小舟是林小周 不是第一个，另一个 第一个，还是第二个吧 第而个
        第_二_个 the_second_one 我要第二个 选二 第二個"""),
    (PEOPLE, None, """第三个 第0个 倒数第三个 五号 林小州 小州 姓林的 中间那个 那个 好的 随便
        两个都要 两个 第一个还是第二个 第一个和第二个 第二个是谁
        第二个吗 第二个？ 林小东 打给王芳 下一首 上一首 下一个
        给林小舟发短信 今天天气怎么样 第二个，我再想想 另一个 来一个"""),
    (THREE, 0, "张伟 章伟 脏伟 姓张的 弓长张 老张 张先生 倒数第三个 最上面那个 第一位"),
    (THREE, 1, """中间那个 中间的 倒数第二个 姓周的 姓周的那个 州敏 邹敏 周敏吧 不是张伟，是周敏
        不要第一个，也不要第三个，另一个"""),
    (THREE, 2, """第三个 最后那个 最后的 倒数第一个 增小满 小满 晓满 姓增的 3号 就最后一个好了
        第一个不对是第三个"""),
    (THREE, 2, "不是前两个 最后说的那个 最后一个就挺好"),
    (THREE, None, "前两个 不是第一个"),
    (PLACES, 0, "虹桥 虹桥机场 红桥那个 去虹桥的 不是浦东是虹桥"),
    (PLACES, 1, "浦东那个 浦东的 普东机场 导航去浦东机场 浦东那个机场 在浦东的那个"),
    (PLACES, 2, "南站 南站不是浦东 上海南站 第三条"),
    (PLACES, 3, "复旦 复大 第四个 第是个"),
    (PLACES, None, "机场 上海的 中间那个 导航去西湖 北站 浦东机场有多远 打开空调"),
    (NUMBERS, 0, """尾号八八六六那个 尾号8866 8866结尾的 幺三八开头的 138那个 后四位是8866的
        尾号是六六的"""),
    (NUMBERS, 1, "二二三三那个 139开头 尾号2233的那个号码"),
    (NUMBERS, 2, "尾号一二三四 手机那个 第三个"),
    (NUMBERS, None, "8866那个 尾号8867 尾号九九 13开头的"),
    (LINES, 2, "二号线 2号线 二号 第三个"),
    (LINES, 0, "十二号线 第一个"),
    (LINES, None, "5号线 二十二号线"),
    (HOSPITALS, 1, "第一人民医院 第一医院 第二个"),
    (HOSPITALS, 0, "第二人民医院 第一个"),
    (SONGS, 0, "不能说的秘密 周杰伦的 周杰伦唱的那首 第一首"),
    (SONGS, 1, "晚风 放晚风 碗风"),
    (SONGS, 3, "let_it_go 放LET_IT_GO"),
    (SONGS, 4, "算了吧 最后一首"),
    (["林小舟", "林小舟"], None, "林小舟"),
    (["林小舟"], 0, "对 是的 第一个"),
]  # fmt: skip


def confirmed(text):
    answer = read_answer(text, True, [])
    return answer and answer.confirmed


@pytest.mark.parametrize(("texts", "meant"), [(YES, True), (NO, False), (NEITHER, None)])
def test_yes_no_and_neither_are_told_apart(texts, meant):
    assert {text: confirmed(text) for text in texts if confirmed(text) is not meant} == {}


def test_a_yes_word_beside_anything_else_is_no_yes():
    assert [text for text in NOT_ONLY_CONSENT if confirmed(text)] == []


@given(st.sampled_from(YES), st.sampled_from(["，", "，呃，", "。"]), st.sampled_from(NO))
def test_a_no_after_a_yes_is_never_a_yes(yes, pause, no):
    assert not confirmed(yes + pause + no)


def test_no_word_of_consent_is_a_yes_once_it_is_negated():
    lists = word_lists("confirmation")
    words = [
        w for kind in ("yes", "right", "surely", "modal", "short_yes", "verb") for w in lists[kind]
    ]
    negated = [no + word for word in words for no in ("不", "不太", "别", "没", "先不要", "步")]
    negated += [word + no for word in words for no in ("不行", "不要", "不对", "不用了", "别打")]
    assert [text for text in negated if confirmed(text)] == []


@pytest.mark.parametrize(("choices", "meant", "texts"), PICKS)
def test_a_choice_is_picked_only_where_one_alone_fits(choices, meant, texts):
    answers = {text: read_answer(text, False, choices) for text in cases(texts)}
    picked = {text: answer and answer.choice for text, answer in answers.items()}
    assert {text: choice for text, choice in picked.items() if choice != meant} == {}


@pytest.mark.parametrize(
    "text",
    cases(
        """都不是 都不对 都不要 两个都不是 一个都不是 哪个都不是 没有 没有我要的 算了
        不是第一个也不是第二个 第二个，算了 不要第一个不打了
        第一个和第二个都不要 林小舟林小周都不是 里面没有 不是第一个都不是"""
    ),
)
def test_refusing_every_choice_is_a_no(nlu, text):
    turn = nlu.parse(text, choices=PEOPLE)
    assert (turn.choice, turn.confirmed, turn.intent) == (None, False, "OTHERS")


@given(
    st.text("第一二2个不是对好了的那，要周林小尾号 a？", max_size=12) | st.text(max_size=8),
    st.lists(st.text(max_size=4), max_size=3),
)
def test_any_turn_picks_an_offered_choice_or_none(text, choices):
    answer = read_answer(text, True, choices)
    assert answer is None or answer.choice in (None, *range(len(choices)))


@pytest.mark.parametrize(
    ("text", "hints", "answer"),
    [
        ("嗯对", {"confirm": True}, (True, None)),
        ("取消", {"confirm": True}, (False, None)),
        ("不要打给林小舟", {"confirm": True}, (False, None)),
        ("打给林小周", {"choices": PEOPLE}, (None, 1)),
        ("不是林小舟", {"choices": PEOPLE}, (None, 1)),
        ("不是张伟", {"choices": THREE}, (None, None)),
        ("不是，第二个", {"choices": PEOPLE, "confirm": True}, (False, 1)),
        ("第二个", {"choices": PEOPLE, "expect": "contact_name"}, (None, 1)),
    ],
)
def test_an_answer_is_out_of_scope_and_leaves_the_memory(nlu, text, hints, answer):
    session = nlu.session()
    session.remember("music.play")
    before = session.state
    assert session.peek(text, **hints).partial
    turn = session.parse(text, **hints)
    assert (turn.text, turn.intent, turn.slots) == (text, "OTHERS", ())
    assert (turn.confirmed, turn.choice) == answer
    assert session.state == before


@pytest.mark.parametrize(
    ("text", "hints", "meant"),
    [
        ("不用了，导航去西湖", {"confirm": True}, False),
        ("别打了导航去西湖", {"confirm": True}, False),
        ("算了吧导航去西湖", {"confirm": True}, False),
        ("导航去西湖", {"confirm": True}, None),
        ("好的，导航去西湖", {"confirm": True}, None),
        ("都不是，导航去西湖", {"choices": PEOPLE}, False),
        ("导航去西湖", {"choices": PEOPLE}, None),
    ],
)
def test_a_command_leaves_the_question_and_is_parsed(nlu, text, hints, meant):
    session = nlu.session()
    turn = session.parse(text, **hints)
    assert (turn.confirmed, turn.choice) == (meant, None)
    assert [(s.text, s.start) for s in turn.slots] == [("西湖", len(text) - 2)]
    assert session.state["intent"] == turn.intent == "navigation.navigation"


def test_nothing_is_an_answer_where_nothing_was_asked(nlu):
    assert [nlu.parse(text).confirmed for text in ("好的", "不是")] == [None, None]


@pytest.mark.parametrize(
    "hints",
    [
        {"confirm": "yes"},
        {"choices": "林小舟"},
        {"choices": 2},
        {"choices": [1, 2]},
        {"choices": {"林小舟", "林小周"}},
        {"choices": ["林小舟"] * 101},
        {"choices": ["林" * 513]},
    ],
)
def test_a_bad_question_is_a_clear_error(nlu, hints):
    with pytest.raises(silstm.UsageError, match=next(iter(hints))):
        nlu.parse("第一个", **hints)


def test_a_long_answer_is_refused_as_any_turn_is(nlu):
    with pytest.raises(silstm.LimitError, match="512"):
        nlu.parse("对" * 513, confirm=True)
