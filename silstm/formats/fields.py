"""The fields of a labelled record, and their names as columns of a table or keys of an object."""

from collections.abc import Sequence

from silstm.formats.tabular.tables import Columns

_TEXT = """
    text texts utterance utterances utt query sentence transcript transcription asr asr_text
    asr_result recognized_text recognised_text user_text user_query user_utterance user_input
    query_text raw_text input question message content example examples 文本 文本内容 语句 用户语句
    句子 用户输入 用户说法 说法 识别文本 识别结果 asr结果 asr文本 转写 转写文本 转写结果 用户问题
    话术 话语 语料 例句 问题 问句 原文 内容 输入 指令 語句 內容"""

_FIELDS = Columns(
    # A conversation's id, then a speaker's, and last one that may only number the rows.
    session="""
        session_id session session_no conversation_id conversation dialogue_id dialog_id dialogue
        dialog conv_id chat_id thread_id call_id sender_id sid 会话id 会话 会话编号 会话号 会话标识
        对话id 对话编号 通话id 通话编号 會話id 會話 user_id uid customer_id caller_id speaker_id
        open_id device_id vehicle_id vin 用户id 用户编号 客户id 设备id 用戶id id""",
    text=_TEXT,
    tokens="tokens words chars characters 分词",
    intent="intent intent_name intent_label 意图 意图名称 意图名 意图标签 意圖 cats",
    requests="intents semantics requests",
    calls="calls tool_calls function_calls",
    kind="kind",
    names_only="names_only",
    checked="checked",  # in the sheet of `silstm suggest`
    annotation="annotation_id lead_time",  # in Label Studio's exports
    markup="""
        markup annotated annotated_text annot_utt labelled_text labeled_text tagged_text
        slot_markup 标注文本 标记""",
    # Offsets, values by name, a tag a token, or markup: what the field holds tells which.
    slots="""
        slots entities spans slot_labels slot_tags ner_tags bio_tags bio ner slot slot_values
        annotation annotations 槽位 槽位标注 槽位标签 槽值 实体 标注 标注结果 序列标注 標註""",
    # Tools use these for an intent, for slots, or for something else.
    label="label category class 标签 类别 分类 標籤",
    labels="labels",
    tags="tags tag",
)

TURN_FIELDS = ("text", "markup", "tokens", "slots")  # any of which can give the turn's text
LOOSE_FIELDS = ("label", "labels", "tags")
LABEL_FIELDS = ("intent", "requests", "calls", "markup", "slots", *LOOSE_FIELDS)
TEXT_NAMES = frozenset(_TEXT.split())


def roles(names: Sequence[str]) -> dict[str, int]:
    """The position of each field that is named."""
    found = _FIELDS.find(names)
    if {"task_id", "result", "message", "status"} <= set(names) and names[
        found["text"]
    ] == "message":
        found["text"] = names.index("result")  # Aliyun's answers, whose message is SUCCESS
    return found
