import base64

from silstm.model.memorised import LabelledRequest, LabelledSlot, Memorised

LABELS = {
    None: [LabelledRequest(1, 0, 4, [LabelledSlot(0, 2, 4, "林小舟")])],
    6: [LabelledRequest(2, 0, 2, []), LabelledRequest(2, 2, 4, [LabelledSlot(1, 2, 3, None)])],
}


def test_only_its_own_text_opens_an_examples_labels():
    memorised = Memorised()
    memorised.put("打给二狗", LABELS)
    assert Memorised(encrypted=dict(memorised.encrypted)).get("打给二狗") == LABELS
    assert memorised.get("打给二") == {}


def test_equal_labels_are_stored_unlike_and_unreadably():
    memorised = Memorised()
    for text in ("打给二狗", "呼叫二狗"):
        memorised.put(text, LABELS)
    first, second = map(base64.b64decode, memorised.encrypted.values())
    assert first != second and "林小舟".encode() not in first + second
