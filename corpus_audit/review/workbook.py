"""The workbook that a reviewer fills in. It gives no hint of what the checks found."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

from xlsxwriter import Workbook

from corpus_audit.checks.review.sheets import ANSWER_COLUMNS, KEY_COLUMN, VERDICTS
from corpus_audit.text.escaping import direction

_ORDER = ("id", "split", "dialect", "context", "conversation", "text", "output", "reference", "chosen", "rejected")
_WIDTHS = {"id": 18, "split": 9, "dialect": 12, "label": 16, "score": 8, "verdict": 11, "note": 30, KEY_COLUMN: 12}
_TEXT_WIDTH = 48
_LONGEST_CELL = 16_000
"""Excel's limit is 32,767 UTF-16 units, and a character may take two."""
_BORDER = {"border": 1, "border_color": "#C8CDD3"}
_FROM_THE_RIGHT = {"reading_order": 2}
_LINE_HEIGHT, _TALLEST_ROW = 17, 409
_COLOURS = {"ok": "#D9EFDD", "wrong": "#F8D7D4", "unsure": "#FCF0CC"}
_GUIDE = (
    ("How to review", "طريقة المراجعة"),
    (
        "Read each row on the first sheet, and choose its verdict from the list.",
        "اقرأ كل صف في الورقة الأولى، ثم اختر حكمك من القائمة في عمود verdict.",
    ),
    (
        "ok: the text is natural in its language or dialect, and its translation, label or answer is right.",
        "اختر ok إذا كان النص سليمًا في لغته أو لهجته، وكانت ترجمته أو تصنيفه أو إجابته صحيحة.",
    ),
    (
        "wrong: something in the row has to be changed. Say what under note, and give the right form under correction.",
        "اختر wrong إذا كان في الصف ما يجب تغييره. اكتب السبب في عمود note والصواب في عمود correction.",
    ),
    ("unsure: you cannot tell. The row is then not counted.", "اختر unsure إذا تعذّر عليك الحكم، فلا يُحتسب الصف."),
    (
        "Work from the top down, and skip no row. You may stop at any point.",
        "راجع الصفوف من الأعلى إلى الأسفل دون أن تتخطى صفًا، ويمكنك التوقف متى شئت.",
    ),
    (
        "A word such as [PHONE] stands for personal data that was hidden from you. It is no error.",
        "كلمة مثل [PHONE] تحل محل بيانات شخصية أُخفيت عنك، وليست خطأ.",
    ),
    (
        "You may sort and filter. Leave the column row_key as it is.",
        "يمكنك الفرز والتصفية. اترك عمود row_key كما هو.",
    ),
)


def sample_workbook(rows: Sequence[Mapping[str, str]], keys: Sequence[str]) -> bytes:
    """A sheet of the rows, laid out from the right if they are mostly written that way, and a sheet of guidance."""
    filled = dict.fromkeys(heading for row in rows for heading, cell in row.items() if cell)
    headings = [*sorted(filled, key=_position), *ANSWER_COLUMNS, KEY_COLUMN]
    widths = [_WIDTHS.get(heading, _TEXT_WIDTH) for heading in headings]
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Sample")
        # With the format of text, a correction such as 1/2 stays as it is typed.
        plain = {"text_wrap": True, "valign": "top", "font_size": 12, "num_format": "@"} | _BORDER
        by_direction = {"ltr": book.add_format(plain), "rtl": book.add_format(plain | _FROM_THE_RIGHT)}
        styles = {heading: book.add_format(plain | {"bg_color": "#FFFDF2"}) for heading in ANSWER_COLUMNS}
        styles[KEY_COLUMN] = book.add_format(plain | {"font_color": "#767676", "font_size": 8})
        bold = book.add_format({"bold": True, "bg_color": "#E8ECF1", "align": "center"} | _BORDER)
        for column, (heading, width) in enumerate(zip(headings, widths, strict=True)):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, heading, bold)
        for number, (row, key) in enumerate(zip(rows, keys, strict=True), 1):
            cells = [_cut({**row, KEY_COLUMN: key}.get(heading, "")) for heading in headings]
            sheet.set_row(number, _height(cells, widths))
            for column, (heading, cell) in enumerate(zip(headings, cells, strict=True)):
                write = sheet.write_string if cell else sheet.write_blank
                write(number, column, cell, styles.get(heading) or by_direction[direction(cell)])
        if 2 * sum("rtl" in map(direction, row.values()) for row in rows) >= len(rows):
            sheet.right_to_left()
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(headings) - 1)
        _add_verdicts(book, sheet, headings.index("verdict"), len(rows))
        _add_guide(book)
    return content.getvalue()


def _add_verdicts(book: Workbook, sheet: Any, column: int, rows: int) -> None:
    cells = (1, column, rows, column)
    hint = "ok: سليم\nwrong: فيه خطأ\nunsure: لست متأكدًا"
    sheet.data_validation(*cells, {"validate": "list", "source": list(VERDICTS), "input_message": hint})
    for verdict, colour in _COLOURS.items():
        rule = {"type": "cell", "criteria": "==", "value": f'"{verdict}"'}
        sheet.conditional_format(*cells, rule | {"format": book.add_format({"bg_color": colour})})


def _add_guide(book: Workbook) -> None:
    sheet = book.add_worksheet("Guide")
    sheet.set_column(0, 1, 70)
    for number, (english, arabic) in enumerate(_GUIDE):
        style = {"text_wrap": True, "valign": "top", "font_size": 12, "bold": number == 0}
        sheet.set_row(number, _height([english, arabic], [70, 70]) + 6)
        sheet.write_string(number, 0, english, book.add_format(style))
        sheet.write_string(number, 1, arabic, book.add_format(style | _FROM_THE_RIGHT))


def _position(heading: str) -> int:
    role = heading.partition(":")[0]
    return _ORDER.index(role) if role in _ORDER else len(_ORDER)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]} […]"


def _height(cells: Sequence[str], widths: Sequence[int]) -> int:
    """A row's height in points, so that its longest cell can be read without a click."""
    lines = max(
        sum(math.ceil(1.25 * max(len(line), 1) / width) for line in cell.split("\n"))
        for cell, width in zip(cells, widths, strict=True)
    )
    return min(_LINE_HEIGHT * lines, _TALLEST_ROW)
