from rich.console import Console

from silstm.evaluation import summary


def test_the_summary_shows_scores_and_prints_labels_as_they_are(score):
    evaluation = score(
        ("[/bold]:smile: <song>晚凤||晚风</song>", "[/bold]:smile: <song>晚凤||晚风</song>"),
        ("a\x1b[2J 嗯", "unheard-of 嗯"),
        from_file=True,
    )
    console = Console(width=100)
    with console.capture() as capture:
        console.print(summary(evaluation))
    shown = capture.get()
    assert "50.00" in next(line for line in shown.splitlines() if "Joint accuracy" in line)
    for text in ("[/bold]:smile:", r"a\x1b[2J", "Misheard", "read as out of scope: 1"):
        assert text in shown
