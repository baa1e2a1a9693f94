"""The findings of the check `dialect_strength`: one for each tag whose texts are not in its dialect."""

import re
from typing import Any

import numpy as np

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.tasks.dialects.near_copies import judge_copying
from corpus_audit.tasks.dialects.profiles import Profile, pooled, profiles
from corpus_audit.tasks.dialects.strength import MIN_ROWS, Level, Verdict, described_column, judge, reads_as_standard
from corpus_audit.tasks.languages.expected import TextColumn
from corpus_audit.text.dialects.marks import area_bits, marks_by_word
from corpus_audit.text.dialects.tags import Variety, variety_of

_NAMES_A_PLACE = re.compile(r"countr|nation|region|city|locat|locale|place|market|origin|بلد|دولة", re.IGNORECASE)
_MIN_AGREEMENT = 40


def tag_findings(context: CheckContext) -> list[dict[str, Any]]:
    """A finding for each faulty tag, placed at a row that shows the fault."""
    judged = {}
    for tag, columns in profiles(context).items():
        variety = variety_of(tag)
        if variety and (column := described_column(variety, columns)) and pooled(columns[column]).rows >= MIN_ROWS:
            judged[tag] = variety, column, columns[column]
    if not judged:
        raise SkipError(f"no tag names a variety of Arabic and has {MIN_ROWS} rows in it")
    # A column of countries over texts that are all standard says where they come from, and promises no dialect.
    only_says_where = (
        bool(_NAMES_A_PLACE.search(context.contract.columns.dialect or ""))
        and not context.contract.dialects
        and all(reads_as_standard(pooled(by_split)) for _, _, by_split in judged.values())
    )
    findings = []
    for tag, (variety, column, by_split) in judged.items():
        verdict, splits = _verdict(context, tag, variety, column, by_split)
        if not verdict.level:
            continue
        profile = pooled({name: by_split[name] for name in splits})
        where = f" in {splits[0]}" if len(splits) < len(by_split) else ""
        cells = "texts" if column.role in ("text", "chosen") else f"{column.role}s"
        findings.append(
            {
                "value": tag,
                "stands_for": profile.rows,
                "reason": f"the {profile.rows:,} {cells} tagged '{tag}'{where} {verdict.reason}",
                "warn_only": verdict.level == Level.WEAK or only_says_where or _may_mean_another(context, tag, variety),
                **_example(context, tag, variety, column, profile, verdict, splits),
            }
        )
    return findings


def _verdict(
    context: CheckContext, tag: str, variety: Variety, column: TextColumn, by_split: dict[str, Profile]
) -> tuple[Verdict, list[str]]:
    """The worst verdict on a tag, and the splits that it is about. Sound splits do not hide a ruined one."""
    verdicts = [(judge(variety, pooled(by_split)), list(by_split))]
    each = [(judge(variety, profile), [name]) for name, profile in by_split.items()]
    verdicts += [(verdict, splits) for verdict, splits in each if verdict.level == Level.WRONG]
    if not variety.is_standard:
        verdicts.append((judge_copying(context, profiles(context), tag, column), list(by_split)))
    for figure in context.upstream_figures():
        if figure.name.endswith(".dialect_agreement") and figure.slice == tag and figure.value < _MIN_AGREEMENT:
            name = figure.name.removesuffix(".dialect_agreement")
            reason = f"are doubted by the classifier {name}, which agrees with the tag on {figure.value:.0f}% of them"
            verdicts.append((Verdict(Level.WEAK, reason), list(by_split)))
    return max(verdicts, key=lambda found: found[0].level)


def _may_mean_another(context: CheckContext, tag: str, variety: Variety) -> bool:
    """Whether the tag may be about a system's output, which no vendor wrote, or about references that are withheld."""
    columns = {column.role: pooled(each) for column, each in profiles(context)[tag].items()}
    if variety.side == "source" or "reference" in columns:
        return False
    return bool(context.contract.columns.reference) or ("output" in columns and columns["output"].is_arabic)


def _example(
    context: CheckContext,
    tag: str,
    variety: Variety,
    column: TextColumn,
    profile: Profile,
    verdict: Verdict,
    splits: list[str],
) -> dict[str, Any]:
    """The place of a row that shows a verdict, with the word marked that shows it best."""
    own, foreign = area_bits(variety.areas), area_bits([verdict.foreign_area or ""])
    shows_dialect = bool(foreign) or variety.is_standard
    if profile.examples and not shows_dialect:
        seq, text = profile.examples[0].seq, profile.examples[0].text
    else:
        forms = [form for (form, bits), _ in profile.marks.most_common() if not bits & own and bits & (foreign or bits)]
        rows = context.fetch(
            f"""
            select seq, {column.name} from rows
            where dialect = $tag and list_contains($splits, split) and not blank({column.name})
            order by not contains(' ' || {column.name} || ' ', $word), seq limit 1
            """,
            tag=tag,
            splits=splits,
            word=f" {forms[0]} " if forms and shows_dialect else "",
        )
        seq, text = rows[0]
    spans, marks = marks_by_word(text)
    words = marks.rows[marks.areas & own == 0] if shows_dialect else np.flatnonzero(marks.standard)
    if not len(words) or column.marked_in not in ("text", "reference", "output"):
        return {"seq": seq}
    return {"seq": seq, "marked_in": column.marked_in, "span_start": spans[words[0]][0], "span_end": spans[words[0]][1]}
