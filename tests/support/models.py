"""Small real models, made on the spot."""

import sentencepiece


def save_keyword_model(folder):
    """A BERT with no layers, set by hand to read only the first word: good, bad, or anything else as neutral."""
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad"]
    tokenizer = transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)})
    tokenizer.backend_tokenizer.post_processor = None
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer.backend_tokenizer, pad_token="[PAD]")
    labels = dict(enumerate(["POSITIVE", "NEGATIVE", "NEUTRAL"]))
    sizes = {"hidden_size": 3, "num_hidden_layers": 0, "num_attention_heads": 1, "max_position_embeddings": 8}
    model = transformers.BertForSequenceClassification(transformers.BertConfig(vocab_size=7, id2label=labels, **sizes))
    with torch.no_grad():
        model.bert.embeddings.word_embeddings.weight[:] = 10 * torch.eye(3)[[2, 2, 2, 2, 2, 0, 1]]
        model.bert.pooler.dense.weight[:] = model.classifier.weight[:] = torch.eye(3)
    for part in (tokenizer, model):
        part.save_pretrained(folder)
    return str(folder)


def save_piece_model(lines, prefix):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_prefix=prefix, vocab_size=40, hard_vocab_limit=False, minloglevel=2
    )
    return sentencepiece.SentencePieceProcessor(model_file=f"{prefix}.model")
