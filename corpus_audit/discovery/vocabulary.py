"""What people call the columns of each role, the likeliest name first."""

import re


def plain(name: str) -> str:
    """One spelling for sourceText, Source Text and source-text."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


TEXT = (
    *("text", "sentence", "tweet", "utterance", "review", "comment", "source_sentence", "source_text", "src_text"),
    *("messages", "conversations", "conversation", "instruction", "prompt", "question", "query", "input", "inputs"),
    *("source", "src", "article", "document", "dialogue", "content", "body", "post", "message", "sms", "tokens"),
    *("words", "النص", "نص", "الجملة", "التغريدة", "التعليق", "السؤال", "data"),
)
# A row is its first column together with whichever of the others are there.
TEXT_WITH = {
    "premise": ("hypothesis", "choice1", "choice2"),
    "instruction": ("input", "context"),
    "question": ("context", "passage", "paragraph", "article", "sentence", "text", "choices", "options"),
    "query": ("passage", "document", "context"),
    "prompt": ("input", "context", "choices", "options"),
    "claim": ("evidence",),
    "anchor": ("positive", "negative"),
}
REFERENCE = (
    *("reference", "references", "target", "target_sentence", "target_text", "tgt", "tgt_text", "ref", "translation"),
    *("rewrite", "summary", "highlights", "output", "response", "completion", "answer", "chosen", "targets"),
    *("الترجمة", "الإجابة", "الجواب"),
)
OUTPUT = ("model_prediction", "prediction", "model_output", "system_output", "mt", "mt_output", "hypothesis", "hyp")
LABEL = (
    *("label", "labels", "gold_label", "class", "sentiment", "polarity", "source_polarity", "category", "intent"),
    *("emotion", "stance", "target", "output", "answer", "ner_tags", "tags", "cats", "choice", "topic"),
    *("التصنيف", "الفئة", "المشاعر"),
)
DIALECT = ("dialect", "dialect_tag", "dialect_label", "target_dialect", "source_dialect", "اللهجة", "لهجة")
PERHAPS_DIALECT = ("variety", "direction", "country", "الدولة")
ID = (
    *("id", "uid", "uuid", "guid", "idx", "example_id", "sample_id", "row_id", "sentence_id", "tweet_id", "text_id"),
    *("review_id", "comment_id", "question_id", "qid", "seg_id", "segment_id", "المعرف"),
)
GROUP = ("group", "group_id", "conv_id", "conversation_id", "dialogue_id", "doc_id", "document_id")
SYSTEM = ("system", "system_id", "system_name", "model", "model_name")
RATER = ("rater", "rater_id", "annotator", "annotator_id", "worker_id")
SPLIT = ("split", "set", "subset", "partition", "data_split", "split_name", "fold")
SPAN_FIELDS = {
    "start": ("start", "answer_start", "start_offset", "start_char", "char_start", "start_index", "begin"),
    "end": ("end", "answer_end", "end_offset", "end_char", "char_end", "end_index"),
    "text": ("text", "span", "span_text"),
    "category": ("category", "label", "labels", "type", "tag"),
}
ALL = {*TEXT, *TEXT_WITH, *REFERENCE, *OUTPUT, *LABEL, *DIALECT, *PERHAPS_DIALECT, *ID, *GROUP, *SYSTEM, *RATER, *SPLIT}
