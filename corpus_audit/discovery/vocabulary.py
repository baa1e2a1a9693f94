"""What people call the columns of each role, the likeliest name first. Names of one task are in its recogniser."""

import re
from functools import lru_cache


@lru_cache(maxsize=10_000)
def plain(name: str) -> str:
    """The one spelling of sourceText, Source Text and source-text: source_text."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def words_of(name: str) -> set[str]:
    """The words of a name, in lower case and without digits."""
    return set(re.findall(r"[^\W\d_]+", plain(name)))


LABELLED_WORDS = {"annotated", "labeled", "labelled"}
"""In a file's name, they say that it has the answers."""
UNNAMED = "column_"
"""How the names that are given to the columns of a file with no header begin."""
TEXT = (
    *("text", "sentence", "tweet", "utterance", "review", "comment", "source_sentence", "source_text", "src_text"),
    *("instruction", "prompt", "question", "query", "problem", "input", "inputs", "source", "src", "original"),
    *("article", "document", "dialogue", "content", "body", "post", "message", "sms", "tweets", "sentences", "texts"),
    *("claim", "headline", "transcript", "transcription", "caption", "mr", "utt"),
    *("sent", "stem", "ctx", "goal", "tokens", "words"),
    *("النص", "نص", "الجملة", "التغريدة", "التعليق", "السؤال", "data"),
)
REFERENCE = (
    *("reference", "references", "target", "target_sentence", "target_text", "tgt", "tgt_text", "ref", "refs", "trg"),
    *("translation", "rewrite", "summary", "highlights", "output", "response", "completion", "answer", "answers"),
    *("targets", "solution", "canonical_solution", "best_answer", "correction", "corrected", "simplification"),
    *("paraphrase", "reply", "الترجمة", "الإجابة", "الجواب", "الملخص"),
)
OUTPUT = ("model_prediction", "prediction", "model_output", "system_output", "mt", "mt_output", "hypothesis", "hyp")
SURE_LABEL = (
    *("label", "labels", "gold_label", "class", "stance", "sentiment", "polarity", "source_polarity", "intent"),
    *("intents", "التصنيف", "الفئة", "المشاعر"),
)
PERHAPS_LABEL = (
    *("category", "emotion", "emotions", "target", "output", "answer", "gold", "classification", "annotation"),
    *("relation", "categories", "cats", "choice", "tags", "tag", "rating", "stars", "topic", "topics"),
)
DIALECT = ("dialect", "dialect_tag", "dialect_label", "target_dialect", "source_dialect", "اللهجة", "لهجة")
PERHAPS_DIALECT = ("variety", "direction", "country", "region", "الدولة")
PLACE_WORDS = {"country", "region", "الدولة"}
LANGUAGE = ("language", "lang", "locale", "target_language", "target_lang", "tgt_lang", "language_pair", "lp")
ID = (
    *("id", "uid", "uuid", "guid", "idx", "example_id", "sample_id", "row_id", "sentence_id", "sent_id", "tweet_id"),
    *("text_id", "review_id", "comment_id", "question_id", "qid", "q_id", "pair_id"),
    *("sentence_pair_id", "case_id", "task_id", "item_id", "post_id", "claim_id"),
    *("global_seg_id", "seg_id", "segment_id", "المعرف", "index"),
)
GROUP = ("group", "group_id", "conv_id", "conversation_id", "dialogue_id", "doc_id", "document_id")
SYSTEM = ("system", "system_id", "system_name", "model", "model_name")
RATER = (
    *("rater", "rater_id", "annotator", "annotator_id", "worker", "worker_id", "judge", "judge_id", "coder"),
    *("coder_id", "labeler", "labeller", "annotator_name", "completed_by"),
)
SUBJECT_OF_ROW = (
    *("aspect", "aspect_term", "aspect_category", "term", "target", "stance_target", "entity", "topic", "word"),
    *("target_word", "attribute", "criterion", "dimension", "category", "head", "tail"),
)
"""What a row's answer is about, where one text has an answer for each."""
SPLIT = ("split", "set", "subset", "partition", "data_split", "split_name", "fold")
METADATA = (
    *("url", "link", "uri", "date", "time", "timestamp", "created_at", "updated_at", "author", "user", "username"),
    *("user_id", "user_name", "license", "licence", "file", "filename", "file_name", "path", "year", "lead_time"),
)
NO_ANSWER_WORDS = {
    *("id", "idx", "index", "unnamed", "no", "num", "number", "count", "length", "len", "confidence", "source"),
    *("domain", "batch", "version", "platform", "split", "set", "subset", "fold", "partition", "lang", "language"),
    *("locale", "annotator", "rater", "worker", "system", "model", "date", "time", "year", "user", "author", "url"),
    *("file", "gender", "age", "speaker", "likes", "retweets", "title", "name", "notes", "note", "comments"),
    *("license", "licence", "dialect", "country", "status", "newdoc", "newpar", "prefilled", "state", "part"),
}
"""Words in the name of a column that describes a row, and does not answer it."""
ALL = {
    *(*TEXT, *REFERENCE, *OUTPUT, *SURE_LABEL, *PERHAPS_LABEL, *DIALECT, *PERHAPS_DIALECT, *ID, *GROUP, *SYSTEM),
    *(*RATER, *SPLIT, "premise", "anchor", "context", "chosen", "rejected", "score", "sentence1", "sentence2"),
    *("messages", "conversations", "conversation", "ner_tags", "choices", "options"),
}
